"""The first tap, at each canvas scale: it may draw the ring, exactly, and do nothing else."""

from typing import NamedTuple

import cv2
import numpy as np

from playwitness.browser.sampling import BOOT
from playwitness.hookspecs import SideRun
from playwitness.vision.compare import changed_mask, peak_difference, same_picture
from playwitness.vision.pictures import Image, Pictures
from playwitness_contracts.actions import Tap, Wait
from playwitness_contracts.recording import Moment, Recording
from playwitness_match3.grid import Position
from playwitness_match3.moves import Move
from playwitness_match3.rules import name_cell
from playwitness_match3.standard import registry, surface
from playwitness_match3.standard.outcomes import Found, doubt, incompatible, measured, refusal
from playwitness_match3.standard.records import Report
from playwitness_match3.standard.watching import emitted, length_ms, looks_of, probe

RUNS = {scale: f"match3-preflight-{scale}x" for scale in (1, 2)}
MAX_RESIDUAL = 1
"""Of 255, in any channel, between the screenshot and the ring painted on the one before it."""
ICON_PERMILLE = (70, 200)
CENTRE = (slice(surface.PITCH // 2 - 2, surface.PITCH // 2 + 2),) * 2


class Ring(NamedTuple):
    changed_pixel_count: float
    """In the selected cell, in CSS pixels."""
    outside_selected_cell_count: int
    maximum_replay_residual: int


def measure_ring(before: Image, after: Image, cell: Position, scale: int) -> Ring:
    own = surface.cell_window(cell, scale)
    changed = np.asarray((before != after).any(axis=2))
    inside = int(changed[own].sum())
    replayed = before[own].copy()
    replayed[registry.selection_mask(scale)] = surface.WHITE
    residual = peak_difference(replayed, after[own])
    return Ring(inside / scale**2, int(changed.sum()) - inside, residual)


class Preflight:
    """It taps the first endpoint of the roll's first swap. With none, any cell will tell why."""

    def __init__(self, roll: Recording, first: Move | None) -> None:
        self._roll, self._first = roll, first
        self._cell = first.pair[0] if first else surface.CELLS[0]
        self._opening = roll.actions[: first.start] if first else (Wait(),)
        self._lead_ms = length_ms(roll.steps[: first.start]) if first else Wait().ms

    def side_runs(self) -> dict[str, SideRun]:
        x, y = surface.GRID.centre(*self._cell)
        actions, tap = (*self._opening, Tap(x=x, y=y)), len(self._opening)
        moments = (Moment(BOOT, self._lead_ms), Moment(tap, 0, picture=False))
        return {
            name: SideRun(actions, frames={tap}, scale=scale, probe=probe(), moments=moments)
            for scale, name in RUNS.items()
        }

    def check(self, runs: dict[str, Recording], pictures: Pictures) -> Found:
        for scale, name in RUNS.items():
            (ready, start), (tapped, _) = looks_of(runs[name]).values()
            step = runs[name].steps[-1]
            if not (start and step.frame):
                raise ValueError(f"{name} lacks a screenshot")
            before, after = pictures.image(start.hash), pictures.image(step.frame.hash)
            yield from _canvas(ready, scale)
            if scale == 1:
                yield from _shells(before, self._first)
            if emitted([step]):
                yield incompatible("The first tap emits an event. It may only select a cell.")
            yield from _ring(measure_ring(before, after, self._cell, scale), scale)
            if not tapped.has_selected(self._cell):
                advice = "Select on pointerdown, and give `selection` in the state that is exposed."
                yield incompatible(f"The first tap does not select its cell at once. {advice}")
            first = self._first if scale == 1 else None
            if first and not same_picture(pictures, start.hash, first.board.frame.hash):
                reason = "The preflight and the roll start from different pictures."
                yield doubt(reason, "nondeterministic")


def _canvas(report: Report, scale: int) -> Found:
    width, height = (registry.geometry()[side] for side in ("width", "height"))
    canvas = report.producer and report.producer.canvas
    if not (canvas and canvas.scale and canvas.scale % scale == 0):
        yield incompatible(
            f"At a devicePixelRatio of {scale}, the canvas is not {width}x{height} times {scale}. "
            "Size it by the whole part of that ratio."
        )
    elif canvas.box != {"x": 0, "y": 0, "width": width, "height": height}:
        yield incompatible(f"The canvas does not fill a window of {width}x{height}. Make it fit.")


def _shells(resting: Image, first: Move | None) -> Found:
    """A cell counts only if the screenshot shows it, whatever the geometry says."""
    bare, icons = surface.emptied(resting), dict[str | None, Image]()
    drawn = changed_mask(bare, resting)
    stray = drawn & surface.around_icons(resting.shape)
    for cell in surface.CELLS:
        own, name = surface.cell_window(cell), name_cell(cell)
        permille = round(1000 * float(drawn[own].mean()))
        shapes = cv2.connectedComponents(drawn[own].astype(np.uint8))[0] - 1
        kind = first and first.board.grid.bounds == surface.GRID.bounds and _kind(first, cell)
        if stray[own].any():
            advice = f"Use drawCellShell, and keep icons {surface.INSET} px inside their cells."
            yield incompatible(f"Cell {name} does not show a bare shell. {advice}")
        elif not ICON_PERMILLE[0] <= permille <= ICON_PERMILLE[1]:
            low, high = ICON_PERMILLE
            yield incompatible(f"The icon in {name} covers {permille}‰. Make it {low} to {high}.")
        elif shapes != 1 or not drawn[own][CENTRE].all():
            yield incompatible(f"The icon in {name} must be one shape with a solid centre.")
        elif kind and peak_difference(icons.setdefault(kind, resting[own]), resting[own]):
            yield incompatible(f"Cell {name} differs from others of its kind. Draw them alike.")


def _kind(move: Move, cell: Position) -> str | None:
    return move.board.projection.classes[cell[0]][cell[1]]


def _ring(ring: Ring, scale: int) -> Found:
    changed, outside, residual = ring
    wanted = int(registry.selection_mask().sum())
    figures = (
        f"At scale {scale}, the first tap changes {changed:g} pixels in its cell and {outside} "
        f"outside it, with a residual of {residual}."
    )
    if changed != wanted or residual > MAX_RESIDUAL:
        advice = f"Show the selection only with drawSelectionOverlay, which writes {wanted}."
        yield refusal("unsupported_selection_overlay", f"{figures} {advice}")
    elif outside:
        yield incompatible(f"{figures} Nothing but the ring may change.")
    else:
        yield measured(figures)
