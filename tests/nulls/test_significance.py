import numpy as np
import pytest

from rulemine.nulls.significance import critical_value, tail_significance
from rulemine.selection.overlap import PairCurve, count_by_overlap
from rulemine.stats.bitsets import geometric_tops


def test_the_bar_is_passed_by_chance_at_its_level():
    draws = np.random.default_rng(0).normal(size=(5000, 100))
    assert np.mean([row[0] > critical_value(row[1:], 0.05) for row in draws]) == pytest.approx(0.05, abs=0.01)


@pytest.mark.parametrize("positives", [0, 400])
def test_the_overlap_estimator_counts_the_positives_of_independent_scorers(positives):
    rng, tops = np.random.default_rng(0), geometric_tops(5, 2000, 24)

    def overlaps(shift):
        a, b = np.argsort(-rng.normal(size=(2, 4000)) - shift * (np.arange(4000) < positives))
        return np.array([len(set(a[:n]) & set(b[:n])) / n for n in tops])

    pair = PairCurve(("a", "b"), tops, overlaps(4), np.array([overlaps(0) for _ in range(20)]), tops / 4000)
    assert count_by_overlap([pair], 4000) == (pytest.approx(400, rel=0.25) if positives else None)


@pytest.mark.parametrize("samples", [1, 9, 40])
@pytest.mark.parametrize("spread", [0, 0.5])
def test_counts_that_are_like_the_null_seldom_pass_and_a_plain_excess_does(samples, spread):
    rng, expected = np.random.default_rng(0), np.array([1, 4, 15, 60.0])

    def counts():
        return rng.poisson(expected * rng.lognormal(0, spread * (samples > 1), (samples + 1, 1, 1))).cumsum(-1)

    draws = [counts() for _ in range(400)]
    assert np.mean([tail_significance(drawn[0], drawn[1:]).any(0.03) for drawn in draws]) <= 0.05
    assert all(tail_significance(drawn[0] + 200, drawn[1:]).any(0.03) for drawn in draws[:20])


def test_a_null_sample_that_nearly_repeats_the_data_does_not_hide_it():
    null = np.random.default_rng(0).poisson(3, (40, 1, 1))
    null[0] = 1500
    assert tail_significance(np.array([[2600]]), null).any(0.03)
