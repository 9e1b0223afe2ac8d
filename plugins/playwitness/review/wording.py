"""Records in a few plain words. The results are text: escape them for wherever they go."""

import json

from playwitness_contracts.actions import Action, Drag, Key, Move, Scroll, Tap, Text, Wait
from playwitness_contracts.recording import Fault, Viewport

SUBTYPES = {
    "floor_gate": "The game fails to load, run or draw",
    "hang": "The game freezes",
    "crash": "The game crashes the page",
    "proof_obligation_failed": "The game breaks a rule of its genre",
    "off_brief": "The game is not what the brief asks for",
    "business_event_contradiction": "The game reports something that did not happen",
    "proof_missing": "Part of the game was never seen",
    "interaction_unresolved": "No input had an effect of its own",
    "evidence_contradiction": "The events and the screen disagree",
    "judge_semantic_conflict": "The judges disagree",
    "roll_conflict": "The two rolls disagree",
    "not_reproduced": "A failure did not recur",
    "nondeterministic": "Identical runs gave different pictures",
    "gate_failed": "The game fails a gate",
    "gate_undecided": "A gate could not be shown to hold",
    "gate_blocked": "A gate blocked the game",
    "profile_contract_error": "The game's profile or manifest cannot be used",
    "event_contract_error": "The game reports an invalid event",
    "registry_error": "A profile or plugin cannot be used",
    "dependency_unpinned": "A library is not pinned",
    "artifact_unreadable": "The game's files cannot be read",
    "environment_error": "The machine or the browser failed",
}
FAULTS = {
    "exception": "The game throws an error",
    "boot_error": "The game does not boot",
    "unloadable": "The game does not load",
    "blank": "The game draws nothing",
}
"""What `floor_gate` comes to, where the fault is at hand."""


def describe_subtype(subtype: str) -> str:
    """A subtype that is not listed, such as a plugin's, is its own name in words."""
    return SUBTYPES.get(subtype, subtype.replace("_", " ").capitalize())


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
