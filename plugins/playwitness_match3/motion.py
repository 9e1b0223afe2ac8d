"""Findings on how a move looks, from pixels alone. In doubt, there is none."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

from playwitness.hookspecs import Case, SideRun
from playwitness_contracts.decision import GateResult
from playwitness_contracts.recording import Frame, Recording, action_id
from playwitness_contracts.verdict import Finding
from playwitness_match3.motion_runs import MAX_FILM_MS, STEP_MS, Subject
from playwitness_match3.motion_sight import Glimpse, Pieces, stays_in_place
from playwitness_match3.results import cells_of, result_of
from playwitness_match3.rules import name_cells
from playwitness_match3.sight import Sight, is_read

FILM, BETWEEN, INTERRUPTION = "match3-film", "match3-film-between", "match3-second-swap"


class MotionRuns:
    """A gate set with no gate: it only asks for the side runs that the findings read."""

    names = files = ()

    def side_runs(self, case: Case) -> Mapping[str, SideRun]:
        motion = _motion(case)
        return dict(motion.side_runs()) if motion else {}

    def check(self, case: Case, unproven: Mapping[str, str]) -> Iterable[GateResult]:
        return ()

    def system_at(self, file: str | None, function: str | None, *, in_play: bool) -> None:
        return None


def motion_findings(case: Case) -> list[Finding]:
    motion = FILM in case.reading.take.side_runs and _motion(case)
    return list(motion.findings()) if motion else []


def _motion(case: Case) -> Motion | None:
    take, sight = case.reading.take, Sight(case.pictures)
    subject = None if take.recurrence else Subject.of(sight, take.recording)
    whole = {name: run for name, run in take.side_runs.items() if not run.faults}
    return Motion(sight, subject, whole) if subject else None


class Motion:
    """What the side runs played so far show of one move."""

    def __init__(self, sight: Sight, subject: Subject, runs: Mapping[str, Recording]) -> None:
        self.sight, self.subject, self.move, self.runs = sight, subject, subject.move, runs
        self._glimpses: dict[str, Glimpse] = {}

    def side_runs(self) -> Iterator[tuple[str, SideRun]]:
        """A film, and then at most one more, which that film chooses."""
        yield FILM, self.subject.film(STEP_MS)
        if FILM not in self.runs:
            return
        if flights_ms := self._flights_ms(FILM):
            if interruption := self.subject.interruption(flights_ms):
                yield INTERRUPTION, interruption
        elif self.subject.shows_fall and self.subject.settled_ms <= MAX_FILM_MS:
            yield BETWEEN, self.subject.film(STEP_MS // 2)

    def findings(self) -> Iterator[Finding]:
        swap = f"the swap of {name_cells(self.move.pair)} ({action_id(self.move.commit)})"
        if BETWEEN in self.runs and self._only_jumps():
            message = (
                f"After {swap}, pieces jump to their places: frames {STEP_MS // 2} ms apart show "
                "none on its way. Animate the swap and the fall, so that a player can follow them."
            )
            yield Finding(code="pieces-teleport", message=message)
        if (pair := self.subject.second_pair) and self._took_second_swap():
            message = (
                f"A swap of {name_cells(pair)} was taken while pieces were still moving after "
                f"{swap}. Ignore input until the board has settled."
            )
            yield Finding(code="input-during-cascade", message=message)

    def _flights_ms(self, *names: str) -> list[int]:
        columns = sorted(self.subject.columns)
        return [at for at, seen in self._film(*names).items() if seen.flying[:, columns].any()]

    def _only_jumps(self) -> bool:
        """Whether no piece was ever out of place. Those of the run may fade or burst."""
        film, subject = list(self._film(FILM, BETWEEN).values()), self.subject
        stirred = {cell for cell in cells_of(self.move.before) if cell[1] in subject.columns}
        last = self.runs[FILM].samples[-1].frame
        return (
            not self._flights_ms(FILM, BETWEEN)
            and all(stays_in_place(film, cell) for cell in stirred.difference(subject.run))
            # The film of a game that does not repeat itself may show no move at all.
            and bool(last and self._is_same_board(self.move.last_frame, last))
        )

    def _took_second_swap(self) -> bool:
        """Whether that swap accounts for its columns. The others may be refilled differently."""
        run, pair = self.runs.get(INTERRUPTION), self.subject.second_pair
        if not (run and pair):
            return False
        *earlier, last = (step.frame for step in run.steps if step.frame)
        if not all(self._is_same_board(self.move.board.frame, frame) for frame in earlier):
            return False
        board = self.move.board
        start, calm, hurried = self.sight.read(board.grid, board.frame, self.move.last_frame, last)
        if all(start.classes[r][c] == hurried.classes[r][c] for r, c in self.subject.changed):
            return False  # The first swap was not taken this time, so nothing was moving.
        columns = self.subject.columns_of(pair)
        after = tuple(
            tuple(now[n] if n in columns else kind for n, kind in enumerate(row))
            for row, now in zip(calm.classes, hurried.classes, strict=True)
        )
        is_clear = is_read(calm) and all(map(all, after))
        return is_clear and result_of(calm.classes, pair, after) in ("cleared", "only_swapped")

    def _is_same_board(self, a: Frame, b: Frame) -> bool:
        then, now = self.sight.read(self.move.board.grid, a, b)
        return is_read(then) and then.classes == now.classes

    def _film(self, *names: str) -> dict[int, Glimpse]:
        frames = {s.offset_ms: s.frame for n in names for s in self.runs[n].samples if s.frame}
        return {at: self._glimpse(frames[at]) for at in sorted(frames)}

    def _glimpse(self, frame: Frame) -> Glimpse:
        if frame.hash not in self._glimpses:
            self._glimpses[frame.hash] = self._pieces.glimpse(self.sight.pictures.image(frame.hash))
        return self._glimpses[frame.hash]

    @cached_property
    def _pieces(self) -> Pieces:
        selected = self.subject.recording.frames[self.move.commit]
        frames = (self.move.board.frame, selected, self.move.last_frame)
        return Pieces(self.move.board.grid, [self.sight.pictures.image(f.hash) for f in frames])
