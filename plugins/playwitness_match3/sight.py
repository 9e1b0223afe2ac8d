"""The reader, applied to a run's frames. Play, proof and review all read each frame only once."""

from collections.abc import Callable, Hashable
from typing import Any, Literal, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from playwitness.vision.compare import window
from playwitness.vision.pictures import Pictures
from playwitness.witness.legible import with_ocr
from playwitness_contracts.recording import Frame, ScreenText
from playwitness_match3.grid import Grid, Position
from playwitness_match3.lattice import find_grid
from playwitness_match3.reader import Projection, read_together

Identity = Literal["equivalent", "changed", "indeterminate"]

MAX_STANDING_HOLES = 0.1
"""Of the cells. A game that fails to refill a few can still be tried on its other rules."""

_READINGS: WeakKeyDictionary[Pictures, dict[Hashable, Any]] = WeakKeyDictionary()
"""Each is a pure function of its key, so it cannot matter who asked first."""


class Board(NamedTuple):
    """A frame in which every cell was read."""

    frame: Frame
    grid: Grid
    projection: Projection


def is_read(projection: Projection) -> bool:
    """Whether each cell is surely a tile of some kind, or surely a hole."""
    return projection.reason in (None, "empty_cells")


class Sight:
    def __init__(self, pictures: Pictures) -> None:
        self.pictures = pictures
        self._readings = _READINGS.setdefault(pictures, {})

    def grid(self, frame: Frame) -> Grid | None:
        return self._once(frame.hash, lambda: find_grid(self.pictures.image(frame.hash)))

    def board(self, frame: Frame, known: Grid | None = None) -> Board | None:
        """A lattice is sought only if the `known` one does not serve."""
        if known and is_read(projection := self.read(known, frame)[0]):
            is_playable = len(projection.empty) <= MAX_STANDING_HOLES * len(projection.cells)
            return Board(frame, known, projection) if is_playable else None
        grid = self.grid(frame)
        return self.board(frame, grid) if grid and grid != known else None

    def read(self, grid: Grid, *frames: Frame) -> list[Projection]:
        """With one set of class ids."""
        hashes = [frame.hash for frame in frames]
        if len(frames) > 1 and all(self._same_board(grid, hashes[0], each) for each in hashes):
            return self.read(grid, frames[0]) * len(frames)
        images = map(self.pictures.image, hashes)
        return self._once((grid, *hashes), lambda: read_together(list(images), grid))

    def identity(self, board: Board, selected: Frame, cell: Position) -> Identity:
        """Whether selecting a cell left the board alone, beyond the reach of its highlight."""
        key = ("identity", board.grid, board.frame.hash, selected.hash, cell)
        return self._once(key, lambda: self._identity(board, selected, cell))

    def text_by_ocr(self, frame: Frame) -> tuple[ScreenText, ...]:
        return self._once(frame, lambda: with_ocr(frame.text, self.pictures.image(frame.hash)))

    def _identity(self, board: Board, selected: Frame, cell: Position) -> Identity:
        before, grid = self.pictures.image(board.frame.hash), board.grid
        masked = self.pictures.image(selected.hash).copy()
        reach, whole = window(grid.part(cell[0] - 1, cell[1] - 1, 3, 3).bounds), window(grid.bounds)
        masked[reach] = before[reach]
        if np.array_equal(masked[whole], before[whole]):
            return "equivalent"
        then, now = read_together([before, masked], grid)
        if not (is_read(then) and is_read(now)):
            return "indeterminate"
        return "equivalent" if then.classes == now.classes else "changed"

    def _same_board(self, grid: Grid, a: str, b: str) -> bool:
        crop = window(grid.bounds)
        return a == b or np.array_equal(self.pictures.image(a)[crop], self.pictures.image(b)[crop])

    def _once[T](self, key: Hashable, reading: Callable[[], T]) -> T:
        if key not in self._readings:
            self._readings[key] = reading()
        found: T = self._readings[key]
        return found
