"""Events and the action ledger, both derived from a take."""

import json
from typing import Any, Literal

from playwitness_contracts.actions import Action, Aim
from playwitness_contracts.base import Hash, Record
from playwitness_contracts.recording import Receipt, TimeAdvance

Attribution = Literal["handler", "control"]


class Event(Record):
    event_version: Literal["game-event"] = "game-event"
    scope: Literal["game"] = "game"
    namespace: str
    """`game/<type>`."""
    producer: Literal["game", "harness"]
    seq: int
    """Counts from 1, in the order of game time."""
    type: str
    payload_canonical: str
    payload_hash: Hash
    message: str = ""
    virtual_time_ms: float
    action_id: str
    """The action in whose interval it falls, and whose post frame is the first to follow it."""
    attribution: Attribution | None = None
    input_id: str | None = None
    """The input that it is attributed to: that action, or one shortly before it."""
    input_starts_game: bool = False
    """That input only started the game, so `control` attribution serves only waiting steps."""
    tag: Literal["profile-proof", "cross-profile-observation"] = "profile-proof"
    evidence_mode: Literal["native", "witnessed", "adapted"] = "native"
    adapted_from: str | None = None
    """For an adapted event, `<channel>:<name>:<hash of the original message>`."""

    @property
    def payload(self) -> Any:
        return json.loads(self.payload_canonical)


class LedgerEntry(Record):
    """An action's evidence is the events in `(pre_event_seq, post_event_seq]`."""

    action_id: str
    action: Action
    aim: Aim | None = None
    receipt: Receipt = Receipt()
    time_advance: TimeAdvance
    pre_frame_hash: Hash
    post_frame_hash: Hash
    post_frame_ref: str
    pre_event_seq: int
    post_event_seq: int
    has_causal_game_response: bool


class ExcludedEvent(Record):
    """An event inside an input's quantum that no input can claim."""

    kind: Literal["excluded-unattributed-event"] = "excluded-unattributed-event"
    observing_action_id: str
    type: str
    virtual_time_ms: float
    seq: int
    recoverable_by_later_action: Literal[False] = False
