"""The plugins' sections of `feedback.md`, read as the little Markdown that they are written in."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from playwitness_contracts.recording import Frame

FENCE = "```"


@dataclass
class Block:
    text: str
    is_code: bool = False


@dataclass
class Section:
    heading: str
    blocks: list[Block] = field(default_factory=list)
    frames: list[Frame] = field(default_factory=list)
    """Those that its text names."""


def sections(lines: Sequence[str], frames: Iterable[Frame]) -> list[Section]:
    by_ref = {frame.ref: frame for frame in frames}
    found = [Section("")]
    for number, part in enumerate("\n".join(("", *lines)).split(f"\n{FENCE}")):
        if number % 2:
            found[-1].blocks.append(Block(part.partition("\n")[2], is_code=True))
            continue
        for line in filter(None, part.split("\n")):
            _add(found, line, by_ref)
    return [each for each in found if each.heading or each.blocks]


def _add(found: list[Section], line: str, by_ref: Mapping[str, Frame]) -> None:
    if line.startswith("#"):
        found.append(Section(line.lstrip("# ")))
    else:
        found[-1].blocks.append(Block(line))
        found[-1].frames += [by_ref[span] for span in line.split("`")[1::2] if span in by_ref]
