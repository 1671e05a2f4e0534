"""A saved rule selects the same objects wherever it is applied."""

import json
import re

import numpy as np
import pandas as pd
import pytest

from rulemine import Rule, RulemineError
from tests import planted
from tests.planted import CASES, REGION, members, result_of


def rule_of(name, folder, edit=lambda content: None):
    """The case's rule, by way of its file."""
    result_of(name).save(folder)  # a rule that compares rows needs those of its run
    content = json.loads(result_of(name).rule.to_json())
    edit(content)
    (folder / "rule.json").write_text(json.dumps(content))
    return Rule.load(folder)


def first_test(terms):
    """Of the rule's vote."""
    return terms[0][0]["tests"][0]


@pytest.mark.parametrize("name", CASES)
def test_apply_on_the_original_file_selects_exactly_the_rule(cli, tmp_path, name):
    case, ranking = CASES[name](), result_of(name).ranking
    case.write(tmp_path)
    result_of(name).save(tmp_path / "out")
    text = cli("apply", tmp_path / "out/rule.json", tmp_path / "data.csv", "--out", tmp_path / "new.csv").text
    applied = pd.read_csv(tmp_path / "new.csv", dtype={"terms": str}, keep_default_na=False)
    assert list(applied)[:3] == ["id", "in_rule", "terms"]
    assert applied["id"].tolist() == case.frame["id"].tolist()
    assert members(applied) == members(ranking)
    assert applied.set_index("id")["terms"][ranking["id"]].tolist() == ranking["terms"].tolist()
    assert f"{len(members(ranking))} of {len(applied)} rows" in text


@pytest.mark.parametrize("name", CASES)
def test_a_row_gets_the_same_answer_alone_and_in_a_batch(tmp_path, name):
    frame, rule = CASES[name]().frame, rule_of(name, tmp_path)
    batch = rule.apply(frame)
    inside = batch["in_rule"] == 1
    for row in [*frame.index[inside][:6], *frame.index[~inside][:6], *frame.index[frame.isna().any(axis=1)][:6]]:
        frame.loc[[row]].to_csv(tmp_path / "one.csv", index=False)
        for alone in (frame.loc[[row], frame.columns[::-1]], tmp_path / "one.csv"):
            assert rule.apply(alone).iloc[0].tolist() == batch.loc[row].tolist()


@pytest.mark.parametrize("scale", [1e-5, 1e-30, 1e12])
def test_the_printed_rule_selects_the_same_rows_on_any_scale(scale):
    case = planted.scores()
    frame = case.frame.set_index("id") * scale
    result = planted.Case(frame.reset_index(), case.spec).mine()

    def as_sum(vote):
        return f"({' + '.join(f'1 * ({test})' for test in vote[2].split(', '))} >= {vote[1]})"

    text = re.sub(r"at least (\d+) of \((.*?)\)", as_sum, result.rule.text).replace("AND", "and").replace("OR", "or")
    assert set(frame.index[frame.eval(text)]) == members(result.ranking)


@pytest.mark.parametrize(("name", "column"), [("genes", "b_08"), ("claims by scorers", "torque"), ("scores", None)])
def test_a_missing_column_is_named(name, column):
    rule = result_of(name).rule
    column = column or first_test(rule.terms)["source"].removeprefix("column:")
    with pytest.raises(RulemineError, match=f"'{column}'"):
        rule.apply(CASES[name]().frame.drop(columns=column))


def test_an_unseen_category_meets_no_predicate_and_is_reported(tmp_path):
    terms = [
        [{"source": f"column:{REGION}", "op": "in", "value": ["south"]}],
        [{"source": f"column:{REGION}", "op": "missing"}],
    ]
    rule = rule_of("claims by scorers", tmp_path, lambda content: content.update(terms=terms))
    rows = planted.claims().frame[:3].assign(**{REGION: ["south", "west", None], "status": "open"})
    with pytest.warns(UserWarning, match="has not seen: 'west'"):
        assert rule.apply(rows)["terms"].tolist() == ["1", "", "2"]


def test_a_run_without_a_rule_selects_nothing_and_says_so(tmp_path):
    result = planted.noise().mine()
    result.save(tmp_path)
    assert (result.verdict, result.rule) == ("no_signal", None)
    with pytest.warns(UserWarning, match="found no rule"):
        assert Rule.load(tmp_path).apply(planted.noise().frame)["in_rule"].tolist() == [0] * 100


def test_a_cut_can_be_edited_by_hand(tmp_path):
    def edit(content):
        content["terms"] = [[first_test(content["terms"]) | {"op": ">=", "value": 1}]]

    rule, frame = rule_of("scores", tmp_path, edit), planted.scores().frame
    np.testing.assert_array_equal(rule.apply(frame)["in_rule"], frame.eval(rule.text))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"op": ">"}, "takes '>=' or '<=' with a number, not '>'"),
        ({"value": "3"}, "with a number"),
        ({"source": "column:tool_9"}, "'column:tool_9' is not one of its columns"),
        ({"cut": 3}, "cut' is not a key"),
    ],
)
def test_a_slip_in_an_edited_rule_is_refused(tmp_path, change, message):
    with pytest.raises(RulemineError, match=f"edited or damaged.*{message}"):
        rule_of("scores", tmp_path, lambda content: first_test(content["terms"]).update(change))
