"""What a screen's text says of the play: its score-like numbers, and its ending."""

from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from playwitness.vision.boxes import centre
from playwitness.vision.numbers import numbers_in, wording
from playwitness.vision.words import Kind, Vocabulary
from playwitness_contracts.recording import ScreenText

Text = Sequence[ScreenText]

MAX_LINE_CHARS = 100
"""A longer line is prose that mentions a score or an ending."""
CAPTION_REACH = 2.5
"""In heights of a number: how far from it its caption may stand."""
MAX_BARE_NUMBERS = 2
"""With more, they are the faces of a board."""
MIN_BARE_HEIGHT = 14
LIST_GAP = 1.2
"""In heights of a line: the space between the items of a list."""
LIST_INDENT = 48
MAX_HEADING_CHARS = 24
NO_GAIN: tuple[Kind, ...] = ("best", "floor", "level", "stage", "clock", "cost")
ENDINGS: tuple[Kind, ...] = ("loss", "win", "ending", "again")


def scores(text: Text, words: Vocabulary) -> dict[str, Decimal]:
    """By label. A prominent number with no caption at all is taken for a score too."""
    found: dict[str, Decimal] = {}
    few_are_bare = sum(line.text.isdecimal() for line in text) <= MAX_BARE_NUMBERS
    captions = [line for line in text if wording(line.text) and not numbers_in(line.text)]
    for line in text:
        if len(line.text) > MAX_LINE_CHARS or words.says("instruction", line.text):
            continue
        for number in numbers_in(line.text):
            label = number.lead if wording(number.lead) else _caption(line, captions)
            if any(words.says(kind, label) for kind in NO_GAIN):
                continue
            if words.says("score", label):
                found.setdefault(wording(label), number.value)
            elif few_are_bare and line.text.isdecimal() and line.box[3] >= MIN_BARE_HEIGHT:
                found.setdefault(f"the number in row {line.box[1] // 60}", number.value)
    return found


def _caption(line: ScreenText, captions: Text) -> str:
    """A line's own words, else the nearest line of words alone, best above it or to its left."""

    def distance(other: ScreenText) -> float:
        (left, top, width, height), (x, y) = other.box, centre(line.box)
        dx, dy = max(left - x, line.box[0] - left - width, 0), max(top - y, y - top - height, 0)
        return dx + dy * (1 if top <= y else 1.5)

    if len(wording(line.text).encode()) > 2:
        return line.text
    near = min(captions, key=distance, default=None)
    return near.text if near and distance(near) < CAPTION_REACH * max(line.box[3], 16) else ""


class Announcement(NamedTuple):
    phrase: str
    line: str
    """Its wording, which tells a message from a rule that has the same phrase."""


def announcements(text: Text, words: Vocabulary) -> list[Announcement]:
    """What announces an ending, the plainest first. Rules and tallies are left out."""
    lines = [
        line
        for line in text
        if (line.source == "dialog" or len(line.text) <= MAX_LINE_CHARS)
        and not words.says("instruction", line.text)
    ]
    lines.sort(key=lambda line: -line.box[3])
    found = ((words.phrase(kind, line.text), line) for kind in ENDINGS for line in lines)
    return [
        Announcement(phrase, wording(line.text))
        for phrase, line in found
        if phrase and not _is_tally(phrase, line.text) and not _is_a_rule(line, text, words)
    ]


def _is_a_rule(line: ScreenText, text: Text, words: Vocabulary) -> bool:
    """Whether an unbroken column of lines, none smaller, leads up from it to a heading of rules."""
    left, top, _, height = line.box
    for above in sorted(text, key=lambda each: -each.box[1]):
        x, y, _, size = above.box
        is_next = y < top <= y + size + LIST_GAP * height and size >= height - 2
        if is_next and abs(x - left) <= LIST_INDENT and line.source != "dialog":
            if len(above.text) <= MAX_HEADING_CHARS and words.says("rules", above.text):
                return True
            top = y
    return False


def _is_tally(phrase: str, line: str) -> bool:
    """As in `Wins: 2`: the phrase is the whole caption of a number."""
    is_caption = wording(phrase) == wording(line) and bool(numbers_in(line))
    return is_caption and " " not in phrase.strip() and len(wording(phrase).encode()) < 10
