"""Makes a failing list of actions as short as it can be while it fails in the same way."""

from collections.abc import Callable, Sequence

type Fails[T] = Callable[[Sequence[T]], int | None]
"""Plays the actions. If the failure recurs, says how many of them that took."""


def shrink[T](actions: Sequence[T], fails: Fails[T], tries: int, idle: T) -> list[T]:
    """Shorter is simpler, and then more `idle`. Every list that is kept has been seen to fail."""
    best = list(actions)
    tried: list[list[T]] = []

    def size_of(candidate: list[T]) -> tuple[int, int]:
        return len(candidate), -candidate.count(idle)

    def keeps(candidate: list[T]) -> bool:
        nonlocal best
        if (
            len(tried) >= tries
            or not (0, 0) < size_of(candidate) < size_of(best)
            or candidate in tried
        ):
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
            before, cut, after = best[:start], best[start : start + size], best[start + size :]
            if not keeps(before + after):
                # Chance follows game time, so often an action can go only if its time stays.
                keeps(before + [idle] * len(cut) + after)
                start += size
        size //= 2
    return best
