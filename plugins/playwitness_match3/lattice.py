"""Finding the board in a screenshot.

A guess gives a pitch and a place. It is centred on the pieces, and then extended over every line
whose cells have twins in it. A pattern has no differing cells and a picture no twins: only a board
has both.
"""

from collections.abc import Iterator
from dataclasses import astuple
from itertools import chain, islice
from typing import Any

import numpy as np

from playwitness.vision.lattices import find_boards
from playwitness.vision.pictures import Image
from playwitness.vision.shapes import find_shapes
from playwitness_match3.config import CONFIG
from playwitness_match3.grid import Grid, sample_cells
from playwitness_match3.repetition import repeating_patches

__all__ = ["Grid", "find_grid"]

MAX_GUESSES = 12
"""From repetition. Later ones are noise, and each costs some milliseconds on a page of no board."""
PHASES = 16
"""Offsets tried within one pitch."""
THUMBNAIL = 8
"""Samples along a cell's side when looking for twins: coarse, to forgive a rough pitch."""
MAX_OVERHANG = 0.2
"""Of a cell that the picture's edge may cut off."""


def find_grid(image: Image) -> Grid | None:
    """The board of 5x5 to 12x12 cells in the picture, or as much of it as the picture shows."""
    best, best_share = None, CONFIG.min_twinned
    for guess in chain(islice(repeating_patches(image), MAX_GUESSES), _from_shapes(image)):
        rough = _extended(image, _centred(image, guess))
        grid = rough and _extended(image, _centred(image, rough))
        if grid and (share := _twinned_share(image, grid)) > best_share:
            best, best_share = grid, share
            if share >= CONFIG.sure_twinned:
                break
    if best is None:
        return None
    rows, columns, *lengths = astuple(best)
    return Grid(rows, columns, *(round(float(length), 2) for length in lengths))


def _from_shapes(image: Image) -> Iterator[Grid]:
    """Guesses from like-sized shapes, which a strongly patterned page does not mislead."""
    frame = 0, 0, image.shape[1], image.shape[0]
    for board in find_boards([shape.box for shape in find_shapes(image)], frame):
        (width, x), (height, y) = (
            np.polyfit(range(len(line)), line, 1).tolist() for line in (board.columns, board.rows)
        )
        rows, columns = (min(len(line), CONFIG.max_side) for line in (board.rows, board.columns))
        yield Grid(rows, columns, x - width / 2, y - height / 2, width, height)


def _centred(image: Image, grid: Grid) -> Grid:
    cells = sample_cells(image, grid, PHASES).astype(np.float32)
    down, across = _offset(cells.transpose(1, 0, 3, 2, 4)), _offset(cells)
    return grid.part(down, across, grid.rows, grid.columns)


def _offset(cells: Any) -> float:
    """How far right the pieces' middles are from the cells', in cells.

    Across a piece's middle, two cells that are alike on the left are alike on the right. Across
    the gap between pieces, one side says nothing about the other.
    """
    strips = np.concatenate([cells[:, :-1], cells[:, 1:]], axis=3)[:, :, ::2]
    strips = strips.transpose(3, 0, 1, 2, 4).reshape(2 * PHASES, -1, PHASES // 2 * 3)
    apart = _distances(strips[:, :: 1 + strips.shape[1] // 64])
    pairs = apart[:, *np.triu_indices(apart.shape[1], 1)]
    sums = np.cumsum(pairs - pairs.mean(axis=1, keepdims=True), axis=0)
    start, middle, end = (sums[n : n + PHASES] for n in (0, PHASES // 2, PHASES))
    agreement = ((middle - start) * (end - middle)).mean(axis=1)
    turn = np.exp(2j * np.pi * (np.arange(PHASES) + 1) / PHASES)
    offset = float(np.angle(agreement @ turn) / (2 * np.pi))
    return offset + _to_gap(pairs.mean(axis=1)[:PHASES], offset)


def _to_gap(variety: Any, offset: float) -> float:
    """From a cell's edge to the middle of the gap between pieces, which lopsided ones displace."""
    places = ((np.arange(PHASES) + 0.5) / PHASES - offset + 0.5) % 1 - 0.5
    near = abs(places) < 0.3
    floor = variety[near].min()
    weights = np.maximum(floor + (variety.max() - floor) / 4 - variety, 0) * near
    return float(weights @ places / weights.sum()) if floor < 0.4 * variety.max() else 0.0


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
        self._drawn = thumbnails.std(axis=1).max(axis=1) > usual / 3
        noise = 3 * np.median(nearest[seed]) + CONFIG.min_contrast
        self._close = min(CONFIG.twin_share * usual, noise)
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
        first, last = full[0], full[-1]
        while first > 0 and self._has_pieces(lines[first - 1], lines[full]):
            first -= 1
        while last + 1 < len(lines) and self._has_pieces(lines[last + 1], lines[full]):
            last += 1
        return slice(first, last + 1)

    def _has_pieces(self, line: Any, board: Any) -> bool:
        """One plain colour proves nothing, since the page may have it too."""
        known = line[self._apart[line][:, board.ravel()].min(axis=1) < self._close]
        return bool(self._drawn[known].any() or self._unlike[known][:, known].any())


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
    share = float(1 - left.mean())
    return min(share, CONFIG.sure_twinned - 0.1) if _splits_pieces(twins, grid) else share


def _splits_pieces(twins: Any, grid: Grid) -> bool:
    """Parts of pieces have their twins right beside them, or only whole pieces away."""
    a, b = np.nonzero(np.triu(twins, 1))
    down, across = (
        abs(x - y) for x, y in zip(*(divmod(n, grid.columns) for n in (a, b)), strict=True)
    )
    beside = (down + across == 1).sum() > grid.rows * grid.columns * 0.8
    in_step = ((steps % n == 0).sum() > 0.75 * len(a) for steps in (down, across) for n in (2, 3))
    return bool(beside or any(in_step))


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
    return _distances((thumbnails * weights).reshape(len(thumbnails), -1))


def _distances(rows: Any) -> Any:
    """The root mean square difference between every two rows."""
    rows = rows - rows.mean(axis=-2, keepdims=True)
    norms = (rows**2).sum(axis=-1)
    products = np.einsum("...ik,...jk->...ij", rows, rows)
    squares = norms[..., None] + norms[..., None, :] - 2 * products
    return np.sqrt(np.maximum(squares, 0) / rows.shape[-1])
