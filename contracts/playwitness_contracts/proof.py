"""What the obligation engine concludes from a roll's events."""

from typing import Literal

from playwitness_contracts.base import Hash, Record

Status = Literal["satisfied", "failed", "missing", "contradicted"]


class StepRef(Record):
    step_id: str
    event_ref: int
    """The event's `seq`."""
    action_ref: str
    """The input that the event is attributed to, else the action in whose interval it falls."""
    post_frame_ref: str
    """The first frame after the event."""


class Candidate(Record):
    """The engine's nomination for one obligation. Only the judges can confirm it."""

    obligation_id: str
    title: str
    status: Status
    sequence_refs: tuple[StepRef, ...] = ()
    action_refs: tuple[str, ...] = ()
    post_frame_refs: tuple[str, ...] = ()
    event_refs: tuple[int, ...] = ()
    reason: str = ""
    """What is missing or contradicted."""
    deterministic_contradiction: bool = False


class ObligationProgress(Record):
    id: str
    title: str
    seen_step_titles: tuple[str, ...]
    missing_step_titles: tuple[str, ...]
    state: Literal["unobserved", "partial", "observed"]


class ObjectiveProgress(Record):
    """All that an actor is told of the proof."""

    candidate_only: Literal[True] = True
    snapshot_seq: int
    obligations: tuple[ObligationProgress, ...]
    content_hash: Hash


class ProofObligationResolution(Record):
    """Why these obligations were required. Judges never see it."""

    acceptance_request_hash: Hash
    proof_profile_id: str
    proof_registry_version: str
    interaction_binding_status: Literal["absent", "verified"]
    brief_rule_matches: tuple[str, ...]
    interaction_rule_matches: tuple[str, ...]
    required_obligation_ids: tuple[str, ...]
    resolution_hash: Hash
