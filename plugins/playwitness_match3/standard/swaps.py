"""The roll's swaps, and the one side run that plays them again for every gate that watches."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from playwitness.hookspecs import SideRun
from playwitness.vision.pictures import Image, Pictures
from playwitness_contracts.actions import QUANTUM_MS
from playwitness_contracts.events import Event
from playwitness_contracts.recording import Frame, Moment, Recording, action_id
from playwitness_match3.moves import Move, Play
from playwitness_match3.rules import name_cells
from playwitness_match3.sight import Sight
from playwitness_match3.solver import legal_swaps
from playwitness_match3.standard import timing
from playwitness_match3.standard.records import Report, Transaction, kinds_of
from playwitness_match3.standard.watching import Look, Looks, length_ms, probe, waits

RUN = "match3-swaps"


@dataclass(frozen=True)
class Swap:
    move: Move
    events: tuple[Event, ...]
    """From its second tap to the next input."""
    window_ms: int
    """The time between those two."""

    @property
    def name(self) -> str:
        return f"Swapping {name_cells(self.move.pair)} in {action_id(self.move.commit)}"

    def payloads(self, kind: str) -> list[dict[str, Any]]:
        return [each.payload for each in self.events if each.type == f"puzzle.{kind}"]

    @cached_property
    def rounds(self) -> int:
        """By its events. One too many is as wrong as any number, and bounds what is played."""
        return min(len(self.payloads("match-formed")), timing.MAX_ROUNDS + 1)

    @property
    def duration_ms(self) -> int:
        return timing.duration_ms(self.rounds)

    @property
    def is_hurried(self) -> bool:
        """The roll went on before the move could have been shown, as after a board that jumps."""
        return self.window_ms < self.needed_ms

    @property
    def needed_ms(self) -> int:
        return self.duration_ms + timing.FRAME_MS + timing.STEP_MS

    @property
    def drain_times(self) -> set[int]:
        return timing.drain_times(max(self.window_ms, self.needed_ms))


def swaps_of(recording: Recording, events: Sequence[Event], pictures: Pictures) -> list[Swap]:
    """As the frames show them. The kit's swap is two taps."""
    swaps = []
    for move in Play.of_recording(Sight(pictures), recording).moves:
        steps = recording.steps[move.commit : move.end + 1]
        ids = {step.action_id for step in steps}
        told = tuple(e for e in events if e.action_id in ids and e.tag == "profile-proof")
        swaps += [Swap(move, told, length_ms(steps))] if move.gesture == "taps" else []
    return swaps


def watchable(swaps: Sequence[Swap]) -> Sequence[Swap]:
    """A hurried swap must be given more time, after which the roll's taps would fall elsewhere."""
    return swaps[: next((n + 1 for n, each in enumerate(swaps) if each.is_hurried), None)]


def to_film(swaps: Sequence[Swap]) -> dict[str, Swap]:
    """The first of each sort. One swap may serve as both the valid swap and the cascade."""
    valid = [each for each in swaps if 0 < each.rounds <= timing.MAX_ROUNDS]
    sorts = {
        "valid swap": valid,
        "invalid swap": [each for each in swaps if not (each.rounds or each.move.is_legal)],
        "cascade": [each for each in valid if each.rounds > 1],
    }
    return {sort: found[0] for sort, found in sorts.items() if found}


def side_run(recording: Recording, swaps: Sequence[Swap]) -> SideRun:
    last, filmed = swaps[-1], {each.move.commit for each in to_film(swaps).values()}
    more = waits(max(last.needed_ms - last.window_ms, QUANTUM_MS)) if last.is_hurried else ()
    moments = [m for each in swaps for m in _moments(each, is_filmed=each.move.commit in filmed)]
    actions = (*recording.actions[: last.move.end + 1], *more)
    return SideRun(actions, probe=probe(), moments=moments)


def _moments(swap: Swap, *, is_filmed: bool) -> Iterator[Moment]:
    shots = timing.film_times(swap.rounds) if is_filmed else {timing.settlement_at(swap.rounds)}
    yield Moment(swap.move.start, 0, picture=False)
    for ms in sorted({0, *shots, *swap.drain_times}):
        yield Moment(swap.move.commit, ms, picture=ms in shots)


@dataclass(frozen=True)
class Watched:
    """A swap as the side run saw it. Times count from the second tap."""

    swap: Swap
    selected: Report
    """Just after the first tap."""
    looks: dict[int, Look]
    pictures: Pictures

    @classmethod
    def of(cls, swap: Swap, looks: Looks, pictures: Pictures) -> Watched:
        own = {ms: look for (action, ms), look in looks.items() if action == swap.move.commit}
        return cls(swap, looks[swap.move.start, 0].report, own, pictures)

    @property
    def committed(self) -> Report:
        return self.looks[0].report

    @property
    def has_started(self) -> bool:
        """Whether the timeline was given a new transaction."""
        return self.committed.transaction not in (None, self.selected.transaction)

    @property
    def was_heard(self) -> bool:
        """Taps that the game ignored are the input lock's matter, or the specialty gate's."""
        is_selected = self.selected.has_selected(self.swap.move.pair[0])
        return is_selected or self.has_started or bool(self.swap.events)

    @cached_property
    def transaction(self) -> Transaction:
        """Raises `ValidationError`, which the replay meets before any other gate can."""
        return Transaction.model_validate(self.committed.transaction)

    @cached_property
    def is_replaced(self) -> bool:
        """Once settled, the board gives way to an end screen or to a fresh deal."""
        is_stuck = not legal_swaps(kinds_of(self.transaction.final_board))
        return is_stuck or self.transaction.pending_terminal is not None

    @property
    def frames(self) -> dict[int, Frame]:
        return {ms: look.frame for ms, look in self.looks.items() if look.frame}

    def image(self, ms: int) -> Image:
        return self.pictures.image(self.frames[ms].hash)
