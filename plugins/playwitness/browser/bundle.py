"""Joins the page scripts into the one script that runs before the game's own."""

import json
import re
from collections.abc import Mapping
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

SCRIPTS = Path(__file__).parent / "scripts"
IMPORT = re.compile(r'^import \{[^}]*\} from "\./(\w+\.js)";\n', re.MULTILINE)
BUILT_IN = re.compile(r"(?<![\w.])(?:JSON|[A-Z]+[a-z]\w*)(?=\.\w|\()|(?<=instanceof )[A-Z]\w+")
"""A constructor or a namespace, where a script uses it."""
OTHER_GLOBALS = ("devicePixelRatio", "getComputedStyle", "history", "navigator", "parseFloat")
"""A game cannot redeclare `window`, `document` or `location`."""


def page_script(name: str, config: Mapping[str, object]) -> str:
    """The runner calls the page through `name`: a global that no property of `window` reveals."""
    size = "const [innerWidth, innerHeight] = CONFIG.size;"
    body = f"{modules()}\n{size} return start();"
    return f"const {name} = ((CONFIG) => {{{body}}})({json.dumps(config)});"


@cache
def modules() -> str:
    """The modules share one scope, each after those that it imports."""
    sources = {path.name: path.read_text("utf-8") for path in sorted(SCRIPTS.glob("*.js"))}
    imports = {name: IMPORT.findall(source) for name, source in sources.items()}
    joined = "".join(sources[name] for name in TopologicalSorter(imports).static_order())
    code = re.sub(r"^export ", "", IMPORT.sub("", joined), flags=re.MULTILINE)
    return f'"use strict";{_kept_globals(code)}{code}'


def _kept_globals(code: str) -> str:
    """A game's own `Map` or `history` would otherwise be the one that the scripts find."""
    names = sorted({*BUILT_IN.findall(code), *OTHER_GLOBALS})
    return "".join(f'const {name} = keep("{name}");' for name in names)
