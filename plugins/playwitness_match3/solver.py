"""Runs and legal swaps on a matrix of classes. Rows and columns count from 0."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import groupby
from typing import TYPE_CHECKING, Literal

from playwitness_contracts.base import content_hash

if TYPE_CHECKING:
    from playwitness_match3.grid import Position
    from playwitness_match3.reader import Projection

SOLVER = "orthogonal-swap/1"
MIN_RUN = 3

Classes = Sequence[Sequence[str | None]]
"""`None` is a cell with no known piece: it joins no run and is never swapped."""
Axis = Literal["row", "column"]


@dataclass(frozen=True)
class Run:
    axis: Axis
    class_id: str
    cells: tuple[Position, ...]


@dataclass(frozen=True)
class Swap:
    candidate_id: str
    pair: tuple[Position, Position]
    """Sorted by row, then column."""
    classes: tuple[str, str]
    """Of the pair, before the swap."""
    new_runs: tuple[Run, ...]

    @property
    def pair_key(self) -> str:
        return "-".join(f"r{row}c{column}" for row, column in self.pair)

    @property
    def hash(self) -> str:
        return content_hash(asdict(self))


@dataclass(frozen=True)
class SwapSet:
    projection_hash: str
    status: Literal["resolved", "no_candidate", "indeterminate"]
    before_runs: tuple[Run, ...]
    candidates: tuple[Swap, ...]

    @property
    def hash(self) -> str:
        return content_hash([SOLVER, asdict(self)])


def runs(classes: Classes) -> tuple[Run, ...]:
    """Every maximal run: along the rows, then down the columns."""
    rows, columns = range(len(classes)), range(len(classes[0]) if classes else 0)
    return tuple(_runs_in(classes, rows, columns))


def legal_swaps(classes: Classes) -> tuple[Swap, ...]:
    """Neighbours of different classes whose swap puts one of them in a run, in row-major order."""
    board = [list(row) for row in classes]
    swaps: list[Swap] = []
    for (row, column), (to_row, to_column) in _neighbours(classes):
        first, second = board[row][column], board[to_row][to_column]
        if first is None or second is None or first == second:
            continue
        pair = (row, column), (to_row, to_column)
        board[row][column], board[to_row][to_column] = second, first
        crossing = _runs_in(board, range(row, to_row + 1), range(column, to_column + 1))
        made = tuple(run for run in crossing if not set(pair).isdisjoint(run.cells))
        board[row][column], board[to_row][to_column] = first, second
        if made:
            swaps.append(Swap(f"s{len(swaps) + 1:02}", pair, (first, second), made))
    return tuple(swaps)


def swap_set(projection: Projection) -> SwapSet:
    """A board that is not resolved offers no swap."""
    if projection.status != "resolved":
        return SwapSet(projection.hash, "indeterminate", (), ())
    swaps = legal_swaps(projection.classes)
    before = runs(projection.classes)
    return SwapSet(projection.hash, "resolved" if swaps else "no_candidate", before, swaps)


def _neighbours(classes: Classes) -> Iterator[tuple[Position, Position]]:
    for row, line in enumerate(classes):
        for column in range(len(line)):
            if column + 1 < len(line):
                yield (row, column), (row, column + 1)
            if row + 1 < len(classes):
                yield (row, column), (row + 1, column)


def _runs_in(classes: Classes, rows: range, columns: range) -> Iterator[Run]:
    for row in rows:
        yield from _runs_along(classes, "row", [(row, n) for n in range(len(classes[row]))])
    for column in columns:
        yield from _runs_along(classes, "column", [(n, column) for n in range(len(classes))])


def _runs_along(classes: Classes, axis: Axis, line: Sequence[Position]) -> Iterator[Run]:
    for class_id, group in groupby(line, lambda cell: classes[cell[0]][cell[1]]):
        if class_id is not None and len(cells := tuple(group)) >= MIN_RUN:
            yield Run(axis, class_id, cells)
