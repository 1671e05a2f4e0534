"""What a table's rule must not miss, and what must not change it."""

import numpy as np
import pandas as pd
import pytest

import rulemine
from benchmarks.common import judge
from benchmarks.simulate import derived_noise, noise_table, wide_table

FEW_SCORERS = [{"family": "knn"}, {"family": "centroid"}, {"family": "tail"}, {"family": "isolation_forest"}]


def mine(frame, data=None, **spec):
    """The result, and its ranking in the frame's order."""
    ids = [f"r{i}" for i in range(len(frame))]
    spec = {"data": {"kind": "table", "id": "id", **(data or {})}, "null": {"samples": 20}, **spec}
    result = rulemine.mine(spec, frame.assign(id=ids), jobs=1)
    return result, result.ranking.set_index("id").loc[ids]


def payments(huge):
    rng = np.random.default_rng(huge)
    amount = rng.lognormal(6, 0.7, 600).round(2)
    amount[:huge] = (100 * amount.max() * rng.uniform(1, 1.3, huge)).round(2)
    return pd.DataFrame({"amount": amount, "days": rng.integers(20, 45, 600), "office": rng.choice(list("abc"), 600)})


@pytest.mark.parametrize("huge", [1, 3])
def test_a_few_huge_payments_are_a_finding(huge):
    result, ranking = mine(payments(huge))
    assert np.flatnonzero(ranking["in_rule"]).tolist() == list(range(huge))
    assert result.rule.text.startswith("amount >=")
    assert result.summary["rule"]["basis"] == "null"
    assert any("'amount'" in warning and "far above" in warning for warning in result.summary["warnings"])


def test_huge_payments_join_the_rule_of_another_class():
    frame = noise_table(5, 1000, 6).frame.assign(amount=np.resize(payments(0)["amount"], 1000))
    frame.loc[:59, ["x00", "x01", "x02"]] += [4, 4, -4]
    frame.loc[997:, "amount"] = 1e6
    _, ranking = mine(frame)
    assert ranking["in_rule"].iloc[997:].all()
    assert ranking["in_rule"].iloc[:60].mean() > 0.7


@pytest.mark.parametrize("budget", [{}, {"max_size": 10}])
def test_rows_with_several_rare_categories_are_in_the_rule(budget):
    rng = np.random.default_rng(0)
    cells = rng.choice(list("abcd"), (700, 8), p=[0.45, 0.3, 0.18, 0.07]).astype(object)
    for row in range(8):
        cells[row, rng.choice(8, 4, replace=False)] = f"rare {row}"
    frame = pd.DataFrame(cells, columns=list("stuvwxyz")).assign(amount=rng.normal(100, 15, 700))
    result, ranking = mine(frame, rule=budget)
    assert ranking["in_rule"].iloc[:8].all()
    assert ranking["in_rule"].sum() <= budget.get("max_size", 12)
    assert result.rule.apply(frame.assign(id=ranking.index))["in_rule"].tolist() == ranking["in_rule"].tolist()


def test_one_suspect_column_leads_the_ranking_past_stranger_rows():
    frame = noise_table(0, 600, 10).frame
    frame.loc[:29, ["x01", "x02", "x03"]] += 8
    _, ranking = mine(frame, {"suspect": {"x00": "low"}})
    assert (ranking["rank"].to_numpy()[frame["x00"].argsort()[:30]] <= 30).mean() > 0.7


def test_a_large_offset_changes_nothing():
    frame = noise_table(5, 800, 6).frame.drop(columns="id")
    frame.loc[:39, ["x00", "x01", "x02"]] += [4, 4, -4]
    for table in (frame, frame + 1e9):
        result, ranking = mine(table)
        assert result.summary["rule"]["basis"] == "null"
        assert ranking["in_rule"].iloc[:40].sum() >= 0.85 * max(40, ranking["in_rule"].sum())


def test_a_class_in_five_columns_of_a_wide_table_is_found_and_the_screening_is_told():
    data = wide_table(rows=400, columns=205, members=30)
    result = data.mine(null={"samples": 10})
    assert judge(result, data.truth(result))["F1"] > 0.8
    assert any("Of the 205 columns" in warning for warning in result.summary["warnings"])


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_an_enormous_number_in_a_cell_is_a_finding_and_overflows_nothing():
    frame = payments(0).head(200).assign(amount=lambda f: f["amount"] / 1000)
    frame.loc[0, "amount"] = 1e306
    _, ranking = mine(frame)
    assert ranking["in_rule"].iloc[0] == ranking["rank"].iloc[0] == 1


@pytest.mark.parametrize("seed", range(3))
def test_columns_derived_from_noise_are_noise(seed):
    result = derived_noise(seed, rows=1000).mine(scorers=FEW_SCORERS, null={"samples": 20})
    assert result.verdict == "no_signal"
