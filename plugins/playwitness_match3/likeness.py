"""How far apart two looks are, once one is moved to where it best fits the other."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from playwitness_match3.config import CONFIG
from playwitness_match3.looks import CORE, HEART, INNER, RADIUS, SIDE, Looks, widest

DOUBLED = 2 * CONFIG.samples - 1
"""The side of a cell with a sample between every two, so that it can shift by halves."""
_DOWN, _ACROSS = np.indices((4 * CONFIG.rim + 1,) * 2).reshape(2, -1)
_Y, _X = np.indices((SIDE, SIDE)).reshape(2, -1)
SHIFTED = (_DOWN[:, None] + 2 * _Y) * DOUBLED + _ACROSS[:, None] + 2 * _X
"""For each shift that the rim has room for, where each sample is in the doubled cell."""
SHIFT_LENGTHS = abs(_DOWN - 2 * CONFIG.rim) + abs(_ACROSS - 2 * CONFIG.rim)
PROBED = ((_X + 2 * _Y) % 5 == 0).reshape(SIDE, SIDE)
"""A fifth of the samples is enough to choose a shift."""


@dataclass(frozen=True)
class Tolerance:
    slip: float
    """How many samples an edge may be out of place."""
    backdrop: bool
    """Whether what shows around both pieces is left out."""
    outlines: bool = True
    """Whether a piece's outline still counts then, less the difference between the backdrops."""
    tint: bool = True
    """Whether a faint shift of the whole piece's colour tells two looks apart."""


class Model:
    """One cell's look at every small shift: pieces sway, and pages round them to whole pixels."""

    def __init__(self, looks: Looks, cell: int, tolerance: Tolerance) -> None:
        self._tolerance = tolerance
        self._surround, self._unrest = looks.surrounds[cell], looks.unrest[cell]
        figure = np.zeros((CONFIG.samples,) * 2, np.uint8)
        figure[INNER, INNER] = looks.figures[cell] * 255
        self._doubled = [
            _doubled(each) for each in (*looks.ranges(tolerance.slip)[:, cell], figure)
        ]
        around = cv2.dilate(figure, np.ones((7, 7), np.uint8))[INNER, INNER] > 0
        self._probes = np.flatnonzero((around | HEART) & PROBED)
        samples = self._doubled[0].reshape(-1, 3).take(SHIFTED[:, self._probes], axis=0)
        self._bank = samples.reshape(len(SHIFTED), -1).astype(np.int32)
        # Of shifts that fit about equally, as on a plain tile, the smallest is meant.
        self._costs = (self._bank**2).sum(axis=1) + SHIFT_LENGTHS * self._bank.shape[1]

    def distances(self, looks: Looks, among: Any, within: float = 1) -> Any:
        """To each of some cells, judged no farther than `within` from their centres."""
        among, copies = np.unique(looks.originals[among], return_inverse=True)
        sizes, tint = self.differences(looks, among, within)
        # A tint may part two looks, but never makes them safely distinct.
        faint = np.minimum(CONFIG.tint_weight * tint, CONFIG.distinct - 1) * self._tolerance.tint
        return np.maximum(_worst_patch(sizes), faint)[copies]

    def differences(self, looks: Looks, among: Any, within: float = 1) -> tuple[Any, Any]:
        """For each cell, how far each sample is from the model's, and how far its mean colour."""
        values, lows, highs = looks.inner_ranges(self._tolerance.slip)[:, among]
        value, low, high, figure = self._fitted(values)
        sizes = widest(np.maximum(_excess(values, low, high), _excess(value, lows, highs)))
        figure, inside = figure[..., 0] > 200, within > RADIUS
        shared = figure & looks.figures[among]
        if self._tolerance.backdrop:
            sizes, areas = self._less_backdrop(sizes, figure, looks, among), [shared]
        else:
            areas = [shared, np.broadcast_to(RADIUS < 0.4, shared.shape)]
        return sizes * inside, _tint(values, value, np.stack(areas, axis=1) & inside)

    def _fitted(self, values: Any) -> list[Any]:
        """The model's samples, ranges and figure, shifted to fit each of some cells."""
        probed = values.reshape(len(values), -1, 3).take(self._probes, axis=1)
        products = np.einsum(
            "ik,jk->ij", probed.reshape(len(values), -1).astype(np.int32), self._bank
        )
        places = SHIFTED[(self._costs - 2 * products).argmin(axis=1)].reshape(-1, SIDE, SIDE)
        return [each.reshape(DOUBLED**2, -1).take(places, axis=0) for each in self._doubled]

    def _less_backdrop(self, sizes: Any, figure: Any, looks: Looks, among: Any) -> Any:
        """The less surely a sample is in both pieces, the more of it the backdrops may explain."""
        both, either = figure & looks.figures[among], figure | looks.figures[among]
        backdrops = widest(abs(looks.surrounds[among] - self._surround))
        kept = np.maximum(sizes * both, _less(sizes, backdrops) * either)
        if not self._tolerance.outlines:
            return kept
        grown = cv2.dilate(either.reshape(-1, SIDE).view(np.uint8), np.ones((5, 5), np.uint8))
        at_outline = _less(sizes, backdrops + looks.unrest[among] + self._unrest)
        return np.maximum(kept, at_outline * grown.reshape(sizes.shape))


def _less(sizes: Any, amounts: Any) -> Any:
    allowed = np.minimum(amounts, 255).astype(np.uint8)[:, None, None]
    return np.maximum(sizes, allowed) - allowed


def _doubled(cell: Any) -> Any:
    return cv2.warpAffine(cell, np.array([[2.0, 0, 0], [0, 2, 0]]), (DOUBLED, DOUBLED))


def _excess(values: Any, low: Any, high: Any) -> Any:
    return np.maximum(values, high) - high + (low - np.minimum(values, low))


def _worst_patch(sizes: Any) -> Any:
    means = cv2.blur(sizes.reshape(-1, SIDE), (CONFIG.patch,) * 2).reshape(sizes.shape)
    return means[:, 1:-1, 1:-1].max(axis=(1, 2)).astype(np.float64)


def _tint(a: Any, b: Any, areas: Any) -> Any:
    """The greatest difference in an area's mean colour. A small area is noisy, and counts less."""
    weights = areas.reshape(*areas.shape[:2], -1).astype(np.float32)
    totals = weights @ np.subtract(a, b, dtype=np.float32).reshape(len(a), -1, 3)
    return (widest(abs(totals)) / np.maximum(weights.sum(axis=2), CORE.sum() / 2)).max(axis=1)
