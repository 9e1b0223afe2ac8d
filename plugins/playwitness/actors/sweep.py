"""A quick pass over a game's inputs: press Start, try each kind once, find one with an effect."""

from collections.abc import Iterator
from contextlib import suppress
from random import Random

from playwitness.actors.boards import find_board
from playwitness.actors.keys import named_keys
from playwitness.actors.moves import drag, label_promise, tap, taps
from playwitness.actors.scout import Plan, Scout, Trial
from playwitness.actors.view import KEYS, MOVES, RELEASES, Spot, middle
from playwitness.browser.session import PageLost, Withheld
from playwitness.vision.compare import is_blank, same_picture
from playwitness.witness.experiments import Probe
from playwitness_contracts.actions import INPUT_TYPES, Action, Key, Planned, Scroll, Wait

MAX_LOADING_WAITS = 16
"""An intro or a loading screen of up to ten seconds."""
MAX_MENUS = 3
MAX_SCROLLS = 3
MAX_KEYS = 7
MAX_TAPS = 4
ROUNDS = 3
"""While no input has had an effect, the sweep is made again: some games listen only later."""
SUSPECTS = 2
"""A difference may show late, so the input before the last is tested too."""


def sweep(scout: Scout) -> Plan:
    trial = scout.trial()
    for action in scout.request.walkthrough:
        trial.act(Planned(action=action))
    get_past_menus(scout, trial)
    compared = 0
    for _ in range(ROUNDS):
        for planned in _inputs(scout, trial):
            trial.act(planned, look=False)
        if found := _first_effect(scout, trial, compared):
            return found
        compared = len(trial.turns)
        get_past_menus(scout, trial)
    return Plan(trial.actions[:compared])


def get_past_menus(scout: Scout, trial: Trial) -> None:
    """Wait for something to show, and press Start for as long as a new one is offered."""
    for _ in range(MAX_LOADING_WAITS):
        trial.act(Planned(action=Wait()))
        picture = trial.view.picture
        if not (picture and is_blank(trial.stage.pictures.image(picture))):
            break
    pressed: set[str] = set()
    for _ in range(MAX_MENUS):
        if not (start := _find_start(scout, trial, pressed)):
            return
        pressed.add(start.name)
        trial.act(Planned(action=tap(start.point), aim=start.aim))


def _find_start(scout: Scout, trial: Trial, pressed: set[str]) -> Spot | None:
    for scrolls in range(MAX_SCROLLS + 1):
        offers = [
            each
            for each in taps(trial.view, scout.words)
            if label_promise(scout.words, each.spots[0].label) > 1 and each.name not in pressed
        ]
        if offers:
            return max(offers, key=lambda each: each.promise).spots[0]
        below = trial.view.hints.labels_below
        if scrolls == MAX_SCROLLS or all(label_promise(scout.words, each) <= 1 for each in below):
            break
        trial.act(Planned(action=Scroll(direction="down")))
    return None


def _inputs(scout: Scout, trial: Trial) -> Iterator[Planned]:
    view, chance = trial.view, Random(scout.random.random())
    offers = list(taps(view, scout.words))
    chance.shuffle(offers)
    offers = [each for each in offers if label_promise(scout.words, each.spots[0].label) < 1]
    best = sorted(offers, key=lambda each: -each.promise)[:MAX_TAPS]
    x, y = middle(view.field)
    gestures: list[Action] = []
    if view.hears(KEYS) and not view.viewport.touch:
        gestures += [Key(keys=(name,)) for name in list(named_keys(view.prose))[:MAX_KEYS]]
    gestures.append(tap((x, y)))
    if view.hears(MOVES | RELEASES):
        gestures += _drags(scout, trial)
    yield from (Planned(action=each) for each in gestures)
    yield from (each.actions[0] for each in best if each.promise > -1)
    yield Planned(action=Wait())


def _drags(scout: Scout, trial: Trial) -> list[Action]:
    view = trial.view
    x, y = middle(view.field)
    found: list[Action] = [drag(view.viewport, (x, y), (x - 120, y))]
    if board := find_board(view):
        pairs = [(a, b) for a in board.cells for b in board.neighbours(a)]
        for a, b in sorted(pairs, key=lambda pair: not board.makes_run(*pair))[:1]:
            found.append(drag(view.viewport, board.cells[a].point, board.cells[b].point))
    loose = [spot for spot in view.spots if spot.kind in ("handle", "region")]
    lowest_first = sorted(loose, key=lambda spot: (spot.kind != "handle", -spot.point[1]))
    return found + [drag(view.viewport, spot.point, (x, y)) for spot in lowest_first[:3]]


def _first_effect(scout: Scout, trial: Trial, start: int) -> Plan | None:
    """Play the inputs beside a page that hears none of them, until the two differ."""
    stage, inputs = trial.stage, []
    with stage.open(capture=False) as heard, stage.open(capture=False) as deaf, suppress(PageLost):
        for index, turn in enumerate(trial.turns):
            action, is_new = turn.planned.action, index >= start
            is_input = is_new and action.type in INPUT_TYPES
            inputs += [index] * is_input
            withheld = Withheld(turn.step.receipt.prevented) if is_input else None
            a = heard.act(action, capture=bool(inputs)).frame
            b = deaf.act(action, capture=bool(inputs), withheld=withheld).frame
            if a and b and not same_picture(stage.pictures, a.hash, b.hash):
                probes = [Probe((each,), (index,)) for each in inputs[-SUSPECTS:]]
                return Plan(trial.actions[: index + 1], tuple(probes))
    return None
