"""From objections to a judge's result."""

from collections.abc import Callable, Iterable

from playwitness.judges.claims import Claim, claim_of
from playwitness.judges.rules import Objection
from playwitness_contracts.judging import JudgePackage, JudgeResult, ObligationRow
from playwitness_contracts.proof import Candidate, Status
from playwitness_contracts.verdict import Outcome

Examine = Callable[[Claim], Iterable[Objection]]

GRAVEST_FIRST: tuple[Status, ...] = ("failed", "contradicted", "missing")
UNCITED = Objection("missing", "the package lacks the event or the frame that is cited")


def result_of(package: JudgePackage, examine: Examine) -> JudgeResult:
    rows = tuple(_row(package, candidate, examine) for candidate in package.obligations)
    decision = _decision({row.status for row in rows})
    satisfied = sum(row.status == "satisfied" for row in rows)
    return JudgeResult(
        decision=decision,
        failure_class="hollow" if decision == "reject" else None,
        obligations=rows,
        problems=_reasons(rows, "failed"),
        contradictions=_reasons(rows, "contradicted"),
        summary=f"The screen bears out {satisfied} of {len(rows)} obligations.",
    )


def _decision(statuses: set[Status]) -> Outcome:
    if "failed" in statuses:
        return "reject"
    return "accept" if statuses == {"satisfied"} else "inconclusive"


def _reasons(rows: Iterable[ObligationRow], status: Status) -> tuple[str, ...]:
    return tuple(f"{row.obligation_id}: {row.reason}" for row in rows if row.status == status)


def _row(package: JudgePackage, candidate: Candidate, examine: Examine) -> ObligationRow:
    status, reason = candidate.status, candidate.reason
    if not candidate.sequence_refs:
        status = "missing"
    elif status == "satisfied":
        status, reason = _gravest(package, candidate, examine)
    return ObligationRow(
        obligation_id=candidate.obligation_id,
        status=status,
        sequence_refs=() if status == "missing" else candidate.sequence_refs,
        reason=reason,
    )


def _gravest(package: JudgePackage, candidate: Candidate, examine: Examine) -> tuple[Status, str]:
    found: dict[Status, str] = {}
    for ref in candidate.sequence_refs:
        claim = claim_of(package, candidate.obligation_id, ref)
        for objection in examine(claim) if claim else (UNCITED,):
            where = f"step {ref.step_id}, after {ref.action_ref}"
            found.setdefault(objection.status, f"{where}: {objection.reason}")
    return next(((s, found[s]) for s in GRAVEST_FIRST if s in found), ("satisfied", ""))
