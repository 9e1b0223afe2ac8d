"""Tells the inputs that only start, pause or quit a game from those that play it."""

from collections.abc import Sequence

from playwitness.vision.boxes import contains, padded
from playwitness.vision.words import Kind, Vocabulary
from playwitness_contracts.actions import Action, Tap
from playwitness_contracts.recording import ScreenText

MAX_LABEL_CHARS = 40
"""A longer line is prose that happens to hold the word."""
BUTTON_PADDING = 16
"""Pixels between a button's label and its edge."""


def label_says(words: Vocabulary, text: str, *kinds: Kind) -> bool:
    return len(text) <= MAX_LABEL_CHARS and any(words.says(kind, text) for kind in kinds)


def taps_label(words: Vocabulary, action: Action, text: Sequence[ScreenText], *kinds: Kind) -> bool:
    """Whether the action is a tap on a label of one of these kinds."""
    return isinstance(action, Tap) and any(
        contains(padded(line.box, BUTTON_PADDING), (action.x, action.y, 1, 1))
        and label_says(words, line.text, *kinds)
        for line in text
    )


def invites_start(words: Vocabulary, text: Sequence[ScreenText]) -> bool:
    return any(
        label_says(words, line.text, "start") and not words.says("restart", line.text)
        for line in text
    )
