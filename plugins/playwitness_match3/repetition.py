"""Guesses at a board: places where a picture's edges repeat both across and down."""

import math
from collections.abc import Iterator
from typing import Any

import cv2
import numpy as np

from playwitness.vision.pictures import Image
from playwitness_match3.config import CONFIG
from playwitness_match3.grid import Grid

DETAIL = 9
"""Samples. Edges are measured against their mean over this length, so that long lines vanish."""


def repeating_patches(image: Image) -> Iterator[Grid]:
    """Grids of the smallest board's size, likeliest first. Their pitch is good, their phase not."""
    shrink = max(1, round(math.sqrt(image.shape[0] * image.shape[1] / CONFIG.search_pixels)))
    if min(image.shape[:2]) < CONFIG.min_side * max(CONFIG.min_pitch, shrink * DETAIL / 2):
        return
    small = cv2.resize(image, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA)
    across, down = _edges(small), _edges(cv2.transpose(small))
    shortest, longest = CONFIG.min_pitch // shrink, min(small.shape[:2]) // CONFIG.min_side + 1
    widths, heights = (_pitches(_echo(edges), shortest, longest) for edges in (across, down))
    # Most cells are square, and clutter may hide their pitch on one axis.
    pairs = {(pitch, pitch): 0.0 for pitch in [*widths][:2] + [*heights][:2]} | {
        (w, h): a * b if abs(w / h - 1) < 0.1 else -1 / (a * b)
        for w, a in widths.items()
        for h, b in heights.items()
    }
    tried: list[tuple[float, float]] = []
    for width, height in sorted(pairs, key=lambda pair: -pairs[pair]):
        is_new = all(abs(width - w) + abs(height - h) > 1 for w, h in tried)
        if is_new and max(width / height, height / width) <= CONFIG.max_cell_aspect:
            tried.append((width, height))
            x, y = _busiest(across, down, round(width), round(height))
            side = CONFIG.min_side
            middle = Grid(1, 1, x * shrink, y * shrink, width * shrink, height * shrink)
            yield middle.part(-side / 2, -side / 2, side, side)


def _edges(image: Any) -> Any:
    """How much more the colour steps to the right than it does nearby."""
    blue, green, red = cv2.split(cv2.absdiff(image[:, 1:], image[:, :-1]))
    steps = np.minimum(cv2.max(cv2.max(blue, green), red), CONFIG.edge_cap).astype(np.float32)
    return cv2.blur(steps, (2, 1)) - cv2.blur(steps, (DETAIL, 1))


def _echo(edges: Any) -> Any:
    """The autocorrelation along the rows, by lag."""
    length = cv2.getOptimalDFTSize(2 * edges.shape[1])
    power = np.abs(np.fft.rfft(edges[::2], length)) ** 2
    return np.fft.irfft(power.sum(axis=0), length)[: edges.shape[1]]


def _pitches(echo: Any, shortest: int, longest: int) -> dict[float, float]:
    """The strongest periods, each with its strength. A board echoes at every multiple."""
    periods = np.arange(shortest, longest, 0.05)
    multiples = np.arange(1, CONFIG.min_side)
    echoes = np.interp(periods[:, None] * multiples, np.arange(len(echo)), echo)
    strength = echoes.mean(axis=1) + echoes.min(axis=1)
    found: dict[float, float] = {}
    while len(found) < CONFIG.max_pitches and strength.max(initial=0) > 0:
        best = strength.argmax()
        found[float(periods[best])] = float(strength[best])
        strength[abs(periods - periods[best]) < 1.5] = 0
    return found


def _busiest(across: Any, down: Any, width: int, height: int) -> tuple[int, int]:
    """The middle of the patch whose edges best repeat on both axes."""
    both = np.minimum(_repeats(across, width, height), _repeats(down, height, width).T)
    y, x = np.unravel_index(both.argmax(), both.shape)
    return 2 * int(x), 2 * int(y)


def _repeats(edges: Any, period: int, depth: int) -> Any:
    """At every second sample, how well the edges of a patch match those one period on."""
    product = np.zeros((edges.shape[0], edges.shape[1] + 1), np.float32)
    start = period // 2
    product[:, start : start + edges.shape[1] - period] = edges[:, period:] * edges[:, :-period]
    window = (CONFIG.min_side - 1) * period // 2, CONFIG.min_side * depth // 2
    return cv2.blur(product[::2, ::2], window, borderType=cv2.BORDER_CONSTANT)
