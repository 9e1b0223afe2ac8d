"""Plays a round for profit. All that it knows of a game is what the profile's events say."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress

from playwitness.actors.explorer import CLOSING_WAITS, finish_events
from playwitness.actors.moves import drag, tap
from playwitness.actors.opening import WAIT, opened
from playwitness.actors.scout import Plan, Scout, Trial
from playwitness.witness.experiments import Probe
from playwitness_contracts.actions import Action, Aim, Planned
from playwitness_contracts.recording import Viewport
from playwitness_contracts.verdict import TesterError
from playwitness_rich.books import Books, rounds
from playwitness_rich.choosing import STRATEGIES, Move, Strategy, moves
from playwitness_rich.events import MOVES, Heard, Payload, heard_in

ANSWER_WAITS = 4
"""An input's result may follow it by 3 s. Later than that it could not be attributed."""
PAUSE_ACTIONS = 8
"""Before a refused move is tried again: time for a cool-down, or for resources to come back."""
MAX_LESSONS = 2
"""How often to try every gesture for a verb. The first time, the move itself may be refused."""
MAX_IDLE_ACTIONS = 100
"""A minute in which no move worked. The round may have no ending to wait for."""
MAX_ROUND_ACTIONS = 500
"""Five minutes of play."""
AIM = Aim(source="script")


class Shopkeeper:
    name = "shopkeeper"

    def plan(self, scout: Scout) -> Plan:
        trial = opened(scout, scout.stage, whole_page=False)
        if not trial.turns:
            trial.act(WAIT)
        player = _Player(trial)
        with suppress(TesterError):  # An invalid event, which the sealed roll will show.
            return player.best_play() if player.has_round() else finish_events(player.trial)
        return Plan(player.trial.actions, stage=trial.stage)


class _Player:
    def __init__(self, trial: Trial) -> None:
        self.trial = trial
        self._gesture: dict[str, int] = {}
        """For each verb, which of its gestures the game is known to take."""
        self._lessons: Counter[str] = Counter()
        self._waits: Counter[str] = Counter()
        """For each verb, how late its result comes."""

    def has_round(self) -> bool:
        for _ in range(ANSWER_WAITS):
            if rounds(self._heard()):
                break
            self.trial.act(WAIT)
        return bool(rounds(self._heard()))

    def best_play(self) -> Plan:
        opening, scout = tuple(self.trial.turns), self.trial.scout
        played: list[tuple[Books, tuple[Planned, ...]]] = []
        untried = list(STRATEGIES)
        while untried:
            if played:
                self.trial = self.trial.back_to(opening)
            books, alike = self._play(untried)
            played.append((books, self.trial.actions))
            untried = [each for each in untried if each not in alike]
            if books.is_won or not self._gesture or not scout.has_budget:
                break
        _, actions = max(played, key=lambda each: (each[0].is_won, each[0].income))
        actions += (WAIT,) * CLOSING_WAITS
        inputs = [n for n in range(len(opening), len(actions)) if actions[n] != WAIT]
        if self._gesture or not inputs:
            return Plan(actions, stage=self.trial.stage)
        # Nothing worked, so what is left to show is whether the first input does anything at all.
        first, last = inputs[0], inputs[0] + ANSWER_WAITS
        probe = Probe((first,), (first, last))
        return Plan((*actions[: first + 1], *[WAIT] * ANSWER_WAITS), (probe,), (), self.trial.stage)

    def _play(self, strategies: Sequence[Strategy]) -> tuple[Books, Sequence[Strategy]]:
        """Follows the first. It also tells which of them would have played just the same."""
        refused: dict[Move, int] = {}
        current, worked = len(rounds(self._heard())) - 1, len(self.trial.turns)
        while (books := rounds(self._heard())[current]).ending is None:
            now = len(self.trial.turns)
            if now > min(worked + MAX_IDLE_ACTIONS, MAX_ROUND_ACTIONS):
                break
            move, *_ = choices = [
                next((m for m in moves(books, each) if refused.get(m, 0) <= now), None)
                for each in strategies
            ]
            strategies = [s for s, each in zip(strategies, choices, strict=True) if each == move]
            if move is None:
                self.trial.act(WAIT)
            elif self._make(move):
                worked = now
            else:
                refused[move] = len(self.trial.turns) + PAUSE_ACTIONS
        return books, strategies

    def _make(self, move: Move) -> bool:
        gestures = list(_gestures(move, self.trial.stage.viewport))
        if move.verb in self._gesture or self._lessons[move.verb] >= MAX_LESSONS:
            known = gestures[self._gesture.get(move.verb, 0)]
            return self._answer_to(known, self._waits[move.verb]) is not None
        self._lessons[move.verb] += 1
        before = tuple(self.trial.turns)
        for number, gesture in enumerate(gestures):
            if number:
                self.trial = self.trial.back_to(before)
            if (waits := self._answer_to(gesture, ANSWER_WAITS)) is not None:
                self._gesture[move.verb], self._waits[move.verb] = number, waits
                return True
        return False

    def _answer_to(self, gesture: tuple[Action, ...], patience: int) -> int | None:
        """How many waits it took for the game to report a move. None if it reported none."""
        start = len(self.trial.turns)
        for action in gesture:
            self.trial.act(Planned(action=action, aim=AIM))
        for waits in range(patience + 1):
            if waits:
                self.trial.act(WAIT)
            if any(isinstance(each.event, MOVES) for each in self._heard(start)):
                return waits
        return None

    def _heard(self, start: int = 0) -> Iterator[Heard[Payload]]:
        return heard_in([turn.step for turn in self.trial.turns[start:]], self.trial.scout.reporter)


def _gestures(move: Move, viewport: Viewport) -> Iterator[tuple[Action, ...]]:
    """The ways in which the profile lets a game take this move."""
    source = move.source or move.target
    line = drag(viewport, (source.x, source.y), (move.target.x, move.target.y))
    start, end = tap((line.x, line.y)), tap((line.to_x, line.to_y))
    if move.source:
        yield from ((line,), (start, end))
    if move.verb != "merge":
        yield (end,)
