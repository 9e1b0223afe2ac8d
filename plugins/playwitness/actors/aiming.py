"""Ways of playing that watch the screen: tap what moves, steer at it, or type it."""

import math
import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import cv2
import numpy as np

from playwitness.actors.moves import label_promise, tap
from playwitness.actors.scout import Trial
from playwitness.actors.tracking import Avatar, Vector, find_avatar, shifts
from playwitness.actors.view import middle
from playwitness.browser.hints import Thing
from playwitness.vision.boxes import centre, contains, padded
from playwitness.vision.compare import changed_mask, grow
from playwitness.vision.pictures import Image
from playwitness.witness.readout import scores
from playwitness_contracts.actions import MIN_QUANTUM_MS, Action, Key, Text, Wait
from playwitness_contracts.recording import Box

TEST_HOLD_MS = 150
THING_PIXELS = range(30, 30000)
"""The size of a change that may be a ball, a target or a falling prize."""
WORTH_OF_A_HIT = 4
"""In taps that earned nothing."""


def pause(trial: Trial, ms: float = math.inf) -> Wait:
    return Wait(ms=round(min(max(ms, MIN_QUANTUM_MS), trial.stage.clock.quantum_ms)))


def moving_things(trial: Trial) -> dict[Thing, Vector]:
    return shifts(*trial.turns[-2:]) if len(trial.turns) > 1 else {}


class Chase:
    """Taps what has just moved or appeared. The pointer goes there too, as a paddle needs."""

    def __init__(self) -> None:
        self._misses: Counter[int] = Counter()

    def __call__(self, trial: Trial, chance: random.Random) -> Iterator[Action]:
        words, before = trial.scout.words, None
        while True:
            hints, things = trial.session.hints, list(moving_things(trial))
            if trial.needs_screenshots:
                image = trial.stage.pictures.image(trial.view.picture or trial.session.picture())
                things, before = _arrivals(before, image), image
            barred = [c.box for c in hints.controls if not 0 <= label_promise(words, c.label) < 1]
            barred += [line.box for line in trial.text if len(line.text) > 3]
            things = [t for t in things if not any(_covers(box, t) for box in barred)]
            if not things:
                yield pause(trial)
                continue
            thing = min(things, key=lambda each: self._misses[each.look] + 2 * chance.random())
            had = scores(trial.text, words)
            self._misses[thing.look] += 1
            yield tap(middle(thing.box))
            has_hit = any(n > had.get(label, n) for label, n in scores(trial.text, words).items())
            self._misses[thing.look] -= WORTH_OF_A_HIT * has_hit


def _covers(box: Box, thing: Thing) -> bool:
    return contains(box, (*middle(thing.box), 1, 1))


def _arrivals(before: Image | None, after: Image) -> list[Thing]:
    """Where no drawing can be followed: the two most eventful places that now show something."""
    if before is None:
        return []
    changed = grow(changed_mask(before, after), 3).view(np.uint8)
    found = []
    for *box, pixels in cv2.connectedComponentsWithStats(changed)[2][1:60].tolist():
        left, top, width, height = box
        place = slice(top, top + height), slice(left, left + width)
        gain = float(after[place].std(axis=(0, 1)).sum() - before[place].std(axis=(0, 1)).sum())
        if pixels in THING_PIXELS and gain > -4:
            found.append((gain * min(pixels, 1500), Thing(0, (left, top, width, height))))
    return [thing for _, thing in sorted(found, reverse=True)[:2]]


class Seek:
    """Learns which thing the keys steer, then steers it at others. Ends if there is none."""

    def __init__(self, headings: Mapping[str, Vector], fires: bool) -> None:
        self._headings, self._fires = headings, fires
        self._avatar: Avatar | None = None

    def __call__(self, trial: Trial, chance: random.Random) -> Iterator[Action]:
        if self._avatar is None:
            yield pause(trial, 0)
            # Once round, which a snake survives.
            yield from (Key(keys=(key,), hold_ms=TEST_HOLD_MS) for key in self._headings)
            yield pause(trial)
            self._avatar = find_avatar(trial.turns[-len(self._headings) - 2 :], self._headings)
        wanted, heading = None, None
        while (avatar := self._avatar) and (me := avatar.among(trial.session.hints.things)):
            others = _others(trial, me)
            if all(thing.look != wanted for thing in others):
                wanted = _rare_look(others, chance)
            if len(avatar.axes) == 1:
                gap = _way_to_meet(me, avatar.axes[0], moving_things(trial), others)
            else:
                gap = _way_to_nearest(me, [thing for thing in others if thing.look == wanted])
            action, heading = self._steer(trial, avatar, me, gap, heading)
            yield action

    def _steer(
        self, trial: Trial, avatar: Avatar, me: Thing, gap: Vector, heading: Vector | None
    ) -> tuple[Action, Vector | None]:
        reach = {key: gap[0] * x + gap[1] * y for key, (x, y) in self._headings.items()}
        far = {key: way for key, way in reach.items() if way > min(me.box[2:]) / 2}
        ways = {self._headings[key]: key for key in far}
        if avatar.glides and heading:
            if heading in ways or not ways:
                return pause(trial, far.get(ways.get(heading, ""), 0) / avatar.speed), heading
            # It cannot turn on the spot, so it goes round.
            turns = [key for key, way in self._headings.items() if _is_across(way, heading)]
            key = max(turns, key=reach.__getitem__)
        elif far:
            key = max(far, key=far.__getitem__)
        else:
            return Key(keys=("Space",)) if self._fires else pause(trial), heading
        hold = round(min(max(reach[key] / avatar.speed, 17), trial.stage.clock.quantum_ms))
        keys = (key, "Space") if self._fires and not avatar.glides else (key,)
        return Key(keys=keys, hold_ms=hold), self._headings[key]


def _is_across(a: Vector, b: Vector) -> bool:
    return a[0] * b[0] + a[1] * b[1] == 0


def _others(trial: Trial, me: Thing) -> list[Thing]:
    """What is on the field, and is neither a part of the avatar nor a caption."""
    hints = trial.session.hints
    captions = [line.box for line in trial.text if len(line.text) > 3]
    taken = [padded(me.box, 4), *captions, *(c.box for c in hints.controls if c.label)]
    return [
        thing
        for thing in hints.things
        if thing.look != me.look
        and not any(_covers(box, thing) for box in taken)
        and (not hints.canvases or any(contains(box, thing.box) for box in hints.canvases))
    ]


def _rare_look(things: Sequence[Thing], chance: random.Random) -> int | None:
    """A prize is rarer than a wall."""
    counts = Counter(thing.look for thing in things)
    weights = [count**-2 for count in counts.values()]
    return chance.choices(list(counts), weights)[0] if counts else None


def _way_to_nearest(me: Thing, things: Sequence[Thing]) -> Vector:
    x, y = centre(me.box)
    ways = [(u - x, v - y) for u, v in (centre(thing.box) for thing in things)]
    return min(ways, key=lambda way: math.hypot(*way), default=(0, 0))


def _way_to_meet(
    me: Thing, axis: int, moving: Mapping[Thing, Vector], others: Sequence[Thing]
) -> Vector:
    """Along one axis, to where the next thing will arrive; else to the nearest that moves."""
    here, arrivals = centre(me.box), []
    for thing in filter(moving.__contains__, others):
        place, speed = centre(thing.box), moving[thing]
        nearing = (here[1 - axis] - place[1 - axis]) / (speed[1 - axis] or math.inf)
        lead = speed[axis] * min(max(nearing, 0), 2)
        way = place[axis] + lead - here[axis]
        arrivals.append((nearing <= 0, nearing if nearing > 0 else abs(way), way))
    way = min(arrivals)[-1] if arrivals else 0
    return (0, way) if axis else (way, 0)


def type_words(trial: Trial, chance: random.Random) -> Iterator[Action]:
    """Types a word that was not on the first screen, the lowest first."""
    known = {line.text for line in trial.turns[0].text_before} if trial.turns else set()
    while True:
        words = [t for t in trial.text if t.text.isalpha() and t.text not in known]
        if word := max(words, key=lambda line: line.box[1], default=None):
            yield Text(text=word.text[:32])
            if any(line.text == word.text for line in trial.text):
                yield Key(keys=(chance.choice(("Enter", "Space")),))
        else:
            yield pause(trial)
