"""Finding, by trial, the gesture that swaps two tiles."""

import re
from typing import NamedTuple

from playwitness.actors.opening import WAIT, press_start
from playwitness.actors.scout import Broke, Trial
from playwitness.actors.view import middle
from playwitness_contracts.actions import Planned, Tap
from playwitness_match3.choosing import plainest_swaps
from playwitness_match3.moves import Gesture, Move
from playwitness_match3.results import cells_of, run_cells
from playwitness_match3.table import Table

PLAIN_MODE = re.compile(
    r"\W*(classic|endless|level ?1(?!\d)|经典|經典|无尽|第[1一]关)", re.IGNORECASE
)
"""What a menu of modes or levels calls the plainest, where it has no Start."""
DEALING_WAITS = 2
"""Tiles that drop in at the start have mostly landed by then."""
MAX_IN_RUNS = 0.4
"""Of the cells. A random deal has fewer, and a board with more is a map or a heap of blocks."""
MAX_TRIES = 4
"""Of one gesture, while cascades hide what it did."""
TELLING = ("cleared", "only_swapped", "unfilled")


class Found(NamedTuple):
    table: Table
    move: Move
    """The last on that table, which shows the gesture at work."""


def swaps_tiles(trial: Trial) -> bool:
    """Whether the page is a Match-3. One that shows no tiles costs a single screenshot."""
    choose_mode(trial)
    for _ in range(DEALING_WAITS):
        trial.act(WAIT)
    table = Table(trial)
    if not (table.shows_tiles and (board := table.settle())):
        return False
    tiles = board.projection.classes
    if len(run_cells(tiles)) > MAX_IN_RUNS * len(cells_of(tiles)):
        return False
    try:
        found = find_gesture(table)
    except Broke:  # The same swap will be tried again, and the failure sealed.
        return True
    return found is not None and found.move.result in TELLING


def choose_mode(trial: Trial) -> None:
    buttons = (each for each in trial.session.hints.controls if each.kind == "button")
    if mode := next((each for each in buttons if PLAIN_MODE.match(each.label)), None):
        x, y = middle(mode.box)
        trial.act(Planned(action=Tap(x=x, y=y)))
        press_start(trial.scout, trial)


def gestures_for(trial: Trial) -> list[Gesture]:
    """The likelier first."""
    return ["drag", "taps"] if "dragstart" in trial.session.hints.listens else ["taps", "drag"]


def find_gesture(table: Table) -> Found | None:
    """Each gesture is tried from the settled board that this table shows."""
    opening = tuple(table.trial.turns)
    for gesture in gestures_for(table.trial):
        if len(table.trial.turns) > len(opening):
            table = Table(table.trial.back_to(opening))
        if move := _tried(table, gesture):
            return Found(table, move)
    table.trial.close()
    return None


def _tried(table: Table, gesture: Gesture) -> Move | None:
    """The most telling move that the gesture made, if it moved any tile."""
    moved = None
    for _ in range(MAX_TRIES):
        board = table.board or table.settle()
        pairs = plainest_swaps(board.projection.classes) if board else []
        if not (board and pairs):
            break
        move = table.swap(board, pairs[0], gesture)
        if move is None or move.result == "unchanged":
            break
        moved = move
        if move.result in TELLING:
            break
    return moved
