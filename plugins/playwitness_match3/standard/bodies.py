"""Finds the bodies of pieces in a frame, by the pixels that they had at rest."""

from collections.abc import Collection, Iterable, Mapping
from itertools import product
from typing import Any, Literal

import numpy as np

from playwitness.vision.compare import TOLERANCE, Mask, changed_mask, grow, ink_mask
from playwitness.vision.pictures import Image
from playwitness_match3.grid import Position
from playwitness_match3.standard import surface
from playwitness_match3.standard.records import Board, Token, pieces_of
from playwitness_match3.standard.surface import GRID, PITCH

MOVING_TOLERANCE = 40
"""Of 255. A body between two pixels is blurred, which moves its details by about this much."""
MIN_MATCH = 0.6
"""Of a body's pixels. The rest may be blurred, or under the piece that it changes places with."""
SURE_MATCH = 0.95
MIN_BODY_PIXELS = 30
"""Of a body that is entering the board. Fewer could match anything of that colour."""
MAX_STRAY_PIXELS = 8
MAX_SHAKE = 6
"""Pixels by which a game may shake its whole board."""
MAX_OFF_LATTICE = 0.25
"""Of the shells' outlines. Pieces and effects cover less of them; a shake moves half."""

Sighting = Literal["seen", "wrong", "hidden"]
"""`wrong` is sure: the cell is in plain view, and holds another kind or nothing."""


class Bodies:
    def __init__(self, resting: Image, board: Board) -> None:
        self.bare = surface.emptied(resting)
        self._around = surface.around_icons(resting.shape)
        self._outlines = np.nonzero(grow(ink_mask(self.bare, 0), 1) & self._around)
        examples = {piece.kind_token: cell for cell, piece in pieces_of(board).items()}
        self._sprites = {kind: self._sprite(resting, cell) for kind, cell in examples.items()}

    def knows(self, kinds: Iterable[Token]) -> bool:
        return self._sprites.keys() >= set(kinds)

    def steadied(self, image: Image) -> Image:
        """With any shake of the whole board taken out."""
        ys, xs = (each[::7] for each in self._outlines)
        shell = self.bare[ys, xs].astype(int)

        def off(shift: tuple[int, ...]) -> float:
            return float((image[ys + shift[0], xs + shift[1]] != shell).any(axis=1).mean())

        shifts = product(range(-MAX_SHAKE, MAX_SHAKE + 1), repeat=2)
        if off((0, 0)) < MAX_OFF_LATTICE / 2 or off(best := min(shifts, key=off)) > MAX_OFF_LATTICE:
            return image
        return np.roll(image, (-best[0], -best[1]), axis=(0, 1))

    def at_rest(self, image: Image, cell: Position, kind: Token) -> Sighting:
        own = self._match(image, {cell: kind}, (0, 0), TOLERANCE)
        if own >= SURE_MATCH:
            return "seen"
        best = max(self._match(image, {cell: each}, (0, 0), TOLERANCE) for each in self._sprites)
        if own >= max(best, MIN_MATCH):
            return "seen"
        icon = surface.icon_window(cell)
        is_plain = best >= SURE_MATCH or not changed_mask(image[icon], self.bare[icon]).any()
        return "wrong" if is_plain and self.is_clear(image, [cell]) else "hidden"

    def travelled(self, image: Image, group: Mapping[Position, Token], way: Position) -> int | None:
        """How many pixels these pieces have gone together, along so many rows or columns."""
        length, (down, across) = PITCH * max(map(abs, way)), np.sign(way).tolist()
        # Pieces of one kind stand a cell apart, so where two places fit alike, an end is believed.
        steps = [length, *range(length)]
        fits = [self._match(image, group, (n * down, n * across), MOVING_TOLERANCE) for n in steps]
        return steps[int(np.argmax(fits))] if max(fits) >= MIN_MATCH else None

    def is_clear(self, image: Image, cells: Collection[Position]) -> bool:
        """Whether nothing is drawn in these cells but, perhaps, resting pieces."""
        windows = [surface.cell_window(cell) for cell in cells if cell in surface.CELLS]
        strays = (changed_mask(image[w], self.bare[w]) & self._around[w] for w in windows)
        return sum(int(each.sum()) for each in strays) <= MAX_STRAY_PIXELS

    def ink(self, image: Image, cell: Position, hidden: Mask) -> Any:
        """How far each pixel of a cell's icon is from the bare shell, where it can be seen."""
        icon = surface.icon_window(cell)
        return np.abs(image[icon].astype(int) - self.bare[icon]).max(axis=2)[~hidden[icon]]

    def _sprite(self, resting: Image, cell: Position) -> tuple[Any, Any, Any, Any]:
        """The pixels that are the same on any backdrop: places, colours, and their contrast."""
        own = surface.cell_window(cell)
        ys, xs = np.nonzero(~grow(~changed_mask(resting[own], self.bare[own]), 1))
        colours = resting[own][ys, xs].astype(int)
        return ys, xs, colours, np.abs(colours - self.bare[own][ys, xs]).max(axis=1)

    def _match(
        self, image: Image, group: Mapping[Position, Token], shift: Position, tolerance: int
    ) -> float:
        """The share of the pieces' pixels that is found at this distance from their cells."""
        hits = []
        for cell, kind in group.items():
            (ys, xs, colours, contrast), (left, top, *_) = self._sprites[kind], GRID.box(*cell)
            ys, xs = ys + top + shift[0], xs + left + shift[1]
            apart = np.abs(image[ys.clip(0), xs] - colours).max(axis=1)
            hits.append((apart <= np.minimum(tolerance, contrast // 2))[ys >= GRID.top])
        found = np.concatenate(hits)
        return float(found.mean()) if len(found) >= MIN_BODY_PIXELS else 0.0
