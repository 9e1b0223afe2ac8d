"""A roll as it was assessed, and the sealed decision of a run."""

from decimal import Decimal
from typing import Literal

from pydantic import Field, JsonValue

from playwitness_contracts.base import Hash, Record
from playwitness_contracts.events import Event, ExcludedEvent, LedgerEntry
from playwitness_contracts.judging import JudgeConsensus, JudgeSlot, ObligationConsensus
from playwitness_contracts.money import Money
from playwitness_contracts.proof import Candidate, ProofObligationResolution
from playwitness_contracts.recording import Environment, Fault, Viewport, VirtualClock
from playwitness_contracts.request import AcceptanceRequest
from playwitness_contracts.verdict import Finding, Outcome, Verdict

Phase = Literal["PRECHECK", "COLLECTING", "JUDGING", "DECIDED"]


class FloorGate(Record):
    id: Literal["A_boot", "B_uncaught", "C_frame", "D_render"]
    passed: bool | None
    """None when the run did not get that far."""
    measurements: dict[str, JsonValue] = Field(default_factory=dict)


class Floor(Record):
    gates: tuple[FloorGate, ...]
    verdict: Verdict | None = None
    """None when every gate passed."""
    fault: Fault | None = None
    take: int | None = None
    """The index of the take that failed."""
    fail_system: str | None = None


class GateResult(Record):
    """A plugin's gate can block a roll. It cannot accept one."""

    gate: str
    passed: bool
    reason: str = ""
    subtype: str | None = None
    """Set by a gate that explains the roll, whether or not its proof is complete."""
    is_doubt: bool = False
    """The gate could not tell, so a second roll may still be accepted."""
    defect: Literal["play", "files"] | None = None
    """Where the gate found a defect. One in play must recur in the second roll to reject."""
    fail_system: str | None = None
    details: tuple[str, ...] = ()
    """Figures and further places, a sentence each."""
    file: str | None = None
    line: int | None = None


class FirstPlay(Record):
    playable_at_ms: int | None = None
    first_feedback: str | None = None
    """The first tap, key or drag with a response."""
    loop_closed: int | None = None
    """The `seq` of the profile's closing event."""


class RollEvidence(Record):
    """All that a roll's guard reads. After a floor failure, the later fields stay empty."""

    roll_id: Literal[1, 2]
    artifact_hash: Hash
    requested_seed: int
    actual_seed: int | None
    policy_seed: int
    viewport: Viewport
    clock: VirtualClock
    environment: Environment
    floor: Floor
    findings: tuple[Finding, ...] = ()
    problem: Verdict | None = None
    """What stopped the proof short of the judges: an invalid event, or a game too noisy."""
    actions: tuple[LedgerEntry, ...] = ()
    events: tuple[Event, ...] = ()
    excluded_events: tuple[ExcludedEvent, ...] = ()
    resolution_hash: Hash
    proof_obligations: tuple[Candidate, ...] = ()
    package_hash: Hash | None = None
    judges: tuple[JudgeSlot, ...] = ()
    consensus: JudgeConsensus | None = None
    gates: tuple[GateResult, ...] = ()


class Roll(RollEvidence):
    roll_outcome: Verdict


class Merge(Record):
    merge_candidate: Verdict
    adopted_roll: Literal[1, 2] | None
    rescued_by_roll: Literal[2] | None = None
    deterministic_contradiction: bool = False
    human_review: bool = False


class Postguard(Record):
    problems: tuple[str, ...] = ()
    """Why a candidate was overridden."""


class Failure(Record):
    layer: Literal["none", "mechanical", "gameplay", "tester_degraded"]
    reason: str
    repair_eligible: bool = False
    file: str | None = None
    line: int | None = None
    fail_system: str | None = None
    """The part of the game at fault, where its profile names parts."""


class Transition(Record):
    phase: Phase
    run_id: str
    artifact_hash: Hash


class Playtest(Record):
    """`decision.json`."""

    schema_version: Literal["playtest-1"]
    run_id: str
    request: AcceptanceRequest
    acceptance_request_hash: Hash
    genre: str | None
    brief_hash: Hash
    phase: Literal["DECIDED"]
    transitions: tuple[Transition, ...]
    resolution: ProofObligationResolution | None
    rolls: tuple[Roll, ...]
    error: Verdict | None = None
    """The tester error that ended the run before its rolls did."""
    merge: Merge
    final_postguard: Postguard
    outcome: Outcome
    subtype: str | None
    accepted: bool
    failure: Failure
    obligations: tuple[ObligationConsensus, ...]
    findings: tuple[Finding, ...]
    first_play: FirstPlay
    cost: Money = Decimal(0)
    """Of the models that this run called, rounded once."""
