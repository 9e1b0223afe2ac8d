"""Latch: after a win or a loss, time and input change neither result nor score until a restart."""

from collections.abc import Iterator
from itertools import takewhile

from playwitness.vision.numbers import numbers_in, wording
from playwitness.vision.words import Kind, Vocabulary
from playwitness.witness.menus import label_says
from playwitness_contracts.decision import GateResult
from playwitness_contracts.recording import Frame
from playwitness_rich.books import figure
from playwitness_rich.events import Ending, Heard, OrderFilled, RoundStarted, RoundWon, of_kind
from playwitness_rich.gates.plays import AFTER_INPUT, AFTER_TIME, IDLE, SETTLING_WAITS, Plays, Side
from playwitness_rich.gates.results import defect, passed, undecided


def latch(plays: Plays) -> GateResult:
    results = set()
    for name in (AFTER_INPUT, AFTER_TIME, IDLE):
        side = plays.side(name)
        for ending, sequel, is_last in _endings(side) if side else ():
            after = f"After the {_result(ending.event)} at income {figure(ending.event.income)}"
            changes = list(_reported_changes(ending.event, sequel, after))
            if is_last and side:
                changes += _shown_changes(ending, side, plays.case.reporter.words, after)
            if changes:
                where = f"Seen in the side run {name}, whose actions are in takes.json."
                return changes[0].model_copy(update={"details": (where,)})
            if name != IDLE or ending.at <= plays.idle_end:
                results.add(_result(ending.event))
    if not results:
        return undecided("order", "No play came to a win or a loss.")
    if not plays.late_inputs:
        return undecided("presentation", "The play has no input to try again after the ending.")
    return passed(f"More time and input changed nothing after a {' or a '.join(sorted(results))}.")


def _endings(side: Side) -> Iterator[tuple[Heard[Ending], Side, bool]]:
    """Each ending, what was heard from there to a restart, and whether none came."""
    for index, each in enumerate(side.heard):
        for ending in of_kind([each], Ending):
            rest = side.heard[index + 1 :]
            sequel = list(takewhile(lambda h: not isinstance(h.event, RoundStarted), rest))
            yield ending, Side(side.steps, sequel), len(sequel) == len(rest)


def _reported_changes(ending: Ending, sequel: Side, after: str) -> Iterator[GateResult]:
    for event in (each.event for each in sequel.heard):
        if isinstance(event, OrderFilled) and event.earned:
            income = figure(event.income_after)
            yield defect("order", f"{after}, an order is still filled, and makes it {income}.")
        elif isinstance(event, Ending) and event != ending:
            again = f"a {_result(event)} at {figure(event.income)}"
            yield defect("resource", f"{after}, the round ends again, as {again}.")


def _shown_changes(
    ending: Heard[Ending], side: Side, words: Vocabulary, after: str
) -> Iterator[GateResult]:
    frames = [step.frame for step in side.steps[ending.at + SETTLING_WAITS :] if step.frame]
    if len(frames) < 2:
        return
    first, last, income = frames[0], frames[-1], ending.event.income
    is_same_screen = _wordings(first) == _wordings(last)
    if is_same_screen and _shows(first, income) and not _shows(last, income):
        yield defect("presentation", f"{after}, the result screen changes to another figure.")
    own: Kind = "win" if isinstance(ending.event, RoundWon) else "loss"
    other: Kind = "loss" if own == "win" else "win"
    was, now = (
        [any(label_says(words, line.text, kind) for line in frame.text) for kind in (own, other)]
        for frame in (first, last)
    )
    if (was, now) == ([True, False], [False, True]):
        yield defect("presentation", f"{after}, the screen changes to a {other}.")


def _wordings(frame: Frame) -> set[str]:
    return {wording(line.text) for line in frame.text}


def _shows(frame: Frame, amount: float) -> bool:
    return any(number.shows(amount) for line in frame.text for number in numbers_in(line.text))


def _result(ending: Ending) -> str:
    return "win" if isinstance(ending, RoundWon) else "loss"
