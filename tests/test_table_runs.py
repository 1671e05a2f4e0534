"""Whole runs on small tables whose class is known."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rulemine
from benchmarks.common import judge
from benchmarks.simulate import Simulated, noise_table, planted_table
from benchmarks.tables import NOISE

ROOT = Path(__file__).parents[1]
QUICK = {"null": {"samples": 20}}


def with_class(shifts, share=0.05, rows=1500):
    """Correlated noise in which the first rows are moved; `shifts` gives a column's move."""
    data = noise_table(5, rows, 8)
    members = np.arange(rows) < share * rows
    frame = data.frame.assign(**{name: data.frame[name] + shift * members for name, shift in shifts.items()})
    return Simulated(frame, data.data, pd.Series(members, data.positive.index))


def outcome(data, **spec):
    result = data.mine(**QUICK, **spec)
    return result.summary["rule"], judge(result, data.truth(result))


def predicates(rule):
    return {(predicate["source"], predicate["op"]) for term in rule["terms"] for predicate in term}


def test_planted_classes_are_found_without_a_noise_column():
    data = planted_table()
    result = data.mine(**QUICK)
    rule, true = result.summary["rule"], judge(result, data.truth(result))
    confidence = result.ranking.query("in_rule == 1")["confidence"]
    assert confidence.mean() == pytest.approx(rule["precision"]["estimate"], abs=0.05)
    assert confidence.head(30).mean() > confidence.tail(30).mean()
    assert (rule["basis"], len(rule["terms"]) in (2, 3)) == ("null", True)
    assert "noise" not in rule["text"]
    assert true["precision"] >= 0.9
    assert true["recall"] >= 0.7
    assert rule["precision"]["low"] <= true["precision"] <= rule["precision"]["high"]


@pytest.mark.parametrize("kind", [kind for kind in NOISE if kind.startswith("table")])
def test_correlated_noise_gives_no_signal(kind):
    assert [NOISE[kind](seed, 500).mine(**QUICK).verdict for seed in range(2)] == ["no_signal"] * 2


def test_noise_with_many_identical_rows_gives_no_signal():
    data = noise_table(0, 4000, 6)
    data.frame.iloc[:, 1:] = np.maximum(data.frame.iloc[:, 1:] - 1, 0)
    assert data.mine(**QUICK).verdict == "no_signal"


def test_shuffled_columns_take_correlation_for_a_finding_and_warn_of_it():
    result = noise_table(0, 500).mine(null={"samples": 20, "method": "shuffle"})
    assert result.verdict != "no_signal"
    assert any("shuffled" in warning for warning in result.summary["warnings"])


def test_a_class_in_one_column_is_found():
    rule, true = outcome(with_class({"x03": -7}))
    assert predicates(rule) == {("column:x03", "<=")}
    assert true["F1"] > 0.9


@pytest.mark.parametrize(("side", "op", "found"), [("high", ">=", slice(75)), ("low", "<=", slice(75, 150))])
def test_the_rule_keeps_to_the_suspect_side(side, op, found):
    data = with_class({"x00": 7, "x01": 7})
    data.frame.loc[75:149, ["x02", "x03"]] -= 7
    result = data.mine(**QUICK, data={"suspect": {"x*": side}})
    assert {op for _, op in predicates(result.summary["rule"])} == {op}
    assert result.ranking.set_index("id")["in_rule"][data.frame["id"][found]].mean() > 0.85


@pytest.mark.parametrize("budget", [20, 50])
def test_max_size_is_a_budget_that_is_spent_on_the_class(budget):
    rule, true = outcome(with_class({"x00": 4, "x01": 4, "x02": -4}), rule={"max_size": budget})
    assert 0.75 * budget <= rule["size"] <= budget
    assert true["precision"] >= 0.9


def test_a_rule_may_test_scorers():
    rule, true = outcome(with_class({"x00": 4, "x01": 4, "x02": -4}), rule={"predicates": "scorers"})
    assert all(source.startswith("scorer:") for source, _ in predicates(rule))
    assert true["F1"] > 0.8


def test_the_result_does_not_depend_on_the_order_of_rows_or_columns_or_on_threads():
    data = with_class({"x00": 4, "x01": 4, "x02": -4}, rows=800)
    mixed_up = replace(data, frame=data.frame.sample(frac=1, random_state=0).iloc[:, ::-1])
    first, second = data.mine(**QUICK), mixed_up.mine(**QUICK, jobs=2)
    assert first.summary["rule"] == second.summary["rule"] is not None
    pd.testing.assert_frame_equal(first.ranking, second.ranking, check_exact=True)


def test_the_breast_cancer_spec_selects_malignant_biopsies():
    result = rulemine.mine(ROOT / "specs/breast_cancer.toml", jobs=1)
    truth = pd.read_csv(ROOT / "examples/breast_cancer/diagnosis.csv", index_col="id")["positive"]
    true = judge(result, truth[result.ranking["id"]].to_numpy())
    assert true["precision"] > 0.85
    assert true["recall"] > 0.5
    assert (result.verdict, result.summary["rule"]["basis"]) == ("best_effort", "ranking")
    assert result.summary["positives"]["estimate"] is None
