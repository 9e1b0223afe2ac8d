"""The default actor. It needs no model, and knows no game."""

from playwitness.actors.objective import EventGoal
from playwitness.actors.scout import Plan, Scout
from playwitness.actors.search import WAIT, Search
from playwitness.actors.sweep import sweep
from playwitness.vision import ocr
from playwitness_contracts.actions import Planned

CLOSING_WAITS = 2
"""A value that is still counting up is shown by then, and stands in two frames."""
MAX_CLOSING_WAITS = 6


class Explorer:
    name = "explorer"

    def plan(self, scout: Scout) -> Plan:
        if scout.profile.witnessed:
            return sweep(scout)
        ocr.warm_up()
        return _prove_events(scout)


def _prove_events(scout: Scout) -> Plan:
    goal = EventGoal(scout)
    walkthrough = [Planned(action=action) for action in scout.request.walkthrough]
    search = Search(scout, goal, scout.stage)
    best = search.run(walkthrough)
    actions = [turn.planned for turn in best.turns]
    return Plan((*actions, *[WAIT] * CLOSING_WAITS))
