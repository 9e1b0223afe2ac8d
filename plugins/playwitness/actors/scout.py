"""What an actor is given: throwaway pages to try things in, within a budget of actions."""

import random
from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Self

from playwitness.actors.next_page import NextPage
from playwitness.actors.view import View, view_of
from playwitness.browser.hints import Hints
from playwitness.browser.session import PageLost
from playwitness.browser.stage import Stage
from playwitness.models.purse import Purse
from playwitness.models.spending import NO_SPENDING, Tab
from playwitness.vision.words import vocabulary
from playwitness.witness.experiments import Probe
from playwitness.witness.legible import with_ocr
from playwitness.witness.reported import Reporter
from playwitness_contracts.actions import Planned
from playwitness_contracts.obligations import Obligation
from playwitness_contracts.recording import Fault, ScreenText, Step

# The budget counts actions that are played and then studied. These are the shares of that time.
REPLAY_COST = 0.15
ACT_COST = 0.3
DRAG_COST = 2
VIEW_COST = 0.7
WEBGL_VIEW_COST = 4
OCR_COST = 8
OPEN_COST = 4


@dataclass(frozen=True)
class Plan:
    actions: tuple[Planned, ...]
    probes: tuple[Probe, ...] = ()
    """Controls that the actor expects to be telling. Those of a game's own events are added."""
    read_by_ocr: tuple[int, ...] = ()
    stage: Stage | None = None
    """Where the actions were found, if the actor chose another quantum or window."""
    unproven: int | None = None
    """How many parts of the proof more play could add, if the actor can tell."""
    start: int = 0
    """The index at which play begins, past the menus."""


@dataclass(frozen=True)
class Turn:
    planned: Planned
    step: Step
    text_before: tuple[ScreenText, ...]
    text: tuple[ScreenText, ...]
    hints: Hints
    is_read_by_ocr: bool = False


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
        is_side_look: bool = False,
        purse: Purse | None = None,
    ) -> None:
        self.purse = purse or Tab(NO_SPENDING, "").purse(roll_id, "play")
        """The way to a model, with the judges' share already held back."""
        self.stage, self.reporter, self.obligations = stage, reporter, obligations
        self.roll_id = roll_id
        self.is_side_look = is_side_look
        """The proof is sought at another window size, so this one needs only a glance."""
        self.request, self.profile = reporter.request, reporter.profile
        self.words = vocabulary(self.request.words, self.request.hints)
        self.random = random.Random(policy_seed)
        self.spent = 0.0
        self.open_trials: set[Trial] = set()
        self.next_page = NextPage()

    @property
    def has_budget(self) -> bool:
        return self.spent < self.request.max_actions

    def trial(self, turns: Sequence[Turn] = (), stage: Stage | None = None) -> Trial:
        """A fresh page, brought back by replay to where these turns led."""
        return Trial(self, stage or self.stage, turns)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for trial in tuple(self.open_trials):
            trial.close()
        self.next_page.close()


class Trial:
    """One throwaway page. Any fault of the game ends the scouting, with `Broke`."""

    def __init__(self, scout: Scout, stage: Stage, turns: Sequence[Turn]) -> None:
        self.stage = stage
        self.turns: list[Turn] = []
        self.session = (
            scout.next_page.take(stage)
            if turns
            else stage.open(capture=False, hints=True, throwaway=True)
        )
        self.scout = scout
        self._view: View | None = None
        scout.spent += OPEN_COST + REPLAY_COST * len(turns)
        scout.open_trials.add(self)
        self._check()
        for count, turn in enumerate(turns, 1):
            self._play(turn.planned, hints=count == len(turns))
            self.turns.append(turn)

    @property
    def actions(self) -> tuple[Planned, ...]:
        return tuple(turn.planned for turn in self.turns)

    @property
    def text(self) -> tuple[ScreenText, ...]:
        return self.turns[-1].text if self.turns else self.session.text

    @property
    def view(self) -> View:
        if self._view is None:
            self.scout.spent += WEBGL_VIEW_COST if self.session.hints.webgl else VIEW_COST
            with suppress(PageLost):
                self._view = view_of(self.session, self.text, self.stage.pictures, self.scout.words)
            self._check()
        assert self._view is not None
        return self._view

    @property
    def needs_screenshots(self) -> bool:
        """Whether a canvas shows something whose drawing cannot be followed."""
        hints = self.session.hints
        return bool(hints.canvases) and (hints.webgl or not hints.drawing)

    @property
    def scene(self) -> Hashable:
        """Equal while the picture is, text apart. It takes a screenshot only where it must."""
        hints = self.session.hints
        if self.needs_screenshots:
            return frozenset(mark for mark in self.view.marks.items() if mark[0][0] != "text")
        return hints.things, hints.drawing, frozenset(hints.rows.items())

    def act(self, planned: Planned) -> Step:
        self.scout.spent += ACT_COST * (DRAG_COST if planned.action.type == "drag" else 1)
        before, self._view = self.text, None
        step = self._play(planned, hints=True)
        self.turns.append(Turn(planned, step, before, self.session.text, self.session.hints))
        return step

    def picture(self) -> str:
        """The hash of a screenshot of this moment."""
        with suppress(PageLost):
            digest = self.session.picture()
        self._check()
        return digest

    def read_by_ocr(self) -> None:
        """Add to the last turn the text that only OCR can see."""
        if not self.turns[-1].is_read_by_ocr and (picture := self.view.picture):
            self.scout.spent += OCR_COST
            text = with_ocr(self.text, self.stage.pictures.image(picture))
            self.turns[-1], self._view = (
                replace(self.turns[-1], text=text, is_read_by_ocr=True),
                None,
            )

    def back_to(self, turns: Sequence[Turn]) -> Trial:
        """Close this page, and open another where these turns led."""
        self.close()
        return self.scout.trial(turns, self.stage)

    def close(self) -> None:
        if self in self.scout.open_trials:
            self.scout.open_trials.remove(self)
            self.session.close()

    def _play(self, planned: Planned, *, hints: bool) -> Step:
        with suppress(PageLost):
            step = self.session.act(planned.action, planned.aim, capture=False, hints=hints)
        self._check(planned)
        return step

    def _check(self, *unfinished: Planned) -> None:
        if faults := self.session.faults:
            raise Broke(self.stage, (*self.actions, *unfinished), faults[0])
