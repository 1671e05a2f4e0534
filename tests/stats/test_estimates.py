import numpy as np
import pytest
from scipy import stats

from rulemine.ensemble.overlap_count import PairCurve, count_by_overlap
from rulemine.ensemble.significance import bar
from rulemine.stats.bitsets import geometric_tops
from rulemine.stats.estimates import false_objects


@pytest.mark.parametrize("mean", [0.5, 5, 50])
def test_the_interval_for_false_objects_covers_a_poisson_count(mean):
    false = false_objects(1000, np.random.default_rng(0).poisson(mean, 500), 0)
    assert false.estimate == pytest.approx(mean, rel=0.15)
    assert stats.poisson.cdf(false.high, mean) - stats.poisson.cdf(false.low - 1, mean) >= 0.9


def test_the_bar_is_passed_by_chance_at_its_level():
    draws = np.random.default_rng(0).normal(size=(5000, 100))
    assert np.mean([row[0] > bar(row[1:], 0.05) for row in draws]) == pytest.approx(0.05, abs=0.01)


@pytest.mark.parametrize("positives", [0, 400])
def test_the_overlap_estimator_counts_the_positives_of_independent_scorers(positives):
    rng, tops = np.random.default_rng(0), geometric_tops(5, 2000, 24)

    def overlaps(shift):
        a, b = np.argsort(-rng.normal(size=(2, 4000)) - shift * (np.arange(4000) < positives))
        return np.array([len(set(a[:n]) & set(b[:n])) / n for n in tops])

    pair = PairCurve(("a", "b"), tops, overlaps(4), np.array([overlaps(0) for _ in range(20)]), tops / 4000)
    assert count_by_overlap([pair], 4000) == (pytest.approx(400, rel=0.25) if positives else None)
