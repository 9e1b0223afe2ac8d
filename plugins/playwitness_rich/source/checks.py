"""Parses a file, runs one check on it, and gives each problem its line."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable

from playwitness_rich.source.first_tap import check_first_tap
from playwitness_rich.source.play_scene import check_play_scene
from playwitness_rich.source.program import Program
from playwitness_rich.source.records import SourceCheck, SourceNames, Violation
from playwitness_rich.source.revision import check_revision
from playwitness_rich.source.synchronous_events import check_synchronous_events
from playwitness_rich.source.tree import ParseError, Problem, parse

_CHECKS: dict[SourceCheck, Callable[[Program], Iterable[Problem]]] = {
    "play_scene": check_play_scene,
    "synchronous_events": check_synchronous_events,
    "revision": check_revision,
    "first_tap": check_first_tap,
}


def violations_of(check: SourceCheck, text: str, names: SourceNames) -> tuple[Violation, ...]:
    source = text.encode(errors="backslashreplace")
    try:
        problems = _CHECKS[check](Program(parse(source), names))
        found = [(place.start if place else 0, rule, message) for rule, place, message in problems]
    except ParseError as error:
        found = [(error.start, "syntax", "This does not parse as JavaScript. Fix the syntax.")]
    starts = [0, *(ending.end() for ending in re.finditer(rb"\r\n?|\n", source))]
    lines = {(bisect_right(starts, start), rule, message) for start, rule, message in found}
    return tuple(
        Violation(rule=rule, line=line, message=message) for line, rule, message in sorted(lines)
    )
