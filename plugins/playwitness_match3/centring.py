"""Sliding a grid of the right pitch until each piece is in the middle of a cell."""

from typing import Any

import numpy as np

from playwitness.vision.pictures import Image
from playwitness_match3.grid import Grid, cell_edges, distances_between, sample_cells

PHASES = 16
"""Offsets tried within one pitch."""
FINE_PHASES = 24
MAX_CORRECTION = 0.25
"""Cells. The gap between two pieces, half a cell away, is a mirror too."""
STEP_COST = 0.1
"""Levels. Where edges are everywhere, as on photographs, no correction is made."""


def centred_on_symmetry(image: Image, grid: Grid) -> Grid:
    """A small correction, which scenery does not mislead: its edges are in few cells alike."""
    edges = cell_edges(image, grid, FINE_PHASES).reshape(-1, FINE_PHASES, FINE_PHASES)
    usual = np.sort(edges, axis=0)[len(edges) * 3 // 4]
    down, across = (_mirror(usual.max(axis=axis)) for axis in (1, 0))
    return grid.part(down, across, grid.rows, grid.columns)


def _mirror(profile: Any) -> float:
    """How far from its middle, in cells, a repeating profile best mirrors itself."""
    reach = int(2 * MAX_CORRECTION * len(profile))
    steps = np.arange(-reach, reach + 1)
    misfit = np.array([abs(profile - np.roll(profile[::-1], step)).mean() for step in steps])
    return float(steps[(misfit + STEP_COST * abs(steps)).argmin()] / (2 * len(profile)))


def centred_on_likeness(image: Image, grid: Grid) -> Grid:
    cells = sample_cells(image, grid, PHASES).astype(np.float32)
    down, across = _offset(cells.transpose(1, 0, 3, 2, 4)), _offset(cells)
    return grid.part(down, across, grid.rows, grid.columns)


def _offset(cells: Any) -> float:
    """How far right the pieces' middles are from the cells', in cells.

    Across a piece's middle, two cells that are alike on the left are alike on the right. Across
    the gap between pieces, one side says nothing about the other.
    """
    strips = np.concatenate([cells[:, :-1], cells[:, 1:]], axis=3)[:, :, ::2]
    strips = strips.transpose(3, 0, 1, 2, 4).reshape(2 * PHASES, -1, PHASES // 2 * 3)
    apart = distances_between(strips[:, :: 1 + strips.shape[1] // 64])
    pairs = apart[:, *np.triu_indices(apart.shape[1], 1)]
    sums = np.cumsum(pairs - pairs.mean(axis=1, keepdims=True), axis=0)
    start, middle, end = (sums[n : n + PHASES] for n in (0, PHASES // 2, PHASES))
    agreement = ((middle - start) * (end - middle)).mean(axis=1)
    turn = np.exp(2j * np.pi * (np.arange(PHASES) + 1) / PHASES)
    offset = float(np.angle(agreement @ turn) / (2 * np.pi))
    return offset + _to_gap(pairs.mean(axis=1)[:PHASES], offset)


def _to_gap(variety: Any, offset: float) -> float:
    """From a cell's edge to the middle of the gap between pieces, which lopsided ones displace."""
    places = ((np.arange(PHASES) + 0.5) / PHASES - offset + 0.5) % 1 - 0.5
    near = abs(places) < 0.3
    floor = variety[near].min()
    weights = np.maximum(floor + (variety.max() - floor) / 4 - variety, 0) * near
    return float(weights @ places / weights.sum()) if floor < 0.4 * variety.max() else 0.0
