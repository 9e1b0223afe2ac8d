"""The model's hands: it is shown a frame at rest, and what it selects is played."""

import json
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from playwitness.actors.lines import is_untapped, shows_new_ending
from playwitness.actors.model.counsel import Counsel
from playwitness.actors.model.resolver import Answer
from playwitness.actors.model.scene import Abilities, scene_of
from playwitness.actors.opening import WAIT
from playwitness.actors.scout import Trial, Turn
from playwitness.hookspecs import Offer
from playwitness.vision.compare import is_blank, same_picture
from playwitness.vision.numbers import wording
from playwitness_contracts.actions import Planned
from playwitness_contracts.proof import ObjectiveProgress
from playwitness_contracts.recording import Frame
from playwitness_contracts.selection import ActorSelection, LastAction, SeenEvent

MAX_SETTLING_WAITS = 5
"""Three seconds. A screen that moves for longer does so by itself, and is then not waited for."""
MAX_UNANSWERED = 6
"""Selections in a row that changed nothing. A further one would only cost more."""
MAX_RESTART_TURNS = 4
"""An ending may ask for a name, and lead to a menu."""
MAX_SHOWN_EVENTS = 50
"""Of one action. Only a game that reports every frame has more."""


class _Played(NamedTuple):
    selection: ActorSelection
    start: int
    """The index of its first action."""
    frame: str
    """The hash of the frame that it was chosen on."""


class Player:
    """`progress` tells how far some turns have come. `reads` allows OCR where nothing is tapped."""

    def __init__(
        self,
        trial: Trial,
        name: str,
        progress: Callable[[Sequence[Turn]], ObjectiveProgress],
        *,
        reads: bool,
    ) -> None:
        self.trial = trial
        self._counsel, self._progress, self._reads = Counsel(trial.scout, name), progress, reads
        self._last: _Played | None = None
        self._unanswered = 0
        self._comes_to_rest: dict[frozenset[str], bool] = {}
        """For each screen, known by its words."""

    def take_turn(self) -> bool:
        """False, with nothing played, once the model is not to be asked again."""
        if answer := self._ask(self.trial, None):
            self._act(answer.planned)
            self.settle()
        return answer is not None

    def choose(self, trial: Trial, offer: Offer) -> ActorSelection | None:
        answer = self._ask(trial, offer)
        return answer.selection if answer else None

    def restarts(self, trial: Trial) -> Iterator[Planned]:
        """Ways to leave an ending. The caller plays each before it takes the next."""
        for _ in range(MAX_RESTART_TURNS):
            if not (answer := self._ask(trial, None)):
                return
            yield answer.planned

    def settle(self) -> None:
        """Wait until the picture stands still. An ending counts only once it has stood."""
        hints, screen = (
            self.trial.session.hints,
            frozenset(wording(t.text) for t in self.trial.text),
        )
        is_loading = is_blank(self.trial.stage.pictures.image(self.trial.picture()))
        if (hints.busy or hints.canvases or is_loading) and self._comes_to_rest.get(screen, True):
            self._comes_to_rest[screen] = self._wait_for_rest(screen in self._comes_to_rest)
        if self._shows_ending():
            self._act(WAIT)

    def idle(self) -> bool:
        """Let one quantum pass, without a screenshot if it can. Gives whether anything moved."""
        trial = self.trial
        scene, text = trial.scene, trial.session.text
        trial.act(WAIT)
        if has_stopped := trial.scene == scene:
            self._read()
        return not has_stopped or trial.session.text != text or trial.session.hints.busy

    def _wait_for_rest(self, has_rested: bool) -> bool:
        """A screen that runs into an ending before it ever rests is played in real time."""
        trial, turns = self.trial, tuple(self.trial.turns)
        for _ in range(MAX_SETTLING_WAITS):
            before = trial.picture()
            self._act(WAIT)
            if not has_rested and self._shows_ending():
                self.trial = trial.back_to(turns)
                return False
            is_same = same_picture(trial.stage.pictures, before, trial.picture())
            if is_same and not trial.session.hints.busy:
                return True
        return False

    def _shows_ending(self) -> bool:
        return bool(self.trial.turns) and shows_new_ending(self.trial.scout, self.trial.turns)

    def _act(self, planned: Planned) -> None:
        self.trial.act(planned)
        self._read()

    def _read(self) -> None:
        if self._reads and is_untapped(self.trial):
            self.trial.read_by_ocr()

    def _ask(self, trial: Trial, offer: Offer | None) -> Answer | None:
        frame = trial.picture()
        last_action = self._last and _last_action(self._last, trial, frame)
        if self._last and last_action:
            is_answered = last_action.events or self._last.frame != frame
            self._unanswered = 0 if is_answered else self._unanswered + 1
        if self._unanswered >= MAX_UNANSWERED or not self._counsel.turns_left:
            return None
        scene = scene_of(trial.stage.pictures.png(frame), _abilities(trial), offer)
        answer = self._counsel.ask(scene, self._progress(trial.turns), last_action)
        if answer and answer.selection:
            self._last = _Played(answer.selection, len(trial.turns), frame)
        return answer


def _abilities(trial: Trial) -> Abilities:
    hints = trial.session.hints
    has_field = any(each.kind == "field" for each in hints.controls)
    has_prompted = any(line.source == "dialog" for turn in trial.turns for line in turn.text)
    return Abilities(
        touch=trial.stage.viewport.touch,
        scrolls=hints.scrolls,
        takes_text=has_field or has_prompted,
        quantum_ms=trial.stage.clock.quantum_ms,
    )


def _last_action(played: _Played, trial: Trial, frame: str) -> LastAction:
    turns = trial.turns[played.start :]
    heard = (trial.scout.reporter.admit(each) for turn in turns for each in turn.step.emissions)
    events = [SeenEvent(type=e.type, payload=json.loads(e.payload_canonical)) for e in heard if e]
    return LastAction(
        selection=played.selection.model_dump(mode="json", by_alias=True),
        normalized=tuple(turn.planned.action for turn in turns),
        pre_frame_ref=Frame(hash=played.frame).ref,
        post_frame_ref=Frame(hash=frame).ref,
        events=tuple(events[:MAX_SHOWN_EVENTS]),
    )
