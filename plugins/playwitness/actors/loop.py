"""Finds an unmodified game's whole loop: Start, progress, an ending, and a new play."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

from playwitness.actors.boards import find_board
from playwitness.actors.lines import Line, with_progress, with_restart
from playwitness.actors.moves import label_promise
from playwitness.actors.opening import WAIT, opened
from playwitness.actors.realtime import RealTime
from playwitness.actors.scout import Plan, Scout, Trial, Turn
from playwitness.actors.search import Search, Standing
from playwitness.actors.sweep import first_effect, try_each_input
from playwitness.actors.view import KEYS, View
from playwitness.browser.stage import Stage
from playwitness.witness.experiments import Probe
from playwitness.witness.readout import announcements, scores
from playwitness.witness.seen import STUCK_INPUTS
from playwitness_contracts.actions import INPUT_TYPES

QUANTA_MS = {1: 400, 2: 200}
"""By roll, for a game that moves by itself. A shorter one steers better and costs more."""
BUDGET_SHARE = 0.6
"""A loop that is not found by then seldom is, and someone is waiting for the answer."""
FIRST_SHARE = 0.65
"""Of the budget, for the way of playing that suits the screen. The other way gets the rest."""
GAINS_TO_TRUST = 3
HUNTING_BUDGET = 60
"""Play goes on for this long after a proof, unless it scored that often: crashes come late."""
MIN_CHOICES = 3
LIVELY_WAITS = 6
MAX_DEAD_ENDS = 3
"""Endings that nothing would restart. More of them would tell no more."""

Attempt = tuple[Line, Trial, int]
"""A line, the page that stands at its end, and the index at which its play begins."""


class EndingGoal:
    patience = 200

    def __init__(self, scout: Scout, start: int) -> None:
        self._scout, self._start = scout, start

    def standing(self, turns: Sequence[Turn], view: View) -> Standing:
        words = self._scout.reporter.words
        known = set(
            announcements(
                turns[self._start - 1].text if self._start else turns[0].text_before, words
            )
        )
        recent = turns[max(self._start, len(turns) - 6) :]
        spoken = [line for turn in recent for line in turn.text if line.source == "dialog"]
        is_done = not known.issuperset(announcements([*view.text, *spoken], words))
        merit = sum(map(float, scores(view.text, words).values()))
        return Standing(progress=0, merit=merit, is_done=is_done)


def prove_loop(scout: Scout) -> Plan:
    trial = opened(scout, scout.stage, whole_page=True)
    stage, view, start, opening = trial.stage, trial.view, len(trial.turns), tuple(trial.turns)
    try_each_input(scout, trial)
    trial.close()
    ways = [_by_turns, _in_real_time]
    takes_turns = _takes_turns(scout, view)
    if takes_turns and not view.hints.canvases:
        left_alone = scout.trial(opening, stage)
        takes_turns = not _is_lively(left_alone)
        left_alone.close()
    if takes_turns == (scout.roll_id == 2 and view.hears(KEYS)):
        ways.reverse()
    budget, spent = scout.request.max_actions * BUDGET_SHARE, scout.spent
    best = _best_of(
        scout,
        chain(
            ways[0](scout, stage, spent + FIRST_SHARE * budget),
            ways[1](scout, stage, spent + budget),
        ),
    )
    return _plan(*best) if best and best[0].progress else _short_of_progress(best, trial, start)


def _takes_turns(scout: Scout, view: View) -> bool:
    choices = [s for s in view.spots if s.kind != "surface" and s.kind not in ("region", "text")]
    choices = [spot for spot in choices if 0 <= label_promise(scout.words, spot.label) < 1]
    is_typed = any(spot.kind == "field" for spot in choices)
    if view.hears(KEYS) and not is_typed:
        board = find_board(view)
        return board is not None and all(spot.kind == "button" for spot in board.cells.values())
    return is_typed or len(choices) >= MIN_CHOICES or not view.hints.canvases


def _is_lively(trial: Trial) -> bool:
    """Whether the things to tap change by themselves, as moles do and answers do not."""
    seen = set()
    for _ in range(LIVELY_WAITS):
        trial.act(WAIT)
        seen.add(
            tuple((spot.box, spot.looks) for spot in trial.view.spots if spot.kind == "button")
        )
    return len(seen) > 2


def _by_turns(scout: Scout, stage: Stage, until: float) -> Iterator[Attempt]:
    while scout.spent < until:
        trial = opened(scout, stage, whole_page=False)
        start = len(trial.turns)
        search = Search(scout, EndingGoal(scout, start), trial)
        best = search.run(until)
        trial = search.trial
        if tuple(trial.turns) != best.turns:
            trial.close()
            trial = scout.trial(best.turns, stage)
        trial.act(WAIT)
        yield Line(scout, tuple(trial.turns), takes_turns=True), trial, start
        trial.close()
        if not best.standing.is_done:
            return


def _in_real_time(scout: Scout, stage: Stage, until: float) -> Iterator[Attempt]:
    if scout.spent >= until:
        return
    quantum = min(stage.clock.quantum_ms, QUANTA_MS[scout.roll_id])
    quick = replace(stage, clock=stage.clock.model_copy(update={"quantum_ms": quantum}))
    player = RealTime(scout, opened(scout, quick, whole_page=False))
    for line, start in player.lines():
        yield line, player.trial, start
        if scout.spent >= until:
            break
    player.trial.close()


def _best_of(scout: Scout, attempts: Iterator[Attempt]) -> tuple[Line, Stage] | None:
    best: tuple[Line, Stage] | None = None
    gains, dead_ends, stop_at = 0, 0, float("inf")
    for line, trial, start in attempts:
        gains = max(gains, len(line.gains))
        is_new = best is None or line.ending or (not best[0].progress and len(line.gains) > 1)
        if is_new and not (best and best[0].is_whole):
            line = with_progress(line, trial, start)
            if line.ending and (line.progress or not (best and best[0].restart)):
                line = with_restart(line, trial, start)
                dead_ends += bool(line.progress) and not line.restart
            if best is None or line.proves > best[0].proves:
                best = line, trial.stage
            if line.is_whole:
                has_score = any(line.story.scores_after(at) for at in range(start, len(line.turns)))
                stop_at = scout.spent + HUNTING_BUDGET * has_score
        if dead_ends >= MAX_DEAD_ENDS and best and best[0].progress:
            break
        if scout.spent >= stop_at or (gains >= GAINS_TO_TRUST and best and best[0].is_whole):
            break
    return best


def _plan(line: Line, stage: Stage, more: Sequence[Probe] = ()) -> Plan:
    probes = (*line.progress, *line.restart, *more)
    turns = line.turns
    if line.progress and not line.ending:
        turns = turns[: line.progress[0].frames[0] + 1]
    ending = [line.ending.at] if line.ending else []
    told = {*ending, *(probe.frames[0] for probe in line.progress[:1])}
    told.update(probe.frames[0] for probe in line.restart[:1])
    read = tuple(n for n in sorted(told) if n < len(turns) and turns[n].is_read_by_ocr)
    return Plan(tuple(turn.planned for turn in turns), probes, read, stage)


def _short_of_progress(best: tuple[Line, Stage] | None, swept: Trial, start: int) -> Plan:
    """Show what there is: an ending if one came, and whether inputs do anything."""
    if best and best[0].ending:
        line, stage = best
        plays = [n for n in range(line.ending.at if line.ending else 0) if line.story.is_move(n)]
        inputs = [n for n, turn in enumerate(line.turns) if turn.planned.action.type in INPUT_TYPES]
        tested = dict.fromkeys([*line.telling(plays)[:2], *inputs[:1]])
        return _plan(line, stage, [Probe((n,), (n,)) for n in tested])
    inputs = [n for n, turn in enumerate(swept.turns) if turn.planned.action.type in INPUT_TYPES]
    found = first_effect(swept, start) or first_effect(swept, 0)
    tail = tuple(inputs[-2 * STUCK_INPUTS :])
    tail_probe = Probe(tail, tuple(range(tail[0], len(swept.turns))))
    return Plan(swept.actions, (*(found.probes if found else ()), tail_probe), stage=swept.stage)
