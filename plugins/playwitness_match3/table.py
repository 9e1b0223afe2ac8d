"""A board under a scout's hands: waiting for it to settle, and playing one pair at a time."""

from playwitness.actors.opening import WAIT
from playwitness.actors.scout import Trial
from playwitness.vision.compare import changed_mask, window
from playwitness_contracts.actions import Action, Aim, Drag, Planned, Tap
from playwitness_contracts.recording import Frame
from playwitness_match3.grid import Grid, Position
from playwitness_match3.moves import PATIENCE_MS, Gesture, Move, Play
from playwitness_match3.results import Pair, run_cells
from playwitness_match3.sight import Board, Sight

MAX_WAITS = 20
"""Twelve seconds: a long cascade, and then the patience that a broken rule is given."""
MAX_BLIND_WAITS = 6
"""With no tiles in sight for this long, or no change, no readable board is coming."""
MIN_READ = 0.5
"""Of the cells, even in a cascade. With fewer, the lattice is a menu or a pattern."""
MIN_HIGHLIGHT = 0.1
"""Of a cell. A tile that has only been moved and put back differs in less."""
RESTLESS_WAITS = 3
"""Runs in a deal are about to clear, and holes to fill, unless they stand for this long."""
MAX_ABORTS = 2
"""The first is recovered from, and the second ends the roll."""
AIM = Aim(source="target")


class Table:
    def __init__(self, trial: Trial) -> None:
        self.trial, self.sight = trial, Sight(trial.stage.pictures)
        self.aborts = 0
        self._frames: list[Frame | None] = [None] * len(trial.turns)
        self._frames.append(self._look())

    @property
    def play(self) -> Play:
        return Play(self.sight, [each.action for each in self.trial.actions], self._frames)

    @property
    def frame(self) -> Frame | None:
        return self._frames[-1]

    @property
    def board(self) -> Board | None:
        return self.play.board_before(len(self.trial.turns))

    @property
    def shows_tiles(self) -> bool:
        """Whether there is a lattice of several kinds, if not yet one that can be read."""
        if not ((frame := self.frame) and (grid := self.sight.grid(frame))):
            return False
        (projection,) = self.sight.read(grid, frame)
        read = sum(cell.state == "classified" for cell in projection.cells) / len(projection.cells)
        # Rows that repeat are the slices of face-down cards, or a wallpaper.
        is_dealt = len(set(projection.classes)) > grid.rows // 2
        return projection.reason != "class_count_out_of_range" and read >= MIN_READ and is_dealt

    @property
    def _is_frozen(self) -> bool:
        recent = self._frames[-MAX_BLIND_WAITS:]
        return len(recent) == MAX_BLIND_WAITS and len(set(recent)) == 1

    def take_back(self, move: Move) -> None:
        self.trial = self.trial.back_to(self.trial.turns[: move.start])
        del self._frames[move.start + 1 :]

    def settle(self) -> Board | None:
        """Wait until the board reads the same twice running."""
        board, stood, blind = self.board, 0, 0
        for _ in range(0 if self._is_frozen and not board else MAX_WAITS):
            self.wait()
            earlier, board = board, self.board
            blind = 0 if board or self.shows_tiles else blind + 1
            is_same = earlier and board and earlier.projection.classes == board.projection.classes
            stood = stood + 1 if is_same else 0
            if board and stood >= (RESTLESS_WAITS if _is_restless(board) else 1):
                return board
            if blind >= MAX_BLIND_WAITS or self._is_frozen:
                break
        return None

    def swap(self, board: Board, pair: Pair, gesture: Gesture) -> Move | None:
        """Play a pair until its result is at rest. None if it was aborted after the first tap."""
        (x, y), (to_x, to_y) = (board.grid.centre(*cell) for cell in pair)
        if gesture == "drag":
            self._act(Drag(x=x, y=y, to_x=to_x, to_y=to_y))
        elif self.sight.identity(board, self._act(Tap(x=x, y=y)), pair[0]) == "equivalent":
            self._act(Tap(x=to_x, y=to_y))
        else:
            self.aborts += 1
            if self.aborts < MAX_ABORTS:
                self._tap_again(board, pair[0])
            return None
        for _ in range(MAX_WAITS):
            self.wait()
            if (move := self.play.moves[-1]).is_at_rest:
                break
        return move

    def swap_unread(self, grid: Grid, pair: Pair, gesture: Gesture) -> None:
        """Play a pair on a board that the reader cannot read. No witness takes it for a move."""
        (x, y), (to_x, to_y) = (grid.centre(*cell) for cell in pair)
        taps, drag = (Tap(x=x, y=y), Tap(x=to_x, y=to_y)), Drag(x=x, y=y, to_x=to_x, to_y=to_y)
        for action in taps if gesture == "taps" else (drag,):
            self._act(action)

    def be_patient(self) -> Move:
        """Let the last move stand for as long as a broken rule must."""
        for _ in range(MAX_WAITS):
            if (move := self.play.moves[-1]).stood_ms >= PATIENCE_MS:
                break
            self.wait()
        return move

    def drop_selection(self, move: Move) -> None:
        """A refused pair may leave one of its tiles selected, which would spoil the next pair."""
        shares = {cell: self._redrawn(move.board, cell) for cell in move.pair}
        other, marked = sorted(shares, key=shares.__getitem__)
        # An idle animation changes both alike.
        if move.gesture == "taps" and shares[marked] > max(MIN_HIGHLIGHT, 2 * shares[other]):
            self._tap_again(move.board, marked)
            if self._redrawn(move.board, marked) > shares[marked]:  # It was not selected before.
                self._tap_again(move.board, marked)

    def touch(self, board: Board, pair: Pair) -> list[int]:
        """Tap a tile, and drag it if that shows nothing. Gives the inputs that seemed to tell."""
        (x, y), (to_x, to_y) = (board.grid.centre(*cell) for cell in pair)
        is_still, told = self._frames[-1] == self._frames[-2], list[int]()
        for action in (Tap(x=x, y=y), Drag(x=x, y=y, to_x=to_x, to_y=to_y)):
            if not (told and is_still) and self._frames[-1] != self._act(action):
                told.append(len(self.trial.turns) - 1)
        return told

    def wait(self) -> None:
        self.trial.act(WAIT)
        self._frames.append(self._look())

    def _redrawn(self, board: Board, cell: Position) -> float:
        crop, frames = window(board.grid.box(*cell)), (board.frame, self._look())
        then, now = (self.sight.pictures.image(frame.hash)[crop] for frame in frames)
        return float(changed_mask(then, now).mean())

    def _tap_again(self, board: Board, cell: Position) -> None:
        x, y = board.grid.centre(*cell)
        self._act(Tap(x=x, y=y))
        self.settle()

    def _act(self, action: Action) -> Frame:
        self.trial.act(Planned(action=action, aim=AIM))
        self._frames.append(frame := self._look())
        return frame

    def _look(self) -> Frame:
        return Frame(hash=self.trial.picture(), text=self.trial.session.text)


def _is_restless(board: Board) -> bool:
    return bool(board.projection.empty or run_cells(board.projection.classes))
