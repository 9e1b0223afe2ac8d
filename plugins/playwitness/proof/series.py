"""Matching an ordered series: N items in order, then their summary, then a terminal event."""

from dataclasses import dataclass, field

from playwitness.proof.citing import Timeline
from playwitness.proof.values import Scalar, is_number, matches, quote, same, scalar_at, value_at
from playwitness_contracts.events import Event
from playwitness_contracts.obligations import OrderedSeries
from playwitness_contracts.proof import StepRef


@dataclass
class _Attempt:
    """One group's events, from a first item until the group starts again."""

    items: list[Event] = field(default_factory=list)
    claims: list[Event] = field(default_factory=list)
    terminals: list[Event] = field(default_factory=list)
    ended: bool = False
    """The game reported its end, as a success or not."""
    repeats_group: bool = False
    """It began over an unfinished attempt: a restart or a duplicate, and nothing says which."""


@dataclass(frozen=True)
class SeriesMatch:
    """How far one attempt got. `reason` says what stopped it, and is empty when nothing did."""

    total: int
    items: tuple[Event, ...]
    closing: tuple[Event, ...] = ()
    """The summary, then the terminal."""
    reason: str = ""
    contradicted: bool = False

    def refs(self, series: OrderedSeries, timeline: Timeline) -> tuple[StepRef, ...]:
        items = [(f"{series.series_id}:{n}", item) for n, item in enumerate(self.items, 1)]
        closing = zip(("summary", "terminal"), self.closing, strict=False)
        return tuple(timeline.cite(step_id, event) for step_id, event in (*items, *closing))


def series_matches(series: OrderedSeries, timeline: Timeline) -> list[SeriesMatch]:
    """How far each attempt got, in order of its start, and then each false completion claim."""
    attempts = _attempts(series, timeline)
    found = [_advance(series, attempt, timeline) for attempt in attempts]
    for attempt in attempts:
        for claim in attempt.claims:
            if fault := _false_claim(series, attempt.items, claim, timeline):
                cited = tuple(attempt.items[: series.max_items])
                reason = f"{claim.type} (event {claim.seq}) claims completion, but {fault}"
                found.append(SeriesMatch(len(cited), cited, (claim,), reason, contradicted=True))
    return found


def _attempts(series: OrderedSeries, timeline: Timeline) -> list[_Attempt]:
    types = (series.event.type, series.summary.event.type, series.terminal.event.type)
    attempts: list[_Attempt] = []
    current: dict[Scalar, _Attempt] = {}
    for event in sorted((e for t in types for e in timeline.of_type(t)), key=lambda e: e.seq):
        if (group := scalar_at(event, series.group_by_path)) is None:
            continue
        last = current.get(group)
        if last is None or _starts_again(series, last, event):
            current[group] = _Attempt(repeats_group=last is not None and not last.ended)
            attempts.append(current[group])
        _file(series, current[group], event)
    return attempts


def _starts_again(series: OrderedSeries, last: _Attempt, event: Event) -> bool:
    is_first = same(value_at(event, series.index_path), 1)
    return matches(series.event, event) and (is_first or bool(last.claims))


def _file(series: OrderedSeries, attempt: _Attempt, event: Event) -> None:
    summary = series.summary
    attempt.ended = event.type != series.event.type
    if matches(series.event, event):
        attempt.items.append(event)
    elif matches(summary.event, event) and value_at(event, summary.completed_path) is True:
        attempt.claims.append(event)
    elif matches(series.terminal.event, event):
        attempt.terminals.append(event)


def _advance(series: OrderedSeries, attempt: _Attempt, timeline: Timeline) -> SeriesMatch:
    items, total = attempt.items, _total(series, attempt.items) or series.min_items
    if attempt.repeats_group:
        group = series.group_by_path.removeprefix("/")
        return SeriesMatch(total, (), reason=f"{series.title} 1 came twice under one {group}")
    for n, item in enumerate(items):
        fault = _item_fault(series, items[:n], item, timeline)
        if fault := fault or _unproven(series, items[:n], item, timeline):
            return SeriesMatch(total, tuple(items[:n]), reason=fault)
    if len(items) < total:
        reason = f"no {series.event.type} event came for {series.title} {len(items) + 1}"
        return SeriesMatch(total, tuple(items), reason=reason)
    closing = _closing(series, attempt, timeline)
    awaited = (series.summary, series.terminal)[len(closing) :]
    reasons = [f"{s.title}: no input led to a valid {s.event.type} event" for s in awaited]
    return SeriesMatch(total, tuple(items), closing, next(iter(reasons), ""))


def _closing(series: OrderedSeries, attempt: _Attempt, timeline: Timeline) -> tuple[Event, ...]:
    for claim in attempt.claims:
        if _caused(series, claim, timeline) and not _summary_fault(series, attempt.items, claim):
            later = (each for each in attempt.terminals if each.seq > claim.seq)
            valid = [e for e in later if _caused(series, e, timeline) and _is_scored(series, e)]
            return (claim, *valid[:1])
    return ()


def _is_scored(series: OrderedSeries, event: Event) -> bool:
    count = value_at(event, series.terminal.count_path)
    return is_number(value_at(event, series.terminal.score_path)) and is_number(count) and count > 0


def _caused(series: OrderedSeries, event: Event, timeline: Timeline) -> bool:
    return timeline.allows(event, series.allowed_action_types, handler_only=False)


def _total(series: OrderedSeries, items: list[Event]) -> int | None:
    stated = value_at(items[0], series.total_path) if items else None
    return next((n for n in range(series.min_items, series.max_items + 1) if same(n, stated)), None)


def _false_claim(
    series: OrderedSeries, items: list[Event], claim: Event, timeline: Timeline
) -> str | None:
    faults = (_item_fault(series, items[:n], item, timeline) for n, item in enumerate(items))
    return next(filter(None, faults), None) or _summary_fault(series, items, claim)


def _item_fault(
    series: OrderedSeries, earlier: list[Event], item: Event, timeline: Timeline
) -> str | None:
    """What the game itself got wrong in this item."""
    place = len(earlier) + 1
    name = f"{series.title} {place} (event {item.seq})"
    total, stated = _total(series, [*earlier, item]), value_at(item, series.total_path)
    if total is None or not same(stated, total):
        wanted = total or f"{series.min_items} to {series.max_items}"
        return f"{name} states a total of {quote(stated)}, not {wanted}"
    if place > total or not same(index := value_at(item, series.index_path), place):
        return f"{name} is one too many" if place > total else f"{name} has index {quote(index)}"
    if scalar_at(item, series.item_id_path) in {
        None,
        *(scalar_at(each, series.item_id_path) for each in earlier),
    }:
        return f"{name} has no id of its own"
    judgement = scalar_at(item, series.judgement_path)
    if judgement is None or not str(judgement[1]).strip():
        return f"{name} has no judgement"
    if item.attribution and item.input_id in {e.input_id for e in earlier if e.attribution}:
        return f"{name} shares {timeline.action_ref(item)} with an earlier one"
    return None


def _unproven(
    series: OrderedSeries, earlier: list[Event], item: Event, timeline: Timeline
) -> str | None:
    """What the harness could not establish. That is a gap in the proof, and no lie of the game."""
    name = f"{series.title} {len(earlier) + 1} (event {item.seq})"
    if not _caused(series, item, timeline):
        return f"{name} was not the result of a {' or '.join(series.allowed_action_types)}"
    if timeline.post_frame_ref(item) in map(timeline.post_frame_ref, earlier):
        return f"{name} has the same frame as an earlier one"
    return None


def _summary_fault(series: OrderedSeries, items: list[Event], claim: Event) -> str | None:
    stated = value_at(claim, series.total_path)
    if len(items) != _total(series, items) or not same(stated, len(items)):
        totals = " and ".join({quote(value_at(e, series.total_path)): 0 for e in [*items, claim]})
        return f"{len(items)} {series.event.type} events came before it, for a total of {totals}"
    listed = value_at(claim, series.summary.ordered_ids_path)
    done = [value_at(item, series.item_id_path) for item in items]
    return None if same(listed, done) else f"it lists {quote(listed)} after {quote(done)}"
