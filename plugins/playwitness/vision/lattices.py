"""Finding boards: shapes of like size that stand in even rows and columns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from playwitness.vision.boxes import area, contains, enclosing, shared_area
from playwitness.vision.target_config import CONFIG
from playwitness_contracts.recording import Box
from playwitness_contracts.targets import MAX_LATTICE_SIDE, MAX_LATTICES, MIN_LATTICE_SIDE

MIN_CELLS = MIN_LATTICE_SIDE**2


@dataclass(frozen=True)
class Board:
    bounds: Box
    columns: tuple[int, ...]
    rows: tuple[int, ...]
    cells: tuple[tuple[int, int], ...]


def find_boards(boxes: Sequence[Box], frame: Box) -> list[Board]:
    """Of boards that overlap, only the one with the most cells."""
    sized = [*_like_sized(boxes), *_like_sized(_squared(boxes, frame))]
    fits = (_fit(group) for alike in sized for group in _adjoining(alike))
    kept: list[Board] = []
    for board in sorted(filter(None, fits), key=_rank):
        if not any(2 * shared_area(board.bounds, k.bounds) > area(board.bounds) for k in kept):
            kept.append(board)
    return kept[:MAX_LATTICES]


def _squared(boxes: Sequence[Box], frame: Box) -> list[Box]:
    """The square around each box: pieces of different shapes are alike in their longer side."""
    squares = [
        (x - (side - w) // 2, y - (side - h) // 2, side, side)
        for x, y, w, h in boxes
        if (side := max(w, h)) <= CONFIG.max_piece_aspect * min(w, h)
    ]
    return [square for square in squares if contains(frame, square)]


def _rank(board: Board) -> tuple[int, int, Box]:
    return -len(board.cells), -area(board.bounds), board.bounds


def _like_sized(boxes: Sequence[Box]) -> Iterator[Any]:
    """Arrays of boxes around each common size, commonest first."""
    if len(boxes) < MIN_CELLS:
        return
    table = np.array(boxes, np.float32)
    widths, heights = np.log(table[:, 2]), np.log(table[:, 3])
    unlike = np.maximum(abs(widths[:, None] - widths), abs(heights[:, None] - heights))
    limit = np.log(CONFIG.size_likeness)
    alike, same = unlike <= limit, unlike <= limit / 3
    tried = alike.sum(axis=1) < MIN_CELLS
    for index in np.argsort(-same.sum(axis=1), kind="stable").tolist():
        if not tried[index]:
            tried |= unlike[index] <= limit / 2
            yield table[alike[index]]
            # Other things of nearly this size may stand beside the board and spoil its fit.
            if MIN_CELLS <= same[index].sum() < alike[index].sum():
                yield table[same[index]]


def _adjoining(boxes: Any) -> Iterator[Any]:
    """Groups of boxes that are chained by neighbours in the same row or column."""
    centres, size = boxes[:, :2] + boxes[:, 2:] / 2, boxes[:, 2:].mean(axis=0)
    across, down = (abs(centres[:, None, n] - centres[:, n]) for n in (0, 1))
    slack, reach = 2 * CONFIG.max_axis_residual, CONFIG.max_pitch * size
    near = ((down <= slack) & (across <= reach[0])) | ((across <= slack) & (down <= reach[1]))
    # One cell is often found twice, by its colour and by its outline.
    left = ~np.tril((across < size[0] / 2) & (down < size[1] / 2), -1).any(axis=1)
    while left.sum() >= MIN_CELLS:
        group = np.arange(len(boxes)) == left.argmax()
        while ((grown := near[group].any(axis=0) & left) != group).any():
            group = grown
        left &= ~group
        if group.sum() >= MIN_CELLS:
            yield boxes[group]


def _fit(boxes: Any) -> Board | None:
    boxes = _in_full_lines(boxes)
    if len(boxes) < MIN_CELLS or max(map(_variation, boxes[:, 2:].T)) > CONFIG.max_size_cv:
        return None
    (xs, column), (ys, row) = _lines(boxes, 0), _lines(boxes, 1)
    cells = sorted(set(zip((row + 1).tolist(), (column + 1).tolist(), strict=True)))
    if not (_even(xs) and _even(ys)) or len(cells) < CONFIG.min_coverage * len(xs) * len(ys):
        return None
    bounds = enclosing((x, y, w, h) for x, y, w, h in boxes.astype(int).tolist())
    return Board(bounds, tuple(map(round, xs.tolist())), tuple(map(round, ys.tolist())), (*cells,))


def _in_full_lines(boxes: Any) -> Any:
    """Without the boxes that are off their line, or whose line has too few."""
    while len(boxes) >= MIN_CELLS:
        keep = np.ones(len(boxes), np.bool_)
        for axis in (0, 1):
            positions, line = _lines(boxes, axis)
            residual = abs(boxes[:, axis] + boxes[:, axis + 2] / 2 - positions[line])
            keep &= residual <= CONFIG.max_axis_residual
            keep &= np.bincount(line)[line] >= MIN_LATTICE_SIDE
        if keep.all():
            break
        boxes = boxes[keep]
    return boxes


def _lines(boxes: Any, axis: int) -> tuple[Any, Any]:
    """The positions of the columns (axis 0) or rows (axis 1), and which one each box is in."""
    centres = boxes[:, axis] + boxes[:, axis + 2] / 2
    ordered = np.sort(centres)
    starts = np.flatnonzero(np.diff(ordered, prepend=-np.inf) > 2 * CONFIG.max_axis_residual)
    middles = (starts + np.append(starts[1:], len(ordered))) // 2
    return ordered[middles], np.searchsorted(ordered[starts], centres, "right") - 1


def _even(positions: Any) -> bool:
    fits = MIN_LATTICE_SIDE <= len(positions) <= MAX_LATTICE_SIDE
    return fits and _variation(np.diff(positions)) <= CONFIG.max_spacing_cv


def _variation(values: Any) -> float:
    return float(values.std() / values.mean())
