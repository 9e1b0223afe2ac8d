"""When the model has played enough, for each kind of profile, and the plan that comes of it."""

from dataclasses import replace
from typing import Protocol

from playwitness.actors.best import Attempt, Best
from playwitness.actors.explorer import CLOSING_WAITS
from playwitness.actors.lines import Line, inputs_in
from playwitness.actors.loop import loop_plan
from playwitness.actors.model.outlook import missing_steps, progress_of
from playwitness.actors.model.player import Player
from playwitness.actors.objective import EventGoal
from playwitness.actors.opening import WAIT
from playwitness.actors.scout import Plan
from playwitness.actors.sweep import first_effect

MAX_MENU_INPUTS = 10
"""To reach a scene of compound moves. Only those can prove such a game, and they lie near."""


class Goal(Protocol):
    def is_over(self) -> bool:
        """Called once after each turn. It may leave the player a new page at the same place."""

    def plan(self) -> Plan: ...


class Events:
    """The game reports every required step."""

    def __init__(self, player: Player) -> None:
        self._player, self._goal = player, EventGoal(player.trial.scout)

    def is_over(self) -> bool:
        return self._goal.from_events(self._player.trial.turns).is_done

    def plan(self) -> Plan:
        trial = self._player.trial
        unproven = 0 if self.is_over() else missing_steps(progress_of(trial.scout, trial.turns))
        actions = (*trial.actions, *[WAIT] * CLOSING_WAITS)
        return Plan(actions, stage=trial.stage, unproven=unproven)


class Loop:
    """Progress, an ending and a new play. Each ending goes through the explorer's own controls."""

    def __init__(self, player: Player, start: int) -> None:
        self._player, self._start = player, start
        self._best = Best(player.trial.scout, player.restarts)
        self._last_ending = -1

    def is_over(self) -> bool:
        line = self._line()
        if line.ending and line.ending.at > self._last_ending:
            self._last_ending = line.ending.at
            self._consider(line)
        return self._best.line.is_whole or self._best.is_enough

    def plan(self) -> Plan:
        if not self._best.line.progress and not (line := self._line()).ending:
            self._consider(line)
        return loop_plan(self._best, self._player.trial, self._start)

    def _line(self) -> Line:
        return Line(self._player.trial.scout, tuple(self._player.trial.turns))

    def _consider(self, line: Line) -> None:
        trial = self._player.trial
        self._best.consider(Attempt(line, trial, self._start))
        if not self._best.line.is_whole:
            self._player.trial = trial.back_to(line.turns)


class Effect:
    """One input that changes the screen."""

    def __init__(self, player: Player) -> None:
        self._player, self._compared = player, len(player.trial.turns)
        self._found: Plan | None = None

    def is_over(self) -> bool:
        trial = self._player.trial
        if inputs_in(trial.turns[self._compared :]):
            self._found = first_effect(trial, self._compared)
            self._compared = len(trial.turns)
            if not self._found:
                self._player.trial = trial.back_to(trial.turns)
        return self._found is not None

    def plan(self) -> Plan:
        trial = self._player.trial
        return self._found or Plan(trial.actions, stage=trial.stage, unproven=1)


class Approach:
    """Getting to a plugin's compound moves. Short of them, it shows whether the game answers."""

    def __init__(self, player: Player) -> None:
        self._player, self._start = player, len(player.trial.turns)

    def is_over(self) -> bool:
        return len(inputs_in(self._player.trial.turns[self._start :])) >= MAX_MENU_INPUTS

    def plan(self) -> Plan:
        trial = self._player.trial
        return replace(first_effect(trial, 0) or Plan(trial.actions, stage=trial.stage), unproven=1)
