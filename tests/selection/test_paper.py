from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from benchmarks.simulate import PAPER_POOL, paper_experiment
from rulemine.scorers.family import Family
from rulemine.scorers.scorer import Scorer
from rulemine.selection.paper import select_as_published
from rulemine.spec.model import SelectionSpec


def select(pairs, a_priori):
    over = np.zeros(a_priori.shape)
    for first, second, value in pairs:
        over[first, second] = over[second, first] = value
    survey = SimpleNamespace(overcorrelation=over, a_priori=a_priori)
    pool = [Scorer(str(i), Family({})) for i in range(len(over))]
    return select_as_published(pool, survey, SelectionSpec(method="paper", weight_scale=2))


def test_algorithm_1_on_a_matrix_worked_by_hand():
    selection = select([(0, 1, 0.3), (0, 2, 0.2), (1, 2, 0.1), (0, 3, 0.04), (2, 4, 0.06)], np.eye(5))
    expected = np.exp(2 * np.array([0.5, 0.4, 0.3]) / 0.5)
    assert selection.weights == pytest.approx([*expected / expected.sum(), 0, 0])
    assert [reason.code for reason in selection.reasons[3:]] == ["no_overcorrelation", "small_sum"]


def test_the_camp_with_the_sharper_agreement_is_kept_though_it_is_the_smaller():
    against = [(right, wrong, -0.05) for right in (0, 1) for wrong in (2, 3, 4)]
    selection = select([(0, 1, 0.5), (2, 3, 0.2), (2, 4, 0.2), (3, 4, 0.2), *against], np.eye(5))
    assert selection.weights == pytest.approx([0.5, 0.5, 0, 0, 0])
    assert selection.reasons[2].code == "other_camp"


def test_the_papers_hardest_experiment_keeps_no_upside_down_scorer():
    data = paper_experiment(4.5, 80, seed=0)
    spec = {"selection": {"method": "paper"}, "null": {"samples": 20}, "rule": {"resamples": 0}}
    result = data.mine(scorers=PAPER_POOL, **spec)
    truth, kept = data.truth(result), result.scorers.query("weight > 0")["name"]
    assert min(roc_auc_score(truth, result.ranking[f"scorer:{name}"]) for name in kept) > 0.5
    assert roc_auc_score(truth, result.ranking["score"]) > 0.8
