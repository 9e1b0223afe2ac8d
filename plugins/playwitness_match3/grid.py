"""Where a board's cells are, and their pixels at a common size."""

import math
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from playwitness.vision.pictures import Image
from playwitness_contracts.recording import Box

Position = tuple[int, int]
"""Row and column, from 0."""
OUTLINE_CAP = 48
"""Levels. Nearly every piece stands out from its backdrop by this much."""


@dataclass(frozen=True)
class Grid:
    """Even rows and columns, counted from 0. `left` and `top` are the first cell's corner."""

    rows: int
    columns: int
    left: float
    top: float
    cell_width: float
    cell_height: float

    def centre(self, row: int, column: int) -> tuple[int, int]:
        return self._point(row + 0.5, column + 0.5)

    def box(self, row: int, column: int) -> Box:
        return self._span(row, column, 1, 1)

    @property
    def bounds(self) -> Box:
        return self._span(0, 0, self.rows, self.columns)

    def part(self, row: float, column: float, rows: int, columns: int) -> Grid:
        """The same lattice from another first cell, which may lie outside this grid."""
        left, top = self.left + column * self.cell_width, self.top + row * self.cell_height
        return Grid(rows, columns, left, top, self.cell_width, self.cell_height)

    def _point(self, row: float, column: float) -> tuple[int, int]:
        return round(self.left + column * self.cell_width), round(self.top + row * self.cell_height)

    def _span(self, row: int, column: int, rows: int, columns: int) -> Box:
        (x, y), (right, bottom) = (
            self._point(row, column),
            self._point(row + rows, column + columns),
        )
        return x, y, right - x, bottom - y


def sample_cells(image: Image, grid: Grid, samples: int) -> Any:
    """An array of row, column, y, x and channel. Beyond the picture its edge is repeated."""
    # Interpolating at no less than the picture's resolution, then averaging, avoids aliasing.
    fine = samples * math.ceil(max(grid.cell_width, grid.cell_height) / samples / 1.5)
    across, down = grid.cell_width / fine, grid.cell_height / fine
    to_picture = [[across, 0, grid.left + across / 2 - 0.5], [0, down, grid.top + down / 2 - 0.5]]
    board = cv2.warpAffine(
        image,
        np.array(to_picture),
        (grid.columns * fine, grid.rows * fine),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    size = grid.columns * samples, grid.rows * samples
    small = cv2.resize(board, size, interpolation=cv2.INTER_AREA)
    return small.reshape(grid.rows, samples, grid.columns, samples, 3).swapaxes(1, 2)


def outlines(image: Image) -> Image:
    """The edges in grey, all about equally strong: a shape looks the same on any backdrop."""
    blue, green, red = cv2.split(
        cv2.morphologyEx(image, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    )
    steps = np.minimum(cv2.max(cv2.max(blue, green), red), OUTLINE_CAP)
    return np.asarray(cv2.merge([steps] * 3), np.uint8)


def cell_edges(image: Image, grid: Grid, samples: int) -> Any:
    """An array of row, column, y and x."""
    cells = sample_cells(image, grid, samples).swapaxes(1, 2)
    edges = outlines(cells.reshape(grid.rows * samples, -1, 3))[..., 0]
    return edges.reshape(cells.shape[:4]).swapaxes(1, 2).astype(np.float32)


def distances_between(rows: Any) -> Any:
    """The root mean square difference between every two rows."""
    rows = rows - rows.mean(axis=-2, keepdims=True)
    norms = (rows**2).sum(axis=-1)
    products = np.einsum("...ik,...jk->...ij", rows, rows)
    squares = norms[..., None] + norms[..., None, :] - 2 * products
    return np.sqrt(np.maximum(squares, 0) / rows.shape[-1])
