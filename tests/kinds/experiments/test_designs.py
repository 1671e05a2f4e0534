"""`[design]` from the sheet to the list, and the designs that are refused."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import rulemine
from benchmarks.common import judge
from benchmarks.designs import KEYS, experiment
from examples.own_family import WorstReplicate
from rulemine.errors import RulemineError
from rulemine.kinds import registry
from rulemine.report.terminal import summary_text

QUICK = {"null": {"samples": 40}}


def warned(result, start):
    return [text for text in result.summary["warnings"] if text.startswith(start)]


@pytest.mark.parametrize("design", KEYS)
def test_the_tested_term_is_found_and_the_nuisance_is_not(design, tmp_path):
    data = experiment(design, objects=900)
    result = data.mine(rule={"resamples": 5}, **QUICK)
    found, ranking = judge(result, data.truth(result)), result.ranking
    assert found["precision"] > 0.8
    assert found["recall"] > 0.6
    assert ranking["stability"][ranking["in_rule"] == 1].mean() > 0.6
    assert (np.sign(ranking["signed_score"]) == np.sign(ranking["log2_change"])).all()
    assert experiment(design, signal=False, objects=900).mine(**QUICK).verdict == "no_signal"

    (tmp_path / "rule.json").write_text(result.rule.to_json())
    applied = rulemine.Rule.load(tmp_path).apply(data.frame[::-1]).set_index("id")
    assert applied.loc[ranking["id"], "in_rule"].tolist() == ranking["in_rule"].tolist()


def test_without_adjusting_the_nuisance_is_listed():
    result = experiment("adjust", signal=False, objects=900).mine(design={}, **QUICK)
    assert result.ranking["in_rule"].sum() > 50


def test_an_interaction_with_three_levels_has_a_change_for_each_and_no_one_sign():
    data = experiment("interaction", objects=100)
    ranking = replace(data, sheet=data.sheet.assign(time=[120, 5, 30] * 8)).mine(**QUICK).ranking
    assert list(ranking.filter(like="log2_change")) == ["log2_change:b, time 30", "log2_change:b, time 120"]
    assert ranking["signed_score"].isna().all()


def test_a_missing_covariate_and_an_incomplete_pair_leave_out_those_samples_with_a_warning():
    data = experiment("adjust", objects=200)
    sheet = data.sheet.assign(pair=[f"p{i % 12}" for i in range(24)], age=data.sheet["age"].mask(data.sheet.index == 3))
    keys = {"adjust": ["age"], "block": "pair"}
    result = replace(data, sheet=sheet).mine(design=keys, **QUICK)
    assert "'s03'" in warned(result, "Missing covariate")[0]
    assert "'s15'" in warned(result, "Incomplete pair")[0]
    clean = replace(data, sheet=sheet.drop([3, 15])).mine(design=keys, **QUICK)
    pd.testing.assert_frame_equal(result.ranking, clean.ranking)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"adjust": ["age", "site"]}, "'condition' is confounded with 'site':"),
        ({"block": "site"}, "'condition' is confounded with 'site':"),
        ({"adjust": ["first", "second"]}, "'condition' is confounded with 'first', 'second':"),
        ({"interaction": "site"}, "'condition' and 'site' are confounded"),
        ({"slope": "first", "adjust": ["twice"]}, "'first' is confounded with 'twice'"),
        ({"adjust": ["nearly"]}, "as many terms as samples.*'nearly'"),
        ({"adjust": ["Ages"]}, "design.adjust needs the column 'Ages'.*Did you mean 'age'"),
        ({"adjust": ["typo"]}, "line 3: column 'typo' holds '4o'"),
        ({"slope": "sex"}, "column 'sex' holds 'm', which is not a number"),
        ({"contrast": ["b", "z"]}, "design.contrast is 'z', but the conditions are 'a', 'b'"),
        ({"slope": "age", "condition": "sex"}, "in place of 'condition'"),
        ({"block": "sex", "adjust": ["sex"]}, "'sex' has two roles"),
        ({"min_change": 0.58}, "min_change"),
    ],
    ids=lambda value: "" if isinstance(value, dict) else value,
)
def test_a_design_that_cannot_answer_is_refused_with_its_columns(keys, message):
    data, place = experiment("adjust", objects=20), np.arange(24)
    sheet = data.sheet.assign(site=np.where(place < 12, "x", "y"), first=place % 5, twice=2 * (place % 5))
    sheet = sheet.assign(second=(place >= 12) - sheet["first"], nearly=[f"n{i % 23}" for i in place])
    with pytest.raises(RulemineError, match=message):
        replace(data, sheet=sheet.assign(typo=["1", "4o", *map(str, place[2:])])).mine(design=keys)


def test_families_of_groups_are_refused_without_groups(monkeypatch):
    monkeypatch.setattr(registry, "_registered", {})
    rulemine.register(WorstReplicate)
    with pytest.raises(RulemineError, match=r"'wilcoxon' compares groups.*design\.interaction"):
        experiment("interaction", objects=20).mine(scorers=[{"family": "wilcoxon"}])
    with pytest.raises(RulemineError, match=r"compares groups.*design\.slope"):
        experiment("slope", objects=20).mine(scorers=[{"family": WorstReplicate.name}])
    result = experiment("adjust", objects=100).mine(scorers=[{"family": WorstReplicate.name}], **QUICK)
    assert result.ranking["score"].nunique() == 100


@pytest.mark.parametrize("design", ["adjust", "contrast"])
def test_scorers_of_groups_see_the_values_net_of_the_model(design):
    data = experiment(design, objects=600)
    for family in ("wilcoxon", "relief"):
        result = data.mine(scorers=[{"family": family}], null={"samples": 5})
        assert judge(result, data.truth(result))["AUC"] > 0.9


def test_an_interactions_headline_can_be_read_aloud():
    result = experiment("interaction", objects=600).mine(**QUICK)
    assert "respond differently to b (against a) at time late than at early." in summary_text(result._record)
