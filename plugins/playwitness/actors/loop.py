"""Finds an unmodified game's whole loop: Start, progress, an ending, and a new play."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, starmap

from playwitness.actors.best import Attempt, Best
from playwitness.actors.boards import find_board
from playwitness.actors.lines import Line, inputs_in
from playwitness.actors.moves import label_promise
from playwitness.actors.opening import WAIT, opened
from playwitness.actors.realtime import RealTime
from playwitness.actors.scout import Plan, Scout, Trial, Turn
from playwitness.actors.search import Search, Standing
from playwitness.actors.sweep import first_effect, try_each_input
from playwitness.actors.tracking import anything_darts
from playwitness.actors.view import KEYS, View
from playwitness.browser.stage import Stage
from playwitness.witness.experiments import Probe
from playwitness.witness.readout import announcements, scores
from playwitness.witness.seen import STUCK_INPUTS

QUANTA_MS = {1: 400, 2: 200}
"""By roll, for a game that moves by itself. A shorter one steers better and costs more."""
HASTY_QUANTUM_MS = 150
HASTY_LIFE_MS = 1500
"""A game that ends sooner than this when left alone needs the shortest quantum."""
BUDGET_SHARES = {1: (0.4, 0.5), 2: (0.3, 0.35)}
"""By roll: where the way of playing that suits the screen stops, and then the other. A loop that
is not found by then seldom is, and someone is waiting for the answer."""
LOOP_PARTS = 3
"""Progress, an ending and a restart."""
MIN_CHOICES = 3
LIVELY_WAITS = 6
MAX_SEARCHES = 5
"""Each ends at an ending. If so many prove nothing, the next will not."""


Way = Callable[[Scout, Stage, float, Best], Iterator[Attempt]]
"""Plays until the scout has spent so much."""


class EndingGoal:
    patience = 200

    def __init__(self, scout: Scout, start: int) -> None:
        self._scout, self._start = scout, start

    def standing(self, turns: Sequence[Turn], view: View) -> Standing:
        words = self._scout.reporter.words
        first = turns[self._start - 1].text if self._start else turns[0].text_before
        recent = turns[max(self._start, len(turns) - 6) :]
        spoken = [line for turn in recent for line in turn.text if line.source == "dialog"]
        now = announcements([*view.text, *spoken], words)
        merit = sum(map(float, scores(view.text, words).values()))
        return Standing(0, merit, is_done=not set(announcements(first, words)).issuperset(now))


def prove_loop(swept: Trial) -> Plan:
    """`swept` is past the menus."""
    scout, view, opening = swept.scout, swept.view, tuple(swept.turns)
    try_each_input(scout, swept)
    swept.close()
    best = Best(scout)
    ways, spent = _ways(scout, swept.stage, view, opening), scout.spent
    for way, share in zip(ways, BUDGET_SHARES[scout.roll_id], strict=True):
        until = spent + share * scout.request.max_actions
        for attempt in way(scout, swept.stage, until, best) if scout.spent < until else ():
            best.consider(attempt)
            if best.is_enough:
                break
        if best.line.is_whole or best.is_enough:
            break
    return loop_plan(best, swept, len(opening))


def loop_plan(best: Best, swept: Trial, start: int) -> Plan:
    """The best line, or with none the inputs of `swept`, in which play begins at `start`."""
    line, unproven = best.line, LOOP_PARTS - best.line.proves
    if not (line.progress or line.ending):
        return replace(_plan_of_sweep(swept, start), unproven=unproven, start=start)
    plan = _plan(line, best.stage, () if line.progress else _effect_probes(line))
    return replace(plan, unproven=unproven, start=best.start)


def _ways(scout: Scout, stage: Stage, view: View, opening: Sequence[Turn]) -> tuple[Way, Way]:
    """The likelier first. Where keys leave that in doubt, the second roll tries the other."""
    takes_turns = _offers_choices(scout, view) and not _is_lively(scout.trial(opening, stage))
    if takes_turns and scout.roll_id == 2 and view.hears(KEYS):
        takes_turns = False
    return (_by_turns, _in_real_time) if takes_turns else (_in_real_time, _by_turns)


def _offers_choices(scout: Scout, view: View) -> bool:
    choices = [s for s in view.spots if s.kind not in ("surface", "region", "text")]
    choices = [spot for spot in choices if 0 <= label_promise(scout.words, spot.label) < 1]
    is_typed = any(spot.kind == "field" for spot in choices)
    if view.hears(KEYS) and not is_typed:
        board = find_board(view)
        return board is not None and all(spot.kind == "button" for spot in board.cells.values())
    return is_typed or len(choices) >= MIN_CHOICES or not view.hints.canvases


def _is_lively(trial: Trial) -> bool:
    """Whether the things to tap come and go by themselves, as moles do and answers do not."""
    for _ in range(LIVELY_WAITS):
        trial.act(WAIT)
    trial.close()
    turns = trial.turns[-LIVELY_WAITS:]
    buttons = {tuple((each.box, each.looks) for each in turn.hints.controls) for turn in turns}
    darts = sum(starmap(anything_darts, pairwise(turns))) if turns[-1].hints.canvases else 0
    return len(buttons) > 2 or darts > 2


def _by_turns(scout: Scout, stage: Stage, until: float, _: Best) -> Iterator[Attempt]:
    for _count in range(MAX_SEARCHES):
        trial = opened(scout, stage, whole_page=False)
        start = len(trial.turns)
        search = Search(scout, EndingGoal(scout, start), trial)
        best = search.run(until)
        trial = search.trial
        if tuple(trial.turns) != best.turns:
            trial = trial.back_to(best.turns)
        trial.act(WAIT)
        yield Attempt(Line(scout, tuple(trial.turns)), trial, start)
        trial.close()
        if not best.standing.is_done or scout.spent >= until:
            return


def _in_real_time(scout: Scout, stage: Stage, until: float, best: Best) -> Iterator[Attempt]:
    player = _player(scout, stage, QUANTA_MS[scout.roll_id])
    if player.idle.ending and player.idle.lasted_ms - player.opening_ms <= HASTY_LIFE_MS:
        player.trial.close()
        player = _player(scout, stage, HASTY_QUANTUM_MS)
    for line in player.lines():
        yield Attempt(line, player.trial, player.start)
        player.max_turns = best.max_turns
        if scout.spent >= until and not best.line.is_whole:
            break
    player.trial.close()


def _player(scout: Scout, stage: Stage, quantum_ms: int) -> RealTime:
    clock = stage.clock.model_copy(update={"quantum_ms": min(stage.clock.quantum_ms, quantum_ms)})
    return RealTime(scout, opened(scout, replace(stage, clock=clock), whole_page=False))


def _plan(line: Line, stage: Stage, more: Sequence[Probe]) -> Plan:
    turns = line.turns
    if line.progress and not line.ending:
        turns = turns[: line.progress[0].frames[0] + 1]
    told = {probe.frames[0] for probe in (*line.progress[:1], *line.restart[:1])}
    told |= {line.ending.at} if line.ending else set()
    read = tuple(sorted(told)) if line.needs_ocr else ()
    probes = (*line.progress, *line.restart, *more)
    return Plan(tuple(turn.planned for turn in turns), probes, read, stage)


def _effect_probes(line: Line) -> list[Probe]:
    """For a line that ends without progress: whether its inputs do anything."""
    tested = dict.fromkeys([*line.telling(line.moves)[:2], *inputs_in(line.turns)[:1]])
    return [Probe((index,), (index,)) for index in tested]


def _plan_of_sweep(swept: Trial, start: int) -> Plan:
    """With neither progress nor an ending: whether inputs do anything, and still do at the end."""
    found = first_effect(swept, start) or first_effect(swept, 0)
    tail = tuple(inputs_in(swept.turns)[-2 * STUCK_INPUTS :])
    last = [Probe(tail, tuple(range(tail[0], len(swept.turns))))] if tail else []
    return Plan(swept.actions, (*(found.probes if found else ()), *last), stage=swept.stage)
