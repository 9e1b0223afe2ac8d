"""Ways of playing a game in real time. Each yields actions for as long as it has any."""

import random
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial

from playwitness.actors.aiming import Chase, Seek, pause, type_words
from playwitness.actors.jumping import flap, leap
from playwitness.actors.keys import ARROWS, headings, named_keys
from playwitness.actors.moves import DIRECTIONS, drag, tap
from playwitness.actors.scout import Trial
from playwitness.actors.view import MOVES, PRESSES, RELEASES, View, middle
from playwitness.vision.words import Vocabulary
from playwitness_contracts.actions import Action, Key, Tap

Style = Callable[[Trial, random.Random], Iterator[Action]]

BUTTONS = ("Space", "Enter")
LONGEST_CHARGE_QUANTA = 3


def styles_for(view: View, words: Vocabulary, *, is_still: bool) -> list[Style]:
    """Those that the page can hear, the likeliest first. A still game moves only when told to."""
    keys = named_keys(view.prose) if view.takes_keys else {}
    named = [key for key, is_named in keys.items() if is_named]
    by_keys = _key_styles(named, is_still) if keys else []
    by_pointer = _pointer_styles(view, has_keys=bool(keys))
    found = [*by_keys, *by_pointer] if named else [*by_pointer[:1], *by_keys, *by_pointer[1:]]
    if words.says("hold", view.prose):
        x, y = middle(view.field)
        found.insert(
            0, partial(_charge, Key(keys=("Space",)) if "Space" in named else Tap(x=x, y=y))
        )
    if keys and words.says("typing", view.prose):
        found.insert(0, type_words)
    return found


def _key_styles(named: Sequence[str], is_still: bool) -> list[Style]:
    moving = [key for key in named if key not in BUTTONS] or list(ARROWS)
    button = Key(keys=(next((key for key in BUTTONS if key in named), "Space"),))
    steering: list[Style] = [
        Seek(headings(named), fires="Space" in named),
        partial(_keys, moving),
        partial(_keys, [*moving, "Space"]),
    ]
    if is_still:
        return [partial(_wander, moving), *steering[1:], partial(_rhythm, button)]
    pressing: list[Style] = [partial(way, button) for way in (flap, leap, _rhythm)]
    is_one_button = bool(named) and set(named) <= set(BUTTONS)
    return [*pressing, *steering] if is_one_button else [*steering, *pressing]


def _pointer_styles(view: View, *, has_keys: bool) -> list[Style]:
    found: list[Style] = []
    if view.hears(PRESSES | MOVES | {"click"}):
        press = tap(middle(view.field))
        found += [Chase(), *([] if has_keys else [partial(flap, press)]), partial(_rhythm, press)]
    if view.hears(RELEASES) and view.hears(PRESSES) and not has_keys:
        found.append(_swipes)
    return found


def _keys(keys: Sequence[str], trial: Trial, chance: random.Random) -> Iterator[Action]:
    quantum = trial.stage.clock.quantum_ms
    while True:
        key, hold = chance.choice(keys), chance.choice((80, quantum))
        for _ in range(chance.choice((1, 1, 1, 2, 4))):
            fires = "Space" in keys and key != "Space" and chance.random() < 0.6
            yield Key(keys=(key, "Space") if fires else (key,), hold_ms=min(hold, quantum))


def _wander(keys: Sequence[str], trial: Trial, chance: random.Random) -> Iterator[Action]:
    """The key least tried in this very scene, which gets through a maze and fills a board."""
    tried: Counter[tuple[Hashable, str]] = Counter()
    while True:
        scene = trial.scene
        key = min(keys, key=lambda each: tried[scene, each] + chance.random())
        tried[scene, key] += 1
        yield Key(keys=(key,))


def _rhythm(action: Action, trial: Trial, chance: random.Random) -> Iterator[Action]:
    rest = chance.choice((0, 0.2, 0.5))
    while True:
        while chance.random() < rest:
            yield pause(trial, chance.randrange(100, trial.stage.clock.quantum_ms + 1, 50))
        yield action


def _charge(press: Key | Tap, trial: Trial, chance: random.Random) -> Iterator[Action]:
    while True:
        if quanta := chance.randrange(LONGEST_CHARGE_QUANTA + 1):
            yield press.model_copy(update={"keep_down": True})
            yield from [pause(trial)] * (quanta - 1)
        yield press.model_copy(update={"hold_ms": chance.randint(17, trial.stage.clock.quantum_ms)})
        yield from [pause(trial)] * 2


def _swipes(trial: Trial, chance: random.Random) -> Iterator[Action]:
    view = trial.view
    (x, y), reach = middle(view.field), min(view.field[2:]) / 3
    while True:
        dx, dy = chance.choice(list(DIRECTIONS.values()))
        yield drag(view.viewport, (x, y), (x + dx * reach, y + dy * reach))
