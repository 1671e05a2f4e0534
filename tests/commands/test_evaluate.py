import re

import numpy as np
import pytest
from sklearn import metrics

from rulemine.commands.evaluate import evaluate, ranking_quality
from rulemine.errors import RulemineError
from tests.planted import noise, result_of


def figure(text, name):
    return re.search(rf"^{name}  +(\S+)", text, re.MULTILINE)[1]


def test_ranking_quality_matches_scikit_learn_with_ties():
    rng = np.random.default_rng(0)
    positive = rng.random(300) < 0.2
    scores = rng.integers(8, size=300) + 2.0 * positive
    expected = metrics.roc_auc_score(positive, scores), metrics.average_precision_score(positive, scores)
    assert ranking_quality(scores, positive) == pytest.approx(expected)


def test_the_command_matches_scikit_learn_on_the_labelled_objects(cli, tmp_path):
    result = result_of("genes")
    judged = result.ranking.iloc[::2].assign(positive=lambda rows: (rows["id"].str[1:].astype(int) < 45).astype(int))
    result.save(tmp_path / "out")
    (tmp_path / "truth.csv").write_text(judged[["id", "positive"]].to_csv(index=False) + "stranger,1\n")
    text = cli("evaluate", tmp_path / "out", tmp_path / "truth.csv").text
    oracles = {"precision": metrics.precision_score, "recall": metrics.recall_score, "F1": metrics.f1_score}
    for name, oracle in oracles.items():
        assert figure(text, name) == f"{oracle(judged['positive'], judged['in_rule']):.3f}"
    assert figure(text, "ROC AUC") == f"{metrics.roc_auc_score(judged['positive'], judged['score']):.3f}"
    assert "200 rows without a label, and 1 label whose id is not in the result" in text
    assert f"{result.summary['rule']['precision']['estimate']:.3f} (" in text


def test_one_class_and_no_rule_leave_figures_undefined():
    text = evaluate(noise().mine()._record, {"o1": False, "o2": False})
    assert figure(text, "ROC AUC") == figure(text, "average precision") == "undefined"
    assert "only its ranking can be judged" in text


def test_labels_of_other_objects_are_refused():
    with pytest.raises(RulemineError, match=r"No id of the labels is in the result.*'x1'"):
        evaluate(result_of("genes")._record, {"x1": True})
