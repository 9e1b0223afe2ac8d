"""Joins a script in probes/ and those that it imports into a side run's probe."""

import json
import re
from pathlib import Path

PROBES = Path(__file__).with_name("probes")
IMPORT = re.compile(r'^import \{[^}]*\} from "\./(\w+)\.js";\n', re.MULTILINE)


def probe(name: str, argument: object = None) -> str:
    """The script's `probe` is called with the argument, and then with what the host passes."""
    sources = "".join(map(_source, _needed(name)))
    body = re.sub(r"^export ", "", IMPORT.sub("", sources), flags=re.MULTILINE)
    return f'(secret) => {{"use strict";{body}return probe({json.dumps(argument)}, secret);}}'


def _needed(name: str) -> list[str]:
    imported = (each for other in IMPORT.findall(_source(name)) for each in _needed(other))
    return list(dict.fromkeys([*imported, name]))


def _source(name: str) -> str:
    return (PROBES / f"{name}.js").read_text("utf-8")
