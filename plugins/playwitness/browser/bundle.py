"""Joins the page scripts into the one script that runs before the game's own."""

import json
import re
from collections.abc import Mapping
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

SCRIPTS = Path(__file__).parent / "scripts"
IMPORT = re.compile(r'^import \{[^}]*\} from "\./(\w+\.js)";\n', re.MULTILINE)


def page_script(name: str, config: Mapping[str, object]) -> str:
    """The runner calls the page through `name`: a global that no property of `window` reveals."""
    return f"const {name} = ((CONFIG) => {{{modules()}\nreturn start();}})({json.dumps(config)});"


@cache
def modules() -> str:
    """The modules share one scope, each after those that it imports."""
    sources = {path.name: path.read_text("utf-8") for path in sorted(SCRIPTS.glob("*.js"))}
    imports = {name: IMPORT.findall(source) for name, source in sources.items()}
    joined = "".join(sources[name] for name in TopologicalSorter(imports).static_order())
    return '"use strict";' + re.sub(r"^export ", "", IMPORT.sub("", joined), flags=re.MULTILINE)
