"""What two judges' answers come to. There is no arbiter, no vote and no single-judge fallback."""

from collections.abc import Container, Iterator, Sequence

from playwitness.decision.references import prose_references
from playwitness_contracts.base import content_hash
from playwitness_contracts.judging import (
    JudgeConsensus,
    JudgePackage,
    JudgeResult,
    JudgeSlot,
    ObligationConsensus,
    ObligationRow,
)
from playwitness_contracts.models import Call
from playwitness_contracts.profile import Profile
from playwitness_contracts.proof import Candidate
from playwitness_contracts.verdict import TesterError, Verdict

DEFECTS = ("failed", "contradicted")
"""The statuses that say the game is wrong, where `missing` only says that nothing was shown."""


def reach_consensus(package: JudgePackage, slot_a: JudgeSlot, slot_b: JudgeSlot) -> JudgeConsensus:
    return consensus_on(content_hash(package), package.profile, package.obligations, slot_a, slot_b)


def consensus_on(
    package_hash: str,
    profile: Profile,
    candidates: Sequence[Candidate],
    slot_a: JudgeSlot,
    slot_b: JudgeSlot,
) -> JudgeConsensus:
    """The same from what a roll seals, so that a guard can work it out again."""
    checks = _independence(package_hash, slot_a, slot_b)
    same_model = bool(slot_a.call and slot_b.call and slot_a.call.model == slot_b.call.model)
    try:
        if broken := [name for name, holds in checks.items() if not holds]:
            reason = f"The judges were not independent; this failed: {', '.join(broken)}."
            raise TesterError("judge_independence_error", reason)
        a, b = (_normalised(slot, profile, candidates) for slot in (slot_a, slot_b))
        _check_references(a, b, candidates)
    except TesterError as error:
        return JudgeConsensus(
            package_hash=package_hash,
            result_hashes=(None, None),
            independence_checks=checks,
            same_model=same_model,
            obligations=(),
            verdict=error.verdict,
        )
    by_rule = (slot_a.built_in, slot_b.built_in)
    rows = tuple(_merge(x, y, by_rule) for x, y in zip(a.obligations, b.obligations, strict=True))
    conflicts = tuple(_conflicts(a, b, rows, any(by_rule)))
    verdict = _verdict(a, b, rows, conflicts)
    rejected = verdict.outcome == "reject"
    return JudgeConsensus(
        package_hash=package_hash,
        result_hashes=(_result_hash(a), _result_hash(b)),
        independence_checks=checks,
        same_model=same_model,
        obligations=rows,
        conflicts=conflicts,
        failure_class=a.failure_class if rejected else None,
        failure_signature=_signature(a) if rejected else None,
        verdict=verdict,
    )


def _independence(package_hash: str, a: JudgeSlot, b: JudgeSlot) -> dict[str, bool]:
    return {
        "one_judge_in_each_slot": (a.slot, b.slot) == ("judge-a", "judge-b"),
        "sessions_differ": a.session_id != b.session_id,
        "seeds_differ": a.policy_seed != b.policy_seed,
        "built_in_judges_differ": not (a.built_in and b.built_in and a.judge == b.judge),
        "same_package": a.package_hash == b.package_hash == package_hash,
        **(_models_apart(a, b, a.call, b.call) if a.call and b.call else {}),
    }


def _models_apart(a: JudgeSlot, b: JudgeSlot, first: Call, second: Call) -> dict[str, bool]:
    """Each call is one message on a client of its own, with no cache key or user id to share."""
    clients = [(c.reservation.reservation_id, c.reservation.slot) for c in (first, second)]
    raw = [{each.response_file for each in call.attempts} - {None} for call in (first, second)]
    return {
        "prompts_differ": a.prompt_hash != b.prompt_hash,
        "requests_differ": first.request_hash != second.request_hash,
        "clients_differ": clients[0] != clients[1],
        "raw_files_differ": raw[0].isdisjoint(raw[1]),
        "same_images": first.image_hashes == second.image_hashes,
    }


def _normalised(slot: JudgeSlot, profile: Profile, candidates: Sequence[Candidate]) -> JudgeResult:
    """The slot's result with one row for each required obligation, in the registry's order."""
    result = slot.result
    if slot.error_subtype:
        raise TesterError(slot.error_subtype, f"{slot.slot} could not be asked. {slot.error}")
    if slot.error is not None or result is None:
        raise _slot_error(slot.slot, f"gave no answer: {slot.error or 'it was empty'}")
    if result.decision == "tester_error":
        raise _slot_error(slot.slot, f"reported an error of its own: {result.summary}")
    required = [candidate.obligation_id for candidate in candidates]
    optional = {each.id for each in profile.obligations} - set(required)
    rows = [row for row in result.obligations if row.obligation_id not in optional]
    if sorted(row.obligation_id for row in rows) != sorted(required):
        raise _slot_error(slot.slot, f"must answer once for each of {', '.join(required)}")
    rows.sort(key=lambda row: required.index(row.obligation_id))
    return result.model_copy(update={"obligations": tuple(rows)})


def _check_references(a: JudgeResult, b: JudgeResult, candidates: Sequence[Candidate]) -> None:
    for x, y, candidate in zip(a.obligations, b.obligations, candidates, strict=True):
        name = candidate.obligation_id
        if x.status == y.status and x.sequence_refs != y.sequence_refs:
            reason = f"Both judges call {name} {x.status}, but they cite different evidence."
            raise TesterError("judge_reference_drift", reason)
        for slot, row in (("judge-a", x), ("judge-b", y)):
            if not _fits(row, candidate):
                raise _slot_error(slot, f"calls {name} {row.status}, but it is {candidate.status}")
            if row.sequence_refs != (() if row.status == "missing" else candidate.sequence_refs):
                raise _slot_error(slot, f"did not copy the references of {name} exactly")


def _fits(row: ObligationRow, candidate: Candidate) -> bool:
    """A judge may doubt a candidate. It may not supply evidence that the engine did not find."""
    if row.status == "satisfied":
        return candidate.status == "satisfied"
    return row.status == "missing" or bool(candidate.sequence_refs)


def _slot_error(slot: str, problem: str) -> TesterError:
    return TesterError("judge_slot_error", f"{slot} {problem.rstrip('.')}.")


def _merge(a: ObligationRow, b: ObligationRow, by_rule: tuple[bool, bool]) -> ObligationConsensus:
    if a.status == b.status:
        return ObligationConsensus(obligation_id=a.obligation_id, status=a.status)
    unread = {a.status, b.status} == {"satisfied", "missing"} and by_rule[b.status == "missing"]
    return ObligationConsensus(
        obligation_id=a.obligation_id, status="missing" if unread else "disputed"
    )


def _conflicts(
    a: JudgeResult, b: JudgeResult, rows: Sequence[ObligationConsensus], by_rule: bool
) -> Iterator[str]:
    for x, y, row in zip(a.obligations, b.obligations, rows, strict=True):
        if row.status == "disputed":
            yield f"{row.obligation_id}: judge-a says {_view(x)}; judge-b says {_view(y)}."
    unread = by_rule and any(row.status == "missing" for row in rows)
    decisions = {a.decision, b.decision}
    if len(decisions) > 1 and not (unread and "reject" not in decisions):
        yield f"judge-a decides {a.decision}; judge-b decides {b.decision}."
    elif decisions == {"reject"} and a.failure_class != b.failure_class:
        yield f"judge-a rejects as {a.failure_class}; judge-b rejects as {b.failure_class}."


def _view(row: ObligationRow) -> str:
    return row.status + (f" ({row.reason.rstrip('.')})" if row.reason else "")


def _verdict(
    a: JudgeResult, b: JudgeResult, rows: Sequence[ObligationConsensus], conflicts: Sequence[str]
) -> Verdict:
    if conflicts:
        return _inconclusive("judge_semantic_conflict", " ".join(conflicts))
    statuses, reason = {row.status for row in rows}, _remarks(a, b)
    defect = not statuses.isdisjoint(DEFECTS)
    if a.decision == "reject" and a.failure_class and (defect or a.failure_class == "off_brief"):
        return Verdict(outcome="reject", subtype=_reject_subtype(a, statuses), reason=reason)
    if defect or any(each.contradictions or each.failure_class for each in (a, b)):
        return _inconclusive("evidence_contradiction", reason)
    clean = statuses == {"satisfied"} and not a.problems and not b.problems
    if a.decision == "accept" and clean:
        return Verdict(outcome="accept", reason="Both judges confirm every required obligation.")
    return _inconclusive("proof_missing", reason)


def _reject_subtype(result: JudgeResult, statuses: Container[str]) -> str:
    if result.failure_class == "off_brief":
        return "off_brief"
    return "proof_obligation_failed" if "failed" in statuses else "business_event_contradiction"


def _inconclusive(subtype: str, reason: str) -> Verdict:
    return Verdict(outcome="inconclusive", subtype=subtype, reason=reason)


def _remarks(a: JudgeResult, b: JudgeResult) -> str:
    rows = [row for pair in zip(a.obligations, b.obligations, strict=True) for row in pair]
    unmet = [f"{row.obligation_id} is {_view(row)}." for row in rows if row.status != "satisfied"]
    notes = [*a.contradictions, *b.contradictions, *a.problems, *b.problems]
    remarks = [*unmet, *(note for note in notes if not any(note in each for each in unmet))]
    fallback = f"Both judges decide {a.decision} ({a.failure_class or 'no class'})."
    return " ".join(dict.fromkeys(remarks)) or fallback


def _cited(row: ObligationRow) -> list[list[str | int]]:
    return [[r.step_id, r.action_ref, r.post_frame_ref, r.event_ref] for r in row.sequence_refs]


def _result_hash(result: JudgeResult) -> str:
    """Wording is never compared, so it is not hashed."""
    rows = [[row.obligation_id, row.status, _cited(row)] for row in result.obligations]
    flags = [bool(result.problems), bool(result.contradictions)]
    cited = sorted(prose_references(result))
    return content_hash([result.decision, result.failure_class, rows, flags, cited])


def _signature(result: JudgeResult) -> str:
    failed = {row.obligation_id: _cited(row) for row in result.obligations if row.status in DEFECTS}
    return content_hash([result.failure_class, failed])
