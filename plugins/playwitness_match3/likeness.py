"""How far apart two looks are, once one is moved to where it best fits the other."""

from collections.abc import Callable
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
        lighter = np.maximum(_less(values, high), _less(lows, value))
        darker = np.maximum(_less(low, values), _less(value, highs))
        sizes = widest(np.maximum(lighter, darker))
        figure, inside = figure[..., 0] > 200, within > RADIUS
        shared = figure & looks.figures[among]
        if self._tolerance.backdrop:
            either = figure | looks.figures[among]
            unsure = self._less_backdrop(lighter, darker, either, looks, among)
            sizes, areas = (
                np.maximum(sizes * _surely_piece(figure, shared), unsure),
                [shared],
            )
        else:
            areas = [shared, (RADIUS < 0.4) & ~_reshaped(figure, cv2.dilate, 5)]
        return sizes * inside, _tint(values, value, np.stack(areas, axis=1) & inside)

    def _fitted(self, values: Any) -> list[Any]:
        """The model's samples, ranges and figure, shifted to fit each of some cells."""
        probed = values.reshape(len(values), -1, 3).take(self._probes, axis=1)
        products = np.einsum(
            "ik,jk->ij", probed.reshape(len(values), -1).astype(np.int32), self._bank
        )
        places = SHIFTED[(self._costs - 2 * products).argmin(axis=1)].reshape(-1, SIDE, SIDE)
        return [each.reshape(DOUBLED**2, -1).take(places, axis=0) for each in self._doubled]

    def _less_backdrop(
        self, lighter: Any, darker: Any, pieces: Any, looks: Looks, among: Any
    ) -> Any:
        """What backdrops cannot explain, as they show through a shadow or blend into an outline."""
        change = np.repeat((looks.surrounds[among] - self._surround)[:, None, None], SIDE, axis=2)
        up, down = (np.maximum(each, 0).astype(np.uint8) for each in (change, -change))
        sizes = widest(np.maximum(_less(lighter, up), _less(darker, down)))
        if not self._tolerance.outlines:
            return sizes * pieces
        unrest = np.minimum(looks.unrest[among] + self._unrest, 255).astype(np.uint8)
        outlines = _less(sizes, unrest[:, None, None]) * _reshaped(pieces, cv2.dilate, 5)
        return np.maximum(sizes * pieces, outlines)


def _surely_piece(figure: Any, shared: Any) -> Any:
    """A figure's fringe may be a shadow. A cell that lacks most of the figure has no excuse."""
    lacking = 2 * shared.sum(axis=(1, 2)) < figure.sum(axis=(1, 2))
    return shared | _reshaped(figure, cv2.erode, 3) | (figure & lacking[:, None, None])


def _reshaped(masks: Any, how: Callable[[Any, Any], Any], size: int) -> Any:
    rows = masks.reshape(-1, SIDE).view(np.uint8)
    return how(rows, np.ones((size, size), np.uint8)).reshape(masks.shape) > 0


def _less(values: Any, amounts: Any) -> Any:
    """Subtraction that stops at zero."""
    return np.maximum(values, amounts) - amounts


def _doubled(cell: Any) -> Any:
    return cv2.warpAffine(cell, np.array([[2.0, 0, 0], [0, 2, 0]]), (DOUBLED, DOUBLED))


def _worst_patch(sizes: Any) -> Any:
    means = cv2.blur(sizes.reshape(-1, SIDE), (CONFIG.patch,) * 2).reshape(sizes.shape)
    return means[:, 1:-1, 1:-1].max(axis=(1, 2)).astype(np.float64)


def _tint(a: Any, b: Any, areas: Any) -> Any:
    """The greatest difference in an area's mean colour. A small area is noisy, and counts less."""
    weights = areas.reshape(*areas.shape[:2], -1).astype(np.float32)
    totals = weights @ np.subtract(a, b, dtype=np.float32).reshape(len(a), -1, 3)
    return (widest(abs(totals)) / np.maximum(weights.sum(axis=2), CORE.sum() / 2)).max(axis=1)
