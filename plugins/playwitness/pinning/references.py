"""The URLs that source text names. Reading is by pattern, so each is only a candidate."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from urllib.parse import urljoin

QUOTED_URL = re.compile(rb"""["'`(=]((?:https?:)?//[!#-&*-;=?-\[\]^_a-z|~]+)(?=["'`)\s>])""")
IMPORT = re.compile(
    rb"""((?:^|[;}])[ \t]*(?:import|export)\b(?:[\w$\s{},*]{0,20000}?\bfrom)?\s*["']"""
    rb"""|(?<![\w$.{@])import\(\s*["'])([!#-&(-~]+)(?=["'])""",
    re.MULTILINE,
)
CSS_IMPORT = re.compile(rb"""@import\s+(?:url\()?["']?([!#-&*-:<-~]+)""")
IMPORT_MAP = re.compile(rb"<script[^>]+importmap[^>]*>([^<]*)", re.IGNORECASE)
LOCATED = ("./", "../", "/", "http://", "https://")
"""How a specifier starts, unless it is bare."""


def named_urls(source: bytes) -> Iterator[str]:
    """Not one that ends in `/`: that is a prefix, to which a script adds the rest."""
    for found in QUOTED_URL.finditer(source):
        url = found[1].decode().replace("&amp;", "&")
        if not url.endswith("/") or url.count("/") == len("///"):
            yield url


def import_map(sources: Iterable[bytes]) -> dict[str, str]:
    imports: dict[str, str] = {}
    for text in (text for source in sources for text in IMPORT_MAP.findall(source)):
        with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
            entries = json.loads(text)["imports"].items()
            imports |= {name: url for name, url in entries if isinstance(url, str)}
    return imports


def imported_urls(source: bytes, base: str, imports: Mapping[str, str]) -> Iterator[str]:
    """What a module or a stylesheet at `base` imports."""
    specifiers = (found[2].decode() for found in IMPORT.finditer(source))
    targets = [each if each.startswith(LOCATED) else _mapped(each, imports) for each in specifiers]
    if base.partition("?")[0].endswith(".css"):
        targets = [each.decode() for each in CSS_IMPORT.findall(source)]
    return (join(base, target) for target in targets if target)


def rewritten(source: bytes, rewrite: Callable[[str], str]) -> bytes:
    return IMPORT.sub(lambda found: found[1] + rewrite(found[2].decode()).encode(), source)


def rebased(source: bytes, url: str, final: str) -> bytes:
    """A pin is served with no redirect, so its imports must still lead where they did after one."""

    def rewrite(specifier: str) -> str:
        has_moved = specifier.startswith(LOCATED) and join(url, specifier) != join(final, specifier)
        return join(final, specifier) if has_moved else specifier

    return rewritten(source, rewrite)


def join(base: str, reference: str) -> str:
    try:
        return urljoin(base, reference)
    except ValueError:
        return reference


def _mapped(specifier: str, imports: Mapping[str, str]) -> str | None:
    prefixes = (name for name in imports if name.endswith("/") and specifier.startswith(name))
    name = specifier if specifier in imports else max(prefixes, key=len, default=None)
    return imports[name] + specifier[len(name) :] if name else None
