"""Legal swaps by brute force. It shares no code and no method with the solver."""

from itertools import combinations


def triples(board):
    """Every three equal cells in a line, as a set of cells."""
    kind = {(r, c): each for r, row in enumerate(board) for c, each in enumerate(row)}
    lines = (
        frozenset((r + n * down, c + n * across) for n in range(3))
        for r, c in kind
        for down, across in ((0, 1), (1, 0))
    )
    found = ((line, {kind.get(cell) for cell in line}) for line in lines)
    return {line for line, kinds in found if len(kinds) == 1 and None not in kinds}


def swapped(board, a, b):
    copy = [list(row) for row in board]
    copy[a[0]][a[1]], copy[b[0]][b[1]] = board[b[0]][b[1]], board[a[0]][a[1]]
    return copy


def oracle_swaps(board):
    """The pairs whose swap makes three in a line where there were not three before."""
    cells = [(r, c) for r, row in enumerate(board) for c, k in enumerate(row) if k is not None]
    before = triples(board)
    return [
        (a, b)
        for a, b in combinations(cells, 2)
        if abs(a[0] - b[0]) + abs(a[1] - b[1]) == 1 and triples(swapped(board, a, b)) - before
    ]
