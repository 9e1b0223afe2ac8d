"""Turns a template into one page that calls no host and runs no script but its own."""

import base64
import hashlib
import re
from functools import cache
from importlib.resources import files
from threading import Timer
from typing import TYPE_CHECKING

from markupsafe import Markup

from playwitness.review import wording

if TYPE_CHECKING:
    from jinja2 import Environment, Template

UNSEEN = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
"""Terminal escapes, marks that reverse the text after them, and halves of a character."""
POLICY = (
    "default-src 'none'; img-src 'self' file: data:; style-src 'unsafe-inline'; "
    "script-src 'sha256-{}'; base-uri 'none'; form-action 'none'"
)
OF_A_VERDICT = ("base", "evidence", "frames", "roll", "index")
HEAD_START_SECONDS = 0.05
"""Compiling holds the interpreter, so Chromium's driver is to be on its way first."""


@cache
def warm_up() -> None:
    """Compile a verdict's templates while the process would only be waiting for the browser."""
    Timer(HEAD_START_SECONDS, lambda: [_template(page) for page in OF_A_VERDICT]).start()


def render(page: str, **values: object) -> str:
    """A page has a template, a style sheet and a script, all of its name."""
    script = _source(f"scripts/{page}.js")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    style = _source("styles/base.css") + _source(f"styles/{page}.css")
    return _template(page).render(values, script=script, style=style, policy=POLICY.format(digest))


def _template(page: str) -> Template:
    return _environment().get_template(f"{page}.html.jinja")


@cache
def _source(name: str) -> Markup:
    return Markup(files(__package__).joinpath(name).read_text(encoding="utf-8"))


def _legible(value: object) -> object:
    if not isinstance(value, str) or isinstance(value, Markup):
        return value
    return UNSEEN.sub(lambda found: found[0].encode("unicode_escape").decode(), value)


@cache
def _environment() -> Environment:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        finalize=_legible,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        optimized=False,  # Each process compiles the templates for its first verdict.
    )
    environment.globals["wording"] = wording
    return environment
