import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from rulemine.scorers.family import Family
from rulemine.scorers.scorer import Scorer, Scores
from rulemine.selection.combine import combine
from rulemine.selection.evidence import Evidence, surprise

VALUES = st.lists(st.sampled_from([np.nan, -3.0, 0.0, 0.5, 1.0, 7.0]) | st.integers(-50, 50), min_size=2, max_size=60)


def scores_of(values, **traits):
    settings = {"signed": traits.pop("signed", False)}
    pool = [Scorer(str(i), Family(settings), part=str(i), **traits) for i in range(len(values))]
    return Scores(pool, np.array(values, np.float32))


def ranked(scores):
    return combine(scores, Evidence.of(scores), np.ones(len(scores.pool)))


def slow_surprise(values):
    ordered = sorted((value for value in values if not np.isnan(value)), reverse=True)
    shares = [[(place + 1) / len(ordered) for place, own in enumerate(ordered) if own == value] for value in values]
    return [-np.mean(np.log(own)) if own else 1.0 for own in shares]


@given(VALUES)
def test_surprise_is_the_mean_over_a_ties_places_and_a_voice_gives_the_same(values):
    assert surprise(np.array(values, float)) == pytest.approx(slow_surprise(values), abs=1e-6)
    assert ranked(scores_of([values])).score == pytest.approx(slow_surprise(values), abs=1e-6)


def test_the_sum_is_the_rank_product():
    values = np.random.default_rng(0).normal(size=(4, 5000)).astype(np.float32)
    product = -np.log(stats.rankdata(-values, axis=1) / 5000).sum(0)
    assert ranked(scores_of(values)).score == pytest.approx(product, abs=0.06)


def test_a_gap_in_a_top_list_ranks_last():
    score = ranked(scores_of([[3, 1, np.nan, np.nan, 2]], gaps_rank_last=True)).score
    assert score == pytest.approx(slow_surprise([3, 1, 0, 0, 2]))


def test_signed_scores_add_up_on_one_side():
    ranking = ranked(scores_of([[5, -5, 5, 0.1, -0.2], [5, -5, -5, 0.2, 0.1]], signed=True))
    assert ranking.side[:2].tolist() == [0, 1]
    assert ranking.score[0] == ranking.score[1] > ranking.score[2]


def test_the_papers_evidence_is_the_normal_quantile_of_the_rank():
    scores = scores_of(np.random.default_rng(0).normal(size=(1, 200)))
    [[voice]] = Evidence.of(scores).as_ranks().voices
    share = stats.rankdata(-scores.values[0]) / 200
    assert voice.add(scores.values[0])[share < 1] == pytest.approx(stats.norm.isf(share[share < 1]), abs=1e-3)
