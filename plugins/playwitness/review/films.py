"""A take as the player shows it: each frame, what led to it, and the input made on it."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import accumulate, groupby

from playwitness.review.wording import describe_action
from playwitness_contracts.actions import Action, Drag, Key, Move, Scroll, Tap, Text
from playwitness_contracts.decision import Roll
from playwitness_contracts.events import Event
from playwitness_contracts.recording import Fault, Frame, Take, Viewport, action_id

RINGS_ACROSS = 48
"""A pointer's ring has this share of the frame's longer side as its radius: about a fingertip."""
KEYCAPS = {" ": "Space", "ArrowLeft": "←", "ArrowUp": "↑", "ArrowRight": "→", "ArrowDown": "↓"}


@dataclass(frozen=True)
class Still:
    id: str
    number: int
    """How many actions came before it."""
    seconds: float
    frame: Frame | None
    action: Action | None
    next_action: Action | None
    events: tuple[Event, ...]
    fault: Fault | None
    is_cited: bool


@dataclass(frozen=True)
class Film:
    roll_id: int
    take: Take
    stills: tuple[Still, ...]

    @property
    def viewport(self) -> Viewport:
        return self.take.recording.viewport

    @property
    def device(self) -> str:
        return "Phone" if self.viewport.touch else "Desktop"

    @property
    def last_drawn(self) -> Still:
        return next((each for each in reversed(self.stills) if each.frame), self.stills[0])

    @property
    def steps(self) -> list[tuple[Action, int, Still]]:
        """Each run of equal actions, with its length and the still that it begins on."""
        runs = groupby(self.stills, key=lambda still: still.next_action)
        found = ((action, list(stills)) for action, stills in runs)
        return [(action, len(stills), stills[0]) for action, stills in found if action]

    def after(self, action: str) -> Still:
        return next(each for each in self.stills[1:] if action_id(each.number - 1) == action)


def films(roll: Roll, takes: tuple[Take, ...]) -> list[Film]:
    return [Film(roll.roll_id, take, _stills(roll, at, take)) for at, take in enumerate(takes)]


def trace(action: Action | None, viewport: Viewport) -> str:
    """An SVG path of where the pointer went, with a ring where it began."""
    if not isinstance(action, Tap | Drag | Move):
        return ""
    radius = max(viewport.width, viewport.height) // RINGS_ACROSS
    arc = f"a{radius} {radius} 0 1 0"
    ring = f"M{action.x - radius} {action.y}{arc} {2 * radius} 0{arc} {-2 * radius} 0"
    way = [*action.via, (action.to_x, action.to_y)] if isinstance(action, Drag) else []
    return f"{ring}M{action.x} {action.y}h0" + "".join(f"L{x} {y}" for x, y in way)


def keycap(action: Action | None) -> str:
    """A label for an input that has no place on the screen. It is short, to hide little."""
    if isinstance(action, Key):
        return " + ".join(KEYCAPS.get(key, key) for key in action.keys)
    return describe_action(action) if isinstance(action, Text | Scroll) else ""


def _stills(roll: Roll, index: int, take: Take) -> tuple[Still, ...]:
    recording, steps = take.recording, take.recording.steps
    events: dict[str | None, list[Event]] = defaultdict(list)
    for event in roll.events if recording.viewport == roll.viewport else ():
        events[event.action_id].append(event)
    cited = {ref.event_ref for each in roll.proof_obligations for ref in each.sequence_refs}
    ids = [None, *(step.action_id for step in steps)]
    frames = [recording.boot_frame, *(step.frame for step in steps)]
    actions = [None, *recording.actions, None]
    times = list(accumulate((step.time_advance.requested_budget_ms for step in steps), initial=0))
    fault = roll.floor.fault if roll.floor.take == index else None
    # An action that never finished has no frame, so its fault goes on the last that there is.
    failed = ids.index(fault.action_id) if fault and fault.action_id in ids else len(steps)
    return tuple(
        Still(
            id=f"still-{roll.roll_id}-{index}-{number}",
            number=number,
            seconds=times[number] / 1000,
            frame=frames[number],
            action=actions[number],
            next_action=actions[number + 1],
            events=tuple(events[name]),
            fault=fault if number == failed else None,
            is_cited=any(event.seq in cited for event in events[name]),
        )
        for number, name in enumerate(ids)
    )
