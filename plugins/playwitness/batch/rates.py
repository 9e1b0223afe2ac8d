"""Intervals and tests for accept rates. Pure."""

import math
from collections.abc import Sequence
from fractions import Fraction
from statistics import NormalDist

import numpy as np

Z = NormalDist().inv_cdf(0.975)
"""Every interval is a 95% interval."""
BISECTIONS = 40
"""Enough for twelve decimal places."""
WEIGHT_STEPS = 120
"""The exact test weighs a difference in these steps. Any weight that ignores the sign keeps it
exact, and whole numbers keep it quick."""
UNSEEN_TASKS = 2
"""One wholly won by each side. Without them, a few tasks with small differences look too sure."""


def wilson(accepted: int, games: int) -> tuple[float, float]:
    """Wilson's score interval."""
    centre = accepted + Z**2 / 2
    spread = Z * math.sqrt(accepted * (games - accepted) / games + Z**2 / 4)
    low, high = (centre - spread) / (games + Z**2), (centre + spread) / (games + Z**2)
    return (low if accepted else 0.0), (high if accepted < games else 1.0)


def paired_interval(differences: Sequence[Fraction]) -> tuple[float, float]:
    """For the mean of one difference per task. Tango's score interval when all are 1, 0 or -1.

    A difference between means of several samples varies less than one between single games, so
    the counts are scaled by how much less: a design effect.
    """
    values = np.array(differences, dtype=float)
    scale = (np.abs(values).sum() + UNSEEN_TASKS) / (np.square(values).sum() + UNSEEN_TASKS)
    won, lost = float(scale * values[values > 0].sum()), float(scale * -values[values < 0].sum())
    tasks = float(scale * len(values))
    return _lower_limit(won, lost, tasks), -_lower_limit(lost, won, tasks)


def _lower_limit(won: float, lost: float, tasks: float) -> float:
    refused, allowed = -1.0, (won - lost) / tasks
    for _ in range(BISECTIONS):
        middle = (refused + allowed) / 2
        if won - lost - tasks * middle > Z * _deviation(won, lost, tasks, middle):
            refused = middle
        else:
            allowed = middle
    return allowed


def _deviation(won: float, lost: float, tasks: float, difference: float) -> float:
    """Of `won - lost`, at the likeliest share of lost tasks that has this true difference."""
    linear = (2 * tasks - won + lost) * difference - won - lost
    constant = -lost * difference * (1 - difference)
    share_lost = (math.sqrt(max(linear**2 - 8 * tasks * constant, 0)) - linear) / (4 * tasks)
    return math.sqrt(max(tasks * (2 * share_lost + difference * (1 - difference)), 0))


def paired_p(differences: Sequence[Fraction]) -> float:
    """Two-sided, over every way to flip the tasks' signs. For 1, 0 and -1 it is McNemar's exact."""
    signed = [(each > 0, math.ceil(abs(each) * WEIGHT_STEPS)) for each in differences if each]
    unit = math.gcd(*(weight for _, weight in signed)) or 1
    lighter = min(sum(w for sign, w in signed if sign is side) for side in (True, False)) // unit
    chances = np.zeros(lighter + 1)
    chances[0] = 1
    for _, weight in signed:
        chances[weight // unit :] += chances[: -weight // unit].copy()
        chances /= 2
    return min(1.0, 2 * float(chances.sum()))


def holm(p_values: Sequence[float]) -> list[float]:
    """Each adjusted for being one of several, in the order given."""
    adjusted, highest = [0.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        adjusted[index] = highest = max(highest, min(1.0, (len(p_values) - rank) * p_values[index]))
    return adjusted
