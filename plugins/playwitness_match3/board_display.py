"""A board and its swaps as text, as JSON, and drawn on the screenshot."""

import json
from dataclasses import asdict

import cv2

from playwitness.vision.pictures import Image
from playwitness_match3.config import CONFIG
from playwitness_match3.grid import Grid
from playwitness_match3.reader import Cell, Projection, Reason
from playwitness_match3.solver import Swap, SwapSet

ADVICE: dict[Reason, str] = {
    "no_board": f"No board of {CONFIG.min_side}x{CONFIG.min_side} to {CONFIG.max_side}x"
    f"{CONFIG.max_side} cells was found. Take a screenshot that shows the whole board, uncovered.",
    "class_count_out_of_range": f"The cells do not fall into {CONFIG.min_classes} to "
    f"{CONFIG.max_classes} kinds. Take the screenshot when the board is still.",
    "look_alike_classes": "The kinds marked ? are too alike to tell apart safely.",
    "doubtful_cells": "The cells marked ? may be special, covered or moving.",
    "empty_cells": "The cells marked . are empty. Take the screenshot after the board refills.",
}
BLACK, WHITE, RED = (0, 0, 0), (255, 255, 255), (0, 0, 255)


def as_json(projection: Projection, swaps: SwapSet) -> str:
    grid = projection.grid
    return json.dumps(
        {
            "status": projection.status,
            "reason": projection.reason,
            "rows": grid.rows if grid else 0,
            "columns": grid.columns if grid else 0,
            "bounds": grid.bounds if grid else None,
            "classes": projection.classes,
            "empty": sorted(projection.empty),
            "runs": [asdict(run) for run in swaps.before_runs],
            "swaps": [swap.pair for swap in swaps.candidates],
        }
    )


def as_text(projection: Projection, swaps: SwapSet) -> str:
    if (grid := projection.grid) is None:
        return ADVICE["no_board"]
    x, y, width, height = grid.bounds
    lines = [f"{grid.rows} rows, {grid.columns} columns, {width}x{height} px at ({x}, {y})", ""]
    lines.append("  " + "".join(f"{column:>3}" for column in range(grid.columns)))
    for row in range(grid.rows):
        cells = projection.cells[row * grid.columns : (row + 1) * grid.columns]
        lines.append(f"{row:>2}" + "".join(f"{_letter(cell):>3}" for cell in cells))
    if projection.reason:
        ending = [f"No swaps are listed ({projection.reason}). {ADVICE[projection.reason]}"]
    else:
        heading = f"Legal swaps, as (row, column): {len(swaps.candidates)}"
        ending = [heading, *map(_describe, swaps.candidates)]
    return "\n".join([*lines, "", *ending])


def drawn(picture: Image, projection: Projection, swaps: SwapSet) -> Image:
    canvas = picture.copy()
    if grid := projection.grid:
        for cell in projection.cells:
            _label(canvas, grid, cell)
        for swap in swaps.candidates:
            _arrow(canvas, grid, swap)
    return canvas


def _letter(cell: Cell) -> str:
    if cell.class_id:
        return chr(ord("A") + (int(cell.class_id.removeprefix("vc")) - 1) % 26)
    return "." if cell.state == "empty" else "?"


def _describe(swap: Swap) -> str:
    made = " and ".join(f"{len(run.cells)} in a {run.axis}" for run in swap.new_runs)
    return f"  {swap.pair[0]} with {swap.pair[1]} makes {made}"


def _label(canvas: Image, grid: Grid, cell: Cell) -> None:
    x, y, width, height = grid.box(*cell.cell)
    side, colour = max(height // 3, 10), BLACK if cell.class_id else RED
    cv2.rectangle(canvas, (x, y, width, height), colour, 1 if cell.class_id else 3)
    cv2.rectangle(canvas, (x, y, side, side), colour, cv2.FILLED)
    corner, font = (x + side // 6, y + side * 5 // 6), cv2.FONT_HERSHEY_SIMPLEX
    cv2.putText(canvas, _letter(cell), corner, font, side / 32, WHITE, 1, cv2.LINE_AA)


def _arrow(canvas: Image, grid: Grid, swap: Swap) -> None:
    """Two-headed, and white on black so that it shows on any board."""
    a, b = (grid.centre(*cell) for cell in swap.pair)
    stroke = max(round(grid.cell_width / 24), 1)
    for colour, width in ((BLACK, stroke + 3), (WHITE, stroke)):
        for start, end in ((a, b), (b, a)):
            cv2.arrowedLine(canvas, start, end, colour, width, cv2.LINE_AA, tipLength=0.2)
