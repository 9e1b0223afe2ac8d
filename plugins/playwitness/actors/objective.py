"""The goal for a game that reports its own events: every required step, in order."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from playwitness.actors.scout import Scout, Turn
from playwitness.actors.search import Standing
from playwitness.actors.view import View
from playwitness.proof.engine import nominate
from playwitness.proof.progress import objective_progress
from playwitness.proof.values import is_number, matches, value_at
from playwitness.witness.menus import label_says
from playwitness.witness.readout import scores
from playwitness.witness.timeline import Timeline, timeline
from playwitness_contracts.events import Event
from playwitness_contracts.verdict import TesterError

MIN_BOARD_CELLS = 8
TALLY = re.compile(r"(\d+)\s*/\s*\d+|(\d+)%")
"""As in `Lit 3/9`: on a puzzle's screen, how much of the goal is met."""


def hopeful_timeline(scout: Scout, turns: Sequence[Turn]) -> Timeline:
    """The game's own events, each owed to the input that it seems to be. See `Reporter.reports`."""
    steps, texts = [turn.step for turn in turns], [turn.text_before for turn in turns]
    return timeline(None, steps, scout.reporter.reports(steps, texts, lambda *_: True))


class EventGoal:
    patience = 40

    def __init__(self, scout: Scout) -> None:
        self._scout = scout
        self._wanted = [s.event for each in scout.obligations for s in each.evidence.sequence]
        self._by_last_report: dict[int, tuple[Turn | None, Standing]] = {}

    def standing(self, turns: Sequence[Turn], view: View) -> Standing:
        last = next((turn for turn in reversed(turns) if turn.step.emissions), None)
        if id(last) not in self._by_last_report:
            self._by_last_report[id(last)] = last, self.from_events(turns)
        standing, words = self._by_last_report[id(last)][1], self._scout.words
        shown = sum(map(float, scores(view.text, words).values()))
        tallies = (
            line.text for line in view.text if standing.state and not words.says("cost", line.text)
        )
        shown += sum(int(a or b) for text in tallies for a, b in TALLY.findall(text[:80]))
        buttons = [s for s in view.spots if s.label and s.kind in ("button", "region", "text")]
        is_lost = any(label_says(words, line.text, "loss") for line in view.text)
        offers_restart = any(label_says(words, spot.label, "restart") for spot in buttons)
        is_over = offers_restart and (is_lost or sum(s.kind != "text" for s in view.spots) <= 3)
        return replace(standing, merit=standing.merit + shown, is_over=is_over and bool(last))

    def from_events(self, turns: Sequence[Turn]) -> Standing:
        try:
            played = hopeful_timeline(self._scout, turns)
        except TesterError:  # An invalid call decides the roll.
            return Standing(progress=0, is_done=True)
        rows = objective_progress(
            self._scout.obligations, played.events, played.ledger, 0
        ).obligations
        candidates = nominate(self._scout.obligations, played.events, played.ledger)
        statuses = {candidate.status for candidate in candidates}
        cells = tuple(_leaves(self._latest_state(played)))
        successes = sum(self._meets_a_step(event) for event in played.events)
        # On a board any legal move succeeds. Elsewhere, each success is a step on the way.
        nearness = _tidiness(cells) if len(cells) >= MIN_BOARD_CELLS else min(successes, 20) / 10
        return Standing(
            progress=sum(len(row.seen_step_titles) for row in rows),
            merit=self._progress_fields(played) + nearness,
            successes=successes,
            setbacks=sum(self._is_setback(event, played.events) for event in played.events),
            is_done=statuses == {"satisfied"} or "contradicted" in statuses,
            state=cells if len(cells) >= MIN_BOARD_CELLS else None,
        )

    def _meets_a_step(self, event: Event) -> bool:
        return any(matches(wanted, event) for wanted in self._wanted)

    def _is_setback(self, event: Event, events: Sequence[Event]) -> bool:
        """A step's event that says no, such as a wrong dish. One that changed nothing is not."""
        return any(
            wanted.type == event.type
            and not matches(wanted, event)
            and any(predicate.op == "equals" for predicate in wanted.predicates)
            and not any(matches(wanted, other) for other in events if other.seq < event.seq)
            for wanted in self._wanted
        )

    def _progress_fields(self, played: Timeline) -> float:
        latest = {
            field.name: event.payload.get(field.name)
            for event in played.events
            if (spec := self._scout.profile.event(event.type))
            for field in spec.fields
            if field.progress
        }
        return float(sum(filter(is_number, latest.values())))

    def _latest_state(self, played: Timeline) -> Any:
        paths = {
            wanted.type: predicate.after_path
            for wanted in self._wanted
            for predicate in wanted.predicates
            if predicate.op == "changed"
        }
        last = next((event for event in reversed(played.events) if event.type in paths), None)
        return value_at(last, paths[last.type]) if last else None


def _tidiness(cells: Sequence[Any]) -> float:
    """Most boards are solved when their cells are all alike, or all in order. From 0 to 1."""
    if len(set(cells)) == len(cells) and all(map(is_number, cells)):
        return sum(b == a + 1 for a, b in pairwise(cells)) / len(cells)
    return max(Counter(cells).values()) / len(cells)


def _leaves(value: Any) -> Iterator[Any]:
    """A state's scalars. A long string is taken for a board, written a character to a cell."""
    if isinstance(value, list | dict):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _leaves(each)
    elif isinstance(value, str) and not value.isalpha() and len(value) > 3:
        yield from value
    else:
        yield value
