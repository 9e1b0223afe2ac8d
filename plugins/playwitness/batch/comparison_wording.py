"""A comparison's figures in words, the same on the page and in the terminal."""

from playwitness.batch.comparison import Pair, Rate

SMALLEST_P = 0.001
"""Below it, more digits tell a reader nothing. The exports keep them."""


def percent(rate: Rate) -> str:
    return "no rate" if rate.rate is None else f"{rate.rate:.1%}"


def interval(rate: Rate) -> str:
    return "" if rate.low is None or rate.high is None else f"{rate.low:.1%} to {rate.high:.1%}"


def share(rate: Rate) -> str:
    return f"{rate.accepted}/{rate.games}"


def points(difference: float) -> str:
    return f"{100 * difference:+z.1f}"


def paired_range(pair: Pair) -> str:
    return f"{points(pair.low)} to {points(pair.high)}"


def chance(p: float) -> str:
    return f"<{SMALLEST_P}" if p < SMALLEST_P else f"{p:.3f}"
