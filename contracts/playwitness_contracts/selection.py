"""What a model actor is shown, and what it may answer. None of it is evidence."""

from typing import Annotated, Literal

from pydantic import Field, JsonValue

from playwitness_contracts.actions import QUANTUM_MS, Action, Duration
from playwitness_contracts.base import Hash, Record
from playwitness_contracts.proof import ObjectiveProgress
from playwitness_contracts.targets import Point

TargetId = Annotated[str, Field(pattern=r"^[a-z][0-9]{2}$")]
Ordinal = Annotated[int, Field(ge=1, le=999)]
SubAnchor = Literal[
    "center", "north", "south", "east", "west", "northwest", "northeast", "southwest", "southeast"
]
ErrorCode = Literal[
    "invalid_json",
    "invalid_selection",
    "wrong_scene",
    "stale_target_set",
    "unknown_target",
    "wrong_reference",
    "cell_out_of_range",
    "unsupported_gesture",
    "zero_length_drag",
    "wrong_duration",
    "unsafe_key",
]


class Cell(Record):
    """Counted from 1, from the top left."""

    row: Ordinal
    column: Ordinal


class RegionRef(Record):
    id: TargetId


class CellRef(Record):
    """A place in a lattice or in the grid."""

    id: TargetId
    cell: Cell
    sub_anchor: SubAnchor


Reference = RegionRef | CellRef


class ActorSelection(Record):
    """The base of every form, a plugin's too. Each form fixes `type` to its own name."""

    schema_version: Literal["actor-selection-1"]
    type: str


class TapSelection(ActorSelection):
    type: Literal["tap"]
    target_set_hash: Hash
    target: Reference


class DragSelection(ActorSelection):
    type: Literal["drag"]
    target_set_hash: Hash
    from_: Reference = Field(alias="from")
    to: Reference
    ms: Duration


class MoveSelection(ActorSelection):
    type: Literal["move"]
    target_set_hash: Hash
    target: Reference


class KeySelection(ActorSelection):
    type: Literal["key"]
    keys: Annotated[tuple[str, ...], Field(min_length=1, max_length=2)]
    hold_ms: Annotated[int, Field(ge=17, le=QUANTUM_MS)]


class ScrollSelection(ActorSelection):
    type: Literal["scroll"]
    direction: Literal["up", "down", "left", "right"]


class TextSelection(ActorSelection):
    type: Literal["text"]
    text: Annotated[str, Field(min_length=1, max_length=32)]


class WaitSelection(ActorSelection):
    type: Literal["wait"]
    ms: Duration


FORMS: dict[str, type[ActorSelection]] = {
    "tap": TapSelection,
    "drag": DragSelection,
    "move": MoveSelection,
    "key": KeySelection,
    "scroll": ScrollSelection,
    "text": TextSelection,
    "wait": WaitSelection,
}


class ProtocolError(Record):
    """Why an answer was not played. It repeats none of the model's own words."""

    code: ErrorCode
    message: str


class GuideManifest(Record):
    guide_version: str
    frame_ref: str
    frame_hash: Hash
    target_set_ref: str
    target_set_hash: Hash
    guide_ref: str
    guide_hash: Hash
    target_ids: tuple[str, ...]
    """Those that the guide shows, in the catalogue's order."""


class ResolvedPoint(Record):
    reference: Reference
    point: Point


class TargetResolution(Record):
    status: Literal["resolved", "not_applicable", "failed"]
    resolver_version: str
    manifest: GuideManifest
    manifest_hash: Hash
    selection: JsonValue
    resolved_points: tuple[ResolvedPoint, ...] = ()
    error: ProtocolError | None = None


class CatalogueEntry(Record):
    id: str
    kind: Literal["lattice", "region", "spatial_grid"]
    gestures: tuple[str, ...]
    rows: int | None = None
    columns: int | None = None


class SeenEvent(Record):
    type: str
    payload: JsonValue


class LastAction(Record):
    selection: JsonValue
    normalized: tuple[Action, ...]
    """What was played for it, with the waits until the screen came to rest."""
    is_valid: Literal[True] = True
    """An invalid answer plays nothing, and is told in `protocol_errors`."""
    pre_frame_ref: str
    post_frame_ref: str
    events: tuple[SeenEvent, ...]


class RemainingBudget(Record):
    turns: int
    protocol_retries: int


class ActorView(Record):
    schema_version: Literal["actor-view-1"] = "actor-view-1"
    brief: str
    current_frame_ref: str
    guide_ref: str
    target_set_hash: Hash
    catalogue: tuple[CatalogueEntry, ...]
    legal_selections: tuple[str, ...]
    safe_keys: tuple[str, ...]
    scroll_directions: tuple[str, ...]
    quantum_ms: int
    interaction_candidates: dict[str, JsonValue]
    last_action: LastAction | None
    objective_progress: ObjectiveProgress
    protocol_errors: tuple[ProtocolError, ...]
    remaining_budget: RemainingBudget
