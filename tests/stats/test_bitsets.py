"""The kernels against slow, obvious twins."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulemine.rules.levels import ladder, to_levels
from rulemine.stats.bitsets import count_at_least, pack, pair_counts, top_cuts
from rulemine.stats.overlap import agreement, agreement_curves, overlap_grid


def slow_top(row, n):
    """The top n, with the tie at the cut in or out whole, whichever is nearer to n."""
    known = sorted((value for value in row if value == value), reverse=True)
    if not known:
        return set()
    n = min(n, len(known))
    with_tie = {i for i, value in enumerate(row) if value >= known[n - 1]}
    without = {i for i, value in enumerate(row) if value > known[n - 1]}
    return with_tie if len(with_tie) - n <= n - len(without) else without


@st.composite
def score_matrices(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    scores = rng.normal(size=(draw(st.integers(1, 5)), draw(st.sampled_from([1, 2, 7, 63, 64, 65, 200, 700]))))
    scores = np.round(scores * draw(st.sampled_from([0.1, 1, 5, 1e5])))
    scores[rng.random(scores.shape) < draw(st.sampled_from([0, 0.2, 1]))] = np.nan
    return np.sort(scores).astype(np.float32) if draw(st.booleans()) else scores.astype(np.float32)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(score_matrices(), st.lists(st.integers(1, 300), min_size=1, max_size=8).map(sorted))
def test_overlaps_equal_those_of_python_sets(scores, tops):
    for n, cuts in zip(tops, top_cuts(scores, np.array(tops)).T, strict=True):
        bits = pack(scores >= cuts[:, None])
        sets = [slow_top(row, n) for row in scores]
        assert pair_counts(bits).tolist() == [[len(a & b) for b in sets] for a in sets]


@pytest.mark.parametrize("top", [5, 20_000])
def test_overlaps_of_long_lists_equal_a_matrix_product(top):
    scores = np.random.default_rng(0).normal(size=(40, 70_001)).astype(np.float32)
    scores[1:] += scores[0]
    cuts = top_cuts(scores, np.array([top]))
    sets = (scores >= cuts).astype(np.float32)
    assert (np.abs(sets.sum(1) - top) <= 1).all()
    assert (pair_counts(pack(scores >= cuts)) == sets @ sets.T).all()
    assert (count_at_least(scores, cuts)[:, 0] == sets.sum(1)).all()


@settings(derandomize=True, deadline=None)
@given(score_matrices())
def test_counts_and_levels_equal_numpy(scores):
    ladders = np.array([ladder(row) for row in scores])
    reached = scores[:, None] >= ladders[:, 1:, None]
    assert (count_at_least(scores, ladders[:, 1:].copy()) == reached.sum(2)).all()
    assert (np.array(list(map(to_levels, scores, ladders))) == reached.sum(1)).all()


def test_infinite_scores_have_a_top():
    scores = np.array([[np.inf, np.inf, 1, -np.inf, -np.inf]], np.float32)
    assert (scores >= top_cuts(scores, np.array([2, 3, 5])).T).sum(1).tolist() == [2, 3, 5]


def test_unrelated_scorers_overlap_as_the_hypergeometric_mean():
    scores = np.random.default_rng(0).random((60, 2000), np.float32)
    [excess] = agreement_curves(scores, np.array([500]))
    assert excess[np.triu_indices(60, 1)].mean() == pytest.approx(0, abs=0.002)
    assert np.diag(excess) == pytest.approx(1 - 500 / 2000, abs=0.001)


def test_ties_fake_no_agreement():
    scores = (np.random.default_rng(0).random((2, 4000)) < 0.02).astype(np.float32)
    assert abs(agreement(scores, overlap_grid(4000))[0, 1]) < 0.02
