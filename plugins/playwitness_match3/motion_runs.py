"""The side runs that look into one move: films of it, and a second swap made in its midst."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from playwitness.hookspecs import SideRun
from playwitness_contracts.actions import MIN_QUANTUM_MS, QUANTUM_MS, Action, Drag, Tap, Wait
from playwitness_contracts.recording import Moment, Recording
from playwitness_match3.choosing import plainest_swaps
from playwitness_match3.grid import Position
from playwitness_match3.moves import Move, Play
from playwitness_match3.results import Pair, cells_of, run_cells, run_made, swapped
from playwitness_match3.sight import Sight

EARLY_MOVES = 3
"""A side run plays all that came before its move, so a later one costs more."""
STEP_MS = 60
"""Between the frames of a film. The briefest slide that a player can follow takes about two."""
MAX_FILM_MS = 1800
"""Thirty screenshots. Of a longer move, it cannot be said that nothing moved."""
QUICK_MS = {"taps": MIN_QUANTUM_MS, "drag": 210}
"""The shortest quantum in which each gesture is made as it was in the roll."""
AFTERMATH = (Wait(),) * 5
"""Time for the second swap to play out, if it is taken."""


@dataclass(frozen=True)
class Subject:
    """A legal move of the roll that came to a settled board."""

    recording: Recording
    move: Move

    @classmethod
    def of(cls, sight: Sight, recording: Recording) -> Self | None:
        moves = Play.of_recording(sight, recording).moves
        early = [cls(recording, move) for move in moves if _has_played_out(move)][:EARLY_MOVES]
        return min(
            early, key=lambda each: (not each.shows_fall, not each.second_pair), default=None
        )

    @property
    def settled_ms(self) -> int:
        """From the start of its last input until the roll first showed the settled board."""
        steps = self.recording.steps[self.move.commit : self.move.end + 1]
        return sum(step.time_advance.requested_budget_ms for step in steps) - self.move.stood_ms

    @cached_property
    def run(self) -> list[Position]:
        return run_cells(swapped(self.move.before, self.move.pair))

    @cached_property
    def changed(self) -> set[Position]:
        before, after = self.move.before, self.move.after
        return {(r, c) for r, c in cells_of(before) if before[r][c] != after[r][c]}

    @property
    def shows_fall(self) -> bool:
        """Above a run at the board's edge, there is no piece to watch."""
        return bool(self.changed.difference(self.run, self.move.pair))

    @cached_property
    def columns(self) -> set[int]:
        """Those that the move stirred."""
        return {column for _, column in self.changed} | self.columns_of(self.move.pair)

    @cached_property
    def second_pair(self) -> Pair | None:
        """A swap in other columns, which is therefore legal all through the move."""
        legal = (p for p in plainest_swaps(self.move.after) if run_made(self.move.before, p))
        return next((p for p in legal if self.columns.isdisjoint(self.columns_of(p))), None)

    def columns_of(self, pair: Pair) -> set[int]:
        return {column for _, column in (*pair, *run_made(self.move.before, pair))}

    def film(self, first_ms: int) -> SideRun:
        """The roll's own actions, so the game meets nothing new."""
        offsets = range(first_ms, min(self.settled_ms, MAX_FILM_MS) + 1, STEP_MS)
        moments = [Moment(self.move.commit, offset) for offset in offsets]
        actions = self.recording.actions[: self.move.end + 1]
        return SideRun(actions, may_fail=True, moments=moments)

    def interruption(self, flights_ms: Collection[int]) -> SideRun | None:
        """The second swap, as late as pieces were seen in flight on both sides of its last input.

        Its frames are the board before the move, and the board at the end.
        """
        quantum, pair = QUICK_MS[self.move.gesture], self.second_pair
        if pair is None or self.recording.clock.quantum_ms < quantum + MIN_QUANTUM_MS:
            return None
        gesture = self._gesture(pair)
        lasts_ms = gesture[-1].hold_ms if isinstance(gesture[-1], Tap) else quantum
        soonest = len(gesture) * quantum
        starts = [soonest, *(at for at in flights_ms if at >= soonest + MIN_QUANTUM_MS)]
        if not (timely := [at for at in starts if _is_amid(flights_ms, at, lasts_ms)]):
            return None
        played, move = self.recording.actions, self.move
        opening = tuple(self._padded(played[: move.start], quantum))
        swap = *self._padded(played[move.start : move.commit], quantum), played[move.commit]
        actions = (*opening, *swap, *_pause(max(timely) - soonest), *gesture, *AFTERMATH)
        return SideRun(actions, {len(opening) - 1, len(actions) - 1}, quantum, may_fail=True)

    def _gesture(self, pair: Pair) -> tuple[Action, ...]:
        (x, y), (to_x, to_y) = (self.move.board.grid.centre(*cell) for cell in pair)
        if self.move.gesture == "drag":
            return (Drag(x=x, y=y, to_x=to_x, to_y=to_y),)
        return Tap(x=x, y=y), Tap(x=to_x, y=to_y)

    def _padded(self, actions: Sequence[Action], quantum_ms: int) -> Iterator[Action]:
        """Under a shorter quantum, each input still comes when it did in the roll."""
        for action in actions:
            yield action
            if not isinstance(action, Wait):
                yield Wait(ms=self.recording.clock.quantum_ms - quantum_ms)


def _has_played_out(move: Move) -> bool:
    is_done = move.result in ("cleared", "unexplained") and not run_cells(move.after)
    return move.is_whole and move.is_legal and is_done and all(map(all, move.before))


def _pause(ms: int) -> list[Wait]:
    count = math.ceil(ms / QUANTUM_MS)
    return [Wait(ms=ms // count) for _ in range(count)]


def _is_amid(flights_ms: Collection[int], start_ms: int, lasts_ms: int) -> bool:
    """A piece in flight may happen to be in a cell in one frame, so either of two will do."""
    sides = (start_ms - 2 * STEP_MS, start_ms + lasts_ms)
    return all(any(0 <= at - side <= 2 * STEP_MS for at in flights_ms) for side in sides)
