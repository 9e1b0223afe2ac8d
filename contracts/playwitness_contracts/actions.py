"""What a player can do. Coordinates are CSS pixels from the window's top left corner."""

from typing import Annotated, Literal

from pydantic import Field

from playwitness_contracts.base import Record

QUANTUM_MS = 600
MIN_QUANTUM_MS = 100

Duration = Annotated[int, Field(ge=MIN_QUANTUM_MS, le=QUANTUM_MS)]
Pixel = Annotated[int, Field(ge=0)]
ActionType = Literal["tap", "drag", "move", "key", "scroll", "text", "wait"]


class Aim(Record):
    """Why the actor chose a point. It is kept in the ledger and never shown to a judge."""

    source: Literal["target", "text", "element", "script"]
    label: str = ""


class Tap(Record):
    type: Literal["tap"] = "tap"
    x: Pixel
    y: Pixel
    hold_ms: Annotated[int, Field(ge=17, le=QUANTUM_MS)] = 50
    keep_down: bool = False
    """Stay pressed, for a long press. The next tap holds on and then lets go."""


class Drag(Record):
    type: Literal["drag"] = "drag"
    x: Pixel
    y: Pixel
    to_x: Pixel
    to_y: Pixel
    via: Annotated[tuple[tuple[Pixel, Pixel], ...], Field(max_length=30)] = ()
    """Points to pass through. With none, the drag is straight."""


class Move(Record):
    type: Literal["move"] = "move"
    x: Pixel
    y: Pixel


class Key(Record):
    """One or two keys, by their `KeyboardEvent.key` or `code`, such as `a` or `ArrowLeft`."""

    type: Literal["key"] = "key"
    keys: Annotated[tuple[str, ...], Field(min_length=1, max_length=2)]
    hold_ms: Annotated[int, Field(ge=17, le=QUANTUM_MS)] = 100
    keep_down: bool = False
    """Leave the keys down until a later key action names them again."""


class Scroll(Record):
    type: Literal["scroll"] = "scroll"
    direction: Literal["up", "down", "left", "right"]


class Text(Record):
    type: Literal["text"] = "text"
    text: Annotated[str, Field(min_length=1, max_length=32)]


class Wait(Record):
    type: Literal["wait"] = "wait"
    ms: Duration = QUANTUM_MS


Action = Annotated[Tap | Drag | Move | Key | Scroll | Text | Wait, Field(discriminator="type")]

INPUT_TYPES: frozenset[ActionType] = frozenset({"tap", "drag", "key", "text"})
"""The actions that can have an effect. Hovering and scrolling are the browser's work."""


class Planned(Record):
    """An action as the actor hands it over."""

    action: Action
    aim: Aim | None = None
