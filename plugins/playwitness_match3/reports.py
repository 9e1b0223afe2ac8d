"""Holds a game's own account of its swaps against the swaps that the frames show."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from playwitness_contracts.events import Event
from playwitness_contracts.judging import JudgePackage
from playwitness_contracts.recording import action_id
from playwitness_match3.grid import Position
from playwitness_match3.moves import Move
from playwitness_match3.results import run_cells, run_made, swapped
from playwitness_match3.rules import name_cells
from playwitness_match3.solver import MIN_RUN

OBLIGATION = "puzzle.match3-valid-swap"
ENDING = ("puzzle.goal-reached", "puzzle.level-completed")
ORDER = re.compile(
    r"move-applied swap-committed( match-formed)+( goal-reached)?( level-completed)?"
)


def misreport(package: JudgePackage, moves: Sequence[Move]) -> str | None:
    """The first way in which the events and the moves disagree."""
    if not moves[0].is_legal:
        return f"The first swap tried, {name_cells(moves[0].pair)}, was a guess: it makes no run."
    for move in moves:
        if problem := next(_problems(move, package.events), None):
            return f"Swapping {name_cells(move.pair)} in {action_id(move.commit)}: {problem}."
    cited = next(each for each in package.obligations if each.obligation_id == OBLIGATION)
    if not set(cited.action_refs) <= {action_id(move.commit) for move in moves}:
        return "The swap that the proof cites is not one that the frames show."
    return None


def _problems(move: Move, events: Sequence[Event]) -> Iterator[str]:
    def during(first: int, last: int) -> list[Event]:
        ids = set(map(action_id, range(first, last + 1)))
        return [each for each in events if each.action_id in ids and each.tag == "profile-proof"]

    if move.identity != "equivalent" or during(move.start, move.commit - 1):
        yield "the first tap did more than select a tile"
    told = during(move.commit, move.end)
    if not move.is_legal:
        yield from ["it makes no run, so it must emit nothing"] if told else ()
    elif not ORDER.fullmatch(" ".join(each.type.removeprefix("puzzle.") for each in told)):
        yield "it must emit move-applied, swap-committed, then a match-formed for each round"
    else:
        yield from _of_a_legal_swap(move, [each for each in told if each.type not in ENDING])


def _of_a_legal_swap(move: Move, told: Sequence[Event]) -> Iterator[str]:
    payloads = [each.payload for each in told]
    if any(each.get("moveId") != payloads[0].get("moveId") for each in payloads):
        yield "its events must all have the same moveId"
    _, committed, *rounds = payloads
    if any(each.attribution != "handler" for each in told):
        yield "its events must come from the handler of the input that completes it"
    if _cells(committed.get("pair")) != sorted(move.pair):
        yield "swap-committed has another pair, or does not sort it"
    if not all(map(_adds_up, rounds)):
        yield "matchedCells must be the cells of the runs, sorted, and matchedCount their number"
    seen = run_made(move.before, move.pair), run_cells(swapped(move.before, move.pair))
    if _cells(rounds[0].get("matchedCells")) not in seen:
        yield f"the first match-formed is not of the run on the screen, {name_cells(seen[0])}"
    if move.result in ("unchanged", "only_swapped"):
        yield "the screen does not show the run cleared"


def _adds_up(formed: dict[str, Any]) -> bool:
    runs = formed.get("runs")
    if not (isinstance(runs, list) and runs and all(isinstance(run, dict) for run in runs)):
        return False
    lines = [_cells(run.get("cells")) for run in runs]
    cells = sorted({cell for line in lines for cell in line})
    is_listed = _cells(formed.get("matchedCells")) == cells
    return (
        min(map(len, lines)) >= MIN_RUN and is_listed and formed.get("matchedCount") == len(cells)
    )


def _cells(listed: Any) -> list[Position]:
    """Empty unless it is a list of `{row, column}`."""
    try:
        cells = [(each["row"], each["column"]) for each in listed]
    except KeyError, TypeError:
        return []
    return cells if all(type(n) is int for cell in cells for n in cell) else []
