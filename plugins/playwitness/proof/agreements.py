"""Whether an event's totals and lists agree with the events before it."""

import math
from collections.abc import Iterable
from typing import Any

from playwitness.proof.values import ABSENT, is_number, matches, quote, same, scalar_at, value_at
from playwitness_contracts.events import Event
from playwitness_contracts.profile import Agreement, Profile

SUM_TOLERANCE = 1e-6  # Floats added in another order differ by less; any sum of money by more.


def disagreement(profile: Profile, events: Iterable[Event], event: Event) -> str | None:
    """Why the event breaks one of the profile's agreements, or None."""
    earlier = [each for each in events if each.seq < event.seq and each.tag == "profile-proof"]
    rules = (rule for rule in profile.agreements if rule.event == event.type)
    return next(filter(None, (_check(rule, earlier, event) for rule in rules)), None)


def _check(rule: Agreement, earlier: list[Event], event: Event) -> str | None:
    group = scalar_at(event, rule.group_by_path)
    related = [each for each in earlier if scalar_at(each, rule.group_by_path) == group]
    claimed = value_at(event, rule.path)
    totals = [_total(rule, attempt) for attempt in _possible_attempts(rule, related)]
    if any(_agrees(claimed, total) for total in totals):
        return None
    return (
        f"{event.type} (event {event.seq}) has {quote(claimed)} as {rule.path.removeprefix('/')}, "
        f"but the {rule.of.type} events before it give {quote(totals[0])}"
    )


def _possible_attempts(rule: Agreement, related: list[Event]) -> list[list[Event]]:
    """Each run of events that this attempt may consist of, the plainest reading first.

    A game does not report a restart, so one is allowed wherever play stood at its beginning again.
    """
    played: list[Event] = []
    start, closed = 0, False
    for event in related:
        if event.type == rule.of.type:
            start, closed = len(played) if closed else start, False
            played.append(event)
        elif event.type == rule.event:
            closed = True
    restarts = [
        played[n:]
        for n in range(start + 1, len(played))
        if any(any(_repeats(rule, played[n], played[first])) for first in (0, start))
    ]
    rewound = _rewound(rule, played)
    return [played[start:], *restarts, *([rewound] if len(rewound) < len(played) else [])]


def _rewound(rule: Agreement, played: list[Event]) -> list[Event]:
    """What is left if every return to an earlier place undid the play since, as a save does."""
    if not rule.restart_paths:
        return played
    kept: list[Event] = []
    for event in played:
        back = (n for n, each in enumerate(kept) if all(_repeats(rule, event, each)))
        kept = [*kept[: next(back, len(kept))], event]
    return kept


def _repeats(rule: Agreement, event: Event, earlier: Event) -> list[bool]:
    pairs = ((scalar_at(event, path), scalar_at(earlier, path)) for path in rule.restart_paths)
    return [now is not None and now == then for now, then in pairs]


def _total(rule: Agreement, attempt: list[Event]) -> Any:
    counted = [event for event in attempt if matches(rule.of, event)]
    if rule.kind == "count":
        return len(counted)
    values = [value_at(event, rule.value_path) for event in counted]
    if rule.kind == "list":
        return ABSENT if ABSENT in values else values
    bases = [value_at(event, rule.minus_path) if rule.minus_path else 0 for event in counted]
    if not all(map(is_number, values + bases)):
        return ABSENT
    return sum(values) - sum(bases)


def _agrees(claimed: Any, total: Any) -> bool:
    if is_number(claimed) and is_number(total):
        return math.isclose(claimed, total, abs_tol=SUM_TOLERANCE)
    return total is not ABSENT and same(claimed, total)
