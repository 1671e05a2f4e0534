"""Whole runs on panels of experts."""

import json
import sqlite3
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from sklearn.metrics import average_precision_score

import rulemine
from benchmarks.common import judge
from benchmarks.panels import SHIFTS, UPSIDE_DOWN, mixed_panel, studies
from benchmarks.simulate import tool_scores

QUICK = {"null": {"samples": 10}}


@pytest.fixture(scope="module")
def data():
    return mixed_panel()


@pytest.fixture(scope="module")
def result(data):
    return data.mine(**QUICK)


def by_expert(result):
    """The scorers stand in the alphabetical order of their columns."""
    names = sorted(name.removeprefix("column:") for name in result.ranking if name.startswith("column:"))
    return result.scorers.set_axis(names)


def warning(result, words):
    (found,) = [text for text in result.summary["warnings"] if words in text]
    return found


def top_lists(data, length):
    scores = data.frame.drop(columns="id")
    listed = scores.where(scores.rank(ascending=False) <= length)
    return replace(data, frame=data.frame.assign(**listed)[listed.notna().any(axis=1)])


def test_blind_upside_down_and_copied_experts_are_told_from_good_ones(result):
    experts = by_expert(result)
    assert experts.index[experts["orientation"] == -1].tolist() == UPSIDE_DOWN
    assert experts["weight"].filter(like="blind").max() < experts["weight"].filter(like="good").min() / 2
    assert np.corrcoef(experts["weight"].filter(like="good"), SHIFTS)[0, 1] > 0.9
    assert all(name in warning(result, "turned round") for name in UPSIDE_DOWN)
    assert "'blind_copy_0', 'blind_copy_1', 'blind_copy_2'" in warning(result, "copies")


def test_the_claims_and_the_plan_hold(data, result):
    true, summary = judge(result, data.truth(result)), result.summary
    assert true["AP"] > 0.97
    assert true["precision"] > 0.87
    assert true["recall"] > 0.7
    assert summary["positives"]["estimate"] == pytest.approx(240, rel=0.15)
    for figure in ("precision", "recall"):
        assert summary["plan"][figure] == pytest.approx(true[figure], abs=0.1)
        assert summary["rule"][figure]["low"] <= true[figure] <= summary["rule"][figure]["high"]


def test_the_vote_selects_the_list_at_the_stated_error_rates(data, result):
    ((vote,),), ranking, truth = result.summary["rule"]["terms"], result.ranking, data.truth(result)
    votes = 0
    for test in vote["tests"]:
        values, stated = ranking[test["source"]], by_expert(result).loc[test["source"].removeprefix("column:")]
        passes = values >= test["value"] if test["op"] == ">=" else values <= test["value"]
        assert stated["eps_x"] == pytest.approx(passes[~truth].mean(), abs=0.01)
        assert stated["eps_y"] == pytest.approx(1 - passes[truth].mean(), abs=0.05)
        votes += passes
    assert (ranking["votes:1"] == votes).all()
    assert (ranking["in_rule"] == (votes >= vote["value"])).all()


def test_a_saved_vote_applies_as_its_sql_does_and_refuses_a_slip(data, result, tmp_path):
    listed, file = set(result.ranking.query("in_rule == 1")["id"]), tmp_path / "rule.json"
    file.write_text(result.rule.to_json())
    assert set(rulemine.Rule.load(file).apply(data.frame).query("in_rule == 1")["id"]) == listed
    database = sqlite3.connect(":memory:")
    data.frame.to_sql("panel", database)
    assert {key for (key,) in database.execute(f"SELECT id FROM panel WHERE {result.rule.sql}")} == listed
    database.close()
    content = json.loads(file.read_text())
    content["terms"][0][0]["value"] = 40
    file.write_text(json.dumps(content))
    with pytest.raises(rulemine.RulemineError, match="whole number from 1 to"):
        rulemine.Rule.load(file)


def test_a_panel_without_positives_gives_no_rule():
    assert [mixed_panel(seed, share=0, objects=1000).mine(**QUICK).verdict for seed in range(2)] == ["no_signal"] * 2


def test_a_stated_direction_is_never_turned():
    result = studies([2, 2, 2, 2]).mine(**QUICK, data={"ascending": ["study_0"]})
    assert by_expert(result)["orientation"].tolist() == [1, 1, 1, 1]
    assert 0 < by_expert(result)["weight"]["study_0"] < 0.1
    assert "study_0" in warning(result, "rank against")


def test_a_whole_panel_is_never_turned_but_one_that_agrees_at_the_bottom_is_told():
    result = studies([-2, -2, -2]).mine(**QUICK)
    assert by_expert(result)["orientation"].tolist() == [1, 1, 1]
    assert "`ascending`" in warning(result, "lowest scores")


def test_a_class_of_nearly_half_ranks_as_well_as_the_best_linear_score():
    data = studies([0.8, 1, 1.2, 1.5, 1.5], share=0.45)
    result = data.mine(**QUICK)
    best = average_precision_score(data.positive, data.frame.iloc[:, 1:] @ [0.8, 1, 1.2, 1.5, 1.5])
    assert judge(result, data.truth(result))["AP"] > best - 0.03


def test_repeating_an_expert_gains_it_nothing_and_row_order_does_not_matter():
    data = studies([1, 2, 2])
    repeated = data.frame.assign(again=data.frame["study_0"], once_more=np.exp(data.frame["study_0"])).iloc[::-1]
    before, after = data.mine(**QUICK), replace(data, frame=repeated).mine(**QUICK)
    scores = [run.ranking.set_index("id")["score"].sort_index() for run in (before, after)]
    np.testing.assert_allclose(*(score / score.mean() for score in scores), atol=0.02)


def test_signed_experts_must_agree_on_the_side():
    data = studies([2.5] * 4, signed=True)
    data.frame.loc[1999, data.frame.columns[1:]] = [5, -5, 5, -5]
    result = data.mine(**QUICK)
    listed = result.ranking.query("in_rule == 1")
    assert judge(result, data.truth(result))["F1"] > 0.85
    assert 0.4 < (listed["column:study_0"] < 0).mean() < 0.6
    assert not any("copies" in text for text in result.summary["warnings"])
    assert "o1999" not in set(listed["id"])


@pytest.mark.parametrize("signed", [[], ["tool_0", "tool_1"]])
def test_a_two_sided_p_value_is_no_witness_for_its_statistic(signed):
    data = tool_scores(tools=2)
    data.frame["p"] = 2 * norm.sf(data.frame["tool_0"].abs())
    assert data.mine(**QUICK, data={"ascending": ["p"], "signed": signed}).verdict == "no_signal"


def test_sets_count_and_only_independent_lists_are_measured_against_chance():
    data = top_lists(studies([2.5] * 6), 150)
    data.frame["study_0"] = data.frame["study_0"] * 0 + 1
    guessed, known = data.mine(**QUICK), data.mine(null={"method": "shuffle"}, data={"universe": 2000})
    assert by_expert(known)["weight"]["study_0"] > 0.05
    assert (guessed.summary["rule"]["basis"], known.summary["rule"]["basis"]) == ("ranking", "null")
    assert warning(guessed, "data.universe")
    assert judge(known, data.truth(known))["F1"] > 0.85


def test_lists_of_ranks_are_turned_round_and_stay_top_lists():
    data = top_lists(studies([2.5] * 6), 200)
    ranks = data.frame.drop(columns="id").rank(ascending=False)
    result = replace(data, frame=data.frame.assign(**ranks)).mine(**QUICK, data={"universe": 2000})
    assert set(result.scorers["orientation"]) == {-1}
    assert judge(result, data.truth(result))["F1"] > 0.9


def test_a_lone_score_shows_a_class_as_a_separate_mode():
    data = studies([8])
    result = data.mine(**QUICK)
    assert judge(result, data.truth(result))["F1"] > 0.9


def test_unrelated_top_lists_give_no_rule():
    assert top_lists(studies([0] * 6, share=0), 150).mine(**QUICK).verdict == "no_signal"


def test_an_object_that_was_not_measured_is_not_held_back():
    data = studies([3, 3, 3])
    data.frame.loc[::10, "study_0"] = np.nan
    ranks = [
        data.mine(**QUICK, data=keys).ranking.set_index("id")["rank"][[f"o{i}" for i in range(0, 100, 10)]].mean()
        for keys in ({}, {"top_lists": ["study_0"]})
    ]
    assert ranks[0] < 100 < ranks[1]


def test_the_report_says_whom_to_trust(result, cli, tmp_path):
    result.save(tmp_path)
    assert cli("report", tmp_path, "--format", "html").text
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "Of the 19 experts, 11 are borne out by others" in page
    assert "A copy of blind_copy_" in page


def test_one_table_of_results_is_read_on_both_sides_or_with_a_warning():
    rng, change = np.random.default_rng(0), np.r_[np.full(20, 7), np.full(20, -7), np.zeros(360)]
    stat = rng.normal(size=400) + change
    fold = stat * rng.uniform(0.2, 0.3, 400)
    frame = pd.DataFrame({"id": range(400), "log2FoldChange": fold, "stat": stat, "pvalue": 2 * norm.sf(abs(stat))})
    keys = {"kind": "scores", "id": "id", "ascending": ["pvalue"]}
    assert "'log2FoldChange', 'stat'" in warning(rulemine.mine({"data": keys, **QUICK}, frame, jobs=1), "`signed`")
    both = rulemine.mine({"data": keys | {"signed": ["log2FoldChange", "stat"]}, **QUICK}, frame, jobs=1)
    listed = both.ranking.query("in_rule == 1")["id"].astype(int)
    assert (listed < 40).sum() >= 36
    assert (listed >= 40).sum() <= 3
