import numpy as np
import pytest

from rulemine.inference.classes import Found
from rulemine.inference.end import end_of_list
from rulemine.nulls.base import Null
from rulemine.scorers.family import Family
from rulemine.scorers.scorer import Scorer, Scores
from rulemine.selection.combine import combine
from rulemine.selection.evidence import Evidence
from rulemine.spec.model import RuleSpec
from tests.examples import three_studies_analysed


class Distance(Family):
    measures_distance = True


def top_size(values, **limits):
    values = np.atleast_2d(values).astype(np.float32)
    scores = Scores([Scorer(str(i), Distance({})) for i in range(len(values))], values)
    ranking = combine(scores, Evidence.of(scores), np.ones(len(values)))
    top = end_of_list(ranking, scores, Found("ranking", Null(count=0, description="")), RuleSpec(**limits))
    return top and top.size


@pytest.mark.parametrize("share", [0.03, 0.1, 0.3])
def test_the_top_ends_at_a_break_in_the_scores_whatever_a_wild_row_does(share):
    scores = np.random.default_rng(0).normal(size=(5, 2000)) + 7 * (np.arange(2000) < share * 2000)
    scores[:, 0] = 300
    assert top_size(scores) == pytest.approx(share * 2000, abs=6)


def test_a_small_mode_beyond_a_skewed_bulk_ends_the_top():
    rng = np.random.default_rng(0)
    bulk = 3 * rng.beta(1, 3, 10_000)
    assert top_size(np.r_[bulk, rng.normal(4.5, 0.2, 50)]) == 50
    assert top_size(bulk) > 1000


def test_a_few_rows_that_stand_clear_end_the_top():
    assert top_size(np.r_[np.random.default_rng(0).gamma(3, size=692), np.linspace(25, 40, 8)]) == 8


def test_the_steps_of_a_rounded_score_are_no_mode():
    values = np.random.default_rng(0).gamma(5, 0.4, 3000)
    assert top_size(values.round(1)) == pytest.approx(top_size(values), rel=0.2)


@pytest.mark.parametrize(("budget", "size"), [(1, 2), (3, 2), (6, 6), (50, 7)])
def test_a_tie_goes_in_or_out_whole_and_the_last_never(budget, size):
    assert top_size(np.array([1.0, 5, 3, 3, 5, 3, 3, 0]), max_size=budget) == size


def test_equal_scores_have_no_top():
    assert top_size(np.ones(20), max_size=5) is None


def test_a_higher_precision_ends_the_list_sooner_and_a_small_class_leaves_a_budget_unspent():
    run = three_studies_analysed()
    limits = [RuleSpec(precision=0.995, recall=1), RuleSpec(precision=0.5, recall=1), RuleSpec(max_size=300)]
    strict, loose, budget = (end_of_list(run.ranking, run.scores, run.found, own).size for own in limits)
    assert strict < loose
    assert 50 <= budget <= 70
