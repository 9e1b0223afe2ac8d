"""Decides whether a set of games lets the harness enforce. Pure: records in, a record out."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, zip_longest
from typing import get_args

from playwitness.batch.baseline_criteria import hold
from playwitness.batch.baseline_measures import EXPECTED, Case
from playwitness_contracts.base import content_hash
from playwitness_contracts.baseline import Baseline, BaselineGate, ReviewItem, ReviewReason
from playwitness_contracts.verdict import Outcome

ORDINARY_ACCEPTS = 5
"""People look at this many, so that a quiet false accept has a chance of being met."""
NO_SOURCE = "not stated"
ON_A_PASS = "People still review the games listed. If they disagree, fix the harness and rerun."
ON_A_MISS = "Stay in shadow mode (check --shadow). Fix the cause and rerun; keep the criteria."


def evaluate(gate: BaselineGate, cases: Sequence[Case]) -> Baseline:
    cases = sorted(cases, key=lambda case: case.latest.game)
    excluded = [case for case in cases if gate.exclude_unlabelled and not case.labelled]
    counted = [case for case in cases if case.labelled or not gate.exclude_unlabelled]
    criteria = tuple(hold(criterion, counted) for criterion in gate.criteria)
    passed = {each.status for each in criteria} - {"no_cases"} == {"passed"}
    outcomes = Counter(case.latest.outcome for case in counted)
    return Baseline(
        gate=gate.name,
        gate_hash=content_hash(gate),
        labels_hash=content_hash([[case.latest.artifact_hash, case.label] for case in cases]),
        passed=passed,
        advice=ON_A_PASS if passed else ON_A_MISS,
        games=len(counted),
        outcomes={outcome: outcomes[outcome] for outcome in get_args(Outcome)},
        first_pass_accepted=sum(case.first_pass == "accept" for case in counted),
        accepted_after_repair=sum(case.repaired and case.latest.accepted for case in counted),
        label_sources=Counter(case.label_source or NO_SOURCE for case in cases if case.labelled),
        criteria=criteria,
        excluded=tuple(case.latest.game for case in excluded),
        confirm=gate.confirm,
        review=_review(cases),
    )


def _review(cases: Sequence[Case]) -> tuple[ReviewItem, ...]:
    by_reason: dict[ReviewReason, list[Case]] = {reason: [] for reason in get_args(ReviewReason)}
    for case in cases:
        by_reason[_reason(case)].append(case)
    by_reason["ordinary_accept"] = _sample(by_reason["ordinary_accept"])
    return tuple(
        ReviewItem(
            game=case.latest.game,
            reason=reason,
            outcome=case.latest.outcome,
            label=case.label,
            label_source=case.label_source,
            run_dir=case.latest.run_dir,
        )
        for reason, listed in by_reason.items()
        for case in listed
    )


def _reason(case: Case) -> ReviewReason:
    outcome = case.latest.outcome
    contradicted = isinstance(case.evidence_problems, tuple) and case.evidence_problems
    if contradicted or (case.labelled and outcome not in EXPECTED[case.label]):
        return "disagreement"
    if outcome != "accept":
        return outcome
    return "rescue" if case.repaired or case.rescued_by_roll else "ordinary_accept"


def _sample(accepts: Sequence[Case]) -> list[Case]:
    """A genre at a time, and by hash, so that the choice repeats and no name sways it."""
    by_genre: dict[str | None, list[Case]] = {}
    for case in sorted(accepts, key=lambda case: case.latest.artifact_hash):
        by_genre.setdefault(case.latest.genre, []).append(case)
    in_turn = chain.from_iterable(zip_longest(*by_genre.values()))
    return [case for case in in_turn if case][:ORDINARY_ACCEPTS]
