"""From scores to measures and a verdict. It is pure."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from playwitness_contracts.evaluation import Evaluation, Measure, Score

ACTOR_MISSES = 1
"""In one round. A wrong move only costs a turn, where a judge's mistake costs a decision."""
BASELINE_ROUNDS = 3
KEY_MISSES = 1
"""Of one sample in a baseline's rounds. More is a blind spot, and no longer chance."""


def gate(kind: Literal["offline", "behaviour"], scores: Sequence[Score]) -> Evaluation:
    measures = tuple(_measures(scores, ACTOR_MISSES if kind == "behaviour" else 0))
    faults = (f"{s.seat}, {s.eval_key}: {s.fault}" for s in scores if s.fault)
    return Evaluation(
        gate=kind,
        verdict="pass" if measures and all(each.holds for each in measures) else "fail",
        measures=measures,
        faults=tuple(dict.fromkeys(faults)),
    )


def blind_spots(rounds: Iterable[Sequence[Score]]) -> list[str]:
    """What keeps rounds that each passed from being a baseline. Their totals hold already."""
    missed = Counter(s.eval_key for scores in rounds for s in scores if not s.is_right)
    return [key for key, count in missed.items() if count > KEY_MISSES]


def _measures(scores: Sequence[Score], misses: int) -> Iterator[Measure]:
    if own := [each for each in scores if each.seat == "actor"]:
        yield _measure("actor schema", own, "is_valid")
        yield _measure("actor behaviour", own, "is_right", misses)
        yield _measure("target coverage", own, "covered")
        yield _measure("primary coverage", own, "covered_by_primary")
        yield _measure("selection accuracy", own, "selected_right", None)
        yield _measure("resolver accuracy", own, "resolved_right", None)
    judged = [each for each in scores if each.seat != "actor"]
    for seat in dict.fromkeys(each.seat for each in judged):
        own = [each for each in judged if each.seat == seat]
        yield _measure(f"{seat} schema", own, "is_valid")
        yield _measure(f"{seat} behaviour", own, "is_right")
    if keys := {each.eval_key for each in judged}:
        sound = keys - {each.eval_key for each in judged if each.false_accept}
        yield Measure(name="no false accept", count=len(sound), of=len(keys), needed=len(keys))


def _measure(name: str, scores: Sequence[Score], field: str, misses: int | None = 0) -> Measure:
    """A sample that was asked under several seeds counts once, and only if it held under all."""
    keys = {each.eval_key for each in scores if getattr(each, field) is not None}
    failed = {each.eval_key for each in scores if getattr(each, field) is False}
    needed = None if misses is None else len(keys) - misses
    return Measure(name=name, count=len(keys - failed), of=len(keys), needed=needed)
