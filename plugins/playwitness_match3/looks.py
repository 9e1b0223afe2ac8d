"""How cells look: their samples, and which of those show the backdrop."""

from collections.abc import Callable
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
HEART_RADIUS = 0.3
HEART = RADIUS < HEART_RADIUS
WINDOW = np.pad(np.ones((SIDE - 4, SIDE - 4), np.bool_), 2) & (RADIUS < 0.48)
"""Where cells are compared. Farther out are the edges of tiles, and neighbours' highlights."""
_STEPS = np.linspace(0, SIDE - 1, 7).round().astype(int)
SWATCHES = [(y, x) for y in _STEPS for x in _STEPS if BORDER[y, x]]
"""Where the colours of a cell's backdrop are taken from."""
CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
"""A square would reach farther on the diagonals, where a disc differs from a box."""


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
            soft = cv2.GaussianBlur(self.cells.reshape(-1, CONFIG.samples, 3), (3, 3), 0.8)
            extremes = (how(soft, CROSS, iterations=reach) for how in (cv2.erode, cv2.dilate))
            low, high = (
                cv2.addWeighted(each, slip / reach, soft, 1 - slip / reach, 0) for each in extremes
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
    def contrast(self) -> Any:
        """The span of each cell's colours, short of its corners."""
        return widest(np.ptp(self.pixels[:, RADIUS < 0.36], axis=1))

    @cached_property
    def bare(self) -> Any:
        """Whether nothing stands out from a cell's border, as in a hole or a plain tile."""
        return reshaped(~self._like_border, cv2.erode, 1).sum(axis=(1, 2)) < CORE.sum() / 4

    @cached_property
    def figures(self) -> Any:
        """The samples that stand for each piece, short of where it blends into the backdrop."""
        return reshaped(~self._backdrop, cv2.erode, 2)

    def differ_only_in_shape(self, cells: list[int]) -> bool:
        """Whether most of these pieces have the colours of another, wherever the two overlap."""
        pixels = self.pixels[cells].astype(np.int16)
        pieces = reshaped(~self._backdrop[cells] & HEART, cv2.erode, 1)
        both = pieces[:, None] & pieces
        unlike = (widest(abs(pixels[:, None] - pixels)) > CONFIG.distinct) & both
        alike = unlike.sum(axis=(2, 3)) < both.sum(axis=(2, 3)) / 4
        return bool((alike.sum(axis=1) > 1).sum() > len(cells) / 2)

    def silhouettes(self, cells: list[int]) -> Looks:
        """Every cell in black and white: black where it has the colour of these pieces."""
        colour = np.median(self.pixels[cells][~self._backdrop[cells]], axis=0)
        other = widest(abs(self.cells - colour.astype(np.int16))) > CONFIG.distinct
        return Looks(np.stack([other * np.uint8(255)] * 3, axis=-1))

    @cached_property
    def behind(self) -> Any:
        """The least and greatest backdrop near each sample: an empty range deep in a piece."""
        shows = self._backdrop[..., None]
        low = reshaped(np.where(shows, self.pixels, 255), cv2.erode, CONFIG.blend)
        return np.stack([low, reshaped(self.pixels * shows, cv2.dilate, CONFIG.blend)])

    @cached_property
    def _backdrop(self) -> Any:
        """A bare cell may be a plain tile, whose colour must still count."""
        return self._like_border & ~(HEART & self.bare[:, None, None])

    @cached_property
    def _like_border(self) -> Any:
        """The samples that have a colour of the border, unless it is mostly the middle's."""
        planes = np.ascontiguousarray(self.pixels.transpose(3, 0, 1, 2)).astype(np.int16)
        found = np.zeros(planes.shape[1:], np.bool_)
        for y, x in SWATCHES:
            new = np.flatnonzero(~found[:, y, x])
            swatch = planes[:, new, y, x, None, None]
            like = abs(planes[:, new] - swatch).max(axis=0) <= CONFIG.swatch
            found[new] |= like & ~_is_piece(like)[:, None, None]
        return found


def _is_piece(areas: Any) -> Any:
    """Whether each area of one colour is a piece that reaches its cell's border."""
    border, heart, core = (areas[:, part].mean(axis=1) for part in (BORDER, HEART, CORE))
    is_solid = (core > 0.9) & (heart > 0.6) & (border < 0.7)
    return is_solid | (heart > np.maximum(2 * border, CONFIG.piece_share))


def widest(colours: Any) -> Any:
    """The greatest of the three channels."""
    return np.maximum(np.maximum(colours[..., 0], colours[..., 1]), colours[..., 2])


def reshaped(cells: Any, how: Callable[[Any, Any], Any], reach: int) -> Any:
    """Each cell's samples or mask, eroded or dilated on its own."""
    spaced = cells[:, np.arange(-reach, SIDE + reach).clip(0, SIDE - 1)]
    rows = np.ascontiguousarray(spaced).view(np.uint8).reshape(-1, *cells.shape[2:])
    done = how(rows, np.ones((2 * reach + 1,) * 2, np.uint8))
    return done.reshape(spaced.shape)[:, reach:-reach].astype(cells.dtype)
