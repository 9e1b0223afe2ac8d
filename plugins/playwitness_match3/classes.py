"""Sorting cells into classes, with the strictest comparison under which most have twins."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from playwitness_match3.config import CONFIG
from playwitness_match3.grid import Grid
from playwitness_match3.looks import Looks, Tolerance, distances

MAX_LOOKS = 30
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

    @property
    def grouped(self) -> float:
        return float((self.labels >= 0).mean())


def sort_cells(looks: Looks, grid: Grid) -> Sorting:
    frames = len(looks) // (grid.rows * grid.columns)
    tried = []
    for tolerance in _tolerances(looks, grid):
        sorting = _sorted(looks, tolerance, frames, strict=not (tried or tolerance.backdrop))
        if sorting.grouped >= CONFIG.min_grouped and len(sorting.models) <= CONFIG.max_classes:
            return sorting
        tried.append(sorting)
    return max(tried, key=lambda sorting: sorting.grouped)


def _tolerances(looks: Looks, grid: Grid) -> list[Tolerance]:
    """Strictest first: for a still board, one whose pieces sway, and one that is unevenly lit."""
    pixel = CONFIG.samples / min(grid.cell_width, grid.cell_height)
    backdrops = (True,) if _has_scenery(looks, grid) else (False, True)
    slips = min(max(pixel, 0.5), 1.0), 2.0
    ladder = [Tolerance(slip, backdrop) for slip in slips for backdrop in backdrops]
    return [*ladder, Tolerance(slips[-1], backdrop=True, tint=False)]


def _has_scenery(looks: Looks, grid: Grid) -> bool:
    """Whether what surrounds a piece depends on where it is: a chequer, stripes or a picture."""
    colours = looks.surrounds[: grid.rows * grid.columns]
    anywhere = abs(colours[:, None] - colours).max(axis=2).mean()
    board = colours.reshape(grid.rows, grid.columns, 3)
    neighbours = (
        (board[1:, 1:], board[:-1, :-1]),
        (board[:, 1:], board[:, :-1]),
        (board[1:], board[:-1]),
    )
    nearby = min(abs(a - b).max(axis=2).mean() for a, b in neighbours)
    return bool(anywhere > 1 and nearby < 0.65 * anywhere)


def _sorted(looks: Looks, tolerance: Tolerance, frames: int, *, strict: bool) -> Sorting:
    groups = _common(_groups(looks, tolerance, frames), frames)
    models = [_typical(looks, group) for group in groups]
    everyone = slice(None)
    rows = [distances(looks, model, looks, everyone, tolerance) for model in models]
    apart = np.array(rows).reshape(len(models), len(looks))
    labels = np.full(len(looks), -1)
    if models:
        labels = np.where(apart.min(axis=0) <= CONFIG.same, apart.argmin(axis=0), -1)
    return Sorting(tolerance, models, apart, labels, strict)


def _groups(looks: Looks, tolerance: Tolerance, frames: int) -> list[Any]:
    left, groups = np.arange(len(looks)), list[Any]()
    while len(left) and len(groups) < MAX_LOOKS + frames:
        near = distances(looks, left[0], looks, left, tolerance) <= CONFIG.same
        if near.sum() > 1:
            # The first cell may be at the edge of its class, and reach only a part of it.
            model = _typical(looks, left[near])
            near |= distances(looks, model, looks, left, tolerance) <= CONFIG.same
        groups.append(left[near])
        left = left[~near]
    return groups


def _common(groups: list[Any], frames: int) -> list[Any]:
    """Without the looks that are too rare to be a kind of piece."""
    repeated = [group for group in groups if len(group) > frames]
    share = sum(map(len, repeated)) / max(len(repeated), 1)
    return [group for group in repeated if len(group) >= CONFIG.rare_share * share]


def _typical(looks: Looks, group: Any) -> int:
    pixels = looks.pixels[group, ::2, ::2].reshape(len(group), -1).astype(np.float32)
    return int(group[abs(pixels - pixels.mean(axis=0)).sum(axis=1).argmin()])
