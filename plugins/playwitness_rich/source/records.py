"""What the source checks are told, and what they answer."""

from typing import Annotated, Literal

from pydantic import Field

from playwitness_contracts.base import Record

SourceCheck = Literal["play_scene", "synchronous_events", "revision", "first_tap"]
Name = Annotated[str, Field(pattern=r"^[\w$#]+$")]
DottedName = Annotated[str, Field(pattern=r"^[\w$#]+(\.[\w$#]+)*$")]
"""The end of a callee: `playwitness.event` matches `window.playwitness?.event`."""


class SourceNames(Record):
    """What a game calls the things that the checks look for."""

    create_play_scene: Name = "createPlayScene"
    bind_input: Name = "bindInput"
    tick: Name = "tick"
    handle_normalized_input: Name = "handleNormalizedInput"
    handle_tap: Name = "handleTap"
    update: Name = "update"
    emit: DottedName = "playwitness.event"
    input_events: tuple[str, ...] = Field(
        default=("puzzle.move-applied", "puzzle.swap-committed", "puzzle.match-formed"),
        min_length=1,
    )
    schedulers: tuple[DottedName, ...] = (
        "setTimeout",
        "setInterval",
        "requestAnimationFrame",
        "timerScheduler.schedule",
        "timerScheduler.after",
        "timerScheduler.every",
        "timerScheduler.sequence",
    )
    revision_event: str = "puzzle.swap-committed"
    revision_before: Name = "boardRevisionBefore"
    revision_after: Name = "boardRevisionAfter"
    render: Name = "render"
    selection: tuple[Name, ...] = Field(
        default=("selection", "selected", "selectedCell"), min_length=1
    )
    draw_selection_overlay: Name = "drawSelectionOverlay"


class Violation(Record):
    rule: str
    line: int
    """Counted from 1. Something that is absent from the whole file is reported on line 1."""
    message: str


class SourceReport(Record):
    ok: bool
    violations: tuple[Violation, ...]
