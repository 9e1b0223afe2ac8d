"""What the rules ask of a screen. Each judge answers from its own source."""

from collections.abc import Sequence
from typing import Protocol

from playwitness_contracts.judging import Comparison
from playwitness_contracts.recording import Box, Frame, ScreenText


class Reader(Protocol):
    def lines(self, frame: Frame, since: Sequence[Frame] = ()) -> Sequence[ScreenText]:
        """The frame's text. What is the same in all the frames `since` may be left out."""

    def sure_lines(self, frame: Frame) -> Sequence[ScreenText]:
        """The text that is legible beyond doubt, and so may contradict a claim."""

    def text_at(self, frame: Frame, box: Box) -> Sequence[str]:
        """What the frame says at this place."""

    def same(self, a: Frame, b: Frame) -> bool:
        """Whether the two frames show the same."""

    def shows_something(self, frame: Frame) -> bool:
        """Whether the frame is more than a backdrop."""

    def has_effect(self, comparison: Comparison) -> bool:
        """Whether the played frame differs from its control by more than noise."""

    def redrawn_share(self, frame: Frame, before: Frame, comparison: Comparison | None) -> float:
        """How much of the picture is known to have been replaced, from 0 to 1."""
