"""The score that a game shows beside its board, before and after a move."""

import re
from decimal import Decimal
from typing import NamedTuple

from playwitness.vision.boxes import contains
from playwitness.vision.words import Vocabulary
from playwitness.witness.readout import Text, scores
from playwitness_contracts.recording import Frame
from playwitness_match3.moves import Move
from playwitness_match3.sight import Sight

PLAINLY_A_SCORE = re.compile("score|point|分|点|スコア")
"""Where one number is called this, a count of gems or matches cannot rise in its place."""


class Score(NamedTuple):
    label: str
    before: Decimal
    after: Decimal
    by_ocr: bool

    @property
    def has_risen(self) -> bool:
        return self.after > self.before


class Scoreboard:
    def __init__(self, sight: Sight, words: Vocabulary, move: Move) -> None:
        self._sight, self._words, self._move = sight, words, move

    def score(self) -> Score | None:
        """The likeliest score, one that rose if any did. None if the game shows none."""
        board, last = self._move.board, self._move.last_frame
        if not (after := self.numbers(last)):
            return None
        before, by_ocr = self.numbers(board.frame), after != self._numbers(last.text)
        found = [Score(label, before.get(label, n), n, by_ocr) for label, n in after.items()]
        # A bare number that falls or stands above zero is as likely the moves or the level.
        found = [s for s in found if _is_labelled(s.label) or s.has_risen or s.after == 0]
        return max(found, key=_likelihood, default=None)

    def numbers(self, frame: Frame) -> dict[str, Decimal]:
        """OCR looks wherever the text tap found no score, which may be in a bitmap font."""
        tapped = self._numbers(frame.text)
        is_found = any(map(_is_labelled, tapped))
        return tapped if is_found else self._numbers(self._sight.text_by_ocr(frame))

    def _numbers(self, text: Text) -> dict[str, Decimal]:
        bounds = self._move.board.grid.bounds
        # On the board, a bare number is a tile's face or a bonus that floats away.
        beside = [t for t in text if not (t.text.isdecimal() and contains(bounds, t.box))]
        return scores(beside, self._words)


def _is_labelled(label: str) -> bool:
    return label.isalpha()


def _likelihood(score: Score) -> tuple[bool, bool, bool]:
    return bool(PLAINLY_A_SCORE.search(score.label)), _is_labelled(score.label), score.has_risen
