"""The one-way projection of a decision for downstream tools."""

from playwitness.decision.final import adopted_roll
from playwitness_contracts.base import content_hash
from playwitness_contracts.decision import Playtest, Roll
from playwitness_contracts.summary import PLAYABILITY, JudgeSummary, PlaytestRef, Summary, Trace


def summarise(playtest: Playtest) -> Summary:
    request = playtest.request
    overridden = bool(playtest.final_postguard.problems)
    roll = None if overridden else adopted_roll(playtest.rolls, playtest.merge)
    return Summary(
        schema_version="summary-1",
        accepted=playtest.accepted,
        ok=playtest.accepted,
        observed_playability=PLAYABILITY[playtest.outcome],
        publish_frozen=request.acceptance_mode == "shadow",
        playtest=PlaytestRef(
            run_id=playtest.run_id,
            game_id=request.game_id,
            artifact_hash=request.artifact_hash,
            proof_profile_id=request.proof_profile_id,
            acceptance_mode=request.acceptance_mode,
            decision_hash=content_hash(playtest),
        ),
        judge=_judge(roll) if roll else _conflicts(playtest),
        failure_layer=playtest.failure.layer,
        failure_reason=playtest.failure.reason,
        trace=_trace(playtest, roll),
    )


def _judge(roll: Roll) -> JudgeSummary:
    if roll.consensus is None:
        return JudgeSummary()
    return JudgeSummary(
        source_roll_id=roll.roll_id,
        consensus_ref=f"decision.json#/rolls/{roll.roll_id - 1}/consensus",
        consensus_hash=content_hash(roll.consensus),
        outcome=roll.consensus.verdict.outcome,
        judges=tuple(slot.judge for slot in roll.judges),
        conflicts=roll.consensus.conflicts,
    )


def _conflicts(playtest: Playtest) -> JudgeSummary:
    judged = [roll.consensus for roll in playtest.rolls if roll.consensus]
    between_rolls = [playtest.failure.reason] if playtest.subtype == "roll_conflict" else []
    return JudgeSummary(conflicts=(*between_rolls, *(c for each in judged for c in each.conflicts)))


def _trace(playtest: Playtest, roll: Roll | None) -> Trace:
    refs = [ref for each in roll.proof_obligations for ref in each.sequence_refs] if roll else []
    return Trace(
        outcome=playtest.outcome,
        subtype=playtest.subtype,
        proof_status=playtest.obligations,
        merge=playtest.merge.merge_candidate.outcome,
        rescued_by_roll=playtest.merge.rescued_by_roll if roll else None,
        action_refs=tuple(dict.fromkeys(ref.action_ref for ref in refs)),
        post_frame_refs=tuple(dict.fromkeys(ref.post_frame_ref for ref in refs)),
        event_refs=tuple(dict.fromkeys(ref.event_ref for ref in refs)),
        first_play=playtest.first_play,
    )
