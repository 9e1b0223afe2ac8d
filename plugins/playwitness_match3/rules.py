"""The rules that a play can be seen to break."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from playwitness.vision.words import Vocabulary
from playwitness_match3.grid import Position
from playwitness_match3.moves import PATIENCE_MS, Move, Play
from playwitness_match3.results import holes, run_made
from playwitness_match3.score import Scoreboard


class Breach(NamedTuple):
    rule: str
    seen: str
    move: Move
    cells: Sequence[Position]
    """Those to look at."""

    @property
    def reason(self) -> str:
        first, second = map(name_cell, self.move.pair)
        return f"{self.rule}: after swapping {first} with {second}, {self.seen}."


def name_cell(cell: Position) -> str:
    return f"r{cell[0]}c{cell[1]}"


def name_cells(cells: Iterable[Position]) -> str:
    return " ".join(map(name_cell, cells))


def first_breach(play: Play, words: Vocabulary | None) -> Breach | None:
    """Without `words`, the score is not read."""
    found = [*_on_the_board(play.moves), *(_of_the_score(play, words) if words else ())]
    return min(found, key=lambda breach: breach.move.start, default=None)


def _on_the_board(moves: Sequence[Move]) -> Iterator[Breach]:
    working = {move.gesture for move in moves if move.has_moved_tiles}
    for previous, move in zip([None, *moves], moves, strict=False):
        if not _stood(move):
            continue
        run = run_made(move.before, move.pair)
        if move.result == "only_swapped" and not run:
            seen = "which makes no run, the tiles stay swapped"
            yield Breach("An illegal swap must be refused or undone", seen, move, move.pair)
        elif move.result == "only_swapped":
            seen = f"the run at {name_cells(run)} stays"
            yield Breach("A legal swap must clear its run", seen, move, run)
        elif move.result == "unfilled":
            gaps = holes(move.before, move.after)
            yield Breach("The board must refill", f"{len(gaps)} cells stay empty", move, gaps)
        elif run and _refused_twice(previous, move) and (move.gesture in working or not working):
            seen = f"which makes a run at {name_cells(run)}, the board is as it was"
            yield Breach("A legal swap must be accepted", seen, move, move.pair)


def _of_the_score(play: Play, words: Vocabulary) -> Iterator[Breach]:
    for move in [each for each in play.moves if each.has_cleared][-1:]:
        score = Scoreboard(play.sight, words, move).score() if _stood(move) else None
        if score and not score.has_risen:
            run = run_made(move.before, move.pair)
            seen = f"the run at {name_cells(run)} clears, and the score is still {score.after:f}"
            yield Breach("A shown score must rise", seen, move, run)


def _stood(move: Move) -> bool:
    return move.is_whole and move.stood_ms >= PATIENCE_MS


def _refused_twice(previous: Move | None, move: Move) -> bool:
    """The first try may have come while the game was not yet listening."""
    is_again = previous is not None and set(previous.pair) == set(move.pair)
    return is_again and all(each and each.result == "unchanged" for each in (previous, move))
