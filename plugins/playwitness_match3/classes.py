"""Sorting cells into classes, with the strictest comparison under which most have twins."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from playwitness_match3.config import CONFIG
from playwitness_match3.grid import Grid
from playwitness_match3.likeness import Model, Tolerance, between
from playwitness_match3.looks import CORE, HEART, Looks, widest

HIGHLIGHT_REACH = 3
"""Cells across: the selected one and its neighbours."""
MAX_SLIP = 2.0
"""Samples: enough for a piece that pulses or rocks."""
MAX_LOOKS = 24
"""Distinct looks sought in one frame: every kind, and the odd cells that a board may have."""


@dataclass(frozen=True)
class Sorting:
    tolerance: Tolerance
    models: list[int]
    """The cell that stands for each class."""
    apart: Any
    """From each class's model to each cell."""
    labels: Any
    """Each cell's class, or -1."""
    strict: bool
    by_shape: bool
    """Whether the kinds have one colour, so that their outlines alone tell them apart."""

    @property
    def grouped(self) -> float:
        return float((self.labels >= 0).mean())

    @property
    def near(self) -> set[int]:
        """The classes that are too like another to be told from it."""
        return classes_within(self.apart[:, self.models], CONFIG.distinct)


def classes_within(apart: Any, limit: float) -> set[int]:
    pairs = np.argwhere((apart < limit) & ~np.eye(len(apart), dtype=np.bool_))
    return set(pairs.ravel().tolist())


def sort_cells(looks: Looks, grid: Grid) -> Sorting:
    tried, complete = list[Sorting](), list[Sorting]()
    for tolerance in _tolerances(looks, grid):
        if complete and not tolerance.tint:
            break  # It would join kinds that differ faintly in colour.
        sorting = _sorted(looks, tolerance, grid, strict=not (tried or tolerance.backdrop))
        if tolerance.slip == MAX_SLIP and any(each.by_shape for each in (*complete, sorting)):
            break  # It would join a disc and a box.
        tried.append(sorting)
        if _mostly_grouped(sorting, grid) and len(sorting.models) <= CONFIG.max_classes:
            if not sorting.near:
                return sorting
            complete.append(sorting)
    return max(complete or tried, key=lambda sorting: sorting.grouped)


def _mostly_grouped(sorting: Sorting, grid: Grid) -> bool:
    """On a small board, one highlight and the neighbours that it touches are many cells."""
    odd = np.argwhere(sorting.labels.reshape(-1, grid.rows, grid.columns) < 0)[:, 1:]
    return sorting.grouped >= CONFIG.min_grouped or within_one_highlight(odd)


def within_one_highlight(positions: Any) -> bool:
    return len(positions) == 0 or bool(np.ptp(positions, axis=0).max() < HIGHLIGHT_REACH)


def _tolerances(looks: Looks, grid: Grid) -> list[Tolerance]:
    """Strictest first: for a still board, one whose pieces sway, and one that is unevenly lit."""
    pixel = CONFIG.samples / min(grid.cell_width, grid.cell_height)
    backdrops = _backdrop_choices(looks, grid)
    slips = min(max(pixel, 0.6), 1.0), MAX_SLIP
    ladder = [Tolerance(slip, backdrop) for slip in slips for backdrop in backdrops]
    return [*ladder, Tolerance(slips[-1], backdrops[-1], tint=False)]


def _backdrop_choices(looks: Looks, grid: Grid) -> tuple[int, ...]:
    """How much of what is around the pieces may be put down to a backdrop.

    It is a backdrop if it depends on the place, as a chequer or a picture does, and the piece's own
    tile if it varies widely but not by place.
    """
    first = looks.pixels[: grid.rows * grid.columns]
    colours = np.median(first[:, [1, 1, -2, -2], [1, -2, 1, -2]], axis=1)
    anywhere = abs(colours[:, None] - colours).max(axis=2).mean()
    board = colours.reshape(grid.rows, grid.columns, 3)
    neighbours = (
        (board[1:, 1:], board[:-1, :-1]),
        (board[:, 1:], board[:, :-1]),
        (board[1:], board[:-1]),
    )
    nearby = min(abs(a - b).max(axis=2).mean() for a, b in neighbours)
    if nearby > CONFIG.tile_step and nearby > anywhere / 3:
        return (0,)
    span = min(round(1.5 * np.ptp(colours, axis=0).max() + CONFIG.same), 255)
    return (span,) if anywhere > 1 and nearby < CONFIG.local_share * anywhere else (0, span)


def _sorted(looks: Looks, tolerance: Tolerance, grid: Grid, *, strict: bool) -> Sorting:
    frames = len(looks) // (grid.rows * grid.columns)
    groups = [g for g in _groups(looks, tolerance, frames) if not _is_cover(looks, g, grid)]
    models = _kinds(looks, groups, frames)
    apart = between([Model(looks, each, tolerance) for each in models], looks, slice(None))
    labels = np.full(len(looks), -1)
    if models:
        kept = ~_strays(apart, models)
        models, apart = np.array(models)[kept].tolist(), apart[kept]
        fitting = apart <= np.minimum(apart.min(axis=0), CONFIG.same) + CONFIG.same / 2
        sure = (apart.min(axis=0) <= CONFIG.same) & (fitting.sum(axis=0) == 1)
        labels = np.where(sure, apart.argmin(axis=0), -1)
    on_tiles = not tolerance.backdrop and has_own_tile(looks, models)
    by_shape = bool(models) and not on_tiles and looks.differ_only_in_shape(models)
    return Sorting(tolerance, models, apart, labels, strict, by_shape)


def has_own_tile(looks: Looks, models: list[int]) -> bool:
    """Whether the kinds differ in the colour around their symbols."""
    return not models or bool(np.ptp(looks.surrounds[models], axis=0).max() >= CONFIG.distinct)


def _strays(apart: Any, models: list[int]) -> Any:
    """A few cells that are near a far larger class are its members with something on them."""
    sizes = np.bincount(apart.argmin(axis=0), minlength=len(models))
    outnumbered = sizes[:, None] < CONFIG.rare_share * sizes
    return (outnumbered & (apart[:, models] < CONFIG.distinct)).any(axis=1)


def _groups(looks: Looks, tolerance: Tolerance, frames: int) -> list[Any]:
    left, groups = np.arange(len(looks)), list[Any]()
    while len(left) and len(groups) < MAX_LOOKS + frames:
        apart = Model(looks, int(left[0]), tolerance).distances(looks, left)
        near = apart <= CONFIG.same
        near[0] = True
        if (apart[~near] < 2 * CONFIG.distinct).any():
            # The first cell may be at the edge of its class, and reach only a part of it.
            model = _typical(looks, left[near | (apart < CONFIG.distinct)])
            again = Model(looks, model, tolerance).distances(looks, left) <= CONFIG.same
            near = again if again.sum() > near.sum() else near
        groups.append(left[near])
        left = left[~near]
    return groups


def _is_cover(looks: Looks, group: Any, grid: Grid) -> bool:
    """A kind is dealt all over the board. A cover is one patch, unbroken from cell to cell."""
    places = np.zeros(grid.rows * grid.columns, np.uint8)
    places[group % len(places)] = 1
    patches = cv2.connectedComponents(places.reshape(grid.rows, -1), connectivity=4)[0] - 1
    if patches > 1:
        return False
    cells, middle = looks.cells[group], CONFIG.samples // 2
    spokes = np.stack([cells[:, middle], cells[:, :, middle]]).reshape(-1, middle, 3)
    return bool(widest(np.ptp(spokes, axis=1)).min() < CONFIG.flat)


def _kinds(looks: Looks, groups: list[Any], frames: int) -> list[int]:
    """A model for each look that is a kind of piece: not a lone one, or a rare variant of one."""
    sizes = {_typical(looks, group): len(group) for group in groups if len(group) > frames}
    share = sum(sizes.values()) / max(len(sizes), 1)
    common = [model for model, size in sizes.items() if size >= CONFIG.rare_share * share]
    kinds = [model for model in sizes if model in common or not _is_variant(looks, model, common)]
    blank = [model for model in kinds if looks.contrast[model] < CONFIG.flat]
    # The one blank look among pictures is a hole or a cover.
    is_hole = len(blank) == 1 and looks.bare[blank].all()
    return [model for model in kinds if not (is_hole and model in blank)]


def _is_variant(looks: Looks, cell: int, models: list[int]) -> bool:
    """A special tile keeps much of its plain kind's colour."""
    piece = looks.pixels[:, HEART & (looks.figures[cell] | CORE)].astype(np.int16)
    shared = widest(abs(piece[models] - piece[cell])) < CONFIG.related
    return bool(shared.mean(axis=1).max() > CONFIG.related_share)


def _typical(looks: Looks, group: Any) -> int:
    pixels = looks.pixels[group, ::2, ::2].reshape(len(group), -1).astype(np.float32)
    return int(group[abs(pixels - pixels.mean(axis=0)).sum(axis=1).argmin()])
