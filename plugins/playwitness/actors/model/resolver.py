"""Turns a selection into an action on the frozen frame, or says why it cannot be played."""

from dataclasses import dataclass
from typing import Literal

from playwitness.actors.model.parser import parse_selection
from playwitness.actors.model.scene import Abilities, Scene
from playwitness_contracts.actions import (
    Action,
    Aim,
    Drag,
    Key,
    Move,
    Planned,
    Scroll,
    Tap,
    Text,
    Wait,
)
from playwitness_contracts.base import content_hash, sha256
from playwitness_contracts.selection import (
    ActorSelection,
    CellRef,
    DragSelection,
    ErrorCode,
    KeySelection,
    MoveSelection,
    ProtocolError,
    Reference,
    ResolvedPoint,
    ScrollSelection,
    TapSelection,
    TargetResolution,
    TextSelection,
    WaitSelection,
)
from playwitness_contracts.targets import Lattice, Point, Region, SpatialGrid
from playwitness_contracts.verdict import TesterError

RESOLVER_VERSION = "1"
ANCHOR_REACH = 1 / 3
"""Of a cell, from its centre: the nine anchors are the centres of its ninths."""


@dataclass(frozen=True)
class Answer:
    """With an `error` there is nothing to play. A compound move has a selection and no action."""

    selection: ActorSelection | None = None
    resolution: TargetResolution | None = None
    action: Action | None = None
    error: ProtocolError | None = None

    @property
    def planned(self) -> Planned:
        """The aim names no target, since the ledger is part of the proof."""
        assert self.action is not None
        is_aimed = isinstance(self.action, Tap | Drag | Move)
        return Planned(action=self.action, aim=Aim(source="target") if is_aimed else None)


class _Refused(Exception):
    def __init__(self, code: ErrorCode, message: str) -> None:
        self.error = ProtocolError(code=code, message=message)


def read_answer(text: str, scene: Scene) -> Answer:
    """No text makes this raise. A scene that does not hold together is a `TesterError`."""
    parsed = parse_selection(text, scene.forms)
    return Answer(error=parsed) if isinstance(parsed, ProtocolError) else resolve(parsed, scene)


def resolve(selection: ActorSelection, scene: Scene) -> Answer:
    _check_scene(scene)
    try:
        _check_fit(selection, scene)
        points = tuple(_resolved(each, scene) for each in _references(selection))
        places = [each.point for each in points]
        action = None if scene.offer else _action(selection, places, scene.abilities)
    except _Refused as refused:
        resolution = _resolution("failed", selection, scene, error=refused.error)
        return Answer(selection, resolution, error=refused.error)
    resolution = _resolution("resolved" if points else "not_applicable", selection, scene, points)
    return Answer(selection, resolution, action)


def _check_scene(scene: Scene) -> None:
    manifest, targets = scene.manifest, scene.targets
    is_whole = (
        sha256(scene.frame) == manifest.frame_hash == targets.source_frame_hash
        and targets.target_set_hash == manifest.target_set_hash
        and sha256(scene.guide) == manifest.guide_hash
        and tuple(each.id for each in scene.visible) == manifest.target_ids
    )
    if not is_whole:
        reason = f"The targets or the guide are not those of {manifest.frame_ref}. Report this."
        raise TesterError("target_helper_error", reason)


def _check_fit(selection: ActorSelection, scene: Scene) -> None:
    if selection.type not in scene.legal_selections:
        raise _Refused("unsupported_gesture", f"Choose from: {', '.join(scene.legal_selections)}.")
    current = scene.manifest.target_set_hash
    if getattr(selection, "target_set_hash", current) != current:
        raise _Refused("stale_target_set", "Copy `target_set_hash` from this view.")
    if scene.offer and (error := scene.offer.check(selection)):
        raise _Refused(error.code, error.message)


def _references(selection: ActorSelection) -> tuple[Reference, ...]:
    if isinstance(selection, DragSelection):
        return selection.from_, selection.to
    return (selection.target,) if isinstance(selection, TapSelection | MoveSelection) else ()


def _resolved(reference: Reference, scene: Scene) -> ResolvedPoint:
    target = next((each for each in scene.visible if each.id == reference.id), None)
    if target is None:
        raise _Refused("unknown_target", f"{reference.id} is not in the catalogue.")
    if isinstance(target, Region):
        if isinstance(reference, CellRef):
            raise _Refused("wrong_reference", f"{target.id} is a region: give only its id.")
        x, y = target.safe_point
    elif isinstance(reference, CellRef):
        x, y = _anchor(target, reference)
    else:
        raise _Refused("wrong_reference", f"{target.id} needs a `cell` and a `sub_anchor`.")
    width, height = scene.targets.viewport
    if not (0 <= x < width and 0 <= y < height):
        reason = f"{target.id} resolves to ({x}, {y}), outside the window. Report this."
        raise TesterError("target_helper_error", reason)
    return ResolvedPoint(reference=reference, point=(x, y))


def _anchor(target: Lattice | SpatialGrid, reference: CellRef) -> Point:
    rows, columns, cell = target.row_centres, target.column_centres, reference.cell
    if cell.row > len(rows) or cell.column > len(columns):
        message = f"{target.id} has {len(rows)} rows and {len(columns)} columns."
        raise _Refused("cell_out_of_range", message)
    anchor, (left, top, width, height) = reference.sub_anchor, target.bounds
    east, south = ("east" in anchor) - ("west" in anchor), ("south" in anchor) - ("north" in anchor)
    x = columns[cell.column - 1] + round(east * ANCHOR_REACH * width / len(columns))
    y = rows[cell.row - 1] + round(south * ANCHOR_REACH * height / len(rows))
    # The outer cells of a board with wide gaps are narrower than its pitch.
    return min(max(x, left), left + width - 1), min(max(y, top), top + height - 1)


def _action(selection: ActorSelection, points: list[Point], abilities: Abilities) -> Action:
    match selection, points:
        case TapSelection(), [(x, y)]:
            return Tap(x=x, y=y)
        case MoveSelection(), [(x, y)]:
            return Move(x=x, y=y)
        case DragSelection() as drag, [start, end]:
            return _drag(drag, start, end, abilities)
        case KeySelection() as key, _:
            return _key(key, abilities)
        case ScrollSelection(direction=direction), _ if direction in abilities.scrolls:
            return Scroll(direction=direction)
        case TextSelection(text=text), _ if text.isprintable():
            return Text(text=text)
        case WaitSelection(ms=ms), _:
            return Wait(ms=ms)
    message = "Scroll only in one of `scroll_directions`, and type only printable characters."
    raise _Refused("unsupported_gesture", message)


def _drag(selection: DragSelection, start: Point, end: Point, abilities: Abilities) -> Drag:
    if start == end:
        raise _Refused("zero_length_drag", "`from` and `to` are the same place.")
    if selection.ms != abilities.quantum_ms:
        raise _Refused("wrong_duration", f"A drag's `ms` is {abilities.quantum_ms}.")
    return Drag(x=start[0], y=start[1], to_x=end[0], to_y=end[1])


def _key(selection: KeySelection, abilities: Abilities) -> Key:
    keys = selection.keys
    if len(set(keys).intersection(abilities.safe_keys)) < len(keys):
        raise _Refused("unsafe_key", "Name one key, or two different ones, from `safe_keys`.")
    if selection.hold_ms > abilities.quantum_ms:
        raise _Refused("wrong_duration", f"`hold_ms` is at most {abilities.quantum_ms}.")
    return Key(keys=keys, hold_ms=selection.hold_ms)


def _resolution(
    status: Literal["resolved", "not_applicable", "failed"],
    selection: ActorSelection,
    scene: Scene,
    points: tuple[ResolvedPoint, ...] = (),
    error: ProtocolError | None = None,
) -> TargetResolution:
    return TargetResolution(
        status=status,
        resolver_version=RESOLVER_VERSION,
        manifest=scene.manifest,
        manifest_hash=content_hash(scene.manifest),
        selection=selection.model_dump(mode="json", by_alias=True),
        resolved_points=points,
        error=error,
    )
