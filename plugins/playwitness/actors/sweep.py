"""A quick pass over a game's inputs: try each kind once, and find one that has an effect."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from playwitness.actors.boards import find_board
from playwitness.actors.keys import named_keys
from playwitness.actors.moves import drag, label_promise, tap, taps
from playwitness.actors.opening import WAIT, opened, press_start
from playwitness.actors.scout import Plan, Scout, Trial
from playwitness.actors.view import KEYS, MOVES, RELEASES, View, middle
from playwitness.browser.session import PageLost, Withheld
from playwitness.vision.boxes import area
from playwitness.vision.compare import same_picture
from playwitness.witness.experiments import Probe
from playwitness_contracts.actions import INPUT_TYPES, Action, Key, Planned

MAX_KEYS = 7
MAX_DRAGS = 3
TAPS_BY_ROUND = (4, 16)
"""If no input has had an effect, a wider sweep follows. Some games listen only after an intro."""
INTRO_WAITS = 8
SUSPECTS = 2
"""A difference may show late, so the input before the last is tested too."""


def sweep(scout: Scout) -> Plan:
    trial, compared = opened(scout, scout.stage, whole_page=False), 0
    for taps_allowed in TAPS_BY_ROUND[: 1 if scout.is_side_look else None]:
        if compared:
            trial = scout.trial(trial.turns, trial.stage)
            for _ in range(INTRO_WAITS):
                trial.act(WAIT)
            press_start(scout, trial)
        try_each_input(scout, trial, taps_allowed)
        if found := first_effect(trial, compared):
            return found
        compared = len(trial.turns)
    return Plan(trial.actions, stage=trial.stage)


def try_each_input(scout: Scout, trial: Trial, taps_allowed: int = TAPS_BY_ROUND[0]) -> None:
    for planned in _inputs(scout, trial.view, taps_allowed):
        trial.act(planned)


def _inputs(scout: Scout, view: View, taps_allowed: int) -> Iterator[Planned]:
    offers = [
        o for o in taps(view, scout.words) if label_promise(scout.words, o.spots[0].label) < 1
    ]
    scout.random.shuffle(offers)
    best = sorted(offers, key=lambda each: -each.promise)[:taps_allowed]
    gestures: list[Action] = [tap(middle(view.field))]
    if view.hears(KEYS) and not view.viewport.touch:
        gestures += [Key(keys=(name,)) for name in list(named_keys(view.prose))[:MAX_KEYS]]
    if view.hears(MOVES | RELEASES) or any(spot.kind == "handle" for spot in view.spots):
        gestures += _drags(view)
    yield from (Planned(action=each) for each in gestures)
    yield from (each.actions[0] for each in best if each.promise > -1)
    yield WAIT


def _drags(view: View) -> list[Action]:
    x, y = middle(view.field)
    found: list[Action] = [drag(view.viewport, (x, y), (x - 120, y))]
    if board := find_board(view):
        pairs = [(a, b) for a in board.cells for b in board.neighbours(a)]
        for a, b in sorted(pairs, key=lambda pair: not board.makes_run(*pair))[:1]:
            found.append(drag(view.viewport, board.cells[a].point, board.cells[b].point))
    loose = [spot for spot in view.spots if spot.kind in ("handle", "region")]
    lowest_first = sorted(loose, key=lambda spot: (spot.kind != "handle", -spot.point[1]))
    found += [drag(view.viewport, spot.point, (x, y)) for spot in lowest_first[:MAX_DRAGS]]
    for handle in (spot for spot in lowest_first[:1] if spot.kind == "handle"):
        places = sorted((s for s in view.spots if s.kind != "handle"), key=lambda s: -area(s.box))
        found += [drag(view.viewport, handle.point, place.point) for place in places[:MAX_DRAGS]]
    return found


def first_effect(trial: Trial, start: int) -> Plan | None:
    """Close the trial, and play it beside a page that is deaf from `start` on until they differ."""
    stage, inputs = trial.stage, list[int]()
    trial.close()
    opened = partial(stage.open, capture=False, throwaway=True)
    with opened() as heard, opened() as deaf, suppress(PageLost):
        for index, turn in enumerate(trial.turns):
            action = turn.planned.action
            is_input = index >= start and action.type in INPUT_TYPES
            inputs += [index] * is_input
            withheld = Withheld(turn.step.receipt.prevented) if is_input else None
            a = heard.act(action, capture=bool(inputs)).frame
            b = deaf.act(action, capture=bool(inputs), withheld=withheld).frame
            if a and b and not same_picture(stage.pictures, a.hash, b.hash):
                probes = tuple(Probe((each,), (index,)) for each in inputs[-SUSPECTS:])
                return Plan(trial.actions[: index + 1], probes, stage=stage)
    return None
