"""Several contrasts: each row's pattern, and a line of the rule for each."""

from functools import cache

import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from benchmarks.simulate import CELL_TYPES, TIME_COURSE, patterned
from rulemine import Rule
from rulemine.commands.explain import explain
from rulemine.errors import RulemineError
from rulemine.report.kinds.lookup import words_for
from rulemine.report.terminal import summary_text

QUICK = {"null": {"samples": 40}, "rule": {"resamples": 0}}
DOSES = {"d0": [0, 0, 0], "d1": [1, 0, 0], "d10": [2, 1, 0], "d100": [2, 2, -1]}
LAYOUTS = {  # the planted levels, the contrasts, and the pattern of each planted group
    "cell types": (CELL_TYPES, [["A", "B"], ["A", "C"], ["B", "C"]], ["+ + 0", "- 0 +", "0 - -", "- - 0", "+ + +"]),
    "time course": (TIME_COURSE, [], ["+ + + +", "0 0 + +", "+ 0 0 0", "- - - 0"]),
    "dose steps": (DOSES, [["d1", "d0"], ["d10", "d1"], ["d100", "d10"]], ["+ + 0", "0 + +", "0 0 -"]),
}


@cache
def mined(layout):
    profiles, contrasts, _ = LAYOUTS[layout]
    data, group = patterned(profiles, each=40, objects=1000)
    result = data.mine(design={"contrasts": contrasts}, **QUICK)
    return data, result, result.ranking.assign(group=group.loc[result.ranking["id"]].to_numpy())


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_planted_pattern_is_named_and_has_a_line_of_its_own(layout):
    ranking, expected = mined(layout)[2], LAYOUTS[layout][2]
    planted, listed = ranking.query("group >= 0"), ranking.query("in_rule == 1")
    assert planted.groupby("group")["pattern"].agg(lambda own: own.mode()[0]).tolist() == expected
    assert adjusted_rand_score(planted["group"], planted["pattern"]) > 0.7
    assert (listed["group"] >= 0).mean() > 0.88
    on_lines = listed.groupby("terms")["pattern"].unique()
    assert set(expected) <= {own[0] for own in on_lines if len(own) == 1}
    assert (ranking["pattern"].tail(500).str.strip("0 ") == "").all()


def test_each_contrast_is_its_first_condition_less_its_second():
    data, _, ranking = mined("dose steps")
    means = data.frame.set_index("id").loc[ranking["id"]].T.groupby(lambda name: name.split("_")[0]).mean()
    for first, second in LAYOUTS["dose steps"][1]:
        expected = (means.loc[first] - means.loc[second]).to_numpy()
        assert ranking[f"log2_change:{first}-{second}"].to_numpy() == pytest.approx(expected, abs=0.03)


def test_the_report_speaks_of_patterns():
    _, result, ranking = mined("cell types")
    words, listed = words_for(result._record), ranking.query("in_rule == 1")
    said = "higher in A than in B AND higher in A than in C, with no clear difference between B and C"
    assert any(words.test(test).startswith(said) for [test] in words.terms)
    assert said in explain(result._record, listed.query("pattern == '+ + 0'")["id"].iloc[0])
    assert {own.signs: own.size for own in words.picture.patterns}.items() <= listed[
        "pattern"
    ].value_counts().to_dict().items()
    assert listed.query("pattern == '+ + 0'")["reason"].str.count("-fold higher in A than").eq(2).all()
    assert listed.query("pattern == '+ + 0'")["reason"].str.count("-fold").eq(2).all()
    assert [part.id for part in words.parts()] == ["patterns"]
    assert {f"log2 change {name}" for name in ("A-B", "A-C", "B-C")} <= {own.title for own in words.columns(listed)}
    assert all("of them really change" in words.remark(line) for line in range(len(words.terms)))
    assert "stand out as different between" in summary_text(result._record)


def test_a_saved_rule_of_patterns_selects_the_same_rows(tmp_path):
    data, result, ranking = mined("cell types")
    (tmp_path / "rule.json").write_text(result.rule.to_json())
    applied = Rule.load(tmp_path).apply(data.frame[::3]).set_index("id")["in_rule"]
    pd.testing.assert_series_equal(applied, ranking.set_index("id").loc[applied.index, "in_rule"], check_dtype=False)


def test_one_pattern_can_be_asked_for():
    data, group = patterned(CELL_TYPES, each=40, objects=1000)
    result = data.mine(scorers=[{"family": "pattern", "signs": "0 +"}], **QUICK)
    assert group[result.ranking["id"].head(30)].eq(2).mean() > 0.9


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"design": {"contrasts": [["A", "B"], ["B", "A"]]}}, "the same two conditions twice"),
        ({"design": {"contrasts": [["A", "B"], ["A", "D"]]}}, "design.contrasts is 'D'"),
        ({"design": {"contrasts": [["A", "B"]], "contrast": ["A", "C"]}}, "not both"),
        ({"scorers": [{"family": "pattern", "signs": "+ + 0"}]}, "one of .* for each of B, C"),
    ],
)
def test_slips_are_refused(spec, message):
    with pytest.raises(RulemineError, match=message):
        patterned(CELL_TYPES, each=5, objects=100)[0].mine(**spec)
