"""The model's play from one place on, and how that place is reached."""

from functools import partial

from playwitness.actors.explorer import wants_ending
from playwitness.actors.model.goals import Approach, Effect, Events, Goal, Loop
from playwitness.actors.model.outlook import may_come_by_waiting, missing_steps, progress_of
from playwitness.actors.model.player import Player
from playwitness.actors.objective import EventGoal
from playwitness.actors.opening import opened, walked
from playwitness.actors.scout import Plan, Scout, Trial
from playwitness.hookspecs import CompoundMoves

MAX_IDLE_WAITS = 110
"""A round against the clock seldom lasts over a minute."""
MAX_STILL_WAITS = 4
"""A screen that has not moved for this long is waiting for the player."""


def from_the_start(scout: Scout, name: str, compound: CompoundMoves | None) -> Plan:
    """Where play is told from menus by the screen alone, Start is pressed at no cost."""
    is_opened = compound or (scout.profile.witnessed and wants_ending(scout))
    trial = opened(scout, scout.stage, whole_page=True) if is_opened else walked(scout)
    return _play(trial, len(trial.turns), name, compound)


def going_on(scout: Scout, plan: Plan, name: str, compound: CompoundMoves | None) -> Plan:
    """Another actor's plan, unless the model goes on from its end to prove more."""
    scout.spent = 0  # Each of the two actors has the whole budget of actions.
    trial, unproven = _replayed(scout, plan), plan.unproven
    if not scout.profile.witnessed:
        if EventGoal(scout).from_events(trial.turns).is_done:
            return plan
        unproven = missing_steps(progress_of(scout, trial.turns))
    own = _play(trial, plan.start, name, compound)
    return own if (own.unproven or 0) < (unproven or 0) else plan


def _replayed(scout: Scout, plan: Plan) -> Trial:
    trial = scout.trial(stage=plan.stage)
    for index, planned in enumerate(plan.actions):
        trial.act(planned)
        if {index, index - 1}.intersection(plan.read_by_ocr):  # An ending stands in two frames.
            trial.read_by_ocr()
    return trial


def _play(trial: Trial, start: int, name: str, compound: CompoundMoves | None) -> Plan:
    scout = trial.scout
    is_loop = scout.profile.witnessed and wants_ending(scout)
    player = Player(trial, name, partial(progress_of, scout), reads=is_loop)
    goal = Loop(player, start) if is_loop else _plain_goal(player, compound)
    waited_at: set[str] = set()
    player.settle()
    while not goal.is_over():
        if compound and (plan := compound(player.trial, player.choose)):
            return plan
        progress = progress_of(scout, player.trial.turns)
        if progress.content_hash not in waited_at and may_come_by_waiting(scout, progress):
            waited_at.add(progress.content_hash)
            _try_waiting(player, missing_steps(progress))
        elif not player.take_turn():
            break
    return goal.plan()


def _plain_goal(player: Player, compound: CompoundMoves | None) -> Goal:
    if not player.trial.scout.profile.witnessed:
        return Events(player)
    return Approach(player) if compound else Effect(player)


def _try_waiting(player: Player, missing: int) -> None:
    """Wait for the next step to come by itself. If it does not, the time is taken back."""
    trial, still = player.trial, 0
    scout, before = trial.scout, tuple(trial.turns)
    for _ in range(MAX_IDLE_WAITS):
        still = 0 if player.idle() else still + 1
        has_decided = (
            not scout.profile.witnessed and EventGoal(scout).from_events(trial.turns).is_done
        )
        if has_decided or missing_steps(progress_of(scout, trial.turns)) < missing:
            return
        if still >= MAX_STILL_WAITS:
            break
    player.trial = trial.back_to(before)
