"""Ways of playing a game that moves by itself. Each yields actions for as long as it is asked."""

import random
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import cv2
import numpy as np

from playwitness.actors.keys import ARROWS, named_keys
from playwitness.actors.moves import DIRECTIONS, drag, label_promise, tap
from playwitness.actors.scout import Scout, Trial
from playwitness.actors.view import KEYS, MOVES, PRESSES, RELEASES, View, middle
from playwitness.vision.boxes import contains
from playwitness.vision.compare import changed_mask, grow
from playwitness.vision.pictures import Image
from playwitness_contracts.actions import Action, Key, Wait
from playwitness_contracts.targets import Point

Style = Callable[[Trial, random.Random], Iterator[Action]]

THING_PIXELS = range(30, 30000)
"""The size of a change that may be a ball, a target or a falling prize."""
BUTTONS = ("Space", "Enter")


def styles_for(scout: Scout, view: View) -> dict[str, Style]:
    """Those that the page can hear, the likeliest first."""
    keys = named_keys(view.prose) if view.hears(KEYS) and not view.viewport.touch else {}
    named = [key for key, is_named in keys.items() if is_named]
    moving = [key for key in named if key not in BUTTONS] or list(ARROWS)
    found: dict[str, Style] = {}
    if keys:
        steer, press = partial(_keys, moving), partial(_rhythm, Key(keys=("Space",)))
        found = {"steer": steer, "press": press}
        if named and set(named) <= set(BUTTONS):
            found = {"press": partial(_rhythm, Key(keys=(named[0],))), "steer": steer}
        found["steer and fire"] = partial(_keys, [*moving, "Space"])
    if view.hears(PRESSES | MOVES | {"click"}):
        chase: dict[str, Style] = {"chase": partial(_chase, scout)}
        found = {**found, **chase} if named else {**chase, **found}
        found["tap"] = partial(_rhythm, tap(middle(view.field)))
    if view.hears(RELEASES) and view.hears(PRESSES) and (view.viewport.touch or not keys):
        found["swipe"] = _swipes
    return found


def _pause(trial: Trial) -> Wait:
    return Wait(ms=trial.stage.clock.quantum_ms)


def _keys(keys: Sequence[str], trial: Trial, chance: random.Random) -> Iterator[Action]:
    quantum = trial.stage.clock.quantum_ms
    while True:
        key, hold = chance.choice(keys), chance.choice((80, quantum))
        for _ in range(chance.choice((1, 1, 1, 2, 4))):
            fires = "Space" in keys and key != "Space" and chance.random() < 0.6
            yield Key(keys=(key, "Space") if fires else (key,), hold_ms=min(hold, quantum))


def _rhythm(action: Action, trial: Trial, chance: random.Random) -> Iterator[Action]:
    rest = chance.choice((0, 0.2, 0.5))
    while True:
        yield action
        while chance.random() < rest:
            yield Wait(ms=chance.randrange(100, trial.stage.clock.quantum_ms + 1, 50))


def _swipes(trial: Trial, chance: random.Random) -> Iterator[Action]:
    view = trial.view
    (x, y), reach = middle(view.field), min(view.field[2:]) / 3
    while True:
        dx, dy = chance.choice(list(DIRECTIONS.values()))
        yield drag(view.viewport, (x, y), (x + dx * reach, y + dy * reach))


def _chase(scout: Scout, trial: Trial, chance: random.Random) -> Iterator[Action]:
    """Tap whatever has just moved or appeared. The pointer goes there too, as a paddle needs."""
    before: Image | None = None
    while True:
        view = trial.view
        image = trial.stage.pictures.image(view.picture or trial.session.picture())
        menus = [
            spot.box for spot in view.spots if not 0 <= label_promise(scout.words, spot.label) < 1
        ]
        texts = [line.box for line in view.text if any(each.isalnum() for each in line.text)]
        things = [
            point
            for point in (_arrivals(before, image) if before is not None else ())
            if not any(contains(box, (*point, 1, 1)) for box in (*menus, *texts))
        ]
        yield tap(chance.choice(things[:2])) if things else _pause(trial)
        before = image


def _arrivals(before: Image, after: Image) -> list[Point]:
    """The places that changed and now show something, the most eventful first."""
    changed = grow(changed_mask(before, after), 3).view(np.uint8)
    found = []
    for left, top, width, height, pixels in cv2.connectedComponentsWithStats(changed)[2][
        1:60
    ].tolist():
        place = slice(top, top + height), slice(left, left + width)
        gain = float(after[place].std(axis=(0, 1)).sum() - before[place].std(axis=(0, 1)).sum())
        if pixels in THING_PIXELS and gain > -4:
            found.append((gain * min(pixels, 1500), middle((left, top, width, height))))
    return [point for _, point in sorted(found, reverse=True)]
