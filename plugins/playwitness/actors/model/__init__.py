"""A vision model as the actor. The client and the guide are loaded only when one plays."""

from dataclasses import dataclass

from playwitness.actors.explorer import Explorer
from playwitness.actors.scout import Plan, Scout
from playwitness.hookspecs import Actor, CompoundMoves

__all__ = ["ModelActor", "Takeover"]


@dataclass
class ModelActor:
    name: str
    """The model's name in the settings."""
    compound: CompoundMoves | None = None

    def plan(self, scout: Scout) -> Plan:
        if scout.is_side_look:
            return Explorer().plan(scout)
        from playwitness.actors.model.play import from_the_start

        return from_the_start(scout, self.name, self.compound)


@dataclass
class Takeover:
    """`first` plays at no cost. The model is called only if that leaves the proof incomplete."""

    first: Actor
    name: str
    """The model's name in the settings."""
    compound: CompoundMoves | None = None

    def plan(self, scout: Scout) -> Plan:
        plan = self.first.plan(scout)
        # What a plan proves of a game that reports events can be found out by replay.
        may_fall_short = not scout.profile.witnessed if plan.unproven is None else plan.unproven > 0
        if scout.is_side_look or not may_fall_short:
            return plan
        from playwitness.actors.model.play import going_on

        return going_on(scout, plan, self.name, self.compound)
