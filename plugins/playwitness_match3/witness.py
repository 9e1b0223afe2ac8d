"""The `board.*` events of an unmodified game, from the frames before and after each swap."""

from collections.abc import Iterator, Sequence
from typing import Any

from playwitness.vision.pictures import Pictures
from playwitness.vision.words import Vocabulary
from playwitness.witness.experiments import Experiments
from playwitness.witness.timeline import Report
from playwitness_contracts.base import canonical_json
from playwitness_contracts.recording import Frame, Recording
from playwitness_match3.moves import Move, Play
from playwitness_match3.results import cleared_cells
from playwitness_match3.score import Scoreboard
from playwitness_match3.sight import Sight


def board_events(
    recording: Recording, experiments: Experiments, pictures: Pictures, words: Vocabulary
) -> Iterator[Report]:
    sight = Sight(pictures)
    moves = Play.of_recording(sight, recording).moves
    controls = {
        move.commit: _controls(sight, experiments, move) for move in moves if move.has_cleared
    }
    cleared = [move for move in moves if controls.get(move.commit)]
    for move in moves:
        pair = sorted(move.pair)
        if move in cleared:
            cells = cleared_cells(move.before, move.pair, move.after)
            yield _report(recording, move, "swap-cleared", pair=pair, cells=cells)
            if all(map(all, move.after)):
                yield _report(recording, move, "refilled", pair=pair)
        # A gesture that the game does not know would be refused too.
        elif move.was_refused and any(each.gesture == move.gesture for each in cleared):
            yield _report(recording, move, "swap-refused", pair=pair)
    for move in cleared[-1:]:
        if payload := _score(Scoreboard(sight, words, move), controls[move.commit]):
            yield _report(recording, move, "score-checked", **payload)


def _controls(sight: Sight, experiments: Experiments, move: Move) -> list[Frame]:
    """The same moment without the swap. None at all if the board came to this by itself."""
    sets = (each for each in experiments.withheld_sets() if move.commit in each)
    frames = [frame for each in sets for frame in experiments.frames(move.end, *each)]
    readings = (sight.read(move.board.grid, move.last_frame, frame) for frame in frames)
    return frames if all(played.classes != idle.classes for played, idle in readings) else []


def _score(scoreboard: Scoreboard, controls: Sequence[Frame]) -> dict[str, Any] | None:
    if (score := scoreboard.score()) is None:
        return {"isShown": False}
    shown = [scoreboard.numbers(frame) for frame in controls]
    control = max(each.get(score.label, score.after) for each in shown)
    if not score.has_risen or score.after <= control:
        return None
    numbers = {"before": score.before, "after": score.after, "control": control}
    return {"isShown": True} | {name: float(value) for name, value in numbers.items()}


def _report(recording: Recording, move: Move, kind: str, **payload: Any) -> Report:
    steps = recording.steps[: move.end + 1]
    return Report(
        at=move.end,
        type=f"board.{kind}",
        payload_canonical=canonical_json(payload).decode(),
        virtual_time_ms=sum(step.time_advance.requested_budget_ms for step in steps),
        attribution="control",
        cause=move.commit,
    )
