"""The obligation engine. It only nominates: the judges confirm, and the guards decide."""

from collections.abc import Iterable

from playwitness.proof.citing import Timeline
from playwitness.proof.sequences import longest_match, why_unmatched
from playwitness.proof.series import series_matches
from playwitness_contracts.events import Event, LedgerEntry
from playwitness_contracts.obligations import Obligation, OrderedSeries
from playwitness_contracts.proof import Candidate, Status, StepRef


def nominate(
    obligations: Iterable[Obligation], events: Iterable[Event], ledger: Iterable[LedgerEntry]
) -> tuple[Candidate, ...]:
    """One candidate for each obligation, in the same order.

    An event that fails a predicate may be an honest failure, so it leaves its step missing. Only
    a false claim to have completed a series is a contradiction.
    """
    timeline = Timeline(events, ledger)
    return tuple(
        _from_series(each, series, timeline)
        if (series := each.evidence.ordered_series)
        else _from_sequence(each, timeline)
        for each in obligations
    )


def _from_sequence(obligation: Obligation, timeline: Timeline) -> Candidate:
    evidence = obligation.evidence
    found = longest_match(evidence, timeline)
    if len(found) < len(evidence.sequence):
        return _candidate(obligation, "missing", (), why_unmatched(evidence, len(found), timeline))
    steps = zip(evidence.sequence, found, strict=True)
    refs = tuple(timeline.cite(step.step_id, event) for step, event in steps)
    return _candidate(obligation, "satisfied", refs)


def _from_series(obligation: Obligation, series: OrderedSeries, timeline: Timeline) -> Candidate:
    found = series_matches(series, timeline)
    if lie := next((each for each in found if each.contradicted), None):
        return _candidate(obligation, "contradicted", lie.refs(series, timeline), lie.reason)
    if complete := next((each for each in found if not each.reason), None):
        return _candidate(obligation, "satisfied", complete.refs(series, timeline))
    furthest = max(found, key=lambda each: (len(each.closing), len(each.items)), default=None)
    group = series.group_by_path.removeprefix("/")
    reason = furthest.reason if furthest else f"no {series.event.type} event with a {group} came"
    return _candidate(obligation, "missing", (), reason)


def _candidate(
    obligation: Obligation, status: Status, refs: tuple[StepRef, ...], reason: str = ""
) -> Candidate:
    return Candidate(
        obligation_id=obligation.id,
        title=obligation.title,
        status=status,
        sequence_refs=refs,
        action_refs=tuple(dict.fromkeys(ref.action_ref for ref in refs)),
        post_frame_refs=tuple(dict.fromkeys(ref.post_frame_ref for ref in refs)),
        event_refs=tuple(dict.fromkeys(ref.event_ref for ref in refs)),
        reason=reason,
        deterministic_contradiction=status == "contradicted",
    )
