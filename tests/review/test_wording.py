import pytest

from playwitness.review.wording import describe_action
from playwitness_contracts.actions import Drag, Key, Move, Scroll, Tap, Text, Wait


@pytest.mark.parametrize(
    ("action", "words"),
    [
        (Tap(x=1, y=2), "tap (1, 2)"),
        (Tap(x=1, y=2, hold_ms=400), "tap (1, 2) for 400 ms"),
        (Drag(x=1, y=2, to_x=3, to_y=4), "drag (1, 2) to (3, 4)"),
        (Move(x=1, y=2), "move the pointer to (1, 2)"),
        (Key(keys=("ArrowLeft", " ")), "press ArrowLeft + Space"),
        (Key(keys=("a",), keep_down=True), "hold down a"),
        (Scroll(direction="down"), "scroll down"),
        (Text(text="你好\n"), 'type "你好\\n"'),
        (Wait(ms=200), "wait 200 ms"),
    ],
)
def test_an_action_is_described_fully_enough_to_repeat(action, words):
    assert describe_action(action) == words
