"""When a second roll is played, and what the rolls come to together."""

from collections.abc import Sequence

from playwitness.decision.consensus import DEFECTS
from playwitness.decision.guards import GATE_FAILED, telling_gate
from playwitness_contracts.decision import Merge, Roll
from playwitness_contracts.verdict import Verdict

BEYOND_RESCUE = frozenset({"judge_semantic_conflict", "evidence_contradiction", "gate_blocked"})
"""These saw something wrong, and a better second roll does not unsee it."""


def needs_second_roll(roll: Roll) -> bool:
    """Only where a second roll could change the outcome."""
    verdict = roll.roll_outcome
    if verdict.outcome == "reject":
        return not _rejects_alone(roll)
    return verdict.outcome == "inconclusive" and not _is_beyond_rescue(roll)


def _is_beyond_rescue(roll: Roll) -> bool:
    is_blocked = any(gate.defect or (gate.subtype and not gate.is_doubt) for gate in roll.gates)
    return is_blocked or roll.roll_outcome.subtype in BEYOND_RESCUE


def merge_rolls(rolls: Sequence[Roll], error: Verdict | None) -> Merge:
    """`error` is the tester error that ended the run early, if one did."""
    failed = (roll.roll_outcome for roll in rolls if roll.roll_outcome.outcome == "tester_error")
    if error := error or next(failed, None) or _not_independent(rolls):
        candidate = error.model_copy(update={"outcome": "tester_error"})
        return Merge(merge_candidate=candidate, adopted_roll=None)
    if decisive := next(filter(_rejects_alone, rolls), None):
        return Merge(
            merge_candidate=decisive.roll_outcome,
            adopted_roll=decisive.roll_id,
            deterministic_contradiction=_has_false_claim(decisive),
        )
    return _merge_one(rolls[0]) if len(rolls) == 1 else _merge_two(rolls[0], rolls[1])


def _rejects_alone(roll: Roll) -> bool:
    """A floor failure has already recurred. Anyone can rebuild a false claim, or read a file."""
    is_sure = _has_false_claim(roll) or any(gate.defect == "files" for gate in roll.gates)
    return roll.roll_outcome.outcome == "reject" and (roll.floor.verdict is not None or is_sure)


def _has_false_claim(roll: Roll) -> bool:
    return any(each.deterministic_contradiction for each in roll.proof_obligations)


def _not_independent(rolls: Sequence[Roll]) -> Verdict | None:
    sessions = [slot.session_id for roll in rolls for slot in roll.judges]
    seeds = ({roll.requested_seed for roll in rolls}, {roll.policy_seed for roll in rolls})
    if [roll.roll_id for roll in rolls] not in ([1], [1, 2]):
        subtype, reason = "environment_error", "The run has neither roll 1 nor rolls 1 and 2."
    elif any(len(each) < len(rolls) for each in seeds):
        subtype, reason = "seed_mismatch", "The two rolls share a seed."
    elif len(set(sessions)) < len(sessions):
        subtype, reason = "judge_independence_error", "The two rolls share a judge's session."
    else:
        return None
    return Verdict(outcome="tester_error", subtype=subtype, reason=reason)


def _merge_one(roll: Roll) -> Merge:
    if roll.roll_outcome.outcome != "reject":
        return _adopt(roll)
    reason = f"No second roll confirmed this reject. {roll.roll_outcome.reason}"
    verdict = Verdict(outcome="inconclusive", subtype="not_reproduced", reason=reason)
    return Merge(merge_candidate=verdict, adopted_roll=None)


def _merge_two(first: Roll, second: Roll) -> Merge:
    match first.roll_outcome.outcome, second.roll_outcome.outcome:
        case "accept", "accept":
            return _adopt(first)
        case "inconclusive", _ if first.roll_outcome.subtype == "judge_semantic_conflict":
            return _adopt(first)
        case "inconclusive", "accept" if needs_second_roll(first):
            return Merge(merge_candidate=second.roll_outcome, adopted_roll=2, rescued_by_roll=2)
        case "inconclusive", "inconclusive":
            return _adopt(max(first, second, key=_how_telling))
        case "reject", "reject" if _defect(first) == _defect(second):
            return _adopt(first)
        case outcomes:
            reason = f"The rolls disagree. {_account(first)} {_account(second)}"
            verdict = Verdict(outcome="inconclusive", subtype="roll_conflict", reason=reason)
            review = "accept" in outcomes or outcomes == ("reject", "reject")
            return Merge(merge_candidate=verdict, adopted_roll=None, human_review=review)


def _adopt(roll: Roll) -> Merge:
    return Merge(merge_candidate=roll.roll_outcome, adopted_roll=roll.roll_id)


def _how_telling(roll: Roll) -> tuple[bool, int]:
    nominated = sum(each.status == "satisfied" for each in roll.proof_obligations)
    return _is_beyond_rescue(roll), nominated


def _defect(roll: Roll) -> tuple[object, ...]:
    """What must recur. References differ between seeds, so events are compared by type."""
    if roll.roll_outcome.subtype == GATE_FAILED and (gate := telling_gate(roll)):
        return gate.gate, gate.fail_system
    if roll.consensus is None:
        return (roll.roll_outcome.subtype,)
    failed = {row.obligation_id for row in roll.consensus.obligations if row.status in DEFECTS}
    cited = {n for c in roll.proof_obligations if c.obligation_id in failed for n in c.event_refs}
    types = {event.type for event in roll.events if event.seq in cited}
    return roll.consensus.failure_class, failed, types


def _account(roll: Roll) -> str:
    return f"Roll {roll.roll_id} is {roll.roll_outcome.outcome}: {roll.roll_outcome.reason}"
