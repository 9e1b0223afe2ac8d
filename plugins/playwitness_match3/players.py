"""The two ways of playing a board: to prove its rules, and to finish its level."""

from collections.abc import Sequence

from playwitness.actors.explorer import finish_events
from playwitness.actors.opening import opened, press_start
from playwitness.actors.scout import Plan, Scout, Trial, Turn
from playwitness.actors.sweep import first_effect, try_each_input
from playwitness.vision import ocr
from playwitness.witness.experiments import Probe
from playwitness_contracts.actions import INPUT_TYPES
from playwitness_match3.choosing import illegal_pair, plainest_swaps, richest_swap
from playwitness_match3.gestures import choose_mode, find_gesture, gestures_for
from playwitness_match3.grid import Position
from playwitness_match3.moves import Gesture, Move
from playwitness_match3.results import Pair, run_cells
from playwitness_match3.rules import first_breach
from playwitness_match3.score import Scoreboard
from playwitness_match3.sight import Board
from playwitness_match3.table import MAX_ABORTS, Table

CLEARS, REFUSALS = 3, 2
"""As many as the profile asks for."""
MAX_PROVING_MOVES = 16
"""With few kinds, two legal swaps in three end in a cascade, which proves nothing."""
MAX_RETREATS = 3
MAX_LEVEL_MOVES = 80


class RulesPlayer:
    name = "match3-rules"

    def plan(self, scout: Scout) -> Plan:
        table = _at_the_board(scout)
        if not (board := table.board) or not (pairs := plainest_swaps(board.projection.classes)):
            return _unplayed(table)
        if scout.is_side_look:
            probes = tuple(Probe((n,), (n,)) for n in table.touch(board, pairs[0]))
            return Plan(table.trial.actions, probes, stage=table.trial.stage)
        ocr.warm_up()
        opening, stage = tuple(table.trial.turns), table.trial.stage
        if found := find_gesture(table):
            table = found.table
            _prove_rules(table, found.move.gesture)
        else:
            table = _in_vain(scout.trial(opening, stage))
        return _with_controls(table, opening)


class LevelPlayer:
    name = "match3-level"

    def plan(self, scout: Scout) -> Plan:
        ocr.warm_up()
        table = _at_the_board(scout)
        opening, stage = tuple(table.trial.turns), table.trial.stage
        if table.board is None:
            return finish_events(table.trial)
        if not (found := find_gesture(table)):
            return Plan(_in_vain(scout.trial(opening, stage)).trial.actions, stage=stage)
        table = found.table
        _finish_level(table, found.move.gesture)
        if table.aborts >= MAX_ABORTS or first_breach(table.play, None):
            return Plan(table.trial.actions, stage=stage)
        return finish_events(table.trial)


def _at_the_board(scout: Scout) -> Table:
    choose_mode(trial := opened(scout, scout.stage, whole_page=True))
    table = Table(trial)
    if table.settle() is None:  # Start may have come only after a loading screen.
        turns = len(table.trial.turns)
        press_start(scout, table.trial)
        if len(table.trial.turns) > turns:
            (table := Table(table.trial)).settle()
    return table


def _unplayed(table: Table) -> Plan:
    """With no swap to try, the roll can still show whether the game answers input, or fails."""
    trial = table.trial
    start = len(trial.turns)
    try_each_input(trial.scout, trial)
    return first_effect(trial, start) or Plan(trial.actions, stage=trial.stage)


def _may_go_on(table: Table, limit: int) -> Board | None:
    play = table.play
    is_over = table.aborts >= MAX_ABORTS or len(play.moves) >= limit or first_breach(play, None)
    return None if is_over or not table.trial.scout.has_budget else table.board or table.settle()


def _prove_rules(table: Table, gesture: Gesture) -> None:
    """Legal and illegal pairs by turns, ending on a legal one."""
    taken_back: list[set[Position]] = []
    while board := _may_go_on(table, MAX_PROVING_MOVES) or _retreat(table, taken_back):
        moves, tiles = table.play.moves, board.projection.classes
        clears, refusals = sum(m.has_cleared for m in moves), sum(m.was_refused for m in moves)
        if clears >= CLEARS and refusals >= REFUSALS and moves[-1].has_cleared:
            score = Scoreboard(table.sight, table.trial.scout.words, moves[-1]).score()
            if score and not score.has_risen:
                table.be_patient()
            return
        is_due = refusals < REFUSALS and refusals < max(clears, 1)
        # A game that looks for runs all over its board takes any swap while one stands.
        is_fair = not run_cells(tiles) or clears >= CLEARS
        pairs = [illegal_pair(tiles, moves)] if is_due and is_fair else plainest_swaps(tiles, moves)
        if not (pair := next((p for p in pairs if p and set(p) not in taken_back), None)):
            return
        _play(table, board, pair, gesture)


def _retreat(table: Table, taken_back: list[set[Position]]) -> Board | None:
    """Take back a legal swap that left a board which cannot be read, as a special tile does."""
    last = table.play.moves[-1]
    if last.result != "unread" or not last.is_legal or len(taken_back) >= MAX_RETREATS:
        return None
    taken_back.append(set(last.pair))
    table.take_back(last)
    return table.board


def _finish_level(table: Table, gesture: Gesture) -> None:
    """The richest swaps, and one illegal pair while the level is young."""
    while not _has_won(table.trial) and (board := _may_go_on(table, MAX_LEVEL_MOVES)):
        moves, tiles = table.play.moves, board.projection.classes
        is_due = all(move.is_legal for move in moves) and not run_cells(tiles)
        if not (pair := illegal_pair(tiles, moves) if is_due else richest_swap(tiles)):
            return
        _play(table, board, pair, gesture)


def _play(table: Table, board: Board, pair: Pair, gesture: Gesture) -> None:
    """A legal pair that is refused gets a second try."""
    for _ in range(2):
        move = table.swap(board, pair, gesture)
        if move is None or move.result != "unchanged":
            return
        table.drop_selection(move)
        if not (move.is_legal and (again := table.board)):
            return
        board = again


def _has_won(trial: Trial) -> bool:
    winning = {event.type for event in trial.scout.profile.events if event.claims_win}
    return any(each.type in winning for turn in trial.turns for each in turn.step.emissions)


def _in_vain(trial: Trial) -> Table:
    """No gesture moved a tile, so the roll shows one legal pair being tried with each."""
    table = Table(trial)
    for gesture in gestures_for(trial):
        while (board := _may_go_on(table, MAX_PROVING_MOVES)) and (
            pairs := plainest_swaps(board.projection.classes)
        ):
            if table.swap(board, pairs[0], gesture):
                break
    return table


def _with_controls(table: Table, opening: Sequence[Turn]) -> Plan:
    """One idle twin serves every swap that cleared."""
    trial, moves = table.trial, table.play.moves
    turns = list(enumerate(trial.turns))[len(opening) :]
    inputs = tuple(n for n, turn in turns if turn.planned.action.type in INPUT_TYPES)
    cleared = [move for move in moves if move.has_cleared]
    if cleared:
        probes = [Probe(inputs, tuple(move.end for move in cleared))]
    else:  # Then it only remains to show whether the game hears input at all.
        probes = [Probe((n,), (n,)) for n in inputs[:2]]
    return Plan(trial.actions, tuple(probes), _read_by_ocr(table, cleared[-1:]), trial.stage)


def _read_by_ocr(table: Table, moves: Sequence[Move]) -> tuple[int, ...]:
    scores = ((m, Scoreboard(table.sight, table.trial.scout.words, m).score()) for m in moves)
    return tuple(move.end for move, score in scores if score and score.by_ocr)
