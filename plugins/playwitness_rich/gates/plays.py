"""The side runs that the gates need, planned from the roll, and what was heard in each."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from playwitness.hookspecs import Case, SideRun
from playwitness.witness.menus import taps_label
from playwitness_contracts.actions import INPUT_TYPES, QUANTUM_MS, Action, Wait
from playwitness_contracts.recording import Step
from playwitness_rich.books import Books, best_of, rounds
from playwitness_rich.events import (
    Ending,
    Heard,
    ItemBought,
    ItemsMerged,
    OrderFilled,
    Payload,
    RoundStarted,
    by_input,
    heard_in,
    heard_in_roll,
    of_kind,
)
from playwitness_rich.settings import System

IDLE, AFTER_TIME, AFTER_INPUT = "idle", "after-time", "after-input"
UNTIMED_SECONDS = 120
"""How long a round with no time limit is left alone."""
MAX_IDLE_SECONDS = 600
"""Ten minutes of game time take a few seconds to play."""
SETTLING_WAITS = 5
"""Three seconds, in which a result screen appears and its numbers count up."""
LATER_WAITS = 10
LIVE_WAITS = (2, 3, 5, 8, 13, 34)
"""When idle play is photographed: past Start's transition, and at no one period of a blink."""
LATE_INPUTS = 8
"""Enough of a play's first inputs to buy, merge and fill an order."""


@dataclass(frozen=True)
class Side:
    steps: Sequence[Step]
    heard: Sequence[Heard[Payload]]


@dataclass(frozen=True)
class Fork:
    """The roll up to one of its inputs, and then another input in that one's place."""

    system: System
    cause: int
    at: int
    other: Action

    @property
    def name(self) -> str:
        return f"instead-of-{self.system}"


@dataclass(frozen=True)
class Plays:
    """A roll in which a round started."""

    case: Case
    heard: Sequence[Heard[Payload]]
    unproven: Mapping[str, str]

    @classmethod
    def of(cls, case: Case, unproven: Mapping[str, str]) -> Plays | None:
        heard = list(heard_in_roll(case.reading, case.reporter.profile))
        return cls(case, heard, unproven) if of_kind(heard, RoundStarted) else None

    @cached_property
    def start(self) -> Heard[RoundStarted]:
        return of_kind(self.heard, RoundStarted)[0]

    @cached_property
    def best(self) -> Books:
        books = best_of(rounds(self.heard))
        assert books is not None
        return books

    @property
    def steps(self) -> Sequence[Step]:
        return self.case.reading.take.recording.steps

    @property
    def idle_seconds(self) -> float:
        return min(self.start.event.seconds or UNTIMED_SECONDS, MAX_IDLE_SECONDS)

    @property
    def idle_end(self) -> int:
        """The index of the last action of idle play, by which its ending has settled."""
        return self.start.at + math.ceil(self.idle_seconds * 1000 / QUANTUM_MS) + 2 * SETTLING_WAITS

    @property
    def forks(self) -> list[Fork]:
        """A purchase is tried where the roll merged, and where it filled an order."""
        causes = [each.cause for each in by_input(self.heard, ItemBought) if each.cause is not None]
        made: dict[System, Sequence[Heard[Payload]]] = {
            "merge": by_input(self.heard, ItemsMerged),
            "order": by_input(self.heard, OrderFilled),
        }
        return [
            Fork(system, each.cause, each.at, other)
            for other in (self.steps[cause].action for cause in causes[:1])
            for system, heard in made.items()
            for each in heard[:1]
            if each.cause is not None and self.steps[each.cause].action != other
        ]

    def side(self, name: str) -> Side | None:
        if (run := self.case.reading.take.side_runs.get(name)) is None:
            return None
        return Side(run.steps, list(heard_in(run.steps, self.case.reporter)))

    def side_runs(self) -> Iterator[tuple[str, SideRun]]:
        yield IDLE, self._idle()
        for fork in self.forks:
            actions = (*self._first(fork.cause), fork.other, *_waits(fork.at - fork.cause))
            yield fork.name, SideRun(actions, {fork.at})
        for ending in of_kind(self.heard, Ending)[-1:]:
            ended = (*self._first(ending.at + 1), *_waits(SETTLING_WAITS))
            # Past the time limit, since a clock that still runs would end the round again there.
            rest = _waits(max(self.idle_end - len(ended), LATER_WAITS))
            yield AFTER_TIME, _with_sequel(ended, rest)
            yield AFTER_INPUT, _with_sequel(ended, (*self.late_inputs, Wait()))

    def _idle(self) -> SideRun:
        idle = (*self._first(self.start.at + 1), *_waits(self.idle_end - self.start.at))
        run = _with_sequel(idle, (*_waits(LATER_WAITS), *self.late_inputs, Wait()))
        live = (self.start.at + count for count in LIVE_WAITS)
        return SideRun(run.actions, {*run.frames, *(n for n in live if n < self.idle_end)})

    @property
    def late_inputs(self) -> tuple[Action, ...]:
        """The roll's own first and last inputs, but for any that would press Restart."""
        frame, words = self.steps[-1].frame, self.case.reporter.words
        inputs = [
            step.action
            for step in self.steps[self.start.at + 1 :]
            if step.action.type in INPUT_TYPES
            and not (frame and taps_label(words, step.action, frame.text, "restart"))
        ]
        return (*inputs[LATE_INPUTS:][-1:], *inputs[:LATE_INPUTS])

    def _first(self, count: int) -> tuple[Action, ...]:
        return tuple(step.action for step in self.steps[:count])


def _waits(count: int) -> tuple[Action, ...]:
    return (Wait(),) * count


def _with_sequel(first: Sequence[Action], sequel: Sequence[Action]) -> SideRun:
    """Photographed before the sequel and after it."""
    return SideRun((*first, *sequel), {len(first) - 1, len(first) + len(sequel) - 1})
