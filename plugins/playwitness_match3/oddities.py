"""Cells that are not plain pieces: holes, and pieces under a selection highlight."""

from dataclasses import replace
from typing import Any, NamedTuple

import cv2
import numpy as np

from playwitness_match3.classes import (
    HIGHLIGHT_REACH,
    Sorting,
    classes_within,
    has_own_tile,
    within_one_highlight,
)
from playwitness_match3.config import CONFIG
from playwitness_match3.grid import Grid
from playwitness_match3.likeness import Model, Tolerance, between
from playwitness_match3.looks import SIDE, Looks, widest
from playwitness_match3.solver import MIN_RUN

WIDE, NARROW = 0.38, 0.3
"""Radii in cells. A thin ring leaves the first alone, and a thick ring or a glow the second."""


class Match(NamedTuple):
    label: int
    distance: float
    is_selection: bool
    """Whether the piece fits well, and the cell differs from its class on every side."""


def find_holes(looks: Looks, sorting: Sorting, grid: Grid) -> tuple[Any, Any]:
    """For each cell, whether it is surely empty, and whether it may be."""
    colours = looks.pixels[:, SIDE // 2, SIDE // 2].astype(np.int16)
    flat, bare = looks.contrast < CONFIG.flat, looks.bare
    empty = flat & bare & _seen_around_pieces(looks, colours, flat & bare)
    pieces = [model for model in sorting.models if not empty[model]]
    faintest = np.sort(looks.contrast[pieces])
    if len(pieces) > 1 and faintest[1] >= CONFIG.flat:
        calm = looks.contrast < faintest[faintest >= CONFIG.flat][0] / 2
        return empty | (bare & calm & (sorting.labels < 0)), empty
    sure, maybe = _holes_among_tiles(colours, flat, len(sorting.models), grid)
    return empty | sure, maybe


def _seen_around_pieces(looks: Looks, colours: Any, blank: Any) -> Any:
    """Whether each blank cell has a colour that shows at the corners of unlike cells."""
    corners = looks.cells[:, 0, 0].astype(np.int16)
    apart = widest(abs(corners - colours)) > CONFIG.flat
    if apart.mean() < 0.25:
        return np.zeros(len(looks), np.bool_)  # The tiles touch, so no backdrop shows.
    backdrops = np.concatenate([corners[apart], looks.surrounds[apart & ~blank]])
    shown = widest(abs(colours[:, None] - backdrops)) < CONFIG.same / 2
    return shown.mean(axis=1) > 0.15


def _holes_among_tiles(colours: Any, flat: Any, kinds: int, grid: Grid) -> tuple[Any, Any]:
    """Where pieces are plain colours too, a hole is a dull colour that is new or scarce."""
    per_frame = grid.rows * grid.columns
    dull = flat & (np.ptp(colours, axis=1) < CONFIG.dull)
    alike = widest(abs(colours[:, None] - colours)) < CONFIG.same
    most_in_a_frame = alike.reshape(len(colours), -1, per_frame).sum(axis=2).max(axis=1)
    new = (dull & ~alike[:, :per_frame].any(axis=1)).reshape(-1, per_frame)
    appeared = (new & (new.sum(axis=1, keepdims=True) >= MIN_RUN)).ravel()
    scarce = most_in_a_frame < 0.4 * per_frame / max(kinds, 1)
    return appeared, dull & scarce


def under_highlights(looks: Looks, sorting: Sorting, odd: Any, grid: Grid) -> dict[int, int]:
    """The classes of those odd cells that differ from a class only as a selection does.

    A selection is drawn all round a piece or resizes it, and may spill onto its neighbours. A mark
    on one side, or on the piece itself, may mean a special tile.
    """
    per_frame = grid.rows * grid.columns
    trials = _trials(looks, sorting) if len(odd) and sorting.models else []
    found: dict[int, int] = {}
    for frame in range(len(looks) // per_frame):
        cells = [int(cell) for cell in odd if cell // per_frame == frame]
        if len(cells) > (1 - CONFIG.min_grouped) * per_frame + HIGHLIGHT_REACH**2:
            continue
        matches = {cell: match for cell in cells if (match := _match(looks, sorting, trials, cell))}
        faint = {
            cell
            for cell, match in matches.items()
            if sorting.apart[match.label, cell] < CONFIG.distinct and match.distance <= CONFIG.same
        }
        marked = matches.keys() - faint
        is_selection = any(matches[cell].is_selection for cell in marked)
        places = [divmod(cell, grid.columns) for cell in marked]
        known = matches if is_selection and within_one_highlight(places) else faint
        found |= {cell: matches[cell].label for cell in known}
    return found


def _trials(looks: Looks, sorting: Sorting) -> list[list[Model]]:
    """Ever laxer ways to compare a cell, of those that still tell the classes apart."""
    trials = [
        [Model(looks, each, tolerance) for each in sorting.models]
        for tolerance in _tolerances(looks, sorting)
    ]
    return [
        models
        for models in trials
        if not classes_within(between(models, looks, sorting.models), CONFIG.same)
    ]


def _tolerances(looks: Looks, sorting: Sorting) -> list[Tolerance]:
    if sorting.by_shape:
        # A lone piece of another shape has the same middle, so the whole outline must fit.
        return [sorting.tolerance, replace(sorting.tolerance, backdrop=255)]
    base = replace(sorting.tolerance, slip=max(sorting.tolerance.slip, 1.0))
    ways = [replace(base, radius=WIDE), replace(base, radius=NARROW)]
    # Where each kind has a tile of its own colour, what is around its symbol is no backdrop.
    if base.backdrop or not has_own_tile(looks, sorting.models):
        ways.append(replace(base, radius=WIDE, outline=False))
    return ways


def _match(looks: Looks, sorting: Sorting, trials: list[list[Model]], cell: int) -> Match | None:
    """The one class whose piece the cell shows, at some size."""
    zoomed = Looks(np.stack([_unzoomed(looks.cells[cell], zoom) for zoom in CONFIG.zooms]))
    fits = []
    for models in trials:
        best = between(models, zoomed, slice(None)).min(axis=1)
        first, second, *_ = *sorted(best.tolist()), np.inf
        if second > max(first + CONFIG.same, 2 * first):
            fits.append((first, int(best.argmin())))
    distance, label = min(fits, default=(np.inf, -1))
    # A neighbour's glow may lie over a piece, so it need not fit as well as the selected one.
    if distance > (CONFIG.same if sorting.by_shape else CONFIG.distinct):
        return None
    if sorting.by_shape and _has_rival(looks, sorting, zoomed, label):
        return None
    all_round = _differs_all_round(looks, sorting, cell, sorting.models[label])
    return Match(label, distance, all_round and distance <= CONFIG.same_resized)


def _has_rival(looks: Looks, sorting: Sorting, zoomed: Looks, label: int) -> bool:
    """Whether another shape fits inside a ring, which can cut a box down to a disc."""
    inside = replace(sorting.tolerance, radius=NARROW)
    others = [Model(looks, each, inside) for n, each in enumerate(sorting.models) if n != label]
    return bool((between(others, zoomed, slice(None)) < CONFIG.distinct).any())


def _unzoomed(cell: Any, zoom: float) -> Any:
    middle = (CONFIG.samples - 1) / 2
    matrix = cv2.getRotationMatrix2D((middle, middle), 0, 1 / zoom)
    return cv2.warpAffine(cell, matrix, cell.shape[:2], borderMode=cv2.BORDER_REPLICATE)


def _differs_all_round(looks: Looks, sorting: Sorting, cell: int, model: int) -> bool:
    changed = _by_quarter(widest(cv2.absdiff(looks.cells[cell], looks.cells[model])))
    # Scenery differs all round too, so what it cannot explain must not be in one corner.
    unexplained, _ = Model(looks, model, sorting.tolerance).differences(looks, [cell])
    *_, second, most = np.sort(_by_quarter(unexplained[0]))
    return bool(changed.min() > changed.max() / 4 and second >= most / 4)


def _by_quarter(sizes: Any) -> Any:
    half = len(sizes) // 2
    return (sizes > CONFIG.same).reshape(2, half, 2, half).sum(axis=(1, 3)).ravel()
