"""What people write for a baseline: the gate's file, and the labels."""

import re
import unicodedata
from pathlib import Path

from playwitness.intake.errors import UsageError
from playwitness.intake.typed import read_toml, validated
from playwitness_contracts.baseline import BaselineGate, Label

GATES = Path(__file__).with_name("gates")
SPELLINGS: dict[Label, str] = {
    "good": "good accept accepted pass passed ok playable works",
    "bad": "bad reject rejected fail failed broken bug buggy defective",
    "false-accept": "falseaccept falselyaccepted",
    "unprovable": "unprovable inconclusive",
    "tool-fault": "toolfault testererror",
    "suspect": "suspect unlabelled unlabeled unknown unsure ?",
}
"""Yes, no, 1 and 0 are left out: they could answer "is it good?" or "is it broken?"."""
_LABELS = {word: label for label, words in SPELLINGS.items() for word in words.split()}


def load_gate(name: str) -> BaselineGate:
    """A built-in gate by its name, or a TOML file."""
    built_in = {_squeezed(path.stem): path for path in sorted(GATES.glob("*.toml"))}
    path = built_in.get(_squeezed(name), Path(name))
    if not path.is_file():
        names = ", ".join(each.stem for each in built_in.values())
        raise UsageError(f"{name} is not a gate. Name one of {names}, or a TOML file.")
    values = read_toml(path.read_bytes(), str(path))
    return validated(BaselineGate, {"name": path.stem, **values}, str(path))


def read_label(typed: str | None, where: str) -> Label | None:
    if not (word := _squeezed(typed or "")):
        return None
    if label := _LABELS.get(word.removeprefix("known")):
        return label
    raise UsageError(
        f"{where} has the label {typed!r}. Write one of {', '.join(SPELLINGS)}, or leave it empty."
    )


def _squeezed(text: str) -> str:
    """Without letter case, blanks and the marks that join words."""
    return re.sub(r"[\s_\u2010-\u2015-]", "", unicodedata.normalize("NFKC", text).casefold())
