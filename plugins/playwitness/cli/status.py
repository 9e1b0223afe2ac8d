"""Exit statuses."""

from collections.abc import Iterable

EXIT_STATUS = {"accept": 0, "reject": 1, "usage": 2, "inconclusive": 3, "tester_error": 4}
INTERRUPTED = 130
"""What a shell reports after Ctrl-C."""
WORST_FIRST = ("tester_error", "reject", "inconclusive", "accept")


def worst_status(outcomes: Iterable[str]) -> int:
    return EXIT_STATUS[min(outcomes, key=WORST_FIRST.index, default="accept")]
