"""The final guard: the only writer of a run's outcome, on every path."""

from collections.abc import Container, Iterator, Sequence
from decimal import Decimal

from playwitness.decision.consensus import DEFECTS
from playwitness.decision.guards import GATE_FAILED, guard_roll, telling_gate
from playwitness.decision.merge import merge_rolls
from playwitness.proof.registry import Registry
from playwitness.proof.required import resolve
from playwitness.proof.values import printable
from playwitness_contracts.actions import INPUT_TYPES
from playwitness_contracts.base import sha256
from playwitness_contracts.decision import (
    Failure,
    FirstPlay,
    Merge,
    Playtest,
    Postguard,
    Roll,
    Transition,
)
from playwitness_contracts.judging import ObligationConsensus
from playwitness_contracts.models import Call
from playwitness_contracts.money import total_cost
from playwitness_contracts.profile import Profile
from playwitness_contracts.proof import ProofObligationResolution
from playwitness_contracts.request import AcceptanceRequest
from playwitness_contracts.verdict import TesterError, Verdict


def decide(
    *,
    run_id: str,
    request: AcceptanceRequest,
    registry: Registry,
    resolution: ProofObligationResolution | None,
    rolls: Sequence[Roll],
    transitions: Sequence[Transition],
    frame_hashes: Container[str],
    error: Verdict | None = None,
    calls: Sequence[Call] = (),
) -> Playtest:
    """Seal the run. The same arguments give the same record, which is how it is verified.

    No conclusion in a roll is trusted: the required set, the candidates and the consensus are all
    rebuilt from raw evidence. The `DECIDED` transition is added if it is not yet there.
    """
    decided = Transition(phase="DECIDED", run_id=run_id, artifact_hash=request.artifact_hash)
    transitions = (*(each for each in transitions if each != decided), decided)
    merge = merge_rolls(rolls, error)
    overrides = [
        *_foreign_transitions(transitions, decided),
        *_rebuild(request, registry, resolution, rolls, frame_hashes),
    ]
    verdict = merge.merge_candidate
    if overrides and verdict.outcome != "tester_error":
        verdict = overrides[0]
    adopted = None if overrides else adopted_roll(rolls, merge)
    profile = _profile(request, registry)
    obligations = _obligations(resolution, [] if overrides else [adopted] if adopted else rolls)
    return Playtest(
        schema_version="playtest-1",
        run_id=run_id,
        request=request,
        acceptance_request_hash=request.acceptance_request_hash,
        genre=profile.genre if profile else None,
        brief_hash=sha256(request.brief.encode()),
        phase="DECIDED",
        transitions=transitions,
        resolution=resolution,
        rolls=tuple(rolls),
        error=error,
        merge=merge,
        final_postguard=Postguard(problems=tuple(each.reason for each in overrides)),
        outcome=verdict.outcome,
        subtype=verdict.subtype,
        accepted=verdict.outcome == "accept",
        failure=_failure(verdict, adopted, merge, request),
        obligations=obligations,
        findings=tuple(dict.fromkeys(finding for roll in rolls for finding in roll.findings)),
        first_play=_first_play(adopted, profile, obligations) if adopted else FirstPlay(),
        cost=total_cost(call.cost for call in calls) if calls else Decimal(0),
    )


def adopted_roll(rolls: Sequence[Roll], merge: Merge) -> Roll | None:
    return next((roll for roll in rolls if roll.roll_id == merge.adopted_roll), None)


def _profile(request: AcceptanceRequest, registry: Registry) -> Profile | None:
    try:
        return registry.select(request.proof_profile_id)
    except TesterError:
        return None


def _foreign_transitions(transitions: Sequence[Transition], own: Transition) -> Iterator[Verdict]:
    for each in transitions:
        if (each.run_id, each.artifact_hash) != (own.run_id, own.artifact_hash):
            yield _invalid(f"The {each.phase} transition belongs to another run or artifact.")


def _rebuild(
    request: AcceptanceRequest,
    registry: Registry,
    resolution: ProofObligationResolution | None,
    rolls: Sequence[Roll],
    frame_hashes: Container[str],
) -> Iterator[Verdict]:
    """A tester error for each sealed conclusion that the raw evidence does not give again."""
    if not rolls:
        return
    try:
        expected = resolve(request, registry)
        if resolution != expected:
            reason = "The sealed required obligations are absent, or not those of this request."
            raise TesterError("profile_contract_error", reason)
    except TesterError as mismatch:
        yield mismatch.verdict
        return
    profile = registry.select(expected.proof_profile_id)
    for roll in rolls:
        again = guard_roll(roll, request, profile, expected, frame_hashes).roll_outcome
        if roll.artifact_hash != request.artifact_hash:
            yield _invalid(f"Roll {roll.roll_id} played another artifact.")
        elif again != roll.roll_outcome:
            differs = f"The evidence of roll {roll.roll_id} gives another verdict: {again.reason}"
            yield again if again.outcome == "tester_error" else _invalid(differs)


def _invalid(reason: str) -> Verdict:
    return Verdict(outcome="tester_error", subtype="evidence_invalid", reason=reason)


def _obligations(
    resolution: ProofObligationResolution | None, rolls: Sequence[Roll]
) -> tuple[ObligationConsensus, ...]:
    """Each required obligation as these rolls found it. Where they differ, it is disputed."""
    rows = []
    for name in resolution.required_obligation_ids if resolution else ():
        found = {_row(roll, name) for roll in rolls} or {_unconfirmed(name)}
        disputed = ObligationConsensus(obligation_id=name, status="disputed")
        rows.append(found.pop() if len(found) == 1 else disputed)
    return tuple(rows)


def _row(roll: Roll, name: str) -> ObligationConsensus:
    if roll.roll_outcome.outcome == "tester_error":
        return _unconfirmed(name)
    if any(
        c.obligation_id == name and c.deterministic_contradiction for c in roll.proof_obligations
    ):
        return ObligationConsensus(obligation_id=name, status="contradicted")
    judged = roll.consensus.obligations if roll.consensus else ()
    return next((row for row in judged if row.obligation_id == name), _unconfirmed(name))


def _unconfirmed(name: str) -> ObligationConsensus:
    return ObligationConsensus(obligation_id=name, status="missing")


def _failure(
    verdict: Verdict, roll: Roll | None, merge: Merge, request: AcceptanceRequest
) -> Failure:
    if verdict.outcome == "accept":
        return Failure(layer="none", reason="")
    fault = roll.floor.fault if roll and roll.floor.verdict else None
    gate = telling_gate(roll) if roll else None
    place = fault or (gate if verdict.subtype == GATE_FAILED else None)
    blamed = (gate or roll.floor) if roll and verdict.outcome != "tester_error" else None
    failure = Failure(
        layer="tester_degraded",
        reason=printable(verdict.reason),
        file=place.file if place else None,
        line=place.line if place else None,
        fail_system=blamed.fail_system if blamed else None,
    )
    if verdict.outcome != "reject" or roll is None:
        return failure
    mechanical = roll.floor.verdict is not None
    judged = roll.consensus.obligations if roll.consensus else ()
    is_shown = verdict.subtype == GATE_FAILED or any(row.status in DEFECTS for row in judged)
    cited = is_shown and not merge.deterministic_contradiction
    return failure.model_copy(
        update={
            "layer": "mechanical" if mechanical else "gameplay",
            "repair_eligible": (mechanical or cited) and request.parent_run_id is None,
        }
    )


def _first_play(
    roll: Roll, profile: Profile | None, obligations: Sequence[ObligationConsensus]
) -> FirstPlay:
    answered = (e for e in roll.actions if e.has_causal_game_response)
    confirmed = {row.obligation_id for row in obligations if row.status == "satisfied"}
    cited = {
        n for c in roll.proof_obligations if c.obligation_id in confirmed for n in c.event_refs
    }
    closing = {spec.type for spec in profile.events if spec.closing} if profile else set()
    return FirstPlay(
        playable_at_ms=roll.environment.instants_ms.get("interactive"),
        first_feedback=next((e.action_id for e in answered if e.action.type in INPUT_TYPES), None),
        loop_closed=next(
            (e.seq for e in roll.events if e.seq in cited and e.type in closing), None
        ),
    )
