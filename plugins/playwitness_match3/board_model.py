"""`playwitness board --model`: a model's reading, paid for under the settings' caps."""

from typer import Exit, echo

from playwitness.actors.model.counsel import answer_to
from playwitness.evidence.folder import new_run_id
from playwitness.intake.checker import Checker
from playwitness.intake.errors import UsageError
from playwitness.models.spending import Tab
from playwitness.vision.pictures import Image
from playwitness_contracts.verdict import TesterError
from playwitness_match3.model_reader import board_question, tiles_in, with_tiles
from playwitness_match3.reader import Projection
from playwitness_match3.sight import is_read

TESTER_ERROR = 4


def second_reading(picture: Image, own: Projection, name: str) -> Projection:
    """The reader's own, unless it abstained on a lattice and the model's answer fits."""
    checker = Checker([], None, {})
    if name not in checker.settings.models:
        raise UsageError(f"The settings have no [models.{name}]. Add that table.")
    if own.grid is None or is_read(own):
        return own
    checker.output_folder()  # It holds the cost ledger.
    purse = Tab(checker.spending, new_run_id()).purse(1, "board")
    try:
        text = answer_to(purse, name, board_question(picture, own.grid, checker.settings.seed))
    except TesterError as error:
        echo(str(error), err=True)
        raise Exit(TESTER_ERROR) from error
    tiles = tiles_in(text or "", own)
    told = "These kinds are the model's" if tiles else "The model's answer did not fit the board"
    echo(f"The reader abstained ({own.reason}). {told}.", err=True)
    return with_tiles(own, tiles) if tiles else own
