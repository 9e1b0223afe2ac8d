"""Whether a roll's records are what its raw evidence gives. A fault here is never the game's."""

from collections.abc import Container, Iterator
from typing import get_args

from playwitness.decision.consensus import consensus_on
from playwitness.proof.engine import nominate
from playwitness.proof.required import required_obligations
from playwitness_contracts.actions import INPUT_TYPES
from playwitness_contracts.base import sha256
from playwitness_contracts.decision import FloorGate, RollEvidence
from playwitness_contracts.events import Event, LedgerEntry
from playwitness_contracts.profile import Profile
from playwitness_contracts.proof import ProofObligationResolution
from playwitness_contracts.recording import Frame

ATTRIBUTION_WINDOW_MS = 3000  # Long enough for an animation, too short for an unrelated timer.
FLOOR_GATES = get_args(FloorGate.model_fields["id"].annotation)


def evidence_problems(
    evidence: RollEvidence,
    profile: Profile,
    resolution: ProofObligationResolution,
    frame_hashes: Container[str],
) -> Iterator[str]:
    if len({gate.id for gate in evidence.floor.gates if gate.passed}) < len(FLOOR_GATES):
        yield "the floor has no verdict, yet not every floor gate passed"
    yield from _ledger_problems(evidence, frame_hashes)
    yield from _event_problems(evidence, profile)
    yield from _proof_problems(evidence, profile, resolution)


def _ledger_problems(evidence: RollEvidence, frame_hashes: Container[str]) -> Iterator[str]:
    ledger = evidence.actions
    if len({entry.action_id for entry in ledger}) < len(ledger):
        yield "two actions have the same id"
    reached = 0
    for entry in ledger:
        name, action = entry.action_id, entry.action
        if not reached == entry.pre_event_seq <= entry.post_event_seq:
            yield f"the interval of {name} does not start where the one before it ends"
        reached = entry.post_event_seq
        budget = action.ms if action.type == "wait" else evidence.clock.quantum_ms
        if entry.time_advance.requested_budget_ms != budget:
            yield f"{name} did not advance game time by its {budget} ms"
        if entry.post_frame_hash not in frame_hashes:
            yield f"the screenshot after {name} is absent or altered"
        if entry.post_frame_ref != Frame(hash=entry.post_frame_hash).ref:
            yield f"the frame reference of {name} does not fit its hash"


def _event_problems(evidence: RollEvidence, profile: Profile) -> Iterator[str]:
    places = {entry.action_id: n for n, entry in enumerate(evidence.actions)}
    previous = 0
    for event in evidence.events:
        name = f"event {event.seq}"
        if event.seq <= previous:
            yield f"{name} is out of order"
        previous = event.seq
        if event.payload_hash != sha256(event.payload_canonical.encode(errors="backslashreplace")):
            yield f"the payload of {name} does not fit its hash"
        if event.tag == "profile-proof" and (event.producer == "harness") != profile.witnessed:
            yield f"{name} comes from the {event.producer}, which proves nothing in {profile.id}"
        entry = evidence.actions[places[event.action_id]] if event.action_id in places else None
        if entry is None or not entry.pre_event_seq < event.seq <= entry.post_event_seq:
            yield f"{name} is outside the interval of {event.action_id}"
        elif event.attribution:
            first = places.get(event.input_id or "", len(evidence.actions))
            if not _is_in_window(event, evidence.actions[first : places[event.action_id] + 1]):
                yield f"{name} is outside the attribution window of {event.input_id}"


def _is_in_window(event: Event, span: tuple[LedgerEntry, ...]) -> bool:
    """`span` runs from the event's input to the action in whose interval it fell."""
    if not span or span[0].action.type not in INPUT_TYPES:
        return False
    if event.attribution == "handler":
        return len(span) == 1
    if event.producer == "harness":
        return True  # A witnessed effect may be compared over any later intervals.
    waited = sum(entry.time_advance.requested_budget_ms for entry in span[1:-1])
    return all(entry.action.type == "wait" for entry in span[1:]) and waited < ATTRIBUTION_WINDOW_MS


def _proof_problems(
    evidence: RollEvidence, profile: Profile, resolution: ProofObligationResolution
) -> Iterator[str]:
    required = required_obligations(profile, resolution)
    rebuilt = nominate(required, evidence.events, evidence.actions)
    if not rebuilt or rebuilt != evidence.proof_obligations:
        yield "the candidates are not those that the events give"
    if consensus := evidence.consensus:
        slots, package_hash = evidence.judges, evidence.package_hash
        if len(slots) != 2 or package_hash is None:
            yield "there is a consensus without two judges and their package"
        elif consensus != consensus_on(package_hash, profile, rebuilt, slots[0], slots[1]):
            yield "the consensus is not what the two judges' answers give"
