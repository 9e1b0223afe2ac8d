"""The default actor. It needs no model, and knows no game."""

from playwitness.actors.loop import prove_loop
from playwitness.actors.objective import EventGoal
from playwitness.actors.opening import WAIT
from playwitness.actors.scout import Plan, Scout, Trial
from playwitness.actors.search import Search
from playwitness.actors.sweep import sweep
from playwitness.vision import ocr
from playwitness_contracts.actions import Planned

CLOSING_WAITS = 2
"""A value that is still counting up is shown by then, and stands in two frames."""


class Explorer:
    name = "explorer"

    def plan(self, scout: Scout) -> Plan:
        wants_ending = any(event.closing for event in scout.profile.events)
        if scout.profile.witnessed and (scout.is_side_look or not wants_ending):
            return sweep(scout)
        ocr.warm_up()
        return prove_loop(scout) if scout.profile.witnessed else _prove_events(scout)


def _prove_events(scout: Scout) -> Plan:
    trial = scout.trial()
    for action in scout.request.walkthrough:
        trial.act(Planned(action=action))
    return finish_events(trial)


def finish_events(trial: Trial) -> Plan:
    """Search on from here until the game has reported every required step."""
    scout = trial.scout
    best = Search(scout, EventGoal(scout), trial).run(scout.request.max_actions)
    return Plan(
        (*(turn.planned for turn in best.turns), *[WAIT] * CLOSING_WAITS), stage=trial.stage
    )
