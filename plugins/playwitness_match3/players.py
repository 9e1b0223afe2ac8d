"""The two ways of playing a board: to prove its rules, and to finish its level."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from playwitness.actors.explorer import finish_events
from playwitness.actors.opening import opened, press_start
from playwitness.actors.scout import Plan, Scout, Trial, Turn
from playwitness.actors.sweep import first_effect, try_each_input
from playwitness.hookspecs import Choose
from playwitness.vision import ocr
from playwitness.witness.experiments import Probe
from playwitness_contracts.actions import INPUT_TYPES
from playwitness_match3.choosing import illegal_pair, plainest_swaps, richest_swaps
from playwitness_match3.gestures import choose_mode, find_gesture, gestures_for
from playwitness_match3.grid import Position
from playwitness_match3.moves import Gesture, Move
from playwitness_match3.results import Pair, run_cells
from playwitness_match3.rules import first_breach
from playwitness_match3.score import Scoreboard
from playwitness_match3.settings import TABLE, Match3Settings
from playwitness_match3.sight import Board
from playwitness_match3.swap_pair import picked_by
from playwitness_match3.table import MAX_ABORTS, Table

CLEARS, REFUSALS = 3, 2
"""As many as the profile asks for."""
MAX_PROVING_MOVES = 16
"""With few kinds, two legal swaps in three end in a cascade, which proves nothing."""
MAX_RETREATS = 3
MAX_LEVEL_MOVES = 80

Pick = Callable[[Table, Board, Sequence[Pair]], Pair | None]
"""Takes one of some legal pairs, which come with the best first. None ends the play."""


def _first(_table: Table, _board: Board, pairs: Sequence[Pair]) -> Pair:
    return pairs[0]


class RulesPlayer:
    name = "match3-rules"

    def plan(self, scout: Scout) -> Plan:
        return self.play(_at_the_board(scout), _first)

    def play(self, table: Table, pick: Pick) -> Plan:
        scout = table.trial.scout
        if not (board := table.board) or not (pairs := plainest_swaps(board.projection.classes)):
            # More play may get past a menu. It does not help with tiles that cannot be read.
            is_short_of_board = not table.shows_tiles
            return replace(_unplayed(table), unproven=int(is_short_of_board))
        if scout.is_side_look:
            probes = tuple(Probe((n,), (n,)) for n in table.touch(board, pairs[0]))
            return Plan(table.trial.actions, probes, stage=table.trial.stage)
        ocr.warm_up()
        opening, stage = tuple(table.trial.turns), table.trial.stage
        if found := find_gesture(table):
            table = found.table
            _prove_rules(table, found.move.gesture, pick)
        else:
            table = _in_vain(scout.trial(opening, stage))
        return _with_controls(table, opening)


class LevelPlayer:
    name = "match3-level"

    def plan(self, scout: Scout) -> Plan:
        ocr.warm_up()
        return self.play(_at_the_board(scout), _first)

    def play(self, table: Table, pick: Pick) -> Plan:
        scout, opening, stage = table.trial.scout, tuple(table.trial.turns), table.trial.stage
        if table.board is None:
            return finish_events(table.trial)
        if not (found := find_gesture(table)):
            tried = _in_vain(scout.trial(opening, stage))
            return Plan(tried.trial.actions, stage=stage, unproven=0)
        table = found.table
        _finish_level(table, found.move.gesture, pick)
        if table.aborts >= MAX_ABORTS or first_breach(table.play, None):
            return Plan(table.trial.actions, stage=stage, unproven=0)
        return finish_events(table.trial)


def play_chosen_swaps(
    player: RulesPlayer | LevelPlayer, trial: Trial, choose: Choose
) -> Plan | None:
    """As the player would, but a model picks the legal swaps. None if no board can be read."""
    table = Table(trial)
    is_at_board = table.shows_tiles and table.settle()
    return player.play(table, partial(picked_by, choose)) if is_at_board else None


def _at_the_board(scout: Scout) -> Table:
    choose_mode(trial := opened(scout, scout.stage, whole_page=True))
    table = Table(trial)
    if table.settle() is None:  # Start may have come only after a loading screen.
        turns = len(table.trial.turns)
        press_start(scout, table.trial)
        if len(table.trial.turns) > turns:
            (table := Table(table.trial)).settle()
    if table.board is None:
        _steered(table, gestures_for(table.trial))
    return table


def _steered(table: Table, gestures: Sequence[Gesture]) -> Board | None:
    """If the caller named a model to read boards, play on by its reading."""
    scout = table.trial.scout
    settings = Match3Settings.model_validate(scout.request.plugin_settings.get(TABLE, {}))
    if settings.reader_model is None or scout.is_side_look:
        return None
    from playwitness_match3.steering import steer

    def is_over() -> bool:
        return _is_over(table, MAX_LEVEL_MOVES) or _has_won(table.trial)

    return steer(table, settings.reader_model, gestures, is_over)


def _unplayed(table: Table) -> Plan:
    """With no swap to try, the roll can still show whether the game answers input, or fails."""
    trial = table.trial
    start = len(trial.turns)
    try_each_input(trial.scout, trial)
    return first_effect(trial, start) or Plan(trial.actions, stage=trial.stage)


def _is_over(table: Table, limit: int) -> bool:
    play = table.play
    is_over = table.aborts >= MAX_ABORTS or len(play.moves) >= limit or first_breach(play, None)
    return bool(is_over) or not table.trial.scout.has_budget


def _may_go_on(table: Table, limit: int) -> Board | None:
    return None if _is_over(table, limit) else table.board or table.settle()


def _prove_rules(table: Table, gesture: Gesture, pick: Pick) -> None:
    """Legal and illegal pairs by turns, ending on a legal one."""
    taken_back: list[set[Position]] = []
    while board := (
        _may_go_on(table, MAX_PROVING_MOVES)
        or _retreat(table, taken_back)
        or _steered(table, [gesture])
    ):
        moves, tiles = table.play.moves, board.projection.classes
        clears, refusals = sum(m.has_cleared for m in moves), sum(m.was_refused for m in moves)
        if clears >= CLEARS and refusals >= REFUSALS and moves[-1].has_cleared:
            score = Scoreboard(table.sight, table.trial.scout.words, moves[-1]).score()
            if score and not score.has_risen:
                table.be_patient()
            return
        is_due = refusals < REFUSALS and refusals < max(clears, 1)
        # A game that looks for runs all over its board takes any swap while one stands.
        is_due &= not run_cells(tiles) or clears >= CLEARS
        offered = [illegal_pair(tiles, moves)] if is_due else plainest_swaps(tiles, moves)
        pairs = [each for each in offered if each and set(each) not in taken_back]
        if not (pairs and (pair := pairs[0] if is_due else pick(table, board, pairs))):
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


def _finish_level(table: Table, gesture: Gesture, pick: Pick) -> None:
    """The richest swaps, and one illegal pair while the level is young."""
    while not _has_won(table.trial) and (
        board := _may_go_on(table, MAX_LEVEL_MOVES) or _steered(table, [gesture])
    ):
        moves, tiles = table.play.moves, board.projection.classes
        is_due = all(move.is_legal for move in moves) and not run_cells(tiles)
        pairs = richest_swaps(tiles)
        if not (
            pair := illegal_pair(tiles, moves) if is_due else pairs and pick(table, board, pairs)
        ):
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
