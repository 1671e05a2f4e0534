import numpy as np
import pytest
from scipy.stats import binom, multivariate_normal, norm

from rulemine.stats.theory import evaluate
from rulemine.stats.votes import vote_chances


def test_equal_independent_experts_follow_the_binomial_law():
    chances = vote_chances(np.full(11, 0.2))
    for voters in (1, 4, 11):
        np.testing.assert_allclose(chances[voters - 1], binom.sf(np.arange(11), voters, 0.2), atol=1e-12)


def test_a_unanimous_vote_is_the_papers_intersection_and_a_single_vote_their_union():
    chances = vote_chances(np.full(4, 0.8))
    assert chances[3, 3] == pytest.approx(evaluate(2, 0.4, 0.2, order=4, terms=1).recall)
    assert chances[3, 0] == pytest.approx(evaluate(2, 0.4, 0.2, order=1, terms=4).recall)


@pytest.mark.parametrize("shared", [0.2, 0.8])
def test_shared_noise_gives_the_bivariate_normal_law(shared):
    rates = np.array([0.01, 0.3])
    both = multivariate_normal(cov=[[1, shared], [shared, 1]]).cdf(norm.ppf(rates))
    np.testing.assert_allclose(vote_chances(rates, shared)[1], [rates.sum() - both, both], rtol=0.01)


def test_tests_that_always_or_never_hold():
    np.testing.assert_allclose(vote_chances(np.array([1, 0, 0.5]), 0.5)[2], [1, 0.5, 0], atol=1e-9)
