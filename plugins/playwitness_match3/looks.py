"""How cells look: their samples, and which of those belong to the piece."""

from functools import cached_property
from typing import Any

import cv2
import numpy as np

from playwitness_match3.config import CONFIG

SIDE = CONFIG.samples - 2 * CONFIG.rim
INNER = slice(CONFIG.rim, -CONFIG.rim)
RADIUS = np.hypot(*(np.indices((SIDE, SIDE)) - (SIDE - 1) / 2)) / CONFIG.samples
"""Of each sample from the cell's centre, in cells."""
BORDER = np.pad(np.zeros((SIDE - 2, SIDE - 2), np.bool_), 1, constant_values=True)
"""Most pieces leave this part of their cell free."""
CORE = RADIUS < 0.12
HEART = RADIUS < 0.3


class Looks:
    """Cells as an array of cell, y, x and channel. `pixels` is the same without their rims."""

    def __init__(self, cells: Any) -> None:
        self.cells = cells
        self.pixels = np.ascontiguousarray(cells[:, INNER, INNER])
        self._ranges: dict[float, Any] = {}
        self._inner_ranges: dict[float, Any] = {}

    def __len__(self) -> int:
        return len(self.pixels)

    def ranges(self, slip: float) -> Any:
        """Each sample, and the least and greatest values within `slip` samples of it."""
        if slip not in self._ranges:
            reach = int(np.ceil(slip))
            kernel = np.ones((2 * reach + 1,) * 2, np.uint8)
            soft = cv2.GaussianBlur(self.cells.reshape(-1, CONFIG.samples, 3), (3, 3), 0.8)
            low, high = (
                cv2.addWeighted(extreme, slip / reach, soft, 1 - slip / reach, 0)
                for extreme in (cv2.erode(soft, kernel), cv2.dilate(soft, kernel))
            )
            self._ranges[slip] = np.stack([soft, low, high]).reshape(3, *self.cells.shape)
        return self._ranges[slip]

    def inner_ranges(self, slip: float) -> Any:
        if slip not in self._inner_ranges:
            self._inner_ranges[slip] = np.ascontiguousarray(self.ranges(slip)[:, :, INNER, INNER])
        return self._inner_ranges[slip]

    @cached_property
    def originals(self) -> Any:
        """For each cell, the first with the very same samples. Most boards repeat a few."""
        firsts: dict[bytes, int] = {}
        return np.array([firsts.setdefault(cell.tobytes(), n) for n, cell in enumerate(self.cells)])

    @cached_property
    def surrounds(self) -> Any:
        """The colour around each piece."""
        return np.median(self.pixels[:, BORDER], axis=1)

    @cached_property
    def unrest(self) -> Any:
        """How far the colours around each piece stray from that one."""
        return widest(abs(self.pixels[:, BORDER] - self.surrounds[:, None])).max(axis=1)

    @cached_property
    def contrast(self) -> Any:
        """The span of each cell's colours, short of its corners."""
        return widest(np.ptp(self.pixels[:, RADIUS < 0.36], axis=1))

    @cached_property
    def enclosed(self) -> Any:
        """What is surely not backdrop. A cell with no piece has none, and so has a plain tile."""
        regions = self._regions()
        outer = np.zeros(regions.max() + 1, np.bool_)
        outer[regions[:, BORDER]] = True
        # A large piece may touch the border here and there.
        centres = regions[:, SIDE // 2, SIDE // 2]
        outer[centres[(regions[:, BORDER] == centres[:, None]).mean(axis=1) < 0.3]] = False
        outer[0] = False
        backdrop = outer[regions]
        return _shrunk(~(backdrop | self._coloured_as(backdrop)))

    @cached_property
    def figures(self) -> Any:
        """The samples that stand for each piece."""
        scant = self.enclosed.sum(axis=(1, 2)) < CORE.sum() / 2
        return self.enclosed | (CORE & scant[:, None, None])

    def _regions(self) -> Any:
        """A label for each area of smooth colour in each cell, and 0 on the outlines between."""
        rows = self.pixels.reshape(-1, SIDE, 3)
        smooth = np.ones(rows.shape[:2], np.bool_)
        smooth[:-1] = widest(cv2.absdiff(rows[1:], rows[:-1])) <= CONFIG.outline_step
        smooth[SIDE - 1 :: SIDE] = smooth[SIDE - 2 :: SIDE]
        smooth[:, :-1] &= widest(cv2.absdiff(rows[:, 1:], rows[:, :-1])) <= CONFIG.outline_step
        smooth[:, -1] &= smooth[:, -2]
        spaced = np.pad(smooth.reshape(-1, SIDE, SIDE), ((0, 0), (0, 1), (0, 0))).view(np.uint8)
        labels = cv2.connectedComponents(spaced.reshape(-1, SIDE), connectivity=4)[1]
        return labels.reshape(spaced.shape)[:, :SIDE]

    def _coloured_as(self, backdrop: Any) -> Any:
        """Backdrop that shows through a piece has a colour that is also seen around it."""
        border, seen = self.pixels[:, BORDER], backdrop[:, BORDER]
        order = np.where(seen, border.sum(axis=2, dtype=np.int16), 999).argsort(kind="stable")
        cells, last = np.arange(len(self)), np.maximum(seen.sum(axis=1) - 1, 0)
        rows, found = self.pixels.reshape(len(self), -1, 3), np.zeros_like(backdrop)
        for rank in (0, last // 2, last):  # The darkest, a middling one and the lightest.
            colours = np.repeat(border[cells, order[cells, rank]][:, None], SIDE**2, axis=1)
            found |= (widest(cv2.absdiff(rows, colours)) <= CONFIG.same).reshape(found.shape)
        return found & seen.any(axis=1)[:, None, None]


def widest(colours: Any) -> Any:
    """The greatest of the three channels."""
    return np.maximum(np.maximum(colours[..., 0], colours[..., 1]), colours[..., 2])


def _shrunk(masks: Any) -> Any:
    """Without the scenery's own outlines, and the samples where a piece blends into it."""
    spaced = np.pad(masks, ((0, 0), (1, 1), (1, 1))).view(np.uint8)
    shrunk = cv2.erode(spaced.reshape(-1, SIDE + 2), np.ones((4, 4), np.uint8), anchor=(1, 1))
    return shrunk.reshape(spaced.shape)[:, 1:-1, 1:-1].astype(np.bool_)
