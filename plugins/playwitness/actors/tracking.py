"""Follows things from one turn to the next: which move, and which one the keys steer."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from playwitness.actors.scout import Turn
from playwitness.browser.hints import Thing
from playwitness.vision.boxes import area, centre, overlap
from playwitness_contracts.actions import Key

Vector = tuple[float, float]

NUDGE = 2
"""Pixels. A smaller shift is rounding, or a sprite that wobbles."""
SAME_PLACE = 0.2
SPECK = 10
"""Pixels. Stars and sparks are smaller."""


@dataclass(frozen=True)
class Avatar:
    look: int
    axes: tuple[int, ...]
    """Those along which it obeys: 0 is across, 1 is down."""
    speed: float
    """Pixels a millisecond."""
    glides: bool
    """It goes on without a key, as a snake does."""

    def among(self, things: Sequence[Thing]) -> Thing | None:
        """The first drawn, which of a snake is its head."""
        return next((thing for thing in things if thing.look == self.look), None)


def shifts(before: Turn, after: Turn) -> dict[Thing, Vector]:
    """Each thing that moved or appeared, and how far it is from the nearest of its look before."""
    known, places = set(before.hints.things), defaultdict(list)
    for thing in before.hints.things:
        places[thing.look].append(centre(thing.box))
    found = {}
    for thing in (each for each in after.hints.things if each not in known):
        here = centre(thing.box)
        was = min(places[thing.look], key=lambda place: math.dist(place, here), default=here)
        found[thing] = here[0] - was[0], here[1] - was[1]
    return found


def anything_darts(before: Turn, after: Turn) -> bool:
    """Whether a thing is where none like it was. Scenery drifts, and pieces only pulse."""
    return any(
        min(box[2:]) > SPECK
        and all(overlap(box, old.box) < SAME_PLACE for old in before.hints.things)
        for _, box in shifts(before, after)
    )


def find_avatar(turns: Sequence[Turn], headings: Mapping[str, Vector]) -> Avatar | None:
    """The thing that went both ways along an axis as the keys of these turns told it to.

    The first turn only shows where things stood, and the last is a wait.
    """
    firsts = [{t.look: t for t in reversed(turn.hints.things)} for turn in turns]
    found = []
    for look in set(firsts[0]).intersection(*firsts):
        places = [centre(each[look].box) for each in firsts]
        moves = [(b[0] - a[0], b[1] - a[1]) for a, b in pairwise(places)]
        if avatar := _obeying(look, list(zip(turns[1:], moves, strict=True)), headings):
            found.append((len(avatar.axes), area(firsts[0][look].box), look, avatar))
    return max(found)[-1] if found else None


def _obeying(
    look: int, moves: Sequence[tuple[Turn, Vector]], headings: Mapping[str, Vector]
) -> Avatar | None:
    wait, drift = moves[-1]
    obeyed, paces = set(), []
    for turn, move in moves:
        if isinstance(key := turn.planned.action, Key):
            heading = headings[key.keys[0]]
            if (went := move[0] * heading[0] + move[1] * heading[1]) > NUDGE:
                obeyed.add(heading)
                paces.append(went / key.hold_ms)
    axes = tuple(n for n, (x, y) in enumerate([(1, 0), (0, 1)]) if {(x, y), (-x, -y)} <= obeyed)
    if not axes:
        return None
    glide = max(abs(drift[axis]) for axis in axes) / wait.step.time_advance.requested_budget_ms
    glides = len(axes) == 2 and glide > median(paces) / 4
    return Avatar(look, axes, glide if glides else median(paces), glides)
