"""Where the pieces are in a frame from the middle of a move: in their cells, or between two."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from playwitness.vision.compare import TOLERANCE
from playwitness.vision.pictures import Image
from playwitness_match3.grid import Grid, Position, sample_cells

SAMPLES = 16
MARGIN = 2
"""Of those samples. A cell's rim is mostly backdrop, which stays behind when its piece moves."""
CORE = SAMPLES - 2 * MARGIN
SWAY = 1
"""An idle piece may be this many samples off its place."""
MIN_FLIGHT = 3
"""One that is this many from both cells has left its place."""
LIKE = 0.5
"""Of the difference that a shift by a quarter of a cell makes. With less, it is the same piece."""


class Glimpse(NamedTuple):
    """Each is an array by row and column."""

    cores: Any
    """The middle of each cell, as a row of numbers."""
    resting: Any
    """The cell shows a piece in its place."""
    flying: Any
    """A piece is between this cell and a neighbour."""


class Pieces:
    """How the pieces look at rest, from frames in which they are. The first shows them plain."""

    def __init__(self, grid: Grid, stills: Sequence[Image]) -> None:
        self._grid = grid
        boards = list(map(self._windows, stills))
        cores = [_flat(each[::SAMPLES, ::SAMPLES]).reshape(-1, 3 * CORE**2) for each in boards]
        looks = {core.tobytes(): core for core in np.concatenate(cores)}
        self._looks = np.stack(list(looks.values()))
        shifted = self._strangeness(boards[0][SAMPLES // 4 :: SAMPLES, ::SAMPLES])
        self._limit = LIKE * float(np.median(shifted))

    def glimpse(self, image: Image) -> Glimpse:
        windows = self._windows(image)
        down = self._strangeness(windows[:, ::SAMPLES])
        across = self._strangeness(windows[::SAMPLES]).T
        placed = np.minimum(_in_cells(down), _in_cells(across).T)
        flying = self._flying(down, placed) | self._flying(across, placed.T).T
        return Glimpse(_flat(windows[::SAMPLES, ::SAMPLES]), placed < self._limit, flying)

    def _flying(self, lanes: Any, placed: Any) -> Any:
        """A piece fits between two cells, and far better than one does in either."""
        gaps = lanes[:-1].reshape(len(placed) - 1, SAMPLES, -1)
        between = gaps[:, MIN_FLIGHT : 1 - MIN_FLIGHT].min(axis=1)
        found = between < np.minimum(self._limit, LIKE * np.minimum(placed[:-1], placed[1:]))
        return np.pad(found, ((0, 1), (0, 0))) | np.pad(found, ((1, 0), (0, 0)))

    def _windows(self, image: Image) -> Any:
        """A cell's core at each sample from the first cell to the last, down and across."""
        cells = sample_cells(image, self._grid, SAMPLES).swapaxes(1, 2)
        board = cells.reshape(self._grid.rows * SAMPLES, -1, 3)[MARGIN:-MARGIN, MARGIN:-MARGIN]
        return sliding_window_view(board, (CORE, CORE, 3))[:, :, 0]

    def _strangeness(self, windows: Any) -> Any:
        """How far each is from the nearest look. The sums are exact, so all machines agree."""
        cores, looks = _flat(windows), self._looks
        products = np.tensordot(cores, looks, (-1, -1))
        nearest = ((looks**2).sum(axis=-1) - 2 * products).min(axis=-1)
        return np.sqrt(nearest + (cores**2).sum(axis=-1))


def stays_in_place(film: Sequence[Glimpse], cell: Position) -> bool:
    """Besides pieces at rest, the cell shows at most one thing, such as a hole, and it is still."""
    others = [each.cores[cell] for each in film if not each.resting[cell]]
    return not others or (len(others) > 1 and np.ptp(others, axis=0).max() <= TOLERANCE)


def _flat(windows: Any) -> Any:
    return windows.reshape(*windows.shape[:2], -1).astype(np.float64)


def _in_cells(lanes: Any) -> Any:
    padded = np.pad(lanes, ((SWAY, SWAY), (0, 0)), mode="edge")
    return sliding_window_view(padded, 2 * SWAY + 1, axis=0)[::SAMPLES].min(axis=-1)
