"""How cells look, and how far apart two looks are."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cv2
import numpy as np

from playwitness_match3.config import CONFIG

SIDE = CONFIG.samples - 2 * CONFIG.rim
RADIUS = np.hypot(*(np.indices((SIDE, SIDE)) - (SIDE - 1) / 2)) / CONFIG.samples
"""Of each sample from the cell's centre, in cells."""
SURROUND = RADIUS > 0.43
"""Most pieces leave this part of their cell free."""


@dataclass(frozen=True)
class Tolerance:
    slip: float
    """How many samples an edge may be out of place."""
    backdrop: bool
    """Whether what shows around both pieces is left out."""
    tint: bool = True
    """Whether a faint shift of the whole piece's colour tells two looks apart."""


class Looks:
    """Cells without their rims, as an array of cell, y, x and channel."""

    def __init__(self, cells: Any) -> None:
        inner = slice(CONFIG.rim, -CONFIG.rim)
        self.cells = cells
        self.pixels = np.ascontiguousarray(cells[:, inner, inner])
        self._ranges: dict[float, Any] = {}

    def __len__(self) -> int:
        return len(self.pixels)

    def ranges(self, slip: float) -> Any:
        """Each sample, and the least and greatest values within `slip` of it; channels first."""
        if slip not in self._ranges:
            reach = int(np.ceil(slip))
            kernel = np.ones((2 * reach + 1,) * 2, np.uint8)
            soft = cv2.GaussianBlur(self.cells.reshape(-1, CONFIG.samples, 3), (3, 3), 0.7)
            low, high = (
                cv2.addWeighted(extreme, slip / reach, soft, 1 - slip / reach, 0)
                for extreme in (cv2.erode(soft, kernel), cv2.dilate(soft, kernel))
            )
            inner = slice(CONFIG.rim, -CONFIG.rim)
            whole = np.stack([soft, low, high]).reshape(3, *self.cells.shape)[:, :, inner, inner]
            self._ranges[slip] = np.ascontiguousarray(whole.transpose(0, 4, 1, 2, 3), np.int16)
        return self._ranges[slip]

    @cached_property
    def regions(self) -> Any:
        """A label for each area of smooth colour in each cell, and 0 on the outlines between."""
        pixels = self.pixels.astype(np.int16)
        smooth = np.zeros((len(self), SIDE + 1, SIDE), np.uint8)
        smooth[:, :SIDE] = 1
        across = _widest(abs(np.diff(pixels, axis=2))) <= CONFIG.outline_step
        down = _widest(abs(np.diff(pixels, axis=1))) <= CONFIG.outline_step
        smooth[:, :SIDE, :-1] &= across
        smooth[:, : SIDE - 1] &= down
        labels = cv2.connectedComponents(smooth.reshape(-1, SIDE), connectivity=4)[1]
        return labels.reshape(smooth.shape)[:, :SIDE]

    @cached_property
    def enclosed(self) -> Any:
        """What cannot be reached from the cell's surround without crossing an outline."""
        return self._without(self._outer_regions())

    @cached_property
    def figures(self) -> Any:
        """The samples that surely belong to each piece. The area at its centre always does."""
        outer = self._outer_regions()
        centres = self.regions[:, SIDE // 2, SIDE // 2]
        outer[centres] = False
        return self._without(outer) | (RADIUS < 0.08)

    @cached_property
    def surrounds(self) -> Any:
        return np.median(self.pixels[:, SURROUND], axis=1)

    @cached_property
    def flat(self) -> Any:
        """Whether nothing is drawn in the middle of each cell."""
        return _widest(np.ptp(self.pixels[:, RADIUS < 0.3], axis=1)) < CONFIG.flat

    def _outer_regions(self) -> Any:
        outer = np.zeros(self.regions.max() + 1, np.bool_)
        outer[self.regions[:, SURROUND]] = True
        outer[0] = False
        return outer

    def _without(self, outer: Any) -> Any:
        """Shrunk, to lose the scenery's own outlines and the samples where a piece blends in."""
        rest = np.pad(~outer[self.regions], ((0, 0), (1, 1), (1, 1))).view(np.uint8)
        shrunk = cv2.erode(rest.reshape(-1, SIDE + 2), np.ones((4, 4), np.uint8), anchor=(1, 1))
        return shrunk.reshape(rest.shape)[:, 1:-1, 1:-1].astype(np.bool_)


def differences(one: Looks, index: int, many: Looks, among: Any, slip: float) -> Any:
    """By how much each sample is out of the other look's range: channel, cell, y and x."""
    value, low, high = one.ranges(slip)[:, :, index, None]
    values, lows, highs = many.ranges(slip)[:, :, among]
    above = np.maximum(np.maximum(values - high, lows - value), 0)
    below = np.maximum(np.maximum(low - values, value - highs), 0)
    return above - below


def distances(one: Looks, index: int, many: Looks, among: Any, tolerance: Tolerance) -> Any:
    """From one look to several."""
    signed = differences(one, index, many, among, tolerance.slip)
    counted = one.figures[index] | many.figures[among] if tolerance.backdrop else None
    if counted is not None:
        signed *= counted
    apart = worst_patch(signed)
    if tolerance.tint:
        area = SIDE**2 / 2 if counted is None else counted.sum(axis=(1, 2))
        tint = abs(signed.sum(axis=(2, 3))).max(axis=0) / area
        apart = np.maximum(apart, np.minimum(CONFIG.tint_weight * tint, CONFIG.distinct - 1))
    return apart


def worst_patch(signed: Any) -> Any:
    sizes = abs(signed).max(axis=0)
    means = cv2.blur(sizes.reshape(-1, SIDE), (CONFIG.patch,) * 2).reshape(sizes.shape)
    return means[:, 1:-1, 1:-1].max(axis=(1, 2)).astype(np.float32)


def _widest(colours: Any) -> Any:
    return np.maximum(np.maximum(colours[..., 0], colours[..., 1]), colours[..., 2])
