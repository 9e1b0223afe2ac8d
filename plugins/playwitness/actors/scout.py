"""What an actor is given: throwaway pages to try things in, within a budget of actions."""

import random
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from playwitness.actors.view import View, view_of
from playwitness.browser.session import PageLost
from playwitness.browser.stage import Stage
from playwitness.vision.words import vocabulary
from playwitness.witness.experiments import Probe
from playwitness.witness.reported import Reporter
from playwitness_contracts.actions import Planned
from playwitness_contracts.obligations import Obligation
from playwitness_contracts.recording import Fault, ScreenText, Step

BLIND_COST = 0.25
OPEN_COST = 4
"""Of one action that is looked at: about their share of its time."""


@dataclass(frozen=True)
class Plan:
    actions: tuple[Planned, ...]
    probes: tuple[Probe, ...] = ()
    """Controls that the actor expects to be telling. Those of a game's own events are added."""
    stage: Stage | None = None
    """Where the actions were found, if the actor chose another quantum or window."""


@dataclass(frozen=True)
class Turn:
    planned: Planned
    step: Step
    text_before: tuple[ScreenText, ...]


class Broke(Exception):
    """The game failed while scouting. The actions that led there become the sealed roll."""

    def __init__(self, stage: Stage, actions: Sequence[Planned], fault: Fault) -> None:
        super().__init__(fault.message)
        self.stage, self.actions, self.fault = stage, tuple(actions), fault


class Scout:
    def __init__(
        self,
        stage: Stage,
        reporter: Reporter,
        obligations: Sequence[Obligation],
        roll_id: int,
        policy_seed: int,
    ) -> None:
        self.stage, self.reporter, self.obligations = stage, reporter, obligations
        self.roll_id = roll_id
        self.request, self.profile = reporter.request, reporter.profile
        self.words = vocabulary(self.request.words, self.request.hints)
        self.random = random.Random(policy_seed)
        self.spent = 0.0
        self.open_trials: set[Trial] = set()

    @property
    def has_budget(self) -> bool:
        return self.spent < self.request.max_actions

    def trial(self, turns: Sequence[Turn] = (), stage: Stage | None = None) -> "Trial":
        """A fresh page, brought back by replay to where these turns led."""
        trial = Trial(self, stage or self.stage)
        for turn in turns:
            trial.act(turn.planned, look=False)
        trial.turns = list(turns)
        return trial

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for trial in tuple(self.open_trials):
            trial.close()


class Trial:
    """One throwaway page. Any fault of the game ends the scouting, with `Broke`."""

    def __init__(self, scout: Scout, stage: Stage) -> None:
        self.stage = stage
        self.turns: list[Turn] = []
        self.session = stage.open(capture=False)
        self._scout = scout
        self._view: View | None = None
        self._has_hints = False
        scout.spent += OPEN_COST
        scout.open_trials.add(self)
        self._check(())

    @property
    def actions(self) -> tuple[Planned, ...]:
        return tuple(turn.planned for turn in self.turns)

    @property
    def view(self) -> View:
        if self._view is None:
            with suppress(PageLost):
                if not self._has_hints:
                    self.session.look(capture=False, hints=True)
                self._view = view_of(self.session, self.stage.pictures, self._scout.words)
            self._check(self.actions)
        assert self._view is not None
        return self._view

    def act(
        self,
        planned: Planned,
        *,
        look: bool = True,
        capture: bool = False,
    ) -> Step:
        self._scout.spent += 1 if look or capture else BLIND_COST
        before, self._view, self._has_hints = self.session.text, None, look
        with suppress(PageLost):
            step = self.session.act(planned.action, planned.aim, capture=capture, hints=look)
        self._check((*self.actions, planned))
        self.turns.append(Turn(planned, step, before))
        return step

    def close(self) -> None:
        self._scout.open_trials.discard(self)
        self.session.close()

    def _check(self, actions: Sequence[Planned]) -> None:
        if faults := self.session.faults:
            raise Broke(self.stage, actions, faults[0])
