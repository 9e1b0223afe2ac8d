"""The kit's board in a screenshot: where its cells are, and what is behind its pieces."""

import numpy as np

from playwitness.vision.compare import Mask, window
from playwitness.vision.pictures import Image
from playwitness_match3.grid import Grid, Position
from playwitness_match3.standard.registry import producer

_CONFIG = producer().config
PITCH: int = _CONFIG["pitch"]
INSET: int = _CONFIG["safe_inset"]
_ORIGIN = _CONFIG["origin"]
GRID = Grid(_CONFIG["rows"], _CONFIG["columns"], _ORIGIN["x"], _ORIGIN["y"], PITCH, PITCH)
CELLS = [(row, column) for row in range(GRID.rows) for column in range(GRID.columns)]
BOARD = window(GRID.bounds)
FACE_AT = PITCH // 2, INSET // 2
"""In a cell, a pixel of the shell's face that no resting icon reaches."""
WHITE = 255


def cell_window(cell: Position, scale: int = 1) -> tuple[slice, slice]:
    left, top, width, height = (scale * n for n in GRID.box(*cell))
    return window((left, top, width, height))


def icon_window(cell: Position) -> tuple[slice, slice]:
    return window(GRID.box(*cell), -INSET)


def face_mask() -> Mask:
    """Of a cell: the shell's face. The rest is its edge."""
    face = np.zeros((PITCH, PITCH), np.bool_)
    for across, down in _CONFIG["shell_insets"]:
        face[down : PITCH - down, across : PITCH - across] = True
    return face


def emptied(resting: Image) -> Image:
    """The same screen with bare shells, each in the two colours that it has there."""
    bare, face = resting.copy(), face_mask()[..., None]
    for cell in CELLS:
        shell = resting[cell_window(cell)]
        bare[cell_window(cell)] = np.where(face, shell[FACE_AT], shell[0, 0])
    return bare


def around_icons(shape: tuple[int, ...]) -> Mask:
    """The part of the board that stays bare while every piece rests."""
    around = np.zeros(shape[:2], np.bool_)
    around[BOARD] = True
    for cell in CELLS:
        around[icon_window(cell)] = False
    return around
