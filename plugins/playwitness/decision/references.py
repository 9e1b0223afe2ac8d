"""What a judge may cite in prose, and what it did cite."""

import re
from collections.abc import Iterable, Iterator

from playwitness_contracts.events import Event
from playwitness_contracts.judging import JudgeResult, PlayedAction

CITED = re.compile(
    r"(?<![\w/-])(?:(frames/[\w-]*(?:\.png)?|action-\d+|[af]\d{1,3})"
    r"|(?:[Ee]vent|seq)[ #-]*(\d+))(?!\w)"
)
"""Shorthand such as `a3` is matched too, so that it is refused and not passed over."""


def reference_scope(actions: Iterable[PlayedAction], events: Iterable[Event]) -> tuple[str, ...]:
    scope = [ref for each in actions for ref in (each.action_id, each.post_frame.ref)]
    return tuple(dict.fromkeys([*scope, *(str(event.seq) for event in events)]))


def prose_references(result: JudgeResult) -> set[str]:
    return {name or seq for text in _prose(result) for name, seq in CITED.findall(text)}


def _prose(result: JudgeResult) -> Iterator[str]:
    yield from (result.summary, *result.problems, *result.contradictions)
    yield from (row.reason for row in result.obligations)
