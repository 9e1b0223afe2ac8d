"""Matching a sequence of steps against a roll's events."""

from bisect import bisect_right
from collections import defaultdict

from playwitness.proof.citing import Timeline, unmet_predicate
from playwitness.proof.values import Scalar, matches, scalar_at
from playwitness_contracts.events import Event
from playwitness_contracts.obligations import Evidence, SequenceStep

Bound = dict[int, Scalar | None]
"""The value that each `same_value` entry has taken, by the entry's position."""
Key = tuple[Scalar | None, ...]


def longest_match(evidence: Evidence, timeline: Timeline) -> tuple[Event, ...]:
    """Events for as many leading steps as can be matched: the smallest such tuple of `seq`s."""
    search = _Search(evidence, timeline)
    search.extend((), {})
    return search.best


class _Search:
    """Depth first and in `seq` order, so the first match of each length is the smallest.

    What follows a step depends only on the values that later steps still share and on the
    position reached. A state that failed from one position fails from every later one, and is
    not tried again: that keeps the search polynomial.
    """

    def __init__(self, evidence: Evidence, timeline: Timeline) -> None:
        steps = evidence.sequence
        self._ties = [_ties(evidence, step) for step in steps]
        self._open = [
            sorted(set().union(*self._ties[:n]) & set().union(*self._ties[n:]))
            for n in range(len(steps))
        ]
        self._options = [self._index(n, step, timeline) for n, step in enumerate(steps)]
        self._failed_after: dict[tuple[int, Key], int] = {}
        self.best: tuple[Event, ...] = ()

    def extend(self, chosen: tuple[Event, ...], bound: Bound) -> bool:
        depth = len(chosen)
        if depth > len(self.best):
            self.best = chosen
        if depth == len(self._options):
            return True
        after = chosen[-1].seq if chosen else 0
        state = (depth, tuple(bound[tie] for tie in self._open[depth]))
        if self._failed_after.get(state, after + 1) <= after:
            return False
        options = self._options[depth].get(self._key(depth, bound), [])
        for event, values in options[bisect_right(options, after, key=lambda each: each[0].seq) :]:
            if self.extend((*chosen, event), bound | values):
                return True
        self._failed_after[state] = after
        return False

    def _key(self, depth: int, values: Bound) -> Key:
        return tuple(values[tie] for tie in self._open[depth] if tie in self._ties[depth])

    def _index(
        self, depth: int, step: SequenceStep, timeline: Timeline
    ) -> dict[Key, list[tuple[Event, Bound]]]:
        """The step's usable events, under the values that earlier steps must share with them."""
        index = defaultdict(list)
        for event in timeline.of_type(step.event.type):
            if _allowed(step, event, timeline) and matches(step.event, event):
                values = {tie: scalar_at(event, path) for tie, path in self._ties[depth].items()}
                if None not in values.values():
                    index[self._key(depth, values)].append((event, values))
        return index


def _ties(evidence: Evidence, step: SequenceStep) -> dict[int, str]:
    entries = enumerate(evidence.same_value)
    return {tie: entry.path for tie, entry in entries if step.step_id in entry.step_ids}


def _allowed(step: SequenceStep, event: Event, timeline: Timeline) -> bool:
    return timeline.allows(event, step.allowed_action_types, step.attribution == "handler")


def why_unmatched(evidence: Evidence, matched: int, timeline: Timeline) -> str:
    """What kept the step after the `matched` ones from matching."""
    step = evidence.sequence[matched]
    return step.when_missing or f"{step.title}: {_obstacle(evidence, step, matched, timeline)}"


def _obstacle(evidence: Evidence, step: SequenceStep, matched: int, timeline: Timeline) -> str:
    name = step.event.type
    if not (events := timeline.of_type(name)):
        return f"no {name} event came"
    if not (fitting := [event for event in events if matches(step.event, event)]):
        return f"{name} came, but never so that {unmet_predicate(step.event, events[-1])}"
    if not any(_allowed(step, event, timeline) for event in fitting):
        how = "in the handler of" if step.attribution else "as the result of"
        return f"{name} came, but not {how} a {' or '.join(step.allowed_action_types)}"
    shared = " and ".join(path.removeprefix("/") for path in _ties(evidence, step).values())
    if not matched:
        return f"{name} came without a usable {shared}"
    earlier = evidence.sequence[matched - 1].event.type
    return f"{name} came, but not after {earlier}" + (f" with the same {shared}" if shared else "")
