"""The swaps in a list of actions and frames. The player, the witness and the gates read alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

from playwitness_contracts.actions import Action, Drag, Tap, Wait
from playwitness_contracts.judging import JudgePackage
from playwitness_contracts.recording import Frame, Recording
from playwitness_match3.grid import Grid, Position
from playwitness_match3.results import (
    Pair,
    Result,
    Tiles,
    are_neighbours,
    result_of,
    run_cells,
    run_made,
)
from playwitness_match3.sight import Board, Identity, Sight, is_read

Gesture = Literal["taps", "drag"]
"""The browser turns a drag into HTML drag-and-drop where the page asks for that."""

SETTLED_MS = 600
"""A board that reads the same for this long, and has no more to do, has settled."""
PATIENCE_MS = 3000
"""A board that breaks a rule must stand this long, since a slow animation may yet mend it."""
MAX_PITCH = 200
OFF_AXIS = 0.5
"""Two points that are farther apart, or more aslant, are not worth looking for a board under."""


@dataclass(frozen=True)
class Move:
    """`start`, `commit` and `end` index the actions: its first, its last input, its last wait."""

    gesture: Gesture
    pair: Pair
    """In the order of play."""
    board: Board
    start: int
    commit: int
    end: int
    identity: Identity
    last_frame: Frame
    before: Tiles
    after: Tiles
    result: Result
    stood_ms: int
    """For how long the board had read as it does at the end."""

    @property
    def is_legal(self) -> bool:
        return bool(run_made(self.before, self.pair))

    @property
    def is_whole(self) -> bool:
        """It swapped unlike tiles of the board that was read, and its result had settled."""
        kinds = {self.before[row][column] for row, column in self.pair} - {None}
        return len(kinds) == 2 and self.identity == "equivalent" and self.stood_ms >= SETTLED_MS

    @property
    def has_cleared(self) -> bool:
        return self.is_whole and self.result == "cleared"

    @property
    def was_refused(self) -> bool:
        """As an illegal swap should be."""
        return self.is_whole and self.result == "unchanged" and not self.is_legal

    @property
    def has_moved_tiles(self) -> bool:
        return self.is_whole and self.result not in ("unchanged", "unread")

    @property
    def is_at_rest(self) -> bool:
        """Whether more waiting would tell no more."""
        is_done = self.result in ("cleared", "unexplained") and not run_cells(self.after)
        is_sound = self.is_whole and (is_done or self.was_refused)
        return is_sound or self.stood_ms >= PATIENCE_MS


class Play:
    """`frames[n]` is the screen before action n, or None where a scout did not look."""

    def __init__(
        self, sight: Sight, actions: Sequence[Action], frames: Sequence[Frame | None]
    ) -> None:
        self.sight, self.actions, self.frames = sight, actions, frames

    @classmethod
    def of_recording(cls, sight: Sight, recording: Recording) -> Self:
        frames = [recording.boot_frame, *(step.frame for step in recording.steps)]
        return cls(sight, [step.action for step in recording.steps], frames)

    @classmethod
    def of_package(cls, sight: Sight, package: JudgePackage) -> Self:
        frames = [package.boot_frame, *(each.post_frame for each in package.actions)]
        return cls(sight, [each.action for each in package.actions], frames)

    @cached_property
    def moves(self) -> list[Move]:
        found: list[Move] = []
        for start in range(len(self.actions)):
            is_free = not found or start > found[-1].end
            if is_free and (move := self._move(start, found[-1].board.grid if found else None)):
                found.append(move)
        return found

    def board_before(self, index: int) -> Board | None:
        earlier = [move.board.grid for move in self.moves if move.start <= index]
        frame = self.frames[index]
        return self.sight.board(frame, earlier[-1] if earlier else None) if frame else None

    def _move(self, start: int, known: Grid | None) -> Move | None:
        frame, stroke = self.frames[start], _stroke(self.actions[start : start + 2])
        if not (frame and stroke and (board := self.sight.board(frame, known))):
            return None
        gesture, *points = stroke
        first, second = (cell_at(board.grid, *point) for point in (points[0], points[1]))
        commit = end = start + (gesture == "taps")
        while end + 1 < len(self.actions) and isinstance(self.actions[end + 1], Wait):
            end += 1
        between, last = self.frames[commit], self.frames[end + 1]
        if not (first and second and are_neighbours(first, second) and between and last):
            return None
        before, after, result = self._result(board, (first, second), last)
        stood_ms = self._stood_ms(board, (first, second), commit, end)
        identity = self.sight.identity(board, between, first)
        return Move(
            *(gesture, (first, second), board, start, commit, end, identity),
            *(last, before, after, result, stood_ms),
        )

    def _result(self, board: Board, pair: Pair, frame: Frame) -> tuple[Tiles, Tiles, Result]:
        before, after = self.sight.read(board.grid, board.frame, frame)
        if not (is_read(before) and is_read(after)):
            return board.projection.classes, (), "unread"
        return before.classes, after.classes, result_of(before.classes, pair, after.classes)

    def _stood_ms(self, board: Board, pair: Pair, commit: int, end: int) -> int:
        def state(at: int) -> object:
            frame = self.frames[at + 1]
            return frame and self._result(board, pair, frame)

        stood, last = 0, state(end)
        for at in range(end, commit, -1):
            wait = self.actions[at]
            if stood >= PATIENCE_MS or not isinstance(wait, Wait) or state(at - 1) != last:
                break
            stood += wait.ms
        return stood


def cell_at(grid: Grid, x: int, y: int) -> Position | None:
    row, column = (y - grid.top) // grid.cell_height, (x - grid.left) // grid.cell_width
    is_inside = 0 <= row < grid.rows and 0 <= column < grid.columns
    return (int(row), int(column)) if is_inside else None


def _stroke(actions: Sequence[Action]) -> tuple[Gesture, tuple[int, int], tuple[int, int]] | None:
    """The gesture that these actions open with, if it could join two neighbours."""
    gesture: Gesture
    match actions:
        case [Drag(x=x, y=y, to_x=to_x, to_y=to_y), *_]:
            gesture = "drag"
        case [Tap(x=x, y=y), Tap(x=to_x, y=to_y)]:
            gesture = "taps"
        case _:
            return None
    aside, along = sorted((abs(to_x - x), abs(to_y - y)))
    fits = aside < OFF_AXIS * along and along <= MAX_PITCH
    return (gesture, (x, y), (to_x, to_y)) if fits else None
