"""Records in a few plain words. The results are text: escape them for wherever they go."""

import json

from playwitness_contracts.actions import Action, Drag, Key, Move, Scroll, Tap, Text, Wait
from playwitness_contracts.recording import Fault, Viewport


def describe_action(action: Action) -> str:
    match action:
        case Tap():
            place = f"({action.x}, {action.y})"
            return f"hold down at {place}" if action.keep_down else f"tap {place}{_held(action)}"
        case Drag():
            via = f" through {len(action.via)} points" if action.via else ""
            return f"drag ({action.x}, {action.y}){via} to ({action.to_x}, {action.to_y})"
        case Move():
            return f"move the pointer to ({action.x}, {action.y})"
        case Key():
            keys = " + ".join("Space" if key == " " else key for key in action.keys)
            return f"hold down {keys}" if action.keep_down else f"press {keys}{_held(action)}"
        case Scroll():
            return f"scroll {action.direction}"
        case Text():
            return f"type {json.dumps(action.text, ensure_ascii=False)}"
        case Wait():
            return f"wait {action.ms} ms"


def describe_viewport(viewport: Viewport) -> str:
    controls = "touch" if viewport.touch else "mouse and keyboard"
    return f"{viewport.width}x{viewport.height} with {controls}"


def describe_place(fault: Fault) -> str:
    """Such as `game.js:12 in update`. Empty when the browser did not say."""
    line = f":{fault.line}" if fault.line else ""
    parts = (fault.file and f"{fault.file}{line}", fault.function and f"in {fault.function}")
    return " ".join(filter(None, parts))


def _held(action: Tap | Key) -> str:
    usual = type(action).model_fields["hold_ms"].default
    return "" if action.hold_ms == usual else f" for {action.hold_ms} ms"
