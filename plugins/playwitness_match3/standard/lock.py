"""Taps during a move must come to nothing, and the first tap after it must be heard."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

from playwitness.hookspecs import SideRun
from playwitness.vision.pictures import Pictures
from playwitness_contracts.actions import Tap, Wait
from playwitness_contracts.recording import Frame, Moment, Recording
from playwitness_match3.grid import Position
from playwitness_match3.standard import surface, timing
from playwitness_match3.standard.outcomes import Found, defect, doubt, measured, occluded
from playwitness_match3.standard.records import Report
from playwitness_match3.standard.registry import selection_mask
from playwitness_match3.standard.swaps import Swap
from playwitness_match3.standard.watching import emitted, looks_of, probe, waits

PROBE, CONTROL = "match3-lock-probe", "match3-lock-control"
TAP_EVERY_MS = 300
CORNERS = surface.CELLS[0], surface.CELLS[-1]
"""Tapped by turns. They are not neighbours, so no tap can undo the one before it."""
HEARD_BY_MS = 2 * timing.FRAME_MS
"""One frame opens the lock, and input resumes on the next."""
COMPARED = ("selection", "board", "score", "moves", "revision", "pending_terminal")
ADVICE = "Ignore input for as long as the timeline's isLocked() is true, and do not queue it."


class LockProbe:
    def __init__(self, roll: Recording, swap: Swap) -> None:
        self._swap, self._commit = swap, swap.move.commit
        self._opening = roll.actions[: self._commit + 1]
        self._taps_at = range(TAP_EVERY_MS, swap.duration_ms, TAP_EVERY_MS)
        self._open_at = swap.duration_ms + HEARD_BY_MS

    @classmethod
    def of(cls, roll: Recording, swaps: Sequence[Swap]) -> LockProbe | None:
        """On the first valid swap after which play goes on."""
        fitting = (s for s in swaps if s.rounds and not s.payloads("goal-reached"))
        return next((cls(roll, swap) for swap in fitting), None)

    def side_runs(self) -> dict[str, SideRun]:
        taps = [_tap(cell) for cell, _ in zip(cycle(CORNERS), self._taps_at, strict=False)]
        during = [Moment(self._commit, ms + HEARD_BY_MS, picture=False) for ms in self._taps_at]
        ends = (Moment(self._commit, self._open_at, picture) for picture in (True, False))
        probed, control = ([*during, end] for end in ends)
        idle = (*self._opening, *waits(self._open_at - TAP_EVERY_MS))
        resumed = Moment(len(idle), TAP_EVERY_MS)
        scripts = {
            PROBE: ((*self._opening, *taps, Wait(ms=TAP_EVERY_MS)), probed),
            CONTROL: ((*idle, _tap(CORNERS[0])), [*control, resumed]),
        }
        return {
            name: SideRun(actions, quantum_ms=TAP_EVERY_MS, probe=probe(), moments=moments)
            for name, (actions, moments) in scripts.items()
        }

    def check(self, runs: dict[str, Recording], pictures: Pictures) -> Found:
        name, probed = self._swap.name, looks_of(runs[PROBE])
        *control, (resumed, ringed) = looks_of(runs[CONTROL]).values()
        if not control[0].report.locked or control[0].report.told("pending_terminal"):
            yield doubt(f"{name} starts no move after which play goes on, so no lock was tried.")
            return
        for ((_, ms), look), twin in zip(probed.items(), control, strict=True):
            ours, theirs = _compared(look.report), _compared(twin.report)
            differing = [key for key in ours if ours[key] != theirs[key]]
            if any(_shows_ring(pictures, look.frame, cell) for cell in CORNERS):
                differing.append("picture")
            if differing:
                what = ", ".join(differing)
                yield defect(
                    f"{name}: a tap during the move changes the {what} by {ms} ms. {ADVICE}"
                )
        if emitted(runs[PROBE].steps) != emitted(runs[CONTROL].steps):
            yield defect(f"{name}: taps during the move change its events. {ADVICE}")
        if not resumed.has_selected(CORNERS[0]):
            yield defect(
                f"{name}: a tap at {self._open_at} ms, when the move is over, selects nothing. "
                "Take input again as soon as the timeline's isLocked() is false."
            )
        elif not _shows_ring(pictures, ringed, CORNERS[0]):
            yield occluded(f"{name}: the selection after it")
        taps = ", ".join(map(str, self._taps_at))
        yield measured(f"{name}: taps at {taps} ms are ignored; one at {self._open_at} is heard.")


def _tap(cell: Position) -> Tap:
    x, y = surface.GRID.centre(*cell)
    return Tap(x=x, y=y)


def _compared(report: Report) -> dict[str, Any]:
    transaction_id = (report.transaction or {}).get("transaction_id")
    return {name: report.told(name) for name in COMPARED} | {"transaction": transaction_id}


def _shows_ring(pictures: Pictures, frame: Frame | None, cell: Position) -> bool:
    """The game's word for its selection is not enough."""
    if frame is None:
        return False
    shown = pictures.image(frame.hash)[surface.cell_window(cell)]
    return bool((shown[selection_mask()] >= surface.WHITE - 1).all())
