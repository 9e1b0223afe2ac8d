"""Plans for the two kinds of board on which trying things gets nowhere. Each is only a guess at
the rules: the explorer plays it, and learns whether it was right."""

import heapq
from collections.abc import Collection, Iterator, Mapping

Cell = tuple[int, int]
"""Column and row."""

CROSS = ((0, 0), (-1, 0), (1, 0), (0, -1), (0, 1))
MAX_SLIDE_STATES = 30000
GREED = 3
"""Weighs distance to go above moves made: a longer solution, found much sooner."""


def toggles(cells: Collection[Cell], wrong: Collection[Cell]) -> list[Cell] | None:
    """The taps that turn exactly the `wrong` cells, if a tap turns a cell and its neighbours."""
    bit = {cell: 1 << index for index, cell in enumerate(cells)}
    basis: list[tuple[int, int]] = []

    def reduced(turned: int, taps: int) -> tuple[int, int]:
        for pattern, needed in basis:
            if turned ^ pattern < turned:
                turned, taps = turned ^ pattern, taps ^ needed
        return turned, taps

    idle = [0]
    for x, y in cells:
        turned, taps = reduced(sum(bit.get((x + dx, y + dy), 0) for dx, dy in CROSS), bit[x, y])
        if turned:
            basis.append((turned, taps))
        elif len(idle) < 256:
            idle += [each ^ taps for each in idle]
    left, taps = reduced(sum(bit[cell] for cell in wrong), 0)
    fewest = min((taps ^ each for each in idle), key=int.bit_count)
    return None if left else [cell for cell in cells if fewest & bit[cell]]


def slides(numbers: Mapping[Cell, int], columns: int, rows: int) -> list[Cell] | None:
    """The taps that put numbered tiles in order, if a tap moves a tile into the one gap."""
    places = [(x, y) for y in range(rows) for x in range(columns)]
    start = tuple(numbers.get(place, 0) for place in places)
    if sorted(start) != list(range(len(places))):
        return None

    def distance(tiles: tuple[int, ...]) -> int:
        homes = ((places[tile - 1], at) for tile, at in zip(tiles, places, strict=True) if tile)
        return sum(abs(hx - x) + abs(hy - y) for (hx, hy), (x, y) in homes)

    def following(tiles: tuple[int, ...]) -> Iterator[tuple[Cell, tuple[int, ...]]]:
        gap = tiles.index(0)
        for dx, dy in CROSS[1:]:
            x, y = places[gap][0] + dx, places[gap][1] + dy
            if 0 <= x < columns and 0 <= y < rows:
                moved = list(tiles)
                moved[gap], moved[y * columns + x] = moved[y * columns + x], 0
                yield (x, y), tuple(moved)

    frontier: list[tuple[int, tuple[int, ...], list[Cell]]] = [(0, start, [])]
    seen = {start}
    while frontier and len(seen) < MAX_SLIDE_STATES:
        _, tiles, taps = heapq.heappop(frontier)
        if not distance(tiles):
            return taps
        for cell, moved in following(tiles):
            if moved not in seen:
                seen.add(moved)
                heapq.heappush(
                    frontier, (len(taps) + GREED * distance(moved), moved, [*taps, cell])
                )
    return None
