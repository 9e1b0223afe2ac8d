"""The score-like numbers on a screen."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from playwitness.vision.boxes import centre
from playwitness.vision.numbers import numbers_in, wording
from playwitness.vision.words import Vocabulary
from playwitness_contracts.recording import Box, ScreenText

MAX_LINE_CHARS = 80
CAPTION_REACH = 2.5
"""In heights of the number: how far from it its caption may stand."""


@dataclass(frozen=True)
class Score:
    label: str
    value: Decimal
    box: Box


def scores(text: Sequence[ScreenText], words: Vocabulary) -> list[Score]:
    found = []
    for line in text:
        if len(line.text) > MAX_LINE_CHARS or words.says("instruction", line.text):
            continue
        for number in numbers_in(line.text):
            label = number.label or _caption(line, text)
            if words.says("score", label):
                found.append(Score(wording(label), number.value, line.box))
    return found


def _caption(line: ScreenText, text: Sequence[ScreenText]) -> str:
    """The nearest line with words and no number, just above or to the left of a bare number."""

    def distance(other: ScreenText) -> float:
        (left, top, width, height), (x, y) = other.box, centre(line.box)
        dx, dy = max(left - x, line.box[0] - left - width, 0), max(top - y, y - top - height, 0)
        return dx + dy * (1 if top <= y else 1.5)

    captions = [each for each in text if wording(each.text) and not numbers_in(each.text)]
    near = min(captions, key=distance, default=None)
    return near.text if near and distance(near) < CAPTION_REACH * max(line.box[3], 16) else ""
