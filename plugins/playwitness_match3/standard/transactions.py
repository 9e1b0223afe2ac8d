"""Holds each transaction against its replay, the events, the game's state and the screen."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from pydantic import ValidationError

from playwitness.proof.values import shorten
from playwitness_contracts.base import canonical_json
from playwitness_match3.reader import Projection
from playwitness_match3.sight import Sight, is_read
from playwitness_match3.standard import timing
from playwitness_match3.standard.outcomes import Found, defect, drift, measured, occluded
from playwitness_match3.standard.records import Token, Transaction, kinds_of
from playwitness_match3.standard.registry import kit_hash
from playwitness_match3.standard.replay import first_mismatch, ids_in
from playwitness_match3.standard.surface import GRID
from playwitness_match3.standard.swaps import Watched

WINS = ("win", "won")


def audit_transactions(watched: Sequence[Watched]) -> Found:
    used_ids: set[Token] = set()
    for index, each in enumerate(watched):
        earlier = watched[:index]
        if earlier and earlier[-1].is_replaced:
            used_ids, earlier = set(), []
        if problem := next(_problems(each, earlier, used_ids), None):
            yield defect(f"{each.swap.name}: {problem}.")
            return
        used_ids |= ids_in(each.transaction)
        yield from _against_the_screen(each)


def _problems(watched: Watched, earlier: Sequence[Watched], used_ids: set[Token]) -> Iterator[str]:
    if not watched.has_started:
        yield "the second tap starts no transaction. Call the timeline's play in its handler"
    try:
        told = watched.transaction
    except ValidationError as error:
        slip = error.errors()[0]
        field = shorten(".".join(map(str, slip["loc"])))
        yield f"the transaction's {field} is wrong: {slip['msg']}"
        return
    _check_hash(watched.committed.transaction or {})
    if any(each.transaction.transaction_id == told.transaction_id for each in earlier):
        yield "its transaction_id has been used before. Give each swap a new one"
    if earlier and earlier[-1].transaction.final_board != told.board_before:
        yield "board_before must be the last move's final_board, with the same piece ids"
    yield from filter(None, [first_mismatch(told, watched.swap.move.pair, used_ids)])
    yield from _against_the_events(watched, told)
    yield from _against_the_state(watched, told)


def _check_hash(told: dict[str, Any]) -> None:
    fields = canonical_json({key: told[key] for key in told if key != "transaction_hash"})
    if told["transaction_hash"] != kit_hash("match3-visual-transaction", fields.decode()):
        raise drift("A transaction does not have the hash that the timeline gives for it.")


def _against_the_events(watched: Watched, told: Transaction) -> Iterator[str]:
    formed = watched.swap.payloads("match-formed")
    if len(formed) != len(told.rounds):
        counts = f"{len(told.rounds)} rounds and {len(formed)} match-formed events"
        yield f"it has {counts}. Show each round, and emit one event for each"
    for number, (event, step) in enumerate(zip(formed, told.rounds, strict=True), 1):
        shown = step.model_dump(mode="json", include={"runs", "matched_cells"})
        if event.get("moveId") != told.move_id:
            yield "the transaction's move_id must be its events' moveId"
        if (event.get("runs"), event.get("matchedCells")) != tuple(shown.values()):
            yield f"match-formed number {number} must have the runs and cells of that round"
    if (told.pending_terminal in WINS) != bool(watched.swap.payloads("goal-reached")):
        yield 'pending_terminal must be "win" when the move emits goal-reached, and only then'


def _against_the_state(watched: Watched, told: Transaction) -> Iterator[str]:
    before, after = watched.selected, watched.committed
    boards = told.model_dump(mode="json", include={"board_before", "final_board"})
    if (before.told("board"), after.told("board")) != tuple(boards.values()):
        yield "the exposed board must go from board_before to final_board within the second tap"
    if not told.rounds and any(before.told(n) != after.told(n) for n in ("score", "revision")):
        yield "an invalid swap must leave the score and the revision as they were"


def _against_the_screen(watched: Watched) -> Found:
    """One pairing of tokens with the reader's classes must serve both boards."""
    swap, told = watched.swap, watched.transaction
    settled = watched.frames[timing.settlement_at(swap.rounds)]
    grid = swap.move.board.grid
    boards = Sight(watched.pictures).read(grid, swap.move.board.frame, settled)
    if (grid.rows, grid.columns) != (GRID.rows, GRID.columns) or not is_read(boards[0]):
        yield occluded(f"{swap.name}: the board before it")
    elif not _is_one_to_one(
        [*zip(_flat(kinds_of(told.board_before)), _seen(boards[0]), strict=True)]
    ):
        advice = "Give each kind_token one icon of its own"
        yield defect(f"{swap.name}: the screen before it does not show board_before. {advice}.")
    elif boards[1].reason:
        yield occluded(f"{swap.name}: the board as it settles")
    else:
        tokens = _flat([*kinds_of(told.board_before), *kinds_of(told.final_board)])
        if _is_one_to_one([*zip(tokens, _seen(*boards), strict=True)]):
            yield measured(f"{swap.name}: {len(told.rounds)} rounds replayed.")
        else:
            advice = "Draw the timeline's snapshot, on the page's own clock"
            yield defect(f"{swap.name}: the screen does not settle on final_board. {advice}.")


def _seen(*boards: Projection) -> list[str | None]:
    return [cell.class_id for board in boards for cell in board.cells]


def _flat(lines: Sequence[Sequence[str | None]]) -> list[str | None]:
    return list(chain.from_iterable(lines))


def _is_one_to_one(pairs: Sequence[tuple[str | None, str | None]]) -> bool:
    tokens, classes = zip(*pairs, strict=True)
    return len(set(pairs)) == len(set(tokens)) == len(set(classes))
