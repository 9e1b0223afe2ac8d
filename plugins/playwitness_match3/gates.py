"""What keeps a Match-3 roll from being accepted, and says why. It reads only the evidence."""

from playwitness.hookspecs import Block
from playwitness.vision.pictures import Pictures
from playwitness.vision.words import vocabulary
from playwitness_contracts.actions import Tap
from playwitness_contracts.judging import JudgePackage
from playwitness_match3.moves import Move, Play, cell_at
from playwitness_match3.reports import misreport
from playwitness_match3.results import run_cells
from playwitness_match3.rules import first_breach, name_cells
from playwitness_match3.sight import Sight
from playwitness_match3.solver import legal_swaps

BROKEN = "board_rule_broken"
MISREPORTED = "match3_specialty_gate_failed"
UNREAD = Block(
    "board_perception_unresolved",
    "No board could be read beyond doubt where one was needed. "
    "`playwitness board` on the last screenshot shows what was in the way.",
    is_doubt=True,
)
NO_SWAP = Block("no_legal_swap_observed", "The board offers no legal swap.", is_doubt=True)
UNSTEADY = Block(
    "board_identity_unresolved",
    "Selecting a tile changed how the rest of the board reads, so no swap could be trusted.",
    is_doubt=True,
)


class RulesGate:
    name = "match3-rules"

    def check(self, package: JudgePackage, pictures: Pictures) -> Block | None:
        play = Play.of_package(Sight(pictures), package)
        if breach := first_breach(play, vocabulary(package.words)):
            return Block(BROKEN, breach.reason)
        if move := next(filter(_is_suspect, play.moves), None):
            reason = f"Swapping {name_cells(move.pair)} makes no run, yet the board changed."
            return Block("illegal_swap_unexplained", reason, is_doubt=True)
        return None if _is_proven(package) else _why_play_stopped(play)


class SpecialtyGate:
    """For a game that reports its swaps: the reports must be of what the frames show."""

    name = "match3-specialty"

    def check(self, package: JudgePackage, pictures: Pictures) -> Block | None:
        play = Play.of_package(Sight(pictures), package)
        if breach := first_breach(play, None):
            return Block(BROKEN, breach.reason)
        if not play.moves:
            unplayed = "No two neighbours were swapped on a board that could be read."
            return _why_play_stopped(play) or Block(MISREPORTED, unplayed, is_doubt=True)
        reason = misreport(package, play.moves)
        return Block(MISREPORTED, reason) if reason else None


def _is_proven(package: JudgePackage) -> bool:
    return all(each.status == "satisfied" for each in package.obligations)


def _is_suspect(move: Move) -> bool:
    """Runs that were left standing may clear with any swap."""
    is_illegal = move.is_whole and not move.is_legal and not run_cells(move.before)
    return is_illegal and not move.was_refused


def _why_play_stopped(play: Play) -> Block | None:
    if _was_aborted(play):
        return UNSTEADY
    if (board := play.board_before(len(play.actions))) is None:
        return UNREAD
    return None if legal_swaps(board.projection.classes) else NO_SWAP


def _was_aborted(play: Play) -> bool:
    """Whether the last action is a first tap, after which the board was not the same."""
    last = len(play.actions) - 1
    if last < 0 or not isinstance(tap := play.actions[last], Tap):
        return False
    board, selected = play.board_before(last), play.frames[last + 1]
    if not (board and selected and (cell := cell_at(board.grid, tap.x, tap.y))):
        return False
    return play.sight.identity(board, selected, cell) != "equivalent"
