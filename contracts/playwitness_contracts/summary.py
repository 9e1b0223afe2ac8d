"""`summary.json`: a decision as downstream tools read it. It is derived, and decides nothing."""

from typing import Literal, Self

from pydantic import model_validator

from playwitness_contracts.base import Hash, Record
from playwitness_contracts.decision import FirstPlay
from playwitness_contracts.judging import ObligationConsensus
from playwitness_contracts.request import Mode
from playwitness_contracts.verdict import Outcome

PLAYABILITY: dict[Outcome, float] = {
    "accept": 1,
    "reject": 0,
    "inconclusive": 0.5,
    "tester_error": 0.5,
}


class PlaytestRef(Record):
    run_id: str
    game_id: str
    artifact_hash: Hash
    proof_profile_id: str
    acceptance_mode: Mode
    decision_hash: Hash


class JudgeSummary(Record):
    """The adopted roll's consensus, or only the conflicts when no roll is adopted."""

    source_roll_id: Literal[1, 2] | None = None
    consensus_ref: str | None = None
    """`decision.json#` and a JSON Pointer."""
    consensus_hash: Hash | None = None
    outcome: Outcome | None = None
    judges: tuple[str, ...] = ()
    conflicts: tuple[str, ...] = ()


class Trace(Record):
    outcome: Outcome
    subtype: str | None
    proof_status: tuple[ObligationConsensus, ...]
    merge: Outcome
    rescued_by_roll: Literal[2] | None
    action_refs: tuple[str, ...]
    post_frame_refs: tuple[str, ...]
    event_refs: tuple[int, ...]
    first_play: FirstPlay


class Summary(Record):
    schema_version: Literal["summary-1"]
    accepted: bool
    ok: bool
    """Equal to `accepted`, so that a tool which reads only this lets nothing else through."""
    observed_playability: float
    publish_frozen: bool
    playtest: PlaytestRef
    judge: JudgeSummary
    failure_layer: Literal["none", "mechanical", "gameplay", "tester_degraded"]
    failure_reason: str
    trace: Trace

    @model_validator(mode="after")
    def _says_one_thing(self) -> Self:
        outcome = self.trace.outcome
        flags = {self.accepted, self.ok, self.failure_layer == "none", outcome == "accept"}
        if len(flags) > 1 or self.observed_playability != PLAYABILITY[outcome]:
            raise ValueError(f"the summary contradicts its own outcome, {outcome}")
        if self.publish_frozen != (self.playtest.acceptance_mode == "shadow"):
            raise ValueError("publish_frozen contradicts acceptance_mode")
        return self
