"""What an actor may know of the proof so far: titles, and nothing that it could aim at."""

from collections.abc import Iterable

from playwitness.proof.citing import Timeline
from playwitness.proof.sequences import longest_match
from playwitness.proof.series import series_matches
from playwitness_contracts.base import content_hash
from playwitness_contracts.events import Event, LedgerEntry
from playwitness_contracts.obligations import Evidence, Obligation, OrderedSeries
from playwitness_contracts.proof import ObjectiveProgress, ObligationProgress


def objective_progress(
    obligations: Iterable[Obligation],
    events: Iterable[Event],
    ledger: Iterable[LedgerEntry],
    snapshot_seq: int,
) -> ObjectiveProgress:
    """More actions of the same roll never take a step out of the seen ones."""
    timeline = Timeline(events, ledger)
    rows = tuple(_row(obligation, timeline) for obligation in obligations)
    return ObjectiveProgress(
        snapshot_seq=snapshot_seq,
        obligations=rows,
        content_hash=content_hash([row.model_dump(mode="json") for row in rows]),
    )


def _row(obligation: Obligation, timeline: Timeline) -> ObligationProgress:
    evidence, series = obligation.evidence, obligation.evidence.ordered_series
    titles, seen = _series_steps(series, timeline) if series else _steps(evidence, timeline)
    return ObligationProgress(
        id=obligation.id,
        title=obligation.title,
        seen_step_titles=tuple(titles[:seen]),
        missing_step_titles=tuple(titles[seen:]),
        state="observed" if seen == len(titles) else "partial" if seen else "unobserved",
    )


def _steps(evidence: Evidence, timeline: Timeline) -> tuple[list[str], int]:
    return [step.title for step in evidence.sequence], len(longest_match(evidence, timeline))


def _series_steps(series: OrderedSeries, timeline: Timeline) -> tuple[list[str], int]:
    found = [each for each in series_matches(series, timeline) if not each.contradicted]
    items, total = max(((len(e.items), e.total) for e in found), default=(0, series.min_items))
    closing = max((len(each.closing) for each in found), default=0)
    numbered = [f"{series.title} {n}" for n in range(1, (items if closing else total) + 1)]
    return [*numbered, series.summary.title, series.terminal.title], items + closing
