"""The writer's instructions: bounded, redacted, and made only of what is in the workspace."""

import re
from collections.abc import Iterable, Iterator, Sequence
from importlib.resources import files as packaged
from pathlib import PurePosixPath

from playwitness.evidence.layout import DEFAULT_ENTRY, PAGE_SUFFIXES
from playwitness.evidence.redaction import redact
from playwitness.evidence.seal import encode_text
from playwitness.intake.errors import UsageError
from playwitness.intake.games import MANIFEST
from playwitness.proof.guide import guide
from playwitness.writer.terms import Terms
from playwitness.writer.workspace import Files
from playwitness_contracts.writing import WriterSettings

CODE = (*PAGE_SUFFIXES, ".css", ".js", ".mjs")
DOCUMENTS = ("AGENTS.md", "SKILL.md", "README.md", "CONTEXT.md")
SENSITIVE = re.compile(r"auth\.json|secrets?\.|credential|id_[a-z]+sa|\.(env|pem|key|log)\b", re.I)
DATA_URL = re.compile(r"(data:[\w/+.-]{1,60};base64,)[\w+/=]{64,}")
MAX_LISTED_FILES = 200
CODE_SHARE = 0.7
"""Of the room that is left, if there are documents and references to fit as well."""
MIN_EXCERPT_BYTES = 300
CUT = "\n[cut here: read the file for the rest]"


def instructions(terms: Terms, files: Files, references: Files, limits: WriterSettings) -> str:
    """The rules, the state and the guide are never cut. The game's code comes before documents."""
    entry = terms.manifest.entry or DEFAULT_ENTRY
    rules = (packaged(__package__) / "rules.md").read_text("utf-8")
    head = [rules.format(turns=limits.turns, entry=entry), _state(terms, files)]
    tail = [guide(terms.profile)]
    if (room := limits.prompt_bytes - _size([*head, *tail])) < 0:
        raise UsageError("The guide alone is too long. Raise prompt_bytes under [writer].")
    code = _of_kind(files, CODE, first=entry) + _named(files, [MANIFEST])
    reading = [("Reference", path, data) for path, data in _named(files, DOCUMENTS)]
    reading += [("Approved example", path, data) for path, data in references.items()]
    head += _excerpts(
        [("File", *each) for each in code], int(room * CODE_SHARE) if reading else room
    )
    tail += _excerpts(reading, limits.prompt_bytes - _size([*head, *tail]))
    return "\n\n".join([*head, *tail])


def _state(terms: Terms, files: Files) -> str:
    images = {asset.path for asset in terms.manifest.assets}
    notes = dict.fromkeys(images, ", an image from the caller: draw it on the game's canvas")
    notes |= {path: f"{notes.get(path, '')}, locked" for path in terms.locked}
    paths = [path for path in files if path in notes or not SENSITIVE.search(path)]
    paths.sort(key=lambda path: (path not in notes, path))
    lines = [f"- {_name(p)} ({len(files[p])} bytes{notes.get(p, '')})" for p in paths]
    more = [f"- and {len(lines) - MAX_LISTED_FILES} more"] * (len(lines) > MAX_LISTED_FILES)
    return "\n".join(["# The project", "", *(lines[:MAX_LISTED_FILES] or ["It is empty."]), *more])


def _of_kind(files: Files, suffixes: tuple[str, ...], first: str) -> list[tuple[str, bytes]]:
    """The smallest first, so that one bundled library does not crowd out the game."""
    paths = [p for p in files if p.lower().endswith(suffixes) and not SENSITIVE.search(p)]
    return [(p, files[p]) for p in sorted(paths, key=lambda p: (p != first, len(files[p]), p))]


def _named(files: Files, names: Sequence[str]) -> list[tuple[str, bytes]]:
    return [(p, files[p]) for name in names for p in sorted(files) if PurePosixPath(p).name == name]


def _excerpts(sources: Iterable[tuple[str, str, bytes]], room: int) -> Iterator[str]:
    for kind, path, data in sources:
        if room < MIN_EXCERPT_BYTES or b"\0" in data:
            continue
        heading = f"# {kind}: {_name(path)}\n\n"
        text = DATA_URL.sub(r"\1...", data.decode("utf-8-sig", "replace"))
        # Redacted before it is cut, with enough beyond the cut to recognise a key across it.
        text = redact(text[: 2 * room])
        fence = "`" * max([2, *map(len, re.findall("`+", text))]) + "`"
        space = room - _size([heading + fence * 2 + CUT + "\n\n"])
        if len(encoded := encode_text(text)) > space:
            text = encoded[: max(space, 0)].decode("utf-8", "ignore") + CUT
        if space > 0:
            yield (excerpt := f"{heading}{fence}\n{text}\n{fence}")
            room -= _size([excerpt])


def _name(path: str) -> str:
    return redact("".join(each if each.isprintable() else "?" for each in path))


def _size(sections: Iterable[str]) -> int:
    return sum(len(encode_text(section)) + 2 for section in sections)
