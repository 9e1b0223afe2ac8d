"""Moves on a board of like cells: pairs, swaps and chains, chosen by how the cells look."""

import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

from playwitness.actors.moves import DIRECTIONS, Move, drag, move, tap, tap_in_turn
from playwitness.actors.solvers import Cell, slides, toggles
from playwitness.actors.view import MOVES, RELEASES, Spot, View
from playwitness.vision.boxes import enclosing
from playwitness.vision.numbers import numbers_in
from playwitness_contracts.targets import Point

MIN_CELLS = 6
SIZE_SLACK = 0.2
MAX_OFFERS = 12
"""Of one kind of move, on one board."""
RUN = 3
MIN_RULE_BYTES = 24


class Board:
    def __init__(self, spots: Sequence[Spot]) -> None:
        width, height = spots[0].box[2:]
        columns = _lines([spot.point[0] for spot in spots], width)
        rows = _lines([spot.point[1] for spot in spots], height)
        self.cells = {(columns[spot.point[0]], rows[spot.point[1]]): spot for spot in spots}
        self.centres = {n: x for x, n in columns.items()}, {n: y for y, n in rows.items()}
        self.looks = {cell: spot.looks for cell, spot in self.cells.items()}

    @property
    def is_mixed(self) -> bool:
        """No one look covers half of it, as an empty cell's or a card's back would."""
        return max(Counter(self.looks.values()).values()) < len(self.cells) / 2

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

    def group_of(self, start: Cell) -> list[Cell]:
        group = [start]
        for cell in group:
            alike = (
                each for each in self.neighbours(cell) if self.looks[each] == self.looks[start]
            )
            group += [each for each in alike if each not in group]
        return group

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
    """`faces` is what each cell turned into when it was tapped, as a card does: the latest last."""
    if not (board := find_board(view)):
        return
    yield from _solutions(board)
    for offers in (
        _cells(board),
        _swaps(view, board),
        _pairs(board, faces),
        _turn_ups(board, faces),
        _sums(view, board),
        _chains(view, board),
    ):
        found = list(offers)
        chance.shuffle(found)
        yield from sorted(found, key=lambda each: -each.promise)[: 2 * MAX_OFFERS]
    if view.hears(RELEASES):
        left, top, width, height = enclosing(spot.box for spot in board.cells.values())
        x, y = left + width / 2, top + height / 2
        for name, (dx, dy) in DIRECTIONS.items():
            gesture = drag(view.viewport, (x, y), (x + dx * width * 0.4, y + dy * height * 0.4))
            yield move("board swipe", name, 1.0, gesture)


def _cells(board: Board) -> Iterator[Move]:
    """On a board of many kinds, a large group of one is likely to be worth the most."""
    is_mixed = len(set(board.looks.values())) >= RUN and board.is_mixed
    for cell, spot in board.cells.items():
        size = len(board.group_of(cell)) if is_mixed else 1
        yield _placed(
            tap_in_turn("group" if size > 1 else "cell", 2.1 + 0.2 * min(size, 8), [spot])
        )


def _solutions(board: Board) -> Iterator[Move]:
    kinds, (columns, rows) = set(board.looks.values()), board.centres
    plans = []
    if len(kinds) == 2 and len(board.cells) == len(columns) * len(rows):
        wrong = (
            [cell for cell in board.cells if board.looks[cell] == kind] for kind in sorted(kinds)
        )
        plans = [toggles(board.cells, each) for each in wrong]
    numbers = {
        cell: int(spot.label) for cell, spot in board.cells.items() if spot.label.isdecimal()
    }
    plans.append(slides(numbers, len(columns), len(rows)))
    for plan in filter(None, plans):
        taps = [tap((columns[x], rows[y])) for x, y in plan]
        yield move("solution", str(plan), 5 - min(len(plan), 20) / 10, *taps)


def _swaps(view: View, board: Board) -> Iterator[Move]:
    is_mixed = board.is_mixed
    for a in board.cells:
        for b in (each for each in board.neighbours(a) if each > a):
            spots = [board.cells[a], board.cells[b]]
            kind, promise = ("run", 3.6) if is_mixed and board.makes_run(a, b) else ("swap", 0.3)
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
            is_between_turns = len(set(board.looks.values()) & set(faces.values())) == 0
            promise = 3.5 + 3 * is_between_turns if is_rare else 0.5
            yield _placed(tap_in_turn("known pair", promise, [a, b]))
        elif a.looks != backs:
            yield _placed(tap_in_turn("pair", 2.0, [a, b]))


def _turn_ups(board: Board, faces: Mapping[Point, str]) -> Iterator[Move]:
    """The partner of the card that has just been turned up, else one that has never been seen."""
    backs, _ = Counter(board.looks.values()).most_common(1)[0]
    looks = {spot.point: spot.looks for spot in board.cells.values()}
    shown = [face for point, face in list(faces.items())[-1:] if looks.get(point) == face]
    is_cards = bool(faces) and max(Counter(faces.values()).values()) <= 2
    for spot in (each for each in board.cells.values() if is_cards and each.looks == backs):
        if spot.point not in faces:
            yield _placed(tap_in_turn("unseen card", 4.0, [spot]))
        elif faces[spot.point] in shown:
            yield _placed(tap_in_turn("partner", 8.0, [spot]))


def _sums(view: View, board: Board) -> Iterator[Move]:
    """Pairs of numbers that add up to one which the instructions give."""
    rules = (line.text for line in view.text if len(line.text.encode()) > MIN_RULE_BYTES)
    totals = {number.value for text in rules for number in numbers_in(text)}
    numbered = {cell: spot for cell, spot in board.cells.items() if spot.label.isdecimal()}
    for (a, first), (b, second) in combinations(numbered.items(), 2) if totals else ():
        if int(first.label) + int(second.label) in totals:
            across, down = abs(a[0] - b[0]), abs(a[1] - b[1])
            promise = 4.0 - 0.2 * (across + down) - bool(across and down)
            yield _placed(tap_in_turn("sum", promise, [first, second]))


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
