"""Finding the board in a screenshot.

A guess gives a pitch and a place. It is centred on the pieces, and then extended over every line
whose cells have twins in it. A pattern has no differing cells and a picture no twins: only a board
has both.
"""

from collections.abc import Iterator
from dataclasses import astuple
from itertools import chain, islice, tee
from typing import Any

import cv2
import numpy as np

from playwitness.vision.lattices import find_boards
from playwitness.vision.pictures import Image
from playwitness.vision.shapes import find_shapes
from playwitness_match3.centring import centred_on_likeness, centred_on_symmetry
from playwitness_match3.config import CONFIG
from playwitness_match3.grid import (
    OUTLINE_CAP,
    Grid,
    cell_edges,
    distances_between,
    outlines,
    sample_cells,
)
from playwitness_match3.repetition import repeating_patches

__all__ = ["Grid", "find_grid"]

LIKELY_GUESSES = 3
"""These are worth trying on the picture's outlines too."""
MAX_GUESSES = 10
"""From repetition. Later ones are noise, and each costs some milliseconds on a page of no board."""
THUMBNAIL = 8
"""Samples along a cell's side when looking for twins: coarse, to forgive a rough pitch."""
EDGE_SAMPLES = 12
"""The same when comparing the edges of lines, which must show where in a cell they are."""
MOST = 0.6
"""Of a line's cells. With so many twins on the board, it is part of it even beyond a gap."""
TRUST = 1, 0.75, 0
"""In a grid, by how many signs there are that it cuts through pieces."""
MAX_OVERHANG = 0.2
"""Of a cell that the picture's edge may cut off."""


def find_grid(image: Image) -> Grid | None:
    """The board of 5x5 to 12x12 cells in the picture, or as much of it as the picture shows."""
    if min(image.shape[:2]) < CONFIG.min_side * CONFIG.min_pitch:
        return None
    best, best_share, seen = None, CONFIG.min_twinned, list[Grid]()
    for picture, guess in _attempts(image):
        rough = _extended(picture, centred_on_likeness(picture, guess))
        grid = rough and _extended(picture, _centred(image, picture, rough))
        if not grid or any(_is_part_of(grid, whole) for whole in seen):
            continue
        if (share := _twinned_share(picture, grid)) > best_share:
            best, best_share = grid, share
            if share >= CONFIG.sure_twinned:
                break
            if picture is image:
                seen.append(grid)
    if best is None:
        return None
    rows, columns, *lengths = astuple(best)
    return Grid(rows, columns, *(round(float(length), 2) for length in lengths))


def _is_part_of(grid: Grid, whole: Grid) -> bool:
    """The uncovered part of a board has more twins than all of it, but is not the board."""
    slip = abs(grid.cell_width - whole.cell_width) + abs(grid.cell_height - whole.cell_height)
    return slip < 2 and grid.rows * grid.columns < whole.rows * whole.columns


def _attempts(image: Image) -> Iterator[tuple[Image, Grid]]:
    """Each guess, with the picture to try it on. Before scenery, twins may share only outlines."""
    guesses, again = tee(islice(repeating_patches(image), MAX_GUESSES))
    yield from ((image, guess) for guess in chain(guesses, _from_shapes(image)))
    likely = list(islice(again, LIKELY_GUESSES))
    for picture in _without_scenery(image):
        yield from ((picture, guess) for guess in likely)


def _without_scenery(image: Image) -> Iterator[Any]:
    """The outlines alone, for kinds that differ in shape, and then the colours along them."""
    edges = outlines(image)
    yield cv2.blur(edges, (3, 3)) * (255 // OUTLINE_CAP)
    yield image * (edges > 0.75 * OUTLINE_CAP)


def _centred(image: Image, picture: Image, grid: Grid) -> Grid:
    return centred_on_symmetry(image, centred_on_likeness(picture, grid))


def _from_shapes(image: Image) -> Iterator[Grid]:
    """Guesses from like-sized shapes, which a strongly patterned page does not mislead."""
    frame = 0, 0, image.shape[1], image.shape[0]
    for board in find_boards([shape.box for shape in find_shapes(image)], frame):
        (width, x), (height, y) = (
            np.polyfit(range(len(line)), line, 1).tolist() for line in (board.columns, board.rows)
        )
        rows, columns = (min(len(line), CONFIG.max_side) for line in (board.rows, board.columns))
        yield Grid(rows, columns, x - width / 2, y - height / 2, width, height)


def _extended(image: Image, seed: Grid) -> Grid | None:
    """The lines of the seed's lattice, near or far, that hold the same pieces as the seed."""
    field = _field(image, seed)
    if min(field.rows, field.columns) < CONFIG.min_side:
        return None
    row = round((seed.top - field.top) / seed.cell_height)
    column = round((seed.left - field.left) / seed.cell_width)
    rows, columns = (
        slice(max(first, 0), max(first + count, 0))
        for first, count in ((row, seed.rows), (column, seed.columns))
    )
    index = np.arange(field.rows * field.columns).reshape(field.rows, field.columns)
    if index[rows, columns].size < CONFIG.min_side:
        return None
    twins = _Twins(_thumbnails(image, field), index[rows, columns].ravel())
    rows = twins.span(index[:, columns])
    columns = twins.span(index[rows].T)
    rows = twins.span(index[:, columns])
    if min(index[rows, columns].shape) < CONFIG.min_side:
        return None
    return field.part(rows.start, columns.start, *index[rows, columns].shape)


class _Twins:
    """Which cells of a lattice look like those of a seed."""

    def __init__(self, thumbnails: Any, seed: Any) -> None:
        apart = _between(thumbnails)
        usual = _usual(apart[seed][:, seed])
        self._unlike = apart > CONFIG.loose_share * usual
        np.fill_diagonal(apart, np.inf)
        nearest = apart[:, seed].min(axis=1)
        self._apart = apart
        middles = thumbnails.reshape(-1, THUMBNAIL, THUMBNAIL, 3)[:, 1:-1, 1:-1]
        detail = middles.std(axis=(1, 2)).max(axis=1)
        self._drawn = (detail > usual / 3) & (nearest < detail / 2)
        noise = 3 * np.median(nearest[seed]) + CONFIG.min_contrast
        self._close = np.minimum(CONFIG.twin_share * usual, np.maximum(noise, detail / 3))
        self._loose = nearest < min(CONFIG.loose_share * usual, noise + usual / 4)

    def span(self, lines: Any) -> slice:
        """From the first full line to the last, and on over lines with holes or a cover."""
        if lines.shape[1] < 2:
            return slice(0, 0)
        a, b = lines[:, 1:], lines[:, :-1]
        changes = (self._loose[a] & self._loose[b] & self._unlike[a, b]).mean(axis=1)
        full = np.flatnonzero(changes >= CONFIG.min_changes).tolist()
        if not full:
            return slice(0, 0)
        # A line of kindred colours has few changes, and a cover may part it from the others.
        beyond = [*range(full[0]), *range(full[-1] + 1, len(lines))]
        twinned = [n for n in beyond if self._has_pieces(lines[n], lines[full], MOST)]
        first, last = min(full + twinned), max(full + twinned)
        while first > 0 and self._has_pieces(lines[first - 1], lines[full]):
            first -= 1
        while last + 1 < len(lines) and self._has_pieces(lines[last + 1], lines[full]):
            last += 1
        return slice(first, last + 1)

    def _has_pieces(self, line: Any, board: Any, share: float = 0) -> bool:
        """One plain colour proves nothing, since the page may have it too."""
        known = line[self._apart[line][:, board.ravel()].min(axis=1) < self._close[line]]
        if len(known) < share * len(line):
            return False
        differ = self._apart[known][:, known] > 2 * self._close[known]
        return bool(self._drawn[known].any() or np.triu(differ, 1).any())


def _field(image: Image, seed: Grid) -> Grid:
    """The cells that are in the picture and near enough to share a board with the seed."""
    row, rows = _reach(seed.top / seed.cell_height, seed.rows, image.shape[0] / seed.cell_height)
    column, columns = _reach(
        seed.left / seed.cell_width, seed.columns, image.shape[1] / seed.cell_width
    )
    return seed.part(row, column, rows, columns)


def _reach(start: float, count: int, room: float) -> tuple[int, int]:
    spare = max(CONFIG.max_side + 1 - count, 0)
    first = max(-spare, int(np.ceil(-start - MAX_OVERHANG)))
    return first, min(count + spare, int(room - start + MAX_OVERHANG)) - first


def _twinned_share(image: Image, grid: Grid) -> float:
    """The share of cells that a few looks account for, or 0 if the grid cannot be a board."""
    if max(grid.rows, grid.columns) > CONFIG.max_side:
        return 0
    apart = _between(_thumbnails(image, grid))
    if (usual := _usual(apart)) < CONFIG.min_contrast:
        return 0
    twins, left = apart < CONFIG.twin_share * usual, np.ones(len(apart), np.bool_)
    for _ in range(CONFIG.max_classes + 1):
        if (sizes := (twins & left).sum(axis=1)).max() > 1:
            left &= ~twins[sizes.argmax()]
    signs = _twins_keep_step(twins, grid) + _lines_differ(image, grid)
    return float(1 - left.mean()) * TRUST[signs]


def _twins_keep_step(twins: Any, grid: Grid) -> bool:
    """Parts of pieces have their twins right beside them, or only whole pieces away."""
    a, b = np.nonzero(np.triu(twins, 1))
    down, across = (
        abs(x - y) for x, y in zip(*(divmod(n, grid.columns) for n in (a, b)), strict=True)
    )
    beside = (down + across == 1).sum() > grid.rows * grid.columns * 0.8
    in_step = ((steps % n == 0).sum() > 0.75 * len(a) for steps in (down, across) for n in (2, 3))
    return bool(beside or any(in_step))


def _lines_differ(image: Image, grid: Grid) -> bool:
    """At the true pitch, every line has its edges in about the same places."""
    edges = cell_edges(image, grid, EDGE_SAMPLES)
    beyond_chance = (
        each.mean(axis=0).var(axis=0, ddof=1).mean() - each.var(axis=0, ddof=1).mean() / len(each)
        for each in (edges.mean(axis=2), edges.mean(axis=3).swapaxes(0, 1))
    )
    return bool(max(beyond_chance) > CONFIG.max_line_spread**2)


def _usual(apart: Any) -> float:
    """The distance between cells of different kinds."""
    return float(np.percentile(apart, 60))


def _thumbnails(image: Image, grid: Grid) -> Any:
    """An array of cell, sample and channel."""
    return sample_cells(image, grid, THUMBNAIL).reshape(-1, THUMBNAIL**2, 3).astype(np.float32)


def _between(thumbnails: Any) -> Any:
    """The middle weighs most, since scenery shows around a piece."""
    bell = np.hanning(THUMBNAIL + 2)[1:-1].astype(np.float32)
    weights = np.outer(bell, bell).reshape(-1, 1) / (bell**2).mean()
    return distances_between((thumbnails * weights).reshape(len(thumbnails), -1))
