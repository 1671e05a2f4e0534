import numpy as np
import pytest

from rulemine.stats.extremes import beyond_leap

TAILS = {
    "lognormal": lambda rng: rng.lognormal(0, 2, 500),
    "cauchy": lambda rng: rng.standard_cauchy(500),
    "pareto without a mean": lambda rng: rng.pareto(0.5, 500),
    "counts": lambda rng: rng.negative_binomial(0.3, 0.3, 500).astype(float),
    "mostly zero": lambda rng: rng.lognormal(0, 1.5, 500) * (rng.random(500) < 0.05),
}


@pytest.mark.parametrize("shape", TAILS)
def test_a_heavy_tail_alone_seldom_has_a_leap(shape):
    rng = np.random.default_rng(0)
    assert np.mean([len(beyond_leap(TAILS[shape](rng), 0.002)) > 0 for _ in range(500)]) <= 0.02


@pytest.mark.parametrize("count", [1, 3, 20])
@pytest.mark.parametrize("offset", [0, 1e9])
def test_values_a_hundred_times_the_largest_are_found_among_ties_and_gaps(count, offset):
    values = np.random.default_rng(0).integers(1, 11, 600).astype(float)
    values[:count], values[-50:] = 1000, np.nan
    assert beyond_leap(values + offset, 0.0005).tolist() == list(range(count))


@pytest.mark.parametrize("values", [[], [np.nan], [1.0] * 50, [0.0] * 99 + [1], [-1e308] * 30 + [1e308] * 3])
def test_a_column_without_a_tail_has_none(values):
    assert not len(beyond_leap(np.array(values), 0.01))
