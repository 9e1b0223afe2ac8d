"""`playwitness board`. The vision modules load only when it runs, so that `--help` is quick."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

UNRESOLVED = 3
"""The exit status of an inconclusive check."""


def board(
    image: Annotated[Path, Argument(help="A screenshot that shows the board.")],
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
    draw: Annotated[
        Path | None, Option(metavar="OUT.png", help="Write the picture with the swaps drawn on it.")
    ] = None,
    model: Annotated[
        str | None, Option(metavar="NAME", help="Ask this model if the board is in doubt.")
    ] = None,
) -> None:
    """Read a Match-3 board from a picture, and list its legal swaps.

    Exit status: 0 every cell was read, 2 usage, 3 no board or a board in doubt, 4 the model
    could not be asked.
    """
    from playwitness_match3 import board_display as display
    from playwitness_match3.board_files import load_picture, save_picture
    from playwitness_match3.reader import read_board
    from playwitness_match3.solver import swap_set

    picture = load_picture(image)
    projection = read_board(picture)
    if model:
        from playwitness_match3.board_model import second_reading

        projection = second_reading(picture, projection, model)
    swaps = swap_set(projection)
    if draw:
        save_picture(draw, display.drawn(picture, projection, swaps), source=image)
    print((display.as_json if as_json else display.as_text)(projection, swaps))
    if projection.reason:
        raise Exit(UNRESOLVED)
