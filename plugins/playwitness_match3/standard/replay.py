"""Plays a transaction again by the rules alone, and names the first step that differs. Pure."""

from collections.abc import Iterable, Iterator
from itertools import product

from playwitness.proof.values import quote
from playwitness_match3.grid import Position
from playwitness_match3.results import Pair, run_cells
from playwitness_match3.rules import name_cell, name_cells
from playwitness_match3.solver import runs
from playwitness_match3.standard.records import (
    Board,
    Piece,
    Round,
    Token,
    Transaction,
    kinds_of,
    pieces_of,
)
from playwitness_match3.standard.surface import CELLS, GRID
from playwitness_match3.standard.timing import MAX_ROUNDS

Pieces = dict[Position, Piece]


def first_mismatch(transaction: Transaction, pair: Pair, used_ids: Iterable[Token]) -> str | None:
    """`used_ids` are those of pieces that have been on this board before."""
    return next(_mismatches(transaction, pair, set(used_ids)), None)


def ids_in(transaction: Transaction) -> set[Token]:
    dealt = {piece.piece_id for piece in pieces_of(transaction.board_before).values()}
    return dealt | {each.piece_id for step in transaction.rounds for each in step.refills}


def _mismatches(told: Transaction, pair: Pair, used: set[Token]) -> Iterator[str]:
    """Each step relies on those before it, so only the first may be taken."""
    board, (first, second) = pieces_of(told.board_before), pair
    if list(board) != CELLS or len({piece.piece_id for piece in board.values()}) != len(CELLS):
        yield f"board_before must have {len(CELLS)} pieces, each with an id of its own"
    if [cell.at for cell in told.pair] != sorted(pair):
        yield "pair must be the two cells that were tapped, sorted"
    used |= {piece.piece_id for piece in board.values()}
    swapped = board | {first: board[second], second: board[first]}
    yield from _differs("board_after_swap", told.board_after_swap, swapped)
    if len(told.rounds) > MAX_ROUNDS:
        yield (
            f"it has {len(told.rounds)} rounds, and {MAX_ROUNDS} is the limit. "
            "Choose refills that end the cascade by then"
        )
    board = swapped if told.rounds else board
    for index, step in enumerate(told.rounds):
        problems = (*_differs("before", step.before, board),) or _round(step, board, used)
        yield from (f"in round {index + 1}, {problem}" for problem in problems)
        board = pieces_of(step.after_fall)
    yield from _differs("final_board", told.final_board, board)
    if left := run_cells(kinds_of(told.final_board if told.rounds else told.board_after_swap)):
        yield f"the run at {name_cells(left)} is never cleared. Add a round for it"


def _round(step: Round, board: Pieces, used: set[Token]) -> Iterator[str]:
    kinds = kinds_of(step.before)
    matched, due = run_cells(kinds), sorted((run.axis, run.cells) for run in runs(kinds))
    told = sorted((run.axis, tuple(cell.at for cell in run.cells)) for run in step.runs)
    if not matched:
        yield "the board has no run. End the move there"
    if told != due or [cell.at for cell in step.matched_cells] != matched:
        yield f"runs and matched_cells must be the whole runs at {name_cells(matched)}"
    if list(step.matched_piece_ids) != [board[cell].piece_id for cell in matched]:
        yield "matched_piece_ids must be the ids in matched_cells"
    kept = {cell: piece for cell, piece in board.items() if cell not in matched}
    yield from _differs("after_clear", step.after_clear, kept)
    yield from _fall(step, kept, used)


def _fall(step: Round, kept: Pieces, used: set[Token]) -> Iterator[str]:
    sources = _sources(kept)
    falls = [(kept[at].piece_id, at, to) for to, at in sources.items() if at in kept and at != to]
    if [(each.piece_id, each.start.at, each.to.at) for each in step.gravity_moves] != falls:
        yield (
            "gravity_moves is not what gravity does. Let pieces fall straight down and keep their "
            "order, and list them by column and then from the top"
        )
    entries = [(at, to) for to, at in sources.items() if at not in kept]
    if [(each.start.at, each.to.at) for each in step.refills] != entries:
        yield "refills must enter from above, stacked over the holes of their own column"
    waiting = dict(kept)
    for each in step.refills:
        if each.piece_id in used:
            yield f"a refill reuses the piece id {quote(each.piece_id)}. Give each piece a new id"
        used.add(each.piece_id)
        waiting[each.start.at] = Piece(piece_id=each.piece_id, kind_token=each.kind_token)
    landed = {to: waiting[at] for to, at in sources.items()}
    yield from _differs("after_fall", step.after_fall, landed)


def _sources(kept: Pieces) -> dict[Position, Position]:
    """Where each cell's next piece comes from, by column and then from the top."""
    sources = {}
    for column, row in product(range(GRID.columns), range(GRID.rows)):
        stack = [each for each in range(GRID.rows) if (each, column) in kept]
        sources[row, column] = [*range(len(stack) - GRID.rows, 0), *stack][row], column
    return sources


def _differs(field: str, told: Board, due: Pieces) -> Iterator[str]:
    if [len(line) for line in told] != [GRID.columns] * GRID.rows:
        yield f"{field} must be {GRID.rows} rows of {GRID.columns}"
    pieces = pieces_of(told)
    for cell in CELLS:
        if pieces.get(cell) != due.get(cell):
            wanted = f"piece {quote(due[cell].piece_id)} as it was" if cell in due else "null"
            yield f"{field} must have {wanted} in {name_cell(cell)}"
