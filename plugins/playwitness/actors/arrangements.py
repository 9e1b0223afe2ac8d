"""Moves that a layout suggests: fill a row of slots from a row of pieces, or trace dots."""

import math
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import permutations

from playwitness.actors.moves import ASKED, Move, drag, label_promise, move, tap_in_turn
from playwitness.actors.view import MOVES, Spot, View, middle
from playwitness.vision.boxes import contains
from playwitness.vision.pictures import Pictures
from playwitness.vision.shapes import find_shapes
from playwitness.vision.words import Vocabulary
from playwitness_contracts.targets import Point

ROW_LENGTHS = range(2, 7)
MAX_ROWS = 4
DOT_SIDES = range(6, 44)
DOT_COUNTS = range(3, 31)


def row_moves(view: View, words: Vocabulary, chance: random.Random) -> Iterator[Move]:
    can_drag = view.hears(MOVES)
    asked = ASKED * words.says("drag", view.prose)
    for pieces, slots in permutations(_rows(view, words), 2):
        if pieces[0].box[2] * pieces[0].box[3] > 1.2 * slots[0].box[2] * slots[0].box[3]:
            continue
        pairs = list(zip(chance.sample(pieces, len(pieces)), slots, strict=False))
        name = f"{pieces[0].point}>{slots[0].point}"
        promise = 0.6 * (len(pieces) == len(slots)) + 0.3 * (pieces[0].point[1] > slots[0].point[1])
        taps = tap_in_turn("fill by taps", promise, [spot for pair in pairs for spot in pair])
        yield replace(taps, name=name)
        if can_drag:
            gestures = [drag(view.viewport, piece.point, slot.point) for piece, slot in pairs]
            yield move("fill", name, promise + asked, *gestures, spots=pieces)


def _rows(view: View, words: Vocabulary) -> list[list[Spot]]:
    rows: dict[tuple[int, ...], list[Spot]] = defaultdict(list)
    for spot in view.spots:
        if spot.kind not in ("surface", "text") and 0 <= label_promise(words, spot.label) < 1:
            rows[spot.point[1] // 10, spot.box[2] // 10, spot.box[3] // 10].append(spot)
    found = [sorted(row, key=lambda s: s.point) for row in rows.values() if len(row) in ROW_LENGTHS]
    return found if len(found) <= MAX_ROWS else []


def trace_moves(view: View, words: Vocabulary, pictures: Pictures) -> Iterator[Move]:
    is_asked = words.says("rub", view.prose) or words.says("drag", view.prose)
    if not (view.picture and is_asked and view.hears(MOVES)):
        return
    dots: dict[int, list[Point]] = defaultdict(list)
    for shape in find_shapes(pictures.image(view.picture)):
        _, _, width, height = box = shape.box
        is_letter = any(
            contains(line.box, (*middle(box), 1, 1)) and len(line.text) > 2 for line in view.text
        )
        if width in DOT_SIDES and abs(width - height) < 4 and not is_letter:
            dots[width // 5].append(middle(box))
    for size, points in dots.items():
        if len(path := _joined(points)) in DOT_COUNTS:
            promise = 1.2 + ASKED * words.says("rub", view.prose) / 2
            for name, way in (("on", path), ("back", path[::-1])):
                yield move("trace", f"{size} {name}", promise, drag(view.viewport, *way, way[-1]))


def _joined(points: Sequence[Point]) -> list[Point]:
    """From the top left, always on to the nearest."""
    path, left = [min(points, key=sum)], set(points)
    while left := {point for point in left if math.dist(point, path[-1]) > 4}:
        path.append(min(left, key=lambda point: (math.dist(point, path[-1]), point)))
    return path
