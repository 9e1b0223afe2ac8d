"""Ways of playing with one button: flap through the next gap, or leap the next obstacle."""

import random
from collections.abc import Generator, Iterator
from itertools import pairwise

from playwitness.actors.aiming import moving_things, pause
from playwitness.actors.scout import Trial
from playwitness.actors.tracking import NUDGE
from playwitness.browser.hints import Thing
from playwitness.vision.boxes import area, centre, shared_area
from playwitness_contracts.actions import MIN_QUANTUM_MS, Action

LEADS_MS = (60, 320)
"""How long before an obstacle arrives a leap may have to begin."""
TEST_JUMPS = 4
"""The first may fall in an intro."""
WATCH_MS = 300
"""An obstacle must be seen twice to have a speed, and may cross the screen in a second."""


def flap(press: Action, trial: Trial, chance: random.Random) -> Iterator[Action]:
    """Ends if the press sends nothing up and down."""
    jumper = yield from _find_jumper(press, trial)
    slack = chance.uniform(0, 0.3)
    while jumper and (me := _find_again(trial, jumper)):
        top, bottom = _next_gap(trial, me)
        is_low = centre(me.box)[1] > top + (0.5 + slack) * (bottom - top)
        yield press if is_low else pause(trial, 0)


def leap(press: Action, trial: Trial, chance: random.Random) -> Iterator[Action]:
    """Ends likewise."""
    jumper = yield from _find_jumper(press, trial)
    lead = chance.uniform(*LEADS_MS)
    while jumper and (me := _find_again(trial, jumper)):
        wait = _time_to_obstacle(trial, me) - lead
        yield press if wait < MIN_QUANTUM_MS / 2 else pause(trial, min(wait, WATCH_MS))


def _find_jumper(press: Action, trial: Trial) -> Generator[Action, None, Thing | None]:
    for _ in range(TEST_JUMPS):
        yield press
        yield pause(trial, 0)
        if upright := [t for t, (x, y) in moving_things(trial).items() if abs(x) <= NUDGE < abs(y)]:
            return max(upright, key=lambda thing: area(thing.box))
    return None


def _find_again(trial: Trial, jumper: Thing) -> Thing | None:
    alike = (thing for thing in trial.session.hints.things if thing.look == jumper.look)
    return min(alike, key=lambda thing: abs(thing.box[0] - jumper.box[0]), default=None)


def _time_to_obstacle(trial: Trial, me: Thing) -> float:
    left, top, width, height = me.box
    took = trial.turns[-1].step.time_advance.requested_budget_ms
    return min(
        (
            (x - left - width) / -way[0] * took
            for (_, (x, y, _, h)), way in moving_things(trial).items()
            if way[0] < -NUDGE and x > left and h > height / 3 and top - h < y < top + height
        ),
        default=float("inf"),
    )


def _next_gap(trial: Trial, me: Thing) -> tuple[int, int]:
    hints = trial.session.hints
    window = (0, 0, trial.stage.viewport.width, trial.stage.viewport.height)
    _, top, _, height = max(hints.canvases, key=area, default=window)
    walls = [
        box
        for _, box in moving_things(trial)
        if box[0] + box[2] > me.box[0]
        and not shared_area(box, me.box)
        and box[3] > max(box[2], 2 * me.box[3])
    ]
    left, _, width, _ = min(walls, default=me.box)
    spans = [(y, y + h) for _, (x, y, w, h) in hints.things if (x, w) == (left, width)]
    edges = sorted([(top, top), *(spans if walls else ()), (top + height, top + height)])
    return max(((a[1], b[0]) for a, b in pairwise(edges)), key=lambda gap: gap[1] - gap[0])
