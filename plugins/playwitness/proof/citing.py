"""Whether an event can serve a step, and what the step then cites."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from playwitness.proof.values import describe, holds, quote, value_at
from playwitness_contracts.events import Event, LedgerEntry
from playwitness_contracts.obligations import EventMatch
from playwitness_contracts.proof import StepRef


class Timeline:
    """One roll's proof events in order, beside the actions that they fell under."""

    def __init__(self, events: Iterable[Event], ledger: Iterable[LedgerEntry]) -> None:
        self._entries = {entry.action_id: entry for entry in ledger}
        self._by_type: defaultdict[str, list[Event]] = defaultdict(list)
        for event in sorted(events, key=lambda each: each.seq):
            if event.tag == "profile-proof" and self._is_in_its_interval(event):
                self._by_type[event.type].append(event)

    def of_type(self, event_type: str) -> list[Event]:
        return self._by_type[event_type]

    def allows(self, event: Event, action_types: Collection[str], handler_only: bool) -> bool:
        """Whether the event came under an action of one of these types."""
        cause = self._cause(event)
        by_input = cause is not None and _step_type(cause) in action_types
        if event.attribution == "handler":
            return by_input and event.input_id == event.action_id
        if handler_only:
            return False
        return "wait" in action_types or (by_input and not event.input_starts_game)

    def cite(self, step_id: str, event: Event) -> StepRef:
        return StepRef(
            step_id=step_id,
            event_ref=event.seq,
            action_ref=self.action_ref(event),
            post_frame_ref=self.post_frame_ref(event),
        )

    def action_ref(self, event: Event) -> str:
        return (self._cause(event) or event).action_id

    def post_frame_ref(self, event: Event) -> str:
        return self._entries[event.action_id].post_frame_ref

    def _cause(self, event: Event) -> LedgerEntry | None:
        return self._entries.get(event.input_id) if event.attribution and event.input_id else None

    def _is_in_its_interval(self, event: Event) -> bool:
        entry = self._entries.get(event.action_id)
        if entry is None or not entry.post_frame_ref:
            return False
        return entry.pre_event_seq < event.seq <= entry.post_event_seq


def _step_type(entry: LedgerEntry) -> str:
    return "key" if entry.action.type == "text" else entry.action.type


def unmet_predicate(wanted: EventMatch, event: Event) -> str | None:
    """The first condition that the event fails, with the values that it had."""
    for predicate in wanted.predicates:
        if not holds(predicate, event):
            values = " and ".join(quote(value_at(event, path)) for path in predicate.paths)
            return f"{describe(predicate)} (event {event.seq} has {values})"
    return None
