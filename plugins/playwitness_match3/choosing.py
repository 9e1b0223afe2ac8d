"""Which pair to play next."""

from collections.abc import Sequence

from playwitness_match3.moves import Move
from playwitness_match3.results import (
    Pair,
    Tiles,
    are_neighbours,
    cascades,
    cells_of,
    run_made,
    swapped,
)
from playwitness_match3.solver import MIN_RUN, Swap, legal_swaps

TOP_ROWS = 2
"""Few tiles fall after a swap up here, so chance could pass for a clear."""


def plainest_swaps(tiles: Tiles, played: Sequence[Move] = ()) -> list[Pair]:
    """Legal pairs, first those whose result can be foretold, in directions not yet tried.

    A longer run may leave a special tile, and a cascade hides which tiles were cleared.
    """
    tried = [move for move in played if move.has_cleared]
    swaps = [_is_upright(move.pair) for move in tried]
    lines = [_is_upright(run_made(move.before, move.pair)) for move in tried]

    def rank(swap: Swap) -> tuple[bool, bool, bool, int]:
        run = run_made(tiles, swap.pair)
        repeats = swaps.count(_is_upright(swap.pair)) + lines.count(_is_upright(run))
        return len(run) > MIN_RUN, cascades(tiles, swap.pair), swap.pair[0][0] < TOP_ROWS, repeats

    return [_away_from(swap.pair, played) for swap in sorted(legal_swaps(tiles), key=rank)]


def richest_swaps(tiles: Tiles) -> list[Pair]:
    """Legal pairs, first those that clear the most, and then the lowest, which stir the most."""
    pairs = [swap.pair for swap in legal_swaps(tiles)]
    return sorted(
        pairs, key=lambda p: (len(run_made(tiles, p)), cascades(tiles, p), p[1]), reverse=True
    )


def illegal_pair(tiles: Tiles, played: Sequence[Move]) -> Pair | None:
    """Unlike neighbours that make no run, nor a square, which some games count as a match."""
    cells, upright = cells_of(tiles), sum(move.was_refused for move in played) % 2 == 1
    pairs = [
        ((row, column), other)
        for row, column in cells
        if (other := (row + upright, column + (not upright))) in cells
        and len({tiles[row][column], tiles[other[0]][other[1]]} - {None}) == 2
    ]
    plain = [p for p in pairs if not run_made(tiles, p) and not _makes_square(tiles, p)]
    return _away_from(plain[len(plain) // 2], played) if plain else None


def _is_upright(cells: Sequence[tuple[int, int]]) -> bool:
    return cells[0][1] == cells[-1][1]


def _makes_square(tiles: Tiles, pair: Pair) -> bool:
    board = swapped(tiles, pair)
    corners = {(r - up, c - left) for r, c in pair for up in (0, 1) for left in (0, 1)}
    blocks = ([kind for row in board[r : r + 2] for kind in row[c : c + 2]] for r, c in corners)
    return any(len(block) == 4 and len(set(block)) == 1 for block in blocks)


def _away_from(pair: Pair, played: Sequence[Move]) -> Pair:
    """A tile of the last pair may still be selected, and a tap beside it would swap with it."""
    is_near = any(are_neighbours(pair[0], cell) for move in played[-1:] for cell in move.pair)
    return (pair[1], pair[0]) if is_near else pair
