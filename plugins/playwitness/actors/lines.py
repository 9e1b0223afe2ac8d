"""A line of play on an unmodified game, and the controls that would prove what it shows."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from playwitness.actors.scout import Scout, Trial, Turn
from playwitness.actors.styles import Style
from playwitness.witness.experiments import Probe
from playwitness.witness.readout import announcements, scores
from playwitness.witness.story import Ending, Story
from playwitness_contracts.actions import INPUT_TYPES, QUANTUM_MS, Planned, Wait

EARLIER_MOVES = 3
"""Tested for an effect, to show that a game was in play before its last moves."""
MAX_TWIN_READS = 4
"""Of a twin's frames, when only OCR can read them."""


@dataclass(frozen=True)
class Line:
    scout: Scout
    turns: tuple[Turn, ...]
    idle: Line | None = None
    """In real time: the play with no input."""
    style: Style | None = None
    progress: tuple[Probe, ...] = ()
    restart: tuple[Probe, ...] = ()

    @cached_property
    def story(self) -> Story:
        return story_of(self.scout, self.turns)

    @property
    def ending(self) -> Ending | None:
        return next(reversed(self.story.endings), None)

    @cached_property
    def gains(self) -> list[int]:
        """The actions after which a score had risen."""
        scores = self.story.scores_after
        return [
            at
            for at in range(len(self.turns))
            if any(value > scores(at - 1).get(name, value) for name, value in scores(at).items())
        ]

    @cached_property
    def moves(self) -> list[int]:
        """The inputs that are play, up to the ending."""
        end = self.ending.at + 1 if self.ending else len(self.turns)
        return list(filter(self.story.is_move, range(end)))

    @property
    def needs_ocr(self) -> bool:
        return any(turn.is_read_by_ocr for turn in self.turns)

    @property
    def lasted_ms(self) -> float:
        turns = self.turns[: self.ending.at + 1] if self.ending else self.turns
        return sum(turn.step.time_advance.requested_budget_ms for turn in turns)

    @property
    def outcome(self) -> Hashable:
        """Lines that end at the same time with the same scores prove the same."""
        shown = self.story.scores_after(len(self.turns) - 1)
        return round(self.lasted_ms / QUANTUM_MS), bool(self.moves), frozenset(shown.items())

    def telling(self, moves: Iterable[int]) -> list[int]:
        """The moves after which the text changed come first, as the likeliest to have an effect."""
        return sorted(moves, key=lambda n: self.turns[n].text == self.turns[n].text_before)

    @property
    def proves(self) -> int:
        return sum(map(bool, (self.progress, self.ending, self.restart)))

    @property
    def is_whole(self) -> bool:
        return bool(self.progress and self.restart)


def inputs_in(turns: Sequence[Turn]) -> list[int]:
    return [n for n, turn in enumerate(turns) if turn.planned.action.type in INPUT_TYPES]


def story_of(scout: Scout, turns: Sequence[Turn]) -> Story:
    texts = [turns[0].text_before if turns else (), *(turn.text for turn in turns)]
    return Story(scout.reporter.words, [turn.step for turn in turns], texts)


def shows_new_ending(scout: Scout, turns: Sequence[Turn]) -> bool:
    words = scout.reporter.words
    now, before = (set(announcements(t, words)) for t in (turns[-1].text, turns[-1].text_before))
    return bool(now - before)


def with_progress(line: Line, trial: Trial, start: int) -> Line:
    """Find an idle twin that the line does better than. `start` is where its play begins."""
    end = line.ending.at + 1 if line.ending else len(line.turns)
    for fork in dict.fromkeys(_forks(line, start, end)):
        withheld = [n for n in line.moves if n >= fork]
        if withheld and (probes := _beats_twin(line, trial, withheld, end)):
            return replace(line, progress=probes)
    return line


def _forks(line: Line, start: int, end: int) -> list[int]:
    """Where a twin's inputs might stop, the likeliest first."""
    inputs = set(inputs_in(line.turns[:end]))
    breaks = [*inputs.difference(line.moves), *(each.at for each in line.story.endings[:-1])]
    begins = max([start, *(n + 1 for n in breaks)])
    after_gain = [at + 1 for at in line.gains[:-1] if at >= begins][:1]
    late = [n for n in line.moves[1:] if n >= begins and line.story.is_just_before(n, end - 1)]
    last_moves = [*late[:1], *late[-1:]] if line.ending else []
    if line.idle is None:  # Left alone, most games of turns neither score nor end.
        return [*after_gain, begins, *last_moves] if after_gain else [*last_moves, begins]
    lead = line.lasted_ms - line.idle.lasted_ms
    may_beat_idle = bool(line.gains) or lead > QUANTUM_MS
    ends_otherwise = not line.idle.ending or abs(lead) > QUANTUM_MS
    return [*after_gain, *[begins] * may_beat_idle, *last_moves * ends_otherwise]


def _beats_twin(line: Line, trial: Trial, withheld: Sequence[int], end: int) -> tuple[Probe, ...]:
    twin = line.scout.trial(line.turns[: withheld[0]], trial.stage)
    pause, reads = Planned(action=Wait(ms=trial.stage.clock.quantum_ms)), 0
    earlier = tuple(sorted(line.telling(n for n in line.moves if n < withheld[0])[:EARLIER_MOVES]))
    try:
        for at in range(withheld[0], end):
            drawn = twin.session.hints.drawing
            twin.act(pause if at in withheld else line.turns[at].planned)
            has_stopped = line.needs_ocr and 0 != drawn == twin.session.hints.drawing
            is_worth_reading = has_stopped or line.turns[at].is_read_by_ocr
            if is_worth_reading and (reads := reads + 1) <= MAX_TWIN_READS:
                twin.read_by_ocr()
            so_far = tuple(n for n in withheld if n <= at)
            if gain := line.story.progress(so_far, at, twin.text, earlier):
                more = [Probe(earlier, earlier[-1:])] if gain.by == "ending" else []
                return Probe(so_far, (at,)), *more
            if shows_new_ending(line.scout, twin.turns):
                break
        return ()
    finally:
        twin.close()


def is_untapped(trial: Trial) -> bool:
    """Whether the game draws on a canvas, and the tap finds neither text there nor a score."""
    texts = [trial.text, *(turn.text_before for turn in trial.turns)]
    is_tapped = any(line.source == "canvas" for text in texts for line in text)
    has_score = bool(scores(trial.text, trial.scout.words))
    return bool(trial.session.hints.canvases) and not is_tapped and not has_score
