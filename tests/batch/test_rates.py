from fractions import Fraction
from itertools import product

import numpy as np
import pytest

from playwitness.batch.rates import holm, paired_interval, paired_p, wilson


def tasks(won, lost, tied):
    return [Fraction(1)] * won + [Fraction(-1)] * lost + [Fraction(0)] * tied


@pytest.mark.parametrize(
    ("accepted", "games", "published"),
    [
        (81, 263, (0.2553, 0.3662)),
        (15, 148, (0.0624, 0.1605)),
        (0, 20, (0, 0.1611)),
        (1, 29, (0.0061, 0.1718)),
        (29, 29, (0.8830, 1)),
    ],
)
def test_wilson_gives_the_intervals_of_newcombe_1998(accepted, games, published):
    assert wilson(accepted, games) == pytest.approx(published, abs=5e-5)


def test_single_samples_give_tangos_interval_and_mcnemars_exact_p():
    """The table of Cavo et al. (2012), with the values of the R package contingencytables."""
    table = tasks(6, 16, 59 + 80)
    assert paired_interval(table) == pytest.approx((-0.1240, -0.0054), abs=5e-5)
    assert paired_p(table) == pytest.approx(0.052479, abs=5e-7)


def test_groups_that_never_differ_still_have_an_interval():
    assert paired_interval(tasks(0, 0, 20)) == pytest.approx((-0.1611, 0.1611), abs=5e-5)
    assert paired_p(tasks(0, 0, 20)) == 1


def test_a_clean_sweep_reaches_the_end_of_the_scale():
    assert paired_interval(tasks(29, 0, 0)) == pytest.approx((2 * 0.8830 - 1, 1), abs=1e-4)
    assert paired_p(tasks(29, 0, 0)) == 2 / 2**29


@pytest.mark.parametrize("sixths", [(6, 3, 2, -1, 4, 0, -2, 5), (-6, -6, 1), (3, -3), (1, 1, -6)])
def test_the_p_of_several_samples_is_that_of_counting_every_flip(sixths):
    flips = [np.dot(signs, sixths) for signs in product((1, -1), repeat=len(sixths))]
    as_extreme = np.mean(np.abs(flips) >= abs(sum(sixths)))
    assert paired_p([Fraction(each, 6) for each in sixths]) == pytest.approx(as_extreme)


@pytest.mark.parametrize(("count", "samples"), [(5, 10), (25, 4)])
def test_the_interval_covers_the_truth_when_groups_differ_by_task(count, samples):
    random, covered, trials = np.random.default_rng(1), 0, 500
    for _ in range(trials):
        first, second = (random.binomial(samples, random.beta(a, 1 - a, count)) for a in (0.7, 0.5))
        low, high = paired_interval([Fraction(int(d), samples) for d in first - second])
        covered += low <= 0.2 <= high
    assert 0.93 <= covered / trials < 1


def test_holm_keeps_the_order_and_never_falls():
    assert holm([0.01, 0.04, 0.03]) == pytest.approx([0.03, 0.06, 0.06])
