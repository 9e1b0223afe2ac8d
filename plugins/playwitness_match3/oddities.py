"""Cells that are not plain pieces: holes, and pieces under a selection highlight."""

from typing import Any

import cv2
import numpy as np

from playwitness_match3.classes import Sorting
from playwitness_match3.config import CONFIG
from playwitness_match3.grid import Grid
from playwitness_match3.looks import RADIUS, SIDE, Looks, differences, worst_patch

HEART = RADIUS < 0.3
"""A ring or a glow leaves this part of a cell alone."""


def find_holes(looks: Looks, sorting: Sorting, grid: Grid) -> tuple[Any, Any]:
    """For each cell, whether it is surely empty, and whether it may be."""
    if looks.flat.mean() < 0.5 or _few_flat_classes(looks, sorting):
        bare = ~looks.enclosed.any(axis=(1, 2))
        unknown = (sorting.labels < 0) & bare & (bare.mean() < 0.25)
        if looks.flat[sorting.models].sum() <= 1:
            return (looks.flat & bare) | unknown, unknown
    return _holes_among_tiles(looks, sorting, grid.rows * grid.columns)


def _few_flat_classes(looks: Looks, sorting: Sorting) -> bool:
    return bool(looks.flat[sorting.models].sum() <= 1 < len(sorting.models))


def _holes_among_tiles(looks: Looks, sorting: Sorting, per_frame: int) -> tuple[Any, Any]:
    """Where pieces are plain colours too, a hole is told by the colour of the gaps between them."""
    colours = looks.pixels[:, SIDE // 2, SIDE // 2].astype(np.int16)
    corners = looks.cells[:, :: CONFIG.samples - 1, :: CONFIG.samples - 1].reshape(-1, 3)
    off_gap = abs(colours - np.median(corners, axis=0)).max(axis=1)
    has_gaps = (abs(looks.cells[:, 0, 0] - colours).max(axis=1) > CONFIG.flat).mean() > 0.5
    as_gap = looks.flat & (off_gap < CONFIG.same) & has_gaps
    alike = abs(colours[:, None] - colours).max(axis=2) < CONFIG.same
    scarce = alike.mean(axis=1) < 0.5 / max(len(sorting.models), 1)
    dull = looks.flat & (np.minimum(np.ptp(colours, axis=1), off_gap) < CONFIG.dull)
    # A cleared run leaves three holes or more, in a colour that the first frame did not have.
    most_in_a_frame = alike.reshape(len(looks), -1, per_frame).sum(axis=2).max(axis=1)
    appeared = ~alike[:, :per_frame].any(axis=1) & (most_in_a_frame >= 3)
    return as_gap | (dull & appeared), dull & scarce


def under_highlights(looks: Looks, sorting: Sorting, odd: Any, grid: Grid) -> dict[int, int]:
    """The classes of those odd cells that differ from a class only as a selection does.

    A selection is drawn all round a piece or resizes it, and may spill onto its neighbours. A mark
    on one side, or on the piece itself, may mean a special tile.
    """
    per_frame = grid.rows * grid.columns
    found: dict[int, int] = {}
    for frame in range(len(looks) // per_frame):
        cells = [int(cell) for cell in odd if cell // per_frame == frame]
        if len(cells) > (1 - CONFIG.min_grouped) * per_frame + 9 or not sorting.models:
            continue
        matches = {cell: match for cell in cells if (match := _match(looks, sorting, cell))}
        selected = [cell for cell, (_, all_round) in matches.items() if all_round]
        centres = selected if len(selected) <= 2 else []
        for cell, (label, _) in matches.items():
            faint = sorting.apart[label, cell] < CONFIG.distinct
            if faint or any(_touch(cell, other, grid) for other in centres):
                found[cell] = label
    return found


def _touch(a: int, b: int, grid: Grid) -> bool:
    (row, column), (other_row, other_column) = divmod(a, grid.columns), divmod(b, grid.columns)
    return max(abs(row - other_row), abs(column - other_column)) <= 1


def _match(looks: Looks, sorting: Sorting, cell: int) -> tuple[int, bool] | None:
    """The one class whose heart the cell has at some size, and whether it differs all round."""
    zoomed = Looks(np.stack([_unzoomed(looks.cells[cell], zoom) for zoom in CONFIG.zooms]))
    slip = max(sorting.tolerance.slip, 1.0)
    best = []
    for model in sorting.models:
        signed = differences(looks, model, zoomed, slice(None), slip)
        best.append(worst_patch(signed * (HEART & (looks.figures[model] | zoomed.figures))).min())
    first, second, *_ = *sorted(best), np.inf
    if first > CONFIG.same or second < max(CONFIG.same, 2 * first) + 1:
        return None
    label = int(np.argmin(best))
    return label, _differs_all_round(looks.cells[cell], looks.cells[sorting.models[label]])


def _unzoomed(cell: Any, zoom: float) -> Any:
    middle = (CONFIG.samples - 1) / 2
    matrix = cv2.getRotationMatrix2D((middle, middle), 0, 1 / zoom)
    return cv2.warpAffine(cell, matrix, cell.shape[:2], borderMode=cv2.BORDER_REPLICATE)


def _differs_all_round(cell: Any, model: Any) -> bool:
    half = CONFIG.samples // 2
    changed = cv2.absdiff(cell, model).max(axis=2) > CONFIG.same
    quarters = changed.reshape(2, half, 2, half).sum(axis=(1, 3))
    return bool(quarters.min() > quarters.max() / 4)
