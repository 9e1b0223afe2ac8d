"""A quick pass over a game's inputs: try each kind once, and find one that has an effect."""

from collections.abc import Iterator
from contextlib import suppress

from playwitness.actors.boards import find_board
from playwitness.actors.keys import named_keys
from playwitness.actors.moves import drag, label_promise, tap, taps
from playwitness.actors.opening import WAIT, open_game, press_start
from playwitness.actors.scout import Plan, Scout, Trial
from playwitness.actors.view import KEYS, MOVES, RELEASES, View, middle
from playwitness.browser.session import PageLost, Withheld
from playwitness.vision.compare import same_picture
from playwitness.witness.experiments import Probe
from playwitness_contracts.actions import INPUT_TYPES, Action, Key, Planned

MAX_KEYS = 7
MAX_TAPS = 4
MAX_DRAGS = 3
ROUNDS = 2
"""If no input has had an effect, the sweep is made again: some games listen only after an intro."""
INTRO_WAITS = 8
SUSPECTS = 2
"""A difference may show late, so the input before the last is tested too."""


def sweep(scout: Scout) -> Plan:
    trial = scout.trial()
    open_game(scout, trial)
    compared = 0
    for _ in range(ROUNDS):
        try_each_input(scout, trial)
        if found := first_effect(trial, compared):
            return found
        compared = len(trial.turns)
        for _ in range(INTRO_WAITS):
            trial.act(WAIT)
        press_start(scout, trial)
    return Plan(trial.actions[:compared])


def try_each_input(scout: Scout, trial: Trial) -> None:
    for planned in _inputs(scout, trial.view):
        trial.act(planned)


def _inputs(scout: Scout, view: View) -> Iterator[Planned]:
    offers = [
        o for o in taps(view, scout.words) if label_promise(scout.words, o.spots[0].label) < 1
    ]
    scout.random.shuffle(offers)
    best = sorted(offers, key=lambda each: -each.promise)[:MAX_TAPS]
    gestures: list[Action] = [tap(middle(view.field))]
    if view.hears(KEYS) and not view.viewport.touch:
        gestures += [Key(keys=(name,)) for name in list(named_keys(view.prose))[:MAX_KEYS]]
    if view.hears(MOVES | RELEASES):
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
    return found + [drag(view.viewport, spot.point, (x, y)) for spot in lowest_first[:MAX_DRAGS]]


def first_effect(trial: Trial, start: int) -> Plan | None:
    """Play the turns beside a page that hears no input from `start` on, until the two differ."""
    stage, inputs = trial.stage, list[int]()
    with stage.open(capture=False) as heard, stage.open(capture=False) as deaf, suppress(PageLost):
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
