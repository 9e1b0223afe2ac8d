"""Whether the frames show a move happen. It measures bodies, and believes no reported phase."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property

from playwitness.vision.compare import grow
from playwitness.vision.pictures import Image
from playwitness_contracts.decision import GateResult
from playwitness_match3.grid import Position
from playwitness_match3.rules import name_cell, name_cells
from playwitness_match3.standard import timing
from playwitness_match3.standard.bodies import Bodies
from playwitness_match3.standard.masks import covered_by, views_in
from playwitness_match3.standard.outcomes import Found, defect, doubt, measured, occluded
from playwitness_match3.standard.records import Board, Round, Token, pieces_of
from playwitness_match3.standard.surface import BOARD, PITCH
from playwitness_match3.standard.swaps import Watched

MIN_DISTINCT_FRAMES = 3
MIN_TRAVEL = 3
"""Pixels from either end of its way at which a body counts as under way."""
MAX_LEFT = 0.5
"""Of a matched body's ink, late in its clear."""
MAX_PARTLY = 0.95
"""Of its ink. With more, a body has not begun to go."""
MIN_TRACE = 4
"""Of 255. A shell is one flat colour, so the last speck of a body shows at this."""
MAX_NAMED_CELLS = 6
ADVICE = "Draw each piece of the timeline's snapshot at its x, y, scale and alpha, on every frame."


class Film:
    """One swap's frames. Its transaction must have been replayed, since it says where to look."""

    def __init__(self, watched: Watched) -> None:
        self.watched, self.told = watched, watched.transaction
        resting = watched.pictures.image(watched.swap.move.board.frame.hash)
        self.bodies = Bodies(resting, self.told.board_before)

    @cached_property
    def images(self) -> dict[int, Image]:
        return {ms: self.bodies.steadied(self.watched.image(ms)) for ms in self.watched.frames}

    def between(self, start_ms: int, end_ms: int) -> list[int]:
        """The frames that were surely drawn within that time."""
        return [ms for ms in self.images if start_ms + timing.FRAME_MS <= ms < end_ms]

    def analyse(self) -> Found:
        name, rounds = self.watched.swap.name, self.told.rounds
        if not self.bodies.knows(each.kind_token for step in rounds for each in step.refills):
            yield doubt(
                f"{name} brings a kind that was not on the board.", "visual_motion_unresolved"
            )
            return
        moving = self.between(0, self.watched.swap.duration_ms)
        distinct = len({self.images[ms][BOARD].tobytes() for ms in moving})
        yield from self._rests(0, self.told.board_before, "the board before the swap")
        yield from self._swaps(self.told.board_before, 0, timing.FORWARD_MS, "swap")
        if not rounds:
            back = (timing.FORWARD_MS, timing.ROLLED_BACK_MS)
            yield from self._swaps(self.told.board_after_swap, *back, "go back")
        for index, step in enumerate(rounds):
            hold = timing.hold_at(index) + timing.IN_HOLD
            yield from self._rests(hold, step.before, f"the runs of round {index + 1}")
            yield from self._clears(index, step, self.images[hold])
            yield from self._falls(index, step)
        yield from self._settles()
        if distinct < MIN_DISTINCT_FRAMES:
            yield self._defect(f"the board has only {distinct} distinct frames", moving)
        yield measured(f"{name}: {len(rounds)} rounds in {len(self.images)} frames.")

    def _defect(self, what: str, times: Sequence[int]) -> GateResult:
        looks, frames = self.watched.looks, self.watched.frames
        seen = (f"{ms} ms, reported as {looks[ms].report.phase}: {frames[ms].ref}" for ms in times)
        return defect(f"{self.watched.swap.name}: {what}. {ADVICE}", *seen)

    def _occluded(self, what: str) -> GateResult:
        return occluded(f"{self.watched.swap.name}: {what}")

    def _rests(self, ms: int, board: Board, what: str) -> Found:
        cells = defaultdict(list)
        for cell, piece in pieces_of(board).items():
            cells[self.bodies.at_rest(self.images[ms], cell, piece.kind_token)].append(cell)
        if wrong := name_cells(cells["wrong"][:MAX_NAMED_CELLS]):
            yield self._defect(f"at {ms} ms the screen must show {what}. Look at {wrong}", [ms])
        elif hidden := name_cells(cells["hidden"][:MAX_NAMED_CELLS]):
            yield self._occluded(f"at {ms} ms, {hidden}")

    def _swaps(self, board: Board, start_ms: int, end_ms: int, verb: str) -> Found:
        """One piece may pass over the other, so it is enough that one is seen under way."""
        pieces, times = pieces_of(board), self.between(start_ms, end_ms)
        a, b = (cell.at for cell in self.told.pair)
        moved = [
            self._moves(times, {at: pieces[at].kind_token}, (to[0] - at[0], to[1] - at[1]))
            for at, to in ((a, b), (b, a))
        ]
        if False in moved:
            yield self._defect(f"the pieces do not {verb}: they stand still or teleport", times)
        elif True not in moved:
            yield self._occluded(f"the pieces that should {verb}")

    def _falls(self, index: int, step: Round) -> Found:
        pieces, start = pieces_of(step.after_fall), timing.fall_at(index)
        times = self.between(start, start + timing.FALL_MS)
        groups: dict[Position, dict[Position, Token]] = defaultdict(dict)
        for each in (*step.gravity_moves, *step.refills):
            group = groups[each.to.column, each.to.row - each.start.row]
            group[each.start.at] = pieces[each.to.at].kind_token
        for (column, rows), group in groups.items():
            what = f"in round {index + 1}, the pieces of column {column}"
            if (moved := self._moves(times, group, (rows, 0))) is None:
                yield self._occluded(what)
            elif not moved:
                yield self._defect(f"{what} do not fall: they stand still or teleport", times)

    def _moves(
        self, times: Sequence[int], group: Mapping[Position, Token], way: Position
    ) -> bool | None:
        """Whether the group is seen under way. None if it is not, but could have been hidden."""
        cells, images = max(map(abs, way)), [self.images[ms] for ms in times]
        places = [self.bodies.travelled(image, group, way) for image in images]
        if any(at and MIN_TRAVEL <= at <= cells * PITCH - MIN_TRAVEL for at in places):
            return True
        path = {
            (row + way[0] * n // cells, column + way[1] * n // cells)
            for row, column in group
            for n in range(cells + 1)
        }
        lost = (image for image, at in zip(images, places, strict=True) if at is None)
        return False if all(self.bodies.is_clear(image, path) for image in lost) else None

    def _clears(self, index: int, step: Round, held: Image) -> Found:
        start, late = timing.clear_at(index), timing.clear_at(index) + timing.LATE
        times = self.between(start, start + timing.CLEAR_MS)
        effects = {
            ms: grow(covered_by(views_in(self.watched.looks[ms].report), held.shape), 1)
            for ms in times
        }
        for cell in (each.at for each in step.matched_cells):
            left = {}
            for ms in times:
                whole, ink = (
                    self.bodies.ink(i, cell, effects[ms]) for i in (held, self.images[ms])
                )
                if whole.any():
                    left[ms] = ink.sum() / whole.sum() if ink.max() >= MIN_TRACE else 0
            what = f"in round {index + 1}, the piece in {name_cell(cell)}"
            if late in left and left[late] <= MAX_LEFT:
                if not any(0 < share <= MAX_PARTLY for share in left.values()):
                    yield self._defect(f"{what} vanishes, and must fade or shrink", times)
            elif self._is_whole(late, cell, step):
                yield self._defect(f"{what} stays, and must fade or shrink", times)
            else:
                yield self._occluded(what)

    def _is_whole(self, ms: int, cell: Position, step: Round) -> bool:
        kind = pieces_of(step.before)[cell].kind_token
        return self.bodies.at_rest(self.images[ms], cell, kind) == "seen"

    def _settles(self) -> Found:
        last = timing.settlement_at(len(self.told.rounds))
        first = last - timing.STEP_MS if self.told.rounds else last
        end = last if self.watched.is_replaced else max(self.images)
        times = [ms for ms in self.images if first <= ms <= end]
        for ms in times:
            yield from self._rests(ms, self.told.final_board, "the final board")
        if times[-1] - times[0] < timing.STEP_MS:
            yield self._occluded("the board that an end screen covers")
