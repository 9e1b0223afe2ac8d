"""Moves on a board of like cells: pairs, swaps and chains, chosen by how the cells look."""

import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

from playwitness.actors.moves import DIRECTIONS, Move, drag, move, tap_in_turn
from playwitness.actors.view import MOVES, RELEASES, Spot, View
from playwitness.vision.boxes import enclosing
from playwitness_contracts.targets import Point

Cell = tuple[int, int]
"""Column and row."""

MIN_CELLS = 6
SIZE_SLACK = 0.2
MAX_OFFERS = 12
"""Of one kind of move, on one board."""
RUN = 3


class Board:
    def __init__(self, spots: Sequence[Spot]) -> None:
        width, height = spots[0].box[2:]
        columns = _lines([spot.point[0] for spot in spots], width)
        rows = _lines([spot.point[1] for spot in spots], height)
        self.cells = {(columns[spot.point[0]], rows[spot.point[1]]): spot for spot in spots}
        self.looks = {cell: spot.looks for cell, spot in self.cells.items()}

    def neighbours(self, cell: Cell) -> list[Cell]:
        around = ((cell[0] + dx, cell[1] + dy) for dx, dy in DIRECTIONS.values())
        return [each for each in around if each in self.cells]

    def makes_run(self, a: Cell, b: Cell) -> bool:
        looks = {**self.looks, a: self.looks[b], b: self.looks[a]}
        return looks[a] != looks[b] and any(
            all(
                looks.get((x + dx * n, y + dy * n)) == looks[x, y]
                for n in range(first, first + RUN)
            )
            for x, y in (a, b)
            for dx, dy in ((1, 0), (0, 1))
            for first in range(1 - RUN, 1)
        )

    def chain_from(self, start: Cell) -> list[Cell]:
        chain = [start]
        while more := [
            each
            for each in self.neighbours(chain[-1])
            if each not in chain and self.looks[each] == self.looks[start]
        ]:
            chain.append(more[0])
        return chain


def _lines(centres: Sequence[int], size: int) -> dict[int, int]:
    """The index of the row or column that each centre lies in."""
    indexes: dict[int, int] = {}
    index, last = -1, -size
    for centre in sorted(set(centres)):
        index += centre - last > size / 2
        indexes[centre], last = index, centre
    return indexes


def find_board(view: View) -> Board | None:
    """The largest family of spots of one size."""
    spots = [spot for spot in view.spots if spot.kind not in ("surface", "text")]
    if not spots:
        return None
    (width, height), _ = Counter(spot.box[2:] for spot in spots).most_common(1)[0]
    family = [
        spot
        for spot in spots
        if abs(spot.box[2] / width - 1) < SIZE_SLACK and abs(spot.box[3] / height - 1) < SIZE_SLACK
    ]
    return Board(family) if len(family) >= MIN_CELLS else None


def board_moves(view: View, faces: Mapping[Point, str], chance: random.Random) -> Iterator[Move]:
    """`faces` is what each cell turned into when it was tapped, as a card does."""
    if not (board := find_board(view)):
        return
    for offers in (_swaps(view, board), _pairs(board, faces), _chains(view, board)):
        found = list(offers)
        chance.shuffle(found)
        yield from sorted(found, key=lambda each: -each.promise)[: 2 * MAX_OFFERS]
    if view.hears(RELEASES):
        left, top, width, height = enclosing(spot.box for spot in board.cells.values())
        x, y = left + width / 2, top + height / 2
        for name, (dx, dy) in DIRECTIONS.items():
            gesture = drag(view.viewport, (x, y), (x + dx * width * 0.4, y + dy * height * 0.4))
            yield move("board swipe", name, 1.0, gesture)


def _swaps(view: View, board: Board) -> Iterator[Move]:
    is_mixed = max(Counter(board.looks.values()).values()) < len(board.cells) / 2
    for a in board.cells:
        for b in (each for each in board.neighbours(a) if each > a):
            spots = [board.cells[a], board.cells[b]]
            kind, promise = ("run", 3.2) if is_mixed and board.makes_run(a, b) else ("swap", 0.3)
            yield _placed(tap_in_turn(f"{kind} by taps", promise, spots))
            if view.hears(MOVES | RELEASES):
                gesture = drag(view.viewport, spots[0].point, spots[1].point)
                yield _placed(move(f"{kind} by drag", "", promise, gesture, spots=spots))


def _pairs(board: Board, faces: Mapping[Point, str]) -> Iterator[Move]:
    commonest, count = Counter(board.looks.values()).most_common(1)[0]
    backs = commonest if count > len(board.cells) / 3 else None
    for a, b in combinations(board.cells.values(), 2):
        if a.looks != b.looks:
            continue
        if a.point in faces and faces[a.point] == faces.get(b.point) != a.looks:
            is_rare = Counter(faces.values())[faces[a.point]] <= 4
            yield _placed(tap_in_turn("known pair", 3.5 if is_rare else 0.5, [a, b]))
        elif a.looks != backs:
            yield _placed(tap_in_turn("pair", 2.0, [a, b]))


def _chains(view: View, board: Board) -> Iterator[Move]:
    for start in board.cells if view.hears(MOVES) else ():
        if len(chain := board.chain_from(start)[:MAX_OFFERS]) >= RUN:
            spots = [board.cells[cell] for cell in chain]
            gesture = drag(view.viewport, *(spot.point for spot in spots))
            yield _placed(move("chain", "", 1.5 + len(chain) / 10, gesture, spots=spots))


def _placed(offer: Move) -> Move:
    """On a board, a move is known by where it is and not by what is written there."""
    name = ">".join(str(spot.point) for spot in offer.spots)
    return Move(offer.kind, name, offer.actions, offer.promise, offer.spots)
