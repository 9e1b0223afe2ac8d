"""What a judge is given, what it answers, and what two answers come to."""

from typing import Literal

from playwitness_contracts.actions import Action
from playwitness_contracts.base import Hash, Record
from playwitness_contracts.events import Event
from playwitness_contracts.models import Call
from playwitness_contracts.profile import Profile
from playwitness_contracts.proof import Candidate, Status, StepRef
from playwitness_contracts.recording import Frame
from playwitness_contracts.request import Words
from playwitness_contracts.verdict import Outcome, Verdict

FailureClass = Literal["broken", "hollow", "off_brief"]
Slot = Literal["judge-a", "judge-b"]


class PlayedAction(Record):
    action_id: str
    action: Action
    post_frame: Frame


class Comparison(Record):
    """One moment of the roll, beside the same moment without one input."""

    input_id: str
    """The input that the controls withheld."""
    action_id: str
    """The action after which every frame here was taken."""
    played: tuple[Frame, ...]
    """The roll's frame, then its twins'. Where these differ is noise."""
    withheld: tuple[Frame, ...]
    """The controls' frames. Where these differ is noise too."""


class JudgePackage(Record):
    """All that a judge may know. It has no aims, targets, bindings or earlier conclusions."""

    artifact_hash: Hash
    brief: str
    profile: Profile
    proof_registry_version: str
    words: Words
    boot_frame: Frame
    actions: tuple[PlayedAction, ...]
    comparisons: tuple[Comparison, ...]
    events: tuple[Event, ...]
    obligations: tuple[Candidate, ...]
    text_reference_scope: tuple[str, ...]


class ObligationRow(Record):
    obligation_id: str
    status: Status
    sequence_refs: tuple[StepRef, ...] = ()
    """The candidate's references, copied exactly; empty when the status is `missing`."""
    reason: str = ""


class ValueRead(Record):
    """What a judge saw of a value that it was not told."""

    event_ref: int
    field: str
    value: str | None


class JudgeResult(Record):
    decision: Outcome
    failure_class: FailureClass | None = None
    obligations: tuple[ObligationRow, ...]
    problems: tuple[str, ...] = ()
    contradictions: tuple[str, ...] = ()
    readings: tuple[ValueRead, ...] = ()
    summary: str = ""


class JudgeSlot(Record):
    """One judge's sitting."""

    slot: Slot
    judge: str
    built_in: bool
    """It checks by rule, so what it cannot read is missing evidence and not an opinion."""
    session_id: str
    policy_seed: int
    package_hash: Hash
    prompt_hash: Hash | None = None
    """Only a model has one."""
    call: Call | None = None
    result: JudgeResult | None
    error: str | None = None
    error_subtype: str | None = None
    """Set when the cause was not the judge's, as when there were no funds to ask it."""


class ObligationConsensus(Record):
    obligation_id: str
    status: Status | Literal["disputed"]


class JudgeConsensus(Record):
    strategy_version: Literal["two-blind-judges-1"] = "two-blind-judges-1"
    package_hash: Hash
    result_hashes: tuple[Hash | None, Hash | None]
    independence_checks: dict[str, bool]
    same_model: bool = False
    obligations: tuple[ObligationConsensus, ...]
    conflicts: tuple[str, ...] = ()
    failure_class: FailureClass | None = None
    failure_signature: Hash | None = None
    verdict: Verdict
