"""The things that a player might try on a screen, each with how promising it is unseen."""

import math
import random
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from playwitness.actors.keys import named_keys
from playwitness.actors.view import KEYS, MOVES, PRESSES, RELEASES, Spot, View, middle
from playwitness.vision.boxes import area, contains
from playwitness.vision.words import Vocabulary
from playwitness.witness.menus import label_says
from playwitness_contracts.actions import (
    QUANTUM_MS,
    Action,
    Aim,
    Drag,
    Key,
    Planned,
    Scroll,
    Tap,
    Text,
    Wait,
)
from playwitness_contracts.recording import Box, Viewport
from playwitness_contracts.targets import Point

TAP_PROMISE = {
    "button": 2.0,
    "cell": 1.4,
    "region": 0.8,
    "surface": 1.0,
    "handle": 0.5,
    "text": 0.0,
    "field": -2.0,
}
DIRECTIONS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}
ASKED = 2.2
"""What a gesture gains when the screen's words ask for it."""
HOLDS_MS = (500, 900, 1200, 1500, 1800, 2200, 2700, 3400)
MAX_GESTURE_SPOTS = 8
MAX_MENU_ITEMS = 12
RANDOM_DRAGS = 40
WORDS_TO_TYPE = ("50", "apple", "Ada", "1")


@dataclass(frozen=True)
class Move:
    kind: str
    name: str
    """With `kind`, what the explorer learns about."""
    actions: tuple[Planned, ...]
    promise: float
    spots: tuple[Spot, ...] = ()
    end: Point | None = None
    """Where it drops something."""


def move(
    kind: str, name: str, promise: float, *actions: Action, spots: Sequence[Spot] = ()
) -> Move:
    aim = spots[0].aim if spots else Aim(source="target")
    planned = (Planned(action=each, aim=aim if hasattr(each, "x") else None) for each in actions)
    return Move(kind, name, tuple(planned), promise, tuple(spots))


def tap(point: Point) -> Tap:
    return Tap(x=point[0], y=point[1])


def drag(viewport: Viewport, *path: tuple[float, float]) -> Drag:
    (x, y), *via, (to_x, to_y) = (
        (min(max(round(x), 1), viewport.width - 2), min(max(round(y), 1), viewport.height - 2))
        for x, y in path
    )
    return Drag(x=x, y=y, to_x=to_x, to_y=to_y, via=tuple(via))


def tap_in_turn(kind: str, promise: float, spots: Sequence[Spot]) -> Move:
    planned = tuple(map(_tap_on, spots))
    return Move(kind, ">".join(spot.name for spot in spots), planned, promise, tuple(spots))


@lru_cache(maxsize=1024)  # On a board, each cell is in dozens of offers at every turn.
def _tap_on(spot: Spot) -> Planned:
    return Planned(action=tap(spot.point), aim=spot.aim)


def label_promise(words: Vocabulary, label: str) -> float:
    if label_says(words, label, "restart"):
        return -2.5
    if label_says(words, label, "start"):
        return -1.0 if words.says("instruction", label) else 3.0
    if len(label) < 16 and words.says("avoid", label):
        return -3.5
    return 0.7 if label_says(words, label, "continue") else 0.0


def taps(view: View, words: Vocabulary) -> Iterator[Move]:
    # Beside a board, a Start or a difficulty would only begin again.
    is_crowded = sum(spot.kind in ("button", "cell") for spot in view.spots) > MAX_MENU_ITEMS
    for spot in view.spots:
        is_drawn_button = spot.kind == "region" and 0 < len(spot.label) < 40
        named = label_promise(words, spot.label)
        promise = TAP_PROMISE[spot.kind] + 0.8 * is_drawn_button + 0.6 * _is_icon(spot)
        promise += -0.5 if is_crowded and named > 1 else named
        yield tap_in_turn(f"tap {spot.kind}", promise, [spot])


def plain_moves(
    view: View, words: Vocabulary, fresh: Collection[Spot], chance: random.Random
) -> Iterator[Move]:
    """Every single gesture that the page could hear. The `fresh` spots have just appeared."""
    yield from taps(view, words)
    yield from _waits(view)
    yield from _typing(view)
    for direction in view.hints.scrolls:
        yield move("scroll", direction, 0.6 * (direction == "down"), Scroll(direction=direction))
    if view.picture:
        left, top, width, height = view.field
        point = left + chance.randrange(width), top + chance.randrange(height)
        yield move("tap anywhere", "", -0.3, tap(point))
    yield from _timed_taps(view, words, chance)
    if view.hears(KEYS):
        yield from _key_presses(view)
    if view.hears(RELEASES) and view.hears(PRESSES):
        yield from _holds(view, words, chance)
        yield from _swipes(view, words)
    if view.hears(MOVES) or any(spot.kind == "handle" for spot in view.spots):
        yield from _drags(view, words, fresh, chance)
        yield from _rubs(view, words)
        yield from _slides(view, chance)


def _waits(view: View) -> Iterator[Move]:
    is_idle = not any(spot.kind in ("button", "cell", "handle") for spot in view.spots)
    yield move("wait", "short", 1.2 * is_idle + 0.6 * view.hints.busy - 0.2, Wait())
    yield move("wait", "long", 0.8 * is_idle - 0.6, *[Wait()] * 6)


def _typing(view: View) -> Iterator[Move]:
    for spot in (each for each in view.spots if each.kind == "field"):
        for text in WORDS_TO_TYPE:
            typed = (tap(spot.point), Text(text=text), Key(keys=("Enter",)))
            yield move("type", f"{spot.point} {text}", 2.5, *typed, spots=[spot])


def _key_presses(view: View) -> Iterator[Move]:
    for name, is_named in named_keys(view.prose).items():
        promise = (1.6 if is_named else 0.6) - 0.8 * view.viewport.touch
        yield move("key", name, promise, Key(keys=(name,)))


def _main_spots(view: View, words: Vocabulary) -> list[Spot]:
    """The few spots on which a slow gesture is worth trying."""
    fit = [s for s in view.spots if s.kind != "text" and label_promise(words, s.label) >= 0]
    fit = [spot for spot in fit if spot.kind != "region" or len(spot.label) < 24]
    fit.sort(key=lambda spot: (spot.kind in ("region", "cell"), -area(spot.box)))
    return fit[:MAX_GESTURE_SPOTS] or [Spot("surface", view.field, middle(view.field))]


def _timed_taps(view: View, words: Vocabulary, chance: random.Random) -> Iterator[Move]:
    if words.says("timing", view.prose):
        for spot in _main_spots(view, words):
            pause = Wait(ms=chance.randrange(100, QUANTUM_MS, 25))
            promise = TAP_PROMISE[spot.kind] - 0.3
            yield move("timed tap", spot.name, promise, pause, tap(spot.point), spots=[spot])


def _holds(view: View, words: Vocabulary, chance: random.Random) -> Iterator[Move]:
    asked = ASKED * words.says("hold", view.prose)
    for spot in _main_spots(view, words):
        promise = TAP_PROMISE[spot.kind] + asked + words.says("hold", spot.label) - 1.2
        for length in HOLDS_MS:
            actions = _long_press(spot.point, length + chance.randrange(100))
            yield move("hold", f"{spot.name} {length}", promise, *actions, spots=[spot])


def _long_press(point: Point, length_ms: int) -> list[Action]:
    x, y = point
    quanta, rest = divmod(length_ms, QUANTUM_MS)
    held: list[Action] = [Tap(x=x, y=y, keep_down=True), *(Wait() for _ in range(quanta))]
    return [*held[:quanta], Tap(x=x, y=y, hold_ms=max(rest, 17))]


def _swipes(view: View, words: Vocabulary) -> Iterator[Move]:
    promise = ASKED * words.says("drag", view.prose) - 0.2
    handles = [spot for spot in view.spots if spot.kind == "handle"]
    large = [spot for spot in _main_spots(view, words) if min(spot.box[2:]) > 90]
    reach = min(view.viewport.width, view.viewport.height) * 0.42
    for spot in {each.name: each for each in (*handles, *large)}.values():
        x, y = spot.point
        for name, (dx, dy) in DIRECTIONS.items():
            back = 0 if spot.kind == "handle" else min(spot.box[2:]) / 5
            path = (x - dx * back, y - dy * back), (x + dx * reach, y + dy * reach)
            yield move(
                "swipe", f"{spot.name} {name}", promise, drag(view.viewport, *path), spots=[spot]
            )


def _drags(
    view: View, words: Vocabulary, fresh: Collection[Spot], chance: random.Random
) -> Iterator[Move]:
    """From one thing to another. There are too many pairs to list, so some are drawn."""
    asked = ASKED * words.says("drag", view.prose)
    things = [s for s in view.spots if label_promise(words, s.label) >= 0 and len(s.label) < 24]
    sources = [spot for spot in things if spot.kind != "surface"]

    def appeal(spot: Spot) -> float:
        is_token = spot.kind != "text" and max(spot.box[2:]) < 110 and len(spot.label) < 4
        return (
            1 + 8 * (spot.kind == "handle") + 6 * (spot in fresh) + 3 * (is_token or _is_icon(spot))
        )

    for _ in range(RANDOM_DRAGS if sources else 0):
        source = chance.choices(sources, list(map(appeal, sources)))[0]
        if ends := [s for s in things if not contains(source.box, (*s.point, 1, 1))]:
            sizes = [min(math.sqrt(area(s.box)), 200) + 100 * _is_icon(s) for s in ends]
            end = chance.choices(ends, sizes)[0]
            promise = asked + 1.5 * (source.kind == "handle") - 0.2
            gesture = drag(view.viewport, source.point, end.point)
            offer = move("drag", f"{source.name}>{end.name}", promise, gesture, spots=[source])
            yield replace(offer, end=end.point)


def _is_icon(spot: Spot) -> bool:
    return 0 < len(spot.label) <= 3 and not any(each.isalnum() for each in spot.label)


def _slides(view: View, chance: random.Random) -> Iterator[Move]:
    """Along whatever is long and thin, as a slider or a lever is."""
    for spot in (each for each in view.spots if each.kind in ("handle", "region", "button")):
        (left, top, width, height), (x, y) = spot.box, middle(spot.box)
        if max(width, height) < 3 * min(width, height) or len(spot.label) > 12:
            continue
        for name, end in (("all the way", 1.0), ("partly", chance.uniform(0.4, 0.9))):
            along = [(left + 8, y), (left + width * end, y)]
            path = along if width > height else [(x, top + 8), (x, top + height * end)]
            promise = 2.4 if spot.kind == "handle" else 0.0
            yield move(
                "slide", f"{spot.point} {name}", promise, drag(view.viewport, *path), spots=[spot]
            )


def _rubs(view: View, words: Vocabulary) -> Iterator[Move]:
    promise = ASKED * words.says("rub", view.prose) + 0.5 * words.says("drag", view.prose) - 0.6
    for spot in (each for each in _main_spots(view, words) if min(each.box[2:]) > 70):
        for name, path in _strokes(spot.box).items():
            gesture = drag(view.viewport, *path)
            yield move("rub", f"{spot.name} {name}", promise, gesture, spots=[spot])


def _strokes(box: Box) -> dict[str, list[tuple[float, float]]]:
    (x, y), half = middle(box), min(*box[2:], 360) * 0.38
    turn = [(math.cos(n * math.pi / 6), math.sin(n * math.pi / 6)) for n in range(26)]
    across = [-1, -0.5, 0, 0.5, 1]
    sweep = [(u * (-1) ** row, v) for row, v in enumerate(across) for u in across]
    return {
        "circle": [(x + half * 0.7 * u, y + half * 0.7 * v) for u, v in turn],
        "rows": [(x + half * u, y + half * v) for u, v in [(0, 0), *sweep]],
        "columns": [(x + half * v * 0.6, y + half * u) for u, v in [(0, 0), *sweep]],
    }
