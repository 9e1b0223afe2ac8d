"""Makes a failing list of actions as short as it can be while it fails in the same way."""

from collections.abc import Callable, Sequence
from typing import TypeVar

T = TypeVar("T")

Fails = Callable[[Sequence[T]], int | None]
"""Plays the actions. If the failure recurs, says how many of them that took."""


def shrink(actions: Sequence[T], fails: Fails[T], tries: int) -> list[T]:
    """Shorter is simpler. Every list that is kept has been seen to fail."""
    best = list(actions)
    tried: list[list[T]] = []

    def keeps(candidate: list[T]) -> bool:
        nonlocal best
        if len(tried) >= tries or len(candidate) >= len(best) or candidate in tried:
            return False
        tried.append(candidate)
        if (needed := fails(candidate)) is not None:
            best = candidate[:needed]
        return needed is not None

    # Most failures need only the last action, or Start and the last.
    if not keeps(best[-1:]):
        keeps([*best[:1], *best[-1:]])
    size = len(best) // 2
    while size:
        start = 0
        while start < len(best):
            if not keeps(best[:start] + best[start + size :] or best):
                start += size
        size //= 2
    return best
