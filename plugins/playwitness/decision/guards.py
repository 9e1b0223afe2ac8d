"""The roll guard: what one roll comes to, once its records are shown to hold together."""

from collections.abc import Container

from playwitness.decision.integrity import evidence_problems
from playwitness_contracts.actions import INPUT_TYPES
from playwitness_contracts.decision import GateResult, Roll, RollEvidence
from playwitness_contracts.profile import Profile
from playwitness_contracts.proof import ProofObligationResolution
from playwitness_contracts.request import AcceptanceRequest
from playwitness_contracts.verdict import Verdict

GATE_FAILED = "gate_failed"
MAX_LISTED_PROBLEMS = 5  # One lost file can break every reference; the first few show the cause.


def guard_roll(
    evidence: RollEvidence,
    request: AcceptanceRequest,
    profile: Profile,
    resolution: ProofObligationResolution,
    frame_hashes: Container[str],
) -> Roll:
    """`frame_hashes` holds the hashes of the screenshots that really exist."""
    outcome = (
        evidence.floor.verdict
        or evidence.problem
        or _identity_error(evidence, request, profile, resolution)
        or _integrity_error(list(evidence_problems(evidence, profile, resolution, frame_hashes)))
        or _gate_reject(evidence, "files")
        or _spare_a_guess(_proof_verdict(evidence), request)
    )
    if outcome.outcome == "accept" and (evidence.floor.verdict or evidence.problem):
        outcome = _error("evidence_invalid", "Only the judges' consensus can accept a roll.")
    return Roll(**{**dict(evidence), "roll_outcome": outcome})


def _identity_error(
    evidence: RollEvidence,
    request: AcceptanceRequest,
    profile: Profile,
    resolution: ProofObligationResolution,
) -> Verdict | None:
    if evidence.actual_seed != evidence.requested_seed:
        seeds = f"seed {evidence.actual_seed}, not {evidence.requested_seed}"
        return _error("seed_mismatch", f"Roll {evidence.roll_id} ran with {seeds}.")
    sealed = (resolution.resolution_hash, resolution.acceptance_request_hash, profile.id)
    here = (evidence.resolution_hash, request.acceptance_request_hash, resolution.proof_profile_id)
    if sealed != here:
        reason = f"Roll {evidence.roll_id} was played for another request or profile."
        return _error("profile_contract_error", reason)
    if evidence.artifact_hash != request.artifact_hash:
        return _integrity_error([f"roll {evidence.roll_id} played another artifact"])
    return None


def _integrity_error(problems: list[str]) -> Verdict | None:
    if not problems:
        return None
    listed = "; ".join(problems[:MAX_LISTED_PROBLEMS])
    return _error("evidence_invalid", f"The evidence does not hold together: {listed}.")


def _gate_reject(evidence: RollEvidence, defect: str) -> Verdict | None:
    if gate := next((g for g in evidence.gates if g.defect == defect and not g.passed), None):
        return Verdict(outcome="reject", subtype=GATE_FAILED, reason=f"{gate.gate}: {gate.reason}")
    return None


def telling_gate(roll: RollEvidence) -> GateResult | None:
    """The failed gate that accounts for the roll: the surest, and of those the first."""
    failed = (gate for gate in roll.gates if not gate.passed)
    return min(failed, key=lambda gate: ("files", "play", None).index(gate.defect), default=None)


def _proof_verdict(evidence: RollEvidence) -> Verdict:
    candidates = evidence.proof_obligations
    if lies := [each.reason for each in candidates if each.deterministic_contradiction]:
        reason = f"{'; '.join(lies)}."
        return Verdict(outcome="reject", subtype="business_event_contradiction", reason=reason)
    judged = evidence.consensus.verdict if evidence.consensus else None
    if judged and judged.outcome != "accept" and judged.subtype != "proof_missing":
        return judged
    if rejected := _gate_reject(evidence, "play"):
        return rejected
    if gate := next((each for each in evidence.gates if each.subtype and not each.passed), None):
        return Verdict(outcome="inconclusive", subtype=gate.subtype, reason=gate.reason)
    if any(each.status != "satisfied" for each in candidates):
        return _unproven(evidence)
    if judged is None:
        return _error("judge_error", "The proof is complete, but no judges examined it.")
    blocks = [f"{gate.gate}: {gate.reason}" for gate in evidence.gates if not gate.passed]
    if blocks and judged.outcome == "accept":
        return Verdict(outcome="inconclusive", subtype="gate_blocked", reason=" ".join(blocks))
    return judged


def _unproven(evidence: RollEvidence) -> Verdict:
    inputs = [entry for entry in evidence.actions if entry.action.type in INPUT_TYPES]
    responded = any(entry.has_causal_game_response for entry in inputs)
    candidates = evidence.proof_obligations
    seen = "; ".join(each.title for each in candidates if each.status == "satisfied")
    unseen = "; ".join(f"{c.title} ({c.reason})" for c in candidates if c.status != "satisfied")
    lead = "" if responded else "No input had an effect that the harness could attribute to it. "
    return Verdict(
        outcome="inconclusive",
        subtype="proof_missing" if responded else "interaction_unresolved",
        reason=f"{lead}Seen: {seen or 'no obligation'}. Not seen: {unseen}.",
    )


def _spare_a_guess(verdict: Verdict, request: AcceptanceRequest) -> Verdict:
    """A game cannot be blamed for failing a profile that the harness only guessed."""
    if verdict.outcome != "reject" or request.profile_source != "auto":
        return verdict
    advice = f"The profile was a guess; pass --profile {request.proof_profile_id} to enforce it."
    return Verdict(
        outcome="inconclusive",
        subtype="evidence_contradiction",
        reason=f"{verdict.reason} {advice}",
    )


def _error(subtype: str, reason: str) -> Verdict:
    return Verdict(outcome="tester_error", subtype=subtype, reason=reason)
