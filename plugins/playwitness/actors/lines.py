"""A line of play on an unmodified game, and the controls that would prove what it shows."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from playwitness.actors.keys import named_keys
from playwitness.actors.moves import label_promise, tap
from playwitness.actors.opening import WAIT, press_start
from playwitness.actors.scout import Scout, Trial, Turn
from playwitness.actors.view import KEYS, Spot, middle
from playwitness.witness.experiments import Probe
from playwitness.witness.menus import label_says
from playwitness.witness.readout import announcements
from playwitness.witness.story import Ending, Story
from playwitness_contracts.actions import INPUT_TYPES, Key, Planned, Wait

INPUTS_AFTER_RESTART = 4
EARLIER_MOVES = 3
"""Tested for an effect, to show that a game was in play before its last moves."""
RESTART_ROUNDS = 3
"""Many games ignore input for a moment after they end, or show their button late."""
MAX_TWIN_READS = 4
"""Of a twin's frames, when only OCR can read them."""


@dataclass(frozen=True)
class Line:
    scout: Scout
    turns: tuple[Turn, ...]
    takes_turns: bool = False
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

    def telling(self, moves: Iterable[int]) -> list[int]:
        """The moves after which the text changed come first, as the likeliest to have an effect."""
        return sorted(moves, key=lambda n: self.turns[n].text == self.turns[n].text_before)

    @property
    def proves(self) -> int:
        return sum(map(bool, (self.progress, self.ending, self.restart)))

    @property
    def is_whole(self) -> bool:
        return bool(self.progress and self.restart)


def story_of(scout: Scout, turns: Sequence[Turn]) -> Story:
    texts = [turns[0].text_before if turns else (), *(turn.text for turn in turns)]
    return Story(scout.reporter.words, [turn.step for turn in turns], texts)


def shows_new_ending(scout: Scout, turns: Sequence[Turn]) -> bool:
    words = scout.reporter.words
    now, before = (set(announcements(t, words)) for t in (turns[-1].text, turns[-1].text_before))
    return bool(now - before)


def with_progress(line: Line, trial: Trial, start: int) -> Line:
    """Find an idle twin that the line does better than. `start` is where its play begins."""
    story = line.story
    end = line.ending.at + 1 if line.ending else len(line.turns)
    inputs = [n for n in range(end) if story.steps[n].action.type in INPUT_TYPES]
    moves = list(filter(story.is_move, inputs))
    breaks = [*set(inputs).difference(moves), *(each.at for each in story.endings[:-1])]
    begins = max([start, *(n + 1 for n in breaks)])
    after_gain = [at + 1 for at in line.gains[:-1] if at >= begins]
    last_moves = [n for n in moves[1:] if n >= begins and line.ending][::-2]
    forks = [*after_gain[:1], begins, *last_moves[:2]]
    if not after_gain and line.takes_turns:
        forks.reverse()  # Left alone, most games of turns neither score nor end.
    for fork in dict.fromkeys(forks):
        withheld = [n for n in moves if n >= fork]
        if withheld and (probes := _beats_twin(line, trial, withheld, end, moves)):
            return replace(line, progress=probes)
    return line


def _beats_twin(
    line: Line, trial: Trial, withheld: Sequence[int], end: int, moves: Sequence[int]
) -> tuple[Probe, ...]:
    twin = line.scout.trial(line.turns[: withheld[0]], trial.stage)
    pause, reads = Planned(action=Wait(ms=trial.stage.clock.quantum_ms)), 0
    earlier = tuple(sorted(line.telling(n for n in moves if n < withheld[0])[:EARLIER_MOVES]))
    try:
        for at in range(withheld[0], end):
            twin.act(pause if at in withheld else line.turns[at].planned)
            if line.turns[at].is_read_by_ocr and (reads := reads + 1) <= MAX_TWIN_READS:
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


def with_restart(line: Line, trial: Trial, start: int) -> Line:
    """Go on from the line's ending, where `trial` stands, into a new play."""
    ending, scout = line.ending, line.scout
    menus = [n for n in range(start) if line.story.is_menu(n)]
    moves = list(filter(line.story.is_move, range(max(menus, default=0), len(line.turns))))
    if ending is None or not moves or (removal := _remove(line, ending, trial)) is None:
        return line
    press_start(scout, trial)
    first = len(trial.turns)
    begun = sum(index < start for index in moves)
    # The same moves as before, up to the first that plainly did something.
    needed = moves.index(line.telling(moves)[0]) + 1 if line.takes_turns else 0
    count = max(begun + INPUTS_AFTER_RESTART, min(needed, 2 * INPUTS_AFTER_RESTART))
    for index in (moves * INPUTS_AFTER_RESTART)[:count]:
        trial.act(line.turns[index].planned)
    story = story_of(scout, trial.turns)
    after = range(first, len(trial.turns))
    withheld = tuple(n for n in after if story.is_move(n))
    if not withheld or not story.was_reset(ending, withheld[0]):
        return line
    again = Probe(withheld, tuple(range(withheld[0], len(trial.turns))))
    return replace(line, turns=tuple(trial.turns), restart=(*removal, again))


def _remove(line: Line, ending: Ending, trial: Trial) -> tuple[Probe, ...] | None:
    """Take the ending off the screen. Gives the control of the input that did, if one did."""

    def is_gone() -> bool:
        if line.turns[ending.at].is_read_by_ocr:
            trial.read_by_ocr()
        return not line.story.shows(ending, trial.text)

    if ending.is_dialog:  # It closed by itself, and may have left the finished game standing.
        for spot in _restart_buttons(line.scout, trial)[:1]:
            trial.act(Planned(action=tap(spot.point), aim=spot.aim))
    for _ in range(RESTART_ROUNDS):
        if is_gone():
            return ()
        for planned in _restarts(
            line.scout, trial, {each.text for each in line.turns[ending.at].text_before}
        ):
            cause = len(trial.turns)
            trial.act(planned)
            if not is_gone() and trial.view.hints.busy:
                trial.act(WAIT)
            if is_gone():
                return (Probe((cause,), (len(trial.turns) - 1,)),)
        trial.act(WAIT)
    return None


def _restart_buttons(scout: Scout, trial: Trial) -> list[Spot]:
    labelled = (spot for spot in trial.view.spots if spot.kind in ("button", "region", "text"))
    return [spot for spot in labelled if label_says(scout.words, spot.label, "restart", "again")]


def _restarts(scout: Scout, trial: Trial, earlier: Collection[str]) -> Iterator[Planned]:
    """`earlier` is the text from before the ending: a button that came with it is likely too."""
    view, words = trial.view, scout.words
    buttons = [spot for spot in view.spots if spot.kind in ("button", "region", "text")]
    offers = _restart_buttons(scout, trial)
    offers += [s for s in buttons if label_promise(words, s.label) > 0 and s not in offers]
    offers += [
        s
        for s in buttons
        if s.kind == "button"
        and s.label
        and s.label not in earlier
        and label_promise(words, s.label) == 0
    ]
    for spot in sorted(offers, key=lambda each: each.kind != "button")[:3]:
        yield Planned(action=tap(spot.point), aim=spot.aim)
    if view.hears(KEYS) and not view.viewport.touch:
        named = [key for key in ("Space", "Enter") if named_keys(view.prose)[key]]
        yield from (
            Planned(action=Key(keys=(key,)))
            for key in dict.fromkeys([*named, "r", "Space", "Enter"])
        )
    yield Planned(action=tap(middle(view.field)))
    unlabelled = [
        s for s in view.spots if s.kind == "button" and not any(map(str.isalnum, s.label))
    ]
    for spot in sorted(unlabelled, key=lambda each: -len(each.label))[:2]:
        yield Planned(action=tap(spot.point), aim=spot.aim)
