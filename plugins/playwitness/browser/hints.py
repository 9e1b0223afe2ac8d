"""What a scout may know of a page beyond its picture. It guides the search and proves nothing."""

from typing import Literal, NamedTuple

from pydantic import Field

from playwitness_contracts.base import Record
from playwitness_contracts.recording import Box


class Element(Record):
    """Something on the screen that invites input."""

    kind: Literal["button", "handle", "field", "canvas"]
    box: Box
    label: str
    looks: str
    """Its classes and background: equal for elements that look alike."""


class Thing(NamedTuple):
    """A small element, or a shape on a 2D canvas."""

    look: int
    """Equal for things of one colour, image or class."""
    box: Box


class Hints(Record):
    controls: tuple[Element, ...] = ()
    canvases: tuple[Box, ...] = ()
    listens: frozenset[str] = frozenset()
    """The input event types that the game listens to."""
    scrolls: tuple[Literal["up", "down"], ...] = ()
    page_height: int = 0
    labels_below: tuple[str, ...] = ()
    """Of the buttons that are below the window."""
    rows: dict[int, int] = Field(default_factory=dict)
    """For each band of the screen, a digest of the elements in it."""
    busy: bool = False
    """A timeout or an animation is about to end."""
    state: str = ""
    """What the game's own state hook claims."""
    webgl: bool = False
    has_focused_button: bool = False
    things: tuple[Thing, ...] = ()
    """In the order of drawing. Those that make up a background are left out."""
    drawing: int = 0
    """A digest of what was last drawn on the 2D canvases; 0 if no drawing was seen."""
