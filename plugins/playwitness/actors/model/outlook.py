"""How far some turns seem to have come. It takes every input for the cause that it seems."""

from collections.abc import Iterator, Sequence

from playwitness.actors.lines import Line
from playwitness.actors.objective import hopeful_timeline
from playwitness.actors.scout import Scout, Turn
from playwitness.proof.progress import objective_progress
from playwitness.witness.timeline import Report, timeline
from playwitness_contracts.base import canonical_json
from playwitness_contracts.obligations import Obligation
from playwitness_contracts.proof import ObjectiveProgress, ObligationProgress

SERIES_CLOSING_STEPS = 2
"""A series' summary and its result, which may follow its last item by themselves."""


def progress_of(scout: Scout, turns: Sequence[Turn]) -> ObjectiveProgress:
    if scout.profile.witnessed:
        seen = _seen(Line(scout, tuple(turns)))
        played = timeline(None, [turn.step for turn in turns], seen)
    else:
        played = hopeful_timeline(scout, turns)
    return objective_progress(scout.obligations, played.events, played.ledger, len(turns))


def missing_steps(progress: ObjectiveProgress) -> int:
    return sum(len(row.missing_step_titles) for row in progress.obligations)


def may_come_by_waiting(scout: Scout, progress: ObjectiveProgress) -> bool:
    """Whether no unfinished obligation needs an input for its next step."""
    rows = zip(scout.obligations, progress.obligations, strict=True)
    unfinished = [_allows_wait(each, row) for each, row in rows if row.missing_step_titles]
    return bool(unfinished) and all(unfinished)


def _allows_wait(obligation: Obligation, row: ObligationProgress) -> bool:
    if obligation.evidence.ordered_series:
        return len(row.missing_step_titles) <= SERIES_CLOSING_STEPS
    return "wait" in obligation.evidence.sequence[len(row.seen_step_titles)].allowed_action_types


def _seen(line: Line) -> Iterator[Report]:
    """What the witness is likely to report of an unmodified game, once it has its controls."""

    def report(at: int, kind: str, **payload: object) -> Report:
        cause = max((move for move in line.moves if move <= at), default=None)
        content = canonical_json(payload).decode()
        return Report(
            at, f"screen.{kind}", content, at, None if cause is None else "control", cause
        )

    for at in line.moves:
        turn, before = line.turns[at], line.turns[at - 1].hints if at else None
        if turn.text != turn.text_before or turn.hints != before:
            yield report(at, "changed", inPlay=True)
    for at in line.gains[:1]:
        yield report(at, "progress-earned")
    for ending in line.story.endings:
        yield report(ending.at, "ending-shown", endingId=ending.at)
