"""Playing on by a model's reading of the board, until the reader can read it again."""

from collections.abc import Callable, Sequence

from playwitness.actors.model.counsel import answer_to, turns_taken
from playwitness_contracts.recording import Frame
from playwitness_match3.choosing import richest_swaps
from playwitness_match3.grid import Grid
from playwitness_match3.model_reader import board_question, tiles_in
from playwitness_match3.moves import Gesture
from playwitness_match3.results import Tiles
from playwitness_match3.sight import Board, is_read
from playwitness_match3.table import Table

MAX_READINGS = 20
"""In one roll. It is about a level's worth of moves."""


def steer(
    table: Table, model: str, gestures: Sequence[Gesture], is_over: Callable[[], bool]
) -> Board | None:
    """A gesture is given up once a swap with it leaves the board as it was."""
    untried, earlier = list(gestures), None
    while not is_over() and (frame := table.frame) and (grid := table.sight.grid(frame)):
        tiles = _reading(table, model, frame, grid)
        untried, earlier = untried[tiles == earlier :], tiles
        if not (tiles and untried and (pairs := richest_swaps(tiles))):
            break
        table.swap_unread(grid, pairs[0], untried[0])
        if board := table.settle():
            return board
    return None


def _reading(table: Table, model: str, frame: Frame, grid: Grid) -> Tiles | None:
    scout, (own,) = table.trial.scout, table.sight.read(grid, frame)
    purse = scout.purse
    if is_read(own) or turns_taken(purse) >= MAX_READINGS:
        return None
    image = table.sight.pictures.image(frame.hash)
    text = answer_to(purse, model, board_question(image, grid, scout.random.getrandbits(31)))
    return None if text is None else tiles_in(text, own)
