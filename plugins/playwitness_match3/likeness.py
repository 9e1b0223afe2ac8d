"""How far apart two looks are, once one is moved to where it best fits the other."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from playwitness_match3.config import CONFIG
from playwitness_match3.looks import CORE, HEART, RADIUS, SIDE, WINDOW, Looks, reshaped, widest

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
    backdrop: int
    """How many levels of difference near a piece's outline may be put down to its backdrop."""
    radius: float = 1
    """In cells. Samples farther from the centre are left out."""
    outline: bool = True
    """Whether what is around the model's piece is compared at all."""
    tint: bool = True
    """Whether a faint shift of the whole piece's colour tells two looks apart."""


class Model:
    """One cell's look at every small shift: pieces sway, and pages round them to whole pixels."""

    def __init__(self, looks: Looks, cell: int, tolerance: Tolerance) -> None:
        self._tolerance, self._contrast = tolerance, looks.contrast[cell]
        figure = looks.figures[cell]
        layers = [*looks.ranges(tolerance.slip)[:, cell], _with_rim(figure * np.uint8(255))]
        if tolerance.backdrop:
            layers += [_with_rim(each) for each in looks.behind[:, cell]]
        self._doubled = [_doubled(each) for each in layers]
        near = reshaped(figure[None], cv2.dilate, 4)[0] | HEART
        self._probes = np.flatnonzero(
            near & WINDOW & PROBED if tolerance.outline else figure | CORE
        )
        samples = self._doubled[0].reshape(-1, 3).take(SHIFTED[:, self._probes], axis=0)
        self._bank = samples.reshape(len(SHIFTED), -1).astype(np.int32)
        # Of shifts that fit about equally, as on a plain tile, the smallest is meant.
        self._costs = (self._bank**2).sum(axis=1) + SHIFT_LENGTHS * self._bank.shape[1]

    def distances(self, looks: Looks, among: Any) -> Any:
        """To each of some cells."""
        among, copies = np.unique(looks.originals[among], return_inverse=True)
        sizes, tint = self.differences(looks, among)
        worst = _worst_patch(sizes)
        shape = (worst - tint) * _gain(self._contrast)
        # A tint may part two looks, but never makes them safely distinct.
        faint = np.minimum(CONFIG.tint_weight * tint, CONFIG.distinct - 1) * self._tolerance.tint
        return np.max([worst, shape, faint], axis=0)[copies]

    def differences(self, looks: Looks, among: Any) -> tuple[Any, Any]:
        """For each cell, how far each sample is from the model's, and how far its mean colour."""
        values, lows, highs = looks.inner_ranges(self._tolerance.slip)[:, among]
        value, low, high, figure, *behind = self._fitted(values)
        lighter = np.maximum(_less(values, high), _less(lows, value))
        darker = np.maximum(_less(low, values), _less(value, highs))
        figure, inside = figure[..., 0] > 200, WINDOW & (self._tolerance.radius > RADIUS)
        areas = [figure & looks.figures[among]]
        if behind:
            least, most = looks.behind[:, among]
            limit = ~figure[..., None] * np.uint8(self._tolerance.backdrop)
            lighter = _less(lighter, np.minimum(_less(most, behind[0]), limit))
            darker = _less(darker, np.minimum(_less(behind[1], least), limit))
        else:
            areas.append((RADIUS < 0.4) & ~reshaped(figure, cv2.dilate, 3))
        sizes = widest(np.maximum(lighter, darker))
        inside = inside & (self._tolerance.outline | figure | CORE)
        return sizes * inside, _tint(values, value, np.stack(areas, axis=1) & inside[:, None])

    def _fitted(self, values: Any) -> list[Any]:
        """The model's layers, shifted to fit each of some cells."""
        probed = values.reshape(len(values), -1, 3).take(self._probes, axis=1)
        products = np.einsum(
            "ik,jk->ij", probed.reshape(len(values), -1).astype(np.int32), self._bank
        )
        places = SHIFTED[(self._costs - 2 * products).argmin(axis=1)].reshape(-1, SIDE, SIDE)
        return [each.reshape(DOUBLED**2, -1).take(places, axis=0) for each in self._doubled]


def between(models: list[Model], looks: Looks, among: Any) -> Any:
    """From each model to each of some cells."""
    rows = [model.distances(looks, among) for model in models]
    return np.array(rows).reshape(len(models), len(looks.originals[among]))


def _gain(contrast: int) -> float:
    """Two shapes differ in proportion to their contrast, and so does the noise of resampling."""
    return 1 if contrast < CONFIG.flat else min(CONFIG.full_contrast / contrast, CONFIG.max_gain)


def _with_rim(samples: Any) -> Any:
    rim = CONFIG.rim
    return cv2.copyMakeBorder(samples, rim, rim, rim, rim, cv2.BORDER_REPLICATE)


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
