"""A quick pass over a game's inputs: try each kind once, and find one that has an effect."""

from contextlib import suppress
from functools import partial

from playwitness.actors.boards import find_board
from playwitness.actors.keys import named_keys
from playwitness.actors.moves import drag, label_promise, tap, taps
from playwitness.actors.opening import WAIT, is_start, opened, press_start
from playwitness.actors.scout import Plan, Scout, Trial
from playwitness.actors.view import MOVES, PRESSES, RELEASES, View, middle
from playwitness.browser.session import PageLost, Withheld
from playwitness.vision.boxes import area
from playwitness.vision.compare import same_picture
from playwitness.witness.experiments import Probe
from playwitness_contracts.actions import INPUT_TYPES, Action, Key, Planned

MAX_KEYS = 7
MAX_DRAGS = 3
MAX_DIALOG_BUTTONS = 3
TAPS_BY_ROUND = (4, 16)
"""If no input has had an effect, a wider sweep follows. Some games listen only after an intro."""
INTRO_WAITS = 8
SUSPECTS = 2
"""A difference may show late, so the input before the last is tested too."""


def sweep(scout: Scout) -> Plan:
    trial, compared = opened(scout, scout.stage, whole_page=False), 0
    is_glance = scout.is_side_look and not trial.view.hears(PRESSES | {"click"})
    for taps_allowed in TAPS_BY_ROUND[: 1 if is_glance else None]:
        if compared:
            trial = scout.trial(trial.turns, trial.stage)
            for _ in range(INTRO_WAITS):
                trial.act(WAIT)
            press_start(scout, trial)
        try_each_input(scout, trial, taps_allowed)
        if scout.is_side_look and (found := _plain_start(trial)):
            return found
        if found := first_effect(trial, compared):
            return found
        compared = len(trial.turns)
    return Plan(trial.actions, stage=trial.stage, unproven=1)


def _plain_start(trial: Trial) -> Plan | None:
    """A press that took its own label off the screen has an effect, without any scouting."""
    for index, turn in enumerate(trial.turns):
        label = turn.planned.aim.label if turn.planned.aim else ""
        if is_start(trial.scout, label) and all(line.text not in label for line in turn.text):
            return Plan(trial.actions[: index + 1], (Probe((index,), (index,)),), stage=trial.stage)
    return None


def try_each_input(scout: Scout, trial: Trial, taps_allowed: int = TAPS_BY_ROUND[0]) -> None:
    view, tapped = trial.view, set[str]()
    for gesture in _gestures(view):
        trial.act(Planned(action=gesture))
    for _ in range(taps_allowed):
        if trial.session.hints.controls != view.hints.controls:  # A dialog may have opened.
            view = trial.view
        # A dialog's few buttons may all be about sound, and still be the only way on.
        is_dialog = len(view.hints.controls) <= MAX_DIALOG_BUTTONS
        offers = [
            each
            for each in taps(view, scout.words)
            if each.name not in tapped
            and (named := label_promise(scout.words, each.spots[0].label)) < 1
            and (named > -1 or (is_dialog and not scout.words.says("restart", each.spots[0].label)))
        ]
        scout.random.shuffle(offers)
        if best := max(
            offers, key=lambda o: (o.spots[0].kind == "button", o.promise), default=None
        ):
            tapped.add(best.name)
            trial.act(best.actions[0])
    trial.act(WAIT)


def _gestures(view: View) -> list[Action]:
    gestures: list[Action] = [tap(middle(view.field))]
    if view.takes_keys:
        gestures += [Key(keys=(name,)) for name in list(named_keys(view.prose))[:MAX_KEYS]]
    if view.hears(MOVES | RELEASES) or any(spot.kind == "handle" for spot in view.spots):
        gestures += _drags(view)
    return gestures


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
                return Plan(trial.actions[: index + 1], probes, stage=stage, unproven=0)
    return None
