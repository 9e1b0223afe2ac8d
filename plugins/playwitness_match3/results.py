"""What became of a swap, from the board before it and the board after it."""

from collections.abc import Collection, Iterator, Sequence
from typing import Literal

from playwitness_match3.grid import Position
from playwitness_match3.solver import MIN_RUN, Classes, runs

Pair = tuple[Position, Position]
Tiles = tuple[tuple[str | None, ...], ...]
"""A class for each cell. Here None is a hole, since a board with an unread cell has no result."""

Result = Literal["unchanged", "only_swapped", "cleared", "unfilled", "unexplained", "unread"]
"""`cleared` leaves no new hole. Nor does `unexplained`, which is what a cascade comes to."""

MAX_HOLES = 0.5
"""Of the cells. With more, the board has gone from the screen."""


def result_of(before: Tiles, pair: Pair, after: Tiles) -> Result:
    if after == before:
        return "unchanged"
    if after == swapped(before, pair):
        return "only_swapped"
    if gaps := holes(before, after):
        return "unfilled" if len(gaps) <= MAX_HOLES * len(cells_of(after)) else "unread"
    return "cleared" if cleared_cells(before, pair, after) else "unexplained"


def cleared_cells(before: Tiles, pair: Pair, after: Tiles) -> list[Position]:
    """The swap's runs, if taking them away accounts for the place of every other tile."""
    made, board = run_made(before, pair), swapped(before, pair)
    # Some games leave the runs of the deal standing until the first move, and some for good.
    for gone in (made, run_cells(board)) if made else ():
        for expected in _settlings(board, gone):
            if all(after[row][column] == kind for (row, column), kind in expected.items()):
                return gone
    return []


def cascades(before: Tiles, pair: Pair) -> bool:
    """Whether the tiles that fall after this swap line up again, whatever the refill."""
    board = swapped(before, pair)
    fallen = next(_settlings(board, run_cells(board)))
    rows, columns = range(len(board)), range(len(board[0]))
    return bool(runs([[fallen.get((row, column)) for column in columns] for row in rows]))


def holes(before: Tiles, after: Tiles) -> list[Position]:
    """The new ones. A hole that is drawn with a picture reads as a kind that is wholly new."""
    known = {kind for row in before for kind in row if kind}
    new = [(row, column) for row, column in cells_of(after) if after[row][column] not in known]
    new = [(row, column) for row, column in new if before[row][column]]
    kinds = {after[row][column] for row, column in new}
    if len(kinds) == 1 and len(new) >= MIN_RUN:
        return new
    return [(row, column) for row, column in new if after[row][column] is None]


def swapped(board: Classes, pair: Pair) -> Tiles:
    rows, ((r1, c1), (r2, c2)) = [list(row) for row in board], pair
    rows[r1][c1], rows[r2][c2] = rows[r2][c2], rows[r1][c1]
    return tuple(map(tuple, rows))


def run_made(board: Classes, pair: Pair) -> list[Position]:
    """The cells of the runs that the swap makes: none if it is illegal."""
    made = (run for run in runs(swapped(board, pair)) if not set(pair).isdisjoint(run.cells))
    return sorted({cell for run in made for cell in run.cells})


def run_cells(board: Classes) -> list[Position]:
    return sorted({cell for run in runs(board) for cell in run.cells})


def cells_of(board: Classes) -> list[Position]:
    return [(row, column) for row, line in enumerate(board) for column in range(len(line))]


def are_neighbours(a: Position, b: Position) -> bool:
    return abs(a[0] - b[0]) + abs(a[1] - b[1]) == 1


def _settlings(board: Tiles, gone: Collection[Position]) -> Iterator[dict[Position, str | None]]:
    """Where the other tiles end up if they fall down, up, right or left, or do not fall."""
    rows = [[(row, column) for column in range(len(line))] for row, line in enumerate(board)]
    columns = list(zip(*rows, strict=True))
    both: tuple[Sequence[Sequence[Position]], ...] = (columns, rows)
    for lines in both:
        for floor_first in ([line[::-1] for line in lines], lines):
            yield {
                place: board[row][column]
                for line in floor_first
                for place, (row, column) in zip(line, _without(line, gone), strict=False)
            }
    yield {(row, column): board[row][column] for row, column in _without(cells_of(board), gone)}


def _without(cells: Sequence[Position], gone: Collection[Position]) -> list[Position]:
    return [cell for cell in cells if cell not in gone]
