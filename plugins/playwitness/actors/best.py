"""Keeps the line that proves the most, and says when to stop looking for a better."""

import math
from collections.abc import Hashable
from typing import NamedTuple

from playwitness.actors.lines import Line, with_progress
from playwitness.actors.restarts import Advice, with_restart
from playwitness.actors.scout import Scout, Trial
from playwitness.actors.shortcuts import shortened

GAINS_TO_TRUST = 3
HUNTING_BUDGET = 40
"""Play goes on for this long after a proof, unless it scored that often: crashes come late."""
LONG_LINE = 80
"""Sealing an action costs six times as much as scouting it, so a shorter line is then sought."""
MAX_DEAD_ENDS = 3
"""Endings that nothing would restart. More of them would tell no more."""


class Attempt(NamedTuple):
    line: Line
    trial: Trial
    """It stands at the line's end."""
    start: int
    """The index at which play begins."""


class Best:
    def __init__(self, scout: Scout, advice: Advice = lambda _: ()) -> None:
        self.line, self.stage, self.start = Line(scout, ()), scout.stage, 0
        self._scout, self._advice = scout, advice
        self._outcomes: set[Hashable] = set()
        self._gains = self._dead_ends = 0
        self._proved_at = math.inf

    @property
    def max_turns(self) -> float:
        """The length that a line must be under to be of use."""
        return len(self.line.turns) // 2 if self.line.is_whole and self._is_long else math.inf

    @property
    def is_enough(self) -> bool:
        if not self.line.is_whole:
            return self._dead_ends >= MAX_DEAD_ENDS
        story, turns = self.line.story, range(len(self.line.turns))
        hunts = self._gains < GAINS_TO_TRUST and any(map(story.scores_after, turns))
        budget = max(HUNTING_BUDGET * hunts, len(turns) / 2 * self._is_long)
        return self._scout.spent >= self._proved_at + budget

    @property
    def _is_long(self) -> bool:
        """Only in real time does another style end much sooner."""
        return len(self.line.turns) > LONG_LINE and self.line.style is not None

    def consider(self, attempt: Attempt) -> None:
        line, trial, start = attempt
        self._gains = max(self._gains, len(line.gains))
        if not self._may_add(line):
            return
        if line.idle or not line.moves:  # By turns, other moves are worth a try at any outcome.
            self._outcomes.add(line.outcome)
        line, trial = shortened(line, trial, start)
        line = with_progress(line, trial, start)
        if line.ending and (line.progress or not self.line.restart):
            line = with_restart(line, trial, start, self._advice)
            self._dead_ends += bool(line.progress) and not line.restart
        trial.close()
        if (line.proves, -len(line.turns)) > (self.line.proves, -len(self.line.turns)):
            self.line, self.stage, self.start = line, trial.stage, start
        if line.is_whole:
            self._proved_at = min(self._proved_at, self._scout.spent)

    def _may_add(self, line: Line) -> bool:
        if line.outcome in self._outcomes:
            return False
        if self.line.is_whole:
            return self._is_long and line.ending is not None and len(line.turns) < self.max_turns
        return line.ending is not None or (not self.line.progress and len(line.gains) > 1)
