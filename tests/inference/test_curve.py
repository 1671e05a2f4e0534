"""The estimates from the tail against mixtures whose answers are known."""

import numpy as np
import pytest
from scipy import stats

from rulemine.inference.curve import chance_range, tail_curve
from rulemine.nulls.base import Null

RANKS = np.arange(1, 10_001)


def curve(positives, shift):
    rng = np.random.default_rng(0)
    scores = rng.normal(size=10_000) + shift * (positives >= RANKS)
    null = list(rng.standard_normal((30, 10_000), np.float32))
    return tail_curve(scores.astype(np.float32), null, Null(count=30, description="")), np.sort(scores)[::-1]


@pytest.mark.parametrize("positives", [50, 1000, 3000])
def test_the_positives_of_a_known_mixture_are_counted(positives):
    count = curve(positives, 5)[0].positives()
    assert count.estimate == pytest.approx(positives, rel=0.1)
    assert 0.7 * positives < count.low <= positives <= count.high < 1.5 * positives


def test_confidence_p_and_q_are_those_of_the_mixture():
    found, ordered = curve(2000, 4)
    posterior = 1 / (1 + 4 * stats.norm.pdf(ordered) / stats.norm.pdf(ordered, 4))
    assert np.abs(found.confidence(RANKS) - posterior).mean() < 0.03
    assert found.p_values(RANKS) == pytest.approx(stats.norm.sf(ordered), abs=0.01)
    assert found.p_values(RANKS).min() > 0
    assert found.q_values(RANKS) == pytest.approx(0.8 * stats.false_discovery_control(stats.norm.sf(ordered)), abs=0.02)


@pytest.mark.parametrize("mean", [0.5, 5, 50])
def test_the_range_of_chance_covers_a_poisson_count_and_little_more(mean):
    low, high = chance_range(np.random.default_rng(0).poisson(mean, 500))
    assert 0.89 <= stats.poisson.cdf(high, mean) - stats.poisson.cdf(np.floor(low) - 1, mean) < 0.99
