"""The default actor. It needs no model, and knows no game."""

from playwitness.actors.loop import prove_loop
from playwitness.actors.objective import EventGoal
from playwitness.actors.opening import WAIT, opened, walked
from playwitness.actors.scout import Plan, Scout, Trial
from playwitness.actors.search import Search
from playwitness.actors.sweep import sweep
from playwitness.vision import ocr

CLOSING_WAITS = 2
"""A value that is still counting up is shown by then, and stands in two frames."""


class Explorer:
    name = "explorer"

    def plan(self, scout: Scout) -> Plan:
        if scout.profile.witnessed and (scout.is_side_look or not wants_ending(scout)):
            return sweep(scout)
        is_witnessed = scout.profile.witnessed
        trial = opened(scout, scout.stage, whole_page=True) if is_witnessed else walked(scout)
        ocr.warm_up()  # Not before the game has loaded: a reject needs no reading.
        return prove_loop(trial) if is_witnessed else finish_events(trial)


def wants_ending(scout: Scout) -> bool:
    return any(event.closing for event in scout.profile.events)


def finish_events(trial: Trial) -> Plan:
    """Search on from here until the game has reported every required step."""
    scout = trial.scout
    best = Search(scout, EventGoal(scout), trial).run(scout.request.max_actions)
    actions = (*(turn.planned for turn in best.turns), *[WAIT] * CLOSING_WAITS)
    return Plan(actions, stage=trial.stage, unproven=0 if best.standing.is_done else None)
