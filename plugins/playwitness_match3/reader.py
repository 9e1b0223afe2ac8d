"""Reading a board: which cells hold the same kind of piece. In doubt, it abstains."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from playwitness.vision.pictures import Image
from playwitness_contracts.base import content_hash, sha256
from playwitness_match3.classes import sort_cells
from playwitness_match3.config import CONFIG
from playwitness_match3.doubts import look_alikes
from playwitness_match3.grid import Grid, Position, sample_cells
from playwitness_match3.lattice import find_grid
from playwitness_match3.looks import Looks
from playwitness_match3.oddities import find_holes, under_highlights

State = Literal["classified", "ambiguous", "unreadable", "empty"]
Reason = Literal[
    "no_board", "class_count_out_of_range", "look_alike_classes", "empty_cells", "doubtful_cells"
]


@dataclass(frozen=True)
class Cell:
    cell: Position
    crop_hash: str
    state: State
    class_id: str | None
    confidence_permille: int
    """The margin between the nearest class and the next; not a probability."""
    alternatives: tuple[str, ...]
    """The classes that an ambiguous cell is nearest to."""


@dataclass(frozen=True)
class Projection:
    grid: Grid | None
    cells: tuple[Cell, ...]
    """Row-major."""
    reason: Reason | None
    """Why the board is not resolved."""

    @property
    def status(self) -> Literal["resolved", "indeterminate"]:
        return "indeterminate" if self.reason else "resolved"

    @cached_property
    def classes(self) -> tuple[tuple[str | None, ...], ...]:
        """By row and column. A cell that is not classified is `None`."""
        ids, width = [cell.class_id for cell in self.cells], self.grid.columns if self.grid else 1
        return tuple(tuple(ids[start : start + width]) for start in range(0, len(ids), width))

    @property
    def empty(self) -> frozenset[Position]:
        """The holes: cells that show no piece."""
        return frozenset(cell.cell for cell in self.cells if cell.state == "empty")

    @cached_property
    def hash(self) -> str:
        return content_hash([content_hash(CONFIG), asdict(self)])


def read_board(image: Image, grid: Grid | None = None) -> Projection:
    """Without a grid, one is looked for; if there is none, the reason is `no_board`."""
    grid = grid or find_grid(image)
    return read_together([image], grid)[0] if grid else Projection(None, (), "no_board")


def read_together(images: Sequence[Image], grid: Grid) -> list[Projection]:
    """Frames of one board, with one set of class ids. The first should show the board full."""
    if not images:
        return []
    frames = np.stack([sample_cells(image, grid, CONFIG.samples) for image in images])
    looks = Looks(frames.reshape(-1, *frames.shape[3:]))
    sorting = sort_cells(looks, grid)
    empty, maybe_empty = find_holes(looks, sorting, grid)
    labels = np.where(empty | maybe_empty, -1, sorting.labels)
    odd = np.flatnonzero((sorting.labels < 0) & ~empty & ~maybe_empty)
    for cell, label in under_highlights(looks, sorting, odd, grid).items():
        labels[cell] = label
    names = {label: f"vc{n:02}" for n, label in enumerate(_in_order(labels), 1)}
    alike = look_alikes(looks, sorting, labels, grid) & set(names)
    labels[np.isin(labels, list(alike))] = -1
    cells = [
        _cell(looks, n, grid, names.get(labels[n]), empty[n], sorting.apart[:, n], names)
        for n in range(len(looks))
    ]
    size = grid.rows * grid.columns
    boards = (tuple(cells[start : start + size]) for start in range(0, len(cells), size))
    return [Projection(grid, board, _reason(board, len(names), bool(alike))) for board in boards]


def _in_order(labels: Any) -> list[int]:
    return list(dict.fromkeys(labels[labels >= 0].tolist()))


def _cell(
    looks: Looks,
    index: int,
    grid: Grid,
    name: str | None,
    empty: bool,
    apart: Any,
    names: dict[int, str],
) -> Cell:
    position = divmod(index % (grid.rows * grid.columns), grid.columns)
    crop_hash = sha256(looks.cells[index].tobytes())
    nearest = sorted((float(apart[label]), each) for label, each in names.items())[:2]
    if name:
        margin = 1 - nearest[0][0] / max(nearest[-1][0], 1)
        return Cell(position, crop_hash, "classified", name, round(1000 * margin), ())
    if empty or not nearest:
        return Cell(position, crop_hash, "empty" if empty else "unreadable", None, 0, ())
    return Cell(position, crop_hash, "ambiguous", None, 0, tuple(each for _, each in nearest))


def _reason(cells: Sequence[Cell], classes: int, alike: bool) -> Reason | None:
    states = {cell.state for cell in cells}
    if alike:
        return "look_alike_classes"
    if not CONFIG.min_classes <= classes <= CONFIG.max_classes:
        return "class_count_out_of_range"
    if states & {"ambiguous", "unreadable"}:
        return "doubtful_cells"
    return "empty_cells" if "empty" in states else None
