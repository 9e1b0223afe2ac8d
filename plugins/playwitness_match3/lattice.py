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

MAX_GUESSES = 6
"""From repetition. Later ones are noise, and each costs some milliseconds on a page of no board."""
PHASES = 16
"""Offsets tried within one pitch."""
THUMBNAIL = 8
"""Samples along a cell's side when looking for twins: coarse, to forgive a rough pitch."""
MAX_OVERHANG = 0.2
"""Of a cell that the picture's edge may cut off."""


def find_grid(image: Image) -> Grid | None:
    """The board of 5x5 to 12x12 cells in the picture, or as much of it as the picture shows."""
    for guess in chain(islice(repeating_patches(image), MAX_GUESSES), _from_shapes(image)):
        rough = _extended(image, _centred(image, guess))
        grid = rough and _extended(image, _centred(image, rough))
        if grid and _is_board(image, grid):
            rows, columns, *lengths = astuple(grid)
            return Grid(rows, columns, *(round(float(length), 2) for length in lengths))
    return None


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
    return float(np.angle(agreement @ turn) / (2 * np.pi))


def _extended(image: Image, seed: Grid) -> Grid | None:
    """The lines of the seed's lattice, near or far, that hold the same pieces as the seed."""
    field = _field(image, seed)
    if min(field.rows, field.columns) < CONFIG.min_side:
        return None
    looks = _thumbnails(image, field)
    row = round((seed.top - field.top) / seed.cell_height)
    column = round((seed.left - field.left) / seed.cell_width)
    inside = np.zeros((field.rows, field.columns), np.bool_)
    inside[max(row, 0) : row + seed.rows, max(column, 0) : column + seed.columns] = True
    if inside.sum() < CONFIG.min_side:
        return None
    apart = _distances(looks)
    limit = _twin_limit(apart[inside.ravel()][:, inside.ravel()])
    twins = apart < limit
    known = twins[:, inside.ravel()].sum(axis=1) - inside.ravel() > 0
    index = np.arange(len(looks)).reshape(inside.shape)
    rows = _span(index[:, inside.any(axis=0)], known, apart > 1.5 * limit)
    columns = _span(index[rows.start : rows.stop].T, known, apart > 1.5 * limit)
    rows = _span(index[:, columns.start : columns.stop], known, apart > 1.5 * limit)
    if min(len(rows), len(columns)) < CONFIG.min_side:
        return None
    return field.part(rows.start, columns.start, len(rows), len(columns))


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


def _span(lines: Any, known: Any, unlike: Any) -> range:
    """From the first to the last line that has known cells of two kinds."""
    held = [n for n, line in enumerate(lines) if _holds_pieces(line[known[line]], unlike)]
    return range(held[0], held[-1] + 1) if held else range(0)


def _holds_pieces(cells: Any, unlike: Any) -> bool:
    return bool(unlike[cells][:, cells].any())


def _is_board(image: Image, grid: Grid) -> bool:
    if max(grid.rows, grid.columns) > CONFIG.max_side:
        return False
    apart = _distances(_thumbnails(image, grid))
    twinned = (apart < _twin_limit(apart)).sum(axis=1) > 2
    return bool(np.median(apart) >= CONFIG.min_contrast and twinned.mean() >= CONFIG.min_twinned)


def _twin_limit(apart: Any) -> float:
    return CONFIG.twin_share * float(np.percentile(apart, 60))


def _thumbnails(image: Image, grid: Grid) -> Any:
    """One row for each cell. The middle weighs most, since scenery shows around a piece."""
    bell = np.hanning(THUMBNAIL + 2)[1:-1] ** 2
    weights = (np.outer(bell, bell) / np.outer(bell, bell).mean()) ** 0.5
    cells = sample_cells(image, grid, THUMBNAIL) * weights[..., None].astype(np.float32)
    return cells.reshape(grid.rows * grid.columns, -1)


def _distances(rows: Any) -> Any:
    """The root mean square difference between every two rows."""
    rows = rows - rows.mean(axis=-2, keepdims=True)
    norms = (rows**2).sum(axis=-1)
    products = np.einsum("...ik,...jk->...ij", rows, rows)
    squares = norms[..., None] + norms[..., None, :] - 2 * products
    return np.sqrt(np.maximum(squares, 0) / rows.shape[-1])
