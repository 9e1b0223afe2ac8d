"""Holds some games to one criterion. Pure, and exact: no float decides anything."""

import operator
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction

from playwitness.batch.baseline_measures import COSTS, COUNTS, VALUES, Case, Unchecked
from playwitness_contracts.baseline import (
    Breach,
    Criterion,
    CriterionResult,
    CriterionStatus,
    Relation,
)

HOLDS: dict[Relation, Callable[[Fraction, Fraction], bool]] = {
    "at_least": operator.ge,
    "at_most": operator.le,
    "below": operator.lt,
    "exactly": operator.eq,
}


@dataclass
class _Reading:
    figure: Fraction = Fraction(0)
    note: str = ""
    raising: list[Breach] = field(default_factory=list)
    """The games to blame if the figure is too high."""
    lowering: list[Breach] = field(default_factory=list)
    unchecked: list[Breach] = field(default_factory=list)


def hold(criterion: Criterion, cases: Sequence[Case]) -> CriterionResult:
    chosen = [case for case in cases if not criterion.labels or case.label in criterion.labels]
    if not (parts := _parts(criterion, chosen)):
        lacking = "has a genre" if chosen else f"is {' or '.join(criterion.labels) or 'counted'}"
        note = f"no game {lacking}"
        return _result(criterion, "no_cases" if criterion.optional else "unchecked", None, note)
    readings = {genre: _read(criterion, part) for genre, part in parts.items()}
    missed = [each for each in readings.values() if not _holds(criterion, each.figure)]
    worst = max(readings.values(), key=lambda each: _excess(criterion, each.figure))
    by_genre = ", ".join(f"{genre} {float(each.figure):g}" for genre, each in readings.items())
    unchecked = [breach for each in readings.values() for breach in each.unchecked]
    return _result(
        criterion,
        "missed" if missed else "unchecked" if unchecked else "passed",
        worst.figure,
        by_genre if criterion.each_genre else worst.note,
        [breach for each in missed for breach in _to_blame(criterion, each)],
        unchecked,
    )


def _parts(criterion: Criterion, cases: Sequence[Case]) -> Mapping[str, Sequence[Case]]:
    if not criterion.each_genre:
        return {"": cases} if cases else {}
    genres = sorted({case.latest.genre for case in cases if case.latest.genre})
    return {genre: [case for case in cases if case.latest.genre == genre] for genre in genres}


def _holds(criterion: Criterion, figure: Fraction | Decimal) -> bool:
    relation, limit = criterion.limit
    return HOLDS[relation](Fraction(figure), Fraction(limit))


def _excess(criterion: Criterion, figure: Fraction) -> Fraction:
    """How far the figure lies on the wrong side of the limit."""
    relation, limit = criterion.limit
    over = figure - Fraction(limit)
    return abs(over) if relation == "exactly" else over if criterion.is_a_cap else -over


def _to_blame(criterion: Criterion, reading: _Reading) -> list[Breach]:
    if criterion.measure == "games":
        return []  # No one game is the reason that there are too many.
    too_low = reading.figure < Fraction(criterion.limit[1])
    return reading.lowering if too_low else reading.raising


def _read(criterion: Criterion, cases: Sequence[Case]) -> _Reading:
    if criterion.measure in COSTS:
        return _highest_cost(criterion, cases)
    if criterion.measure == "setups":
        reading = _setups(cases)
    else:
        reading = (_count if criterion.measure in COUNTS else _variety)(criterion, cases)
    if criterion.percent:
        reading.note = f"{reading.figure} of {len(cases)}"
        reading.figure *= Fraction(100, len(cases))
    return reading


def _count(criterion: Criterion, cases: Sequence[Case]) -> _Reading:
    reading = _Reading()
    for case in cases:
        found = COUNTS[criterion.measure](case)
        if isinstance(found, Unchecked):
            reading.unchecked.append(_breach(case, found.why))
        elif found:
            reading.figure += 1
            reading.raising.append(_breach(case, case.account if found is True else found))
        else:
            reading.lowering.append(_breach(case, case.account))
    return reading


def _variety(criterion: Criterion, cases: Sequence[Case]) -> _Reading:
    reading = _Reading()
    first: dict[str, Case] = {}
    for case in cases:
        value = VALUES[criterion.measure](case)
        if isinstance(value, Unchecked):
            reading.unchecked.append(_breach(case, value.why))
        elif not value:
            reading.lowering.append(_breach(case, "it has none"))
        elif first.setdefault(value, case) is not case and criterion.measure != "genres":
            reading.lowering.append(_breach(case, f"the same as {first[value].latest.game}"))
    reading.figure = Fraction(len(first))
    reading.note = ", ".join(sorted(first)) if criterion.measure == "genres" else ""
    return reading


def _setups(cases: Sequence[Case]) -> _Reading:
    """The games to blame are those that differ from the commonest set-up."""
    known = [(case, case.setup) for case in cases if isinstance(case.setup, Mapping)]
    uses = Counter(tuple(setup.items()) for _, setup in known)
    usual = dict(max(uses, key=uses.__getitem__, default=()))
    reading = _Reading(Fraction(len(uses)))
    for case, setup in known:
        if differing := [name for name in setup if setup[name] != usual.get(name)]:
            reading.raising.append(_breach(case, f"another {', '.join(differing)}"))
    reading.unchecked = [_breach(c, c.setup.why) for c in cases if isinstance(c.setup, Unchecked)]
    return reading


def _highest_cost(criterion: Criterion, cases: Sequence[Case]) -> _Reading:
    costs = [(case, COSTS[criterion.measure](case)) for case in cases]
    lost = sum(case.runs[-1].parent_run_id is not None for case in cases)
    return _Reading(
        Fraction(max(cost for _, cost in costs)),
        f"without parents that are not in the folder: {lost}" if lost else "",
        [_breach(case, f"it cost {cost}") for case, cost in costs if not _holds(criterion, cost)],
    )


def _breach(case: Case, why: str) -> Breach:
    return Breach(game=case.latest.game, why=why)


def _result(
    criterion: Criterion,
    status: CriterionStatus,
    figure: Fraction | None,
    note: str,
    breaking: Sequence[Breach] = (),
    unchecked: Sequence[Breach] = (),
) -> CriterionResult:
    relation, limit = criterion.limit
    return CriterionResult(
        title=criterion.title,
        measure=criterion.measure,
        status=status,
        figure=None if figure is None else float(figure),
        percent=criterion.percent,
        relation=relation,
        limit=float(limit),
        note=note,
        breaking=tuple(breaking),
        unchecked=tuple(unchecked),
    )
