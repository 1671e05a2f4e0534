"""The user's own expressions, from the spec to the rule, its reasons and later rows."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rulemine
from benchmarks.simulate_ledgers import clean_ledger, with_schemes
from examples.expenses.make import payments
from rulemine.selection.evidence import surprise
from tests import ledgers, planted
from tests.planted import Case, members

SCORES = {
    "large": ("large for its {group}", "amount / median(amount) OVER (PARTITION BY {group})"),
    "weekend": ("paid on a weekend", "isodow(date) >= 6"),
    "night": ("paid at night", "hour(time) NOT BETWEEN 6 AND 21"),
    "round": ("a round sum", "amount % 50 = 0"),
}


def hunch(score, **keys):
    return {"family": "expression", "score": score, **keys}


def year(seed=0, rows=1500, misused=30):
    return payments(seed, "2024-01-01", "2024-12-31", rows, misused).rename_axis("id").reset_index()


def expenses(**options):
    blocks = [hunch(score, name=name, says=says) for name, (says, score) in SCORES.items()]
    blocks[0]["group"] = ["category", "card"]
    spec = {"data": {"kind": "table"}, "scorers": blocks, "null": {"samples": 20}, "rule": {"max_size": 30}}
    return Case(year(**options).drop(columns="positive"), spec)


@cache
def result():
    return expenses().mine()


def by_id(table):
    return table.set_index(table["id"].astype(int)).sort_index()


def test_the_scores_are_those_of_pandas_and_their_points_are_weighted_surprises():
    frame, ranking, weights = year(), by_id(result().ranking), result().scorers.set_index("name")["weight"]
    ratio = frame["amount"] / frame.groupby("card")["amount"].transform("median")
    assert ranking["scorer:large(group=card)"].to_numpy() == pytest.approx(ratio)
    assert (ranking["scorer:weekend"] == (frame["date"].dt.day_of_week > 4)).all()
    factors = [
        ranking[f"points:{n}"] / surprise(ranking[f"scorer:{n}"].to_numpy()) / weights[n] for n in ("night", "round")
    ]
    assert np.ptp(factors) < 1e-4
    assert ranking.filter(like="points:").sum(axis=1).to_numpy() == pytest.approx(ranking["score"])


def test_the_rule_and_the_reasons_are_in_the_users_words_with_the_rows_values():
    assert {test["source"].partition(":")[0] for term in result().rule.terms for test in term} == {"scorer"}
    assert "large for its category (>= " in result().rule.text
    first = result().ranking.iloc[0]
    row = year().iloc[int(first["id"])]
    assert f"amount {row['amount']:g}" in first["reason"]
    assert f"paid on a weekend (date {row['date']:%Y-%m-%d})" in first["reason"]
    assert year()["positive"][list(map(int, members(result().ranking)))].mean() > 0.6


def test_the_run_says_which_hunches_are_corroborated_and_noise_still_gives_a_list():
    assert result().scorers["reason"].str.contains("beyond chance").sum() >= 2
    noise = expenses(misused=0).mine()
    assert not noise.scorers["reason"].str.contains("beyond chance").any()
    assert (noise.summary["rule"]["basis"], (noise.scorers["weight"] > 0).all()) == ("ranking", True)


def test_hunches_that_share_their_columns_do_not_corroborate_each_other():
    blocks = [hunch("amount"), hunch("amount > 200"), hunch("amount / avg(amount) OVER (PARTITION BY card)")]
    reasons = expenses(misused=0).changed(scorers=blocks).mine().scorers["reason"]
    assert not reasons.str.contains("beyond chance").any()


def test_a_declared_hunch_is_never_turned_or_dropped_and_a_weight_counts():
    case = expenses()
    scorers = case.changed(scorers=[*case.spec["scorers"], hunch("-amount", name="small", weight=3)]).mine().scorers
    weights = scorers.set_index("name")["weight"]
    assert weights["small"] >= 1.49 * weights["weekend"]


def test_later_rows_are_seen_beside_the_runs_own(tmp_path):
    result().save(tmp_path)
    rule, frame = rulemine.Rule.load(tmp_path), expenses().frame
    assert members(rule.apply(frame)) == members(result().ranking)
    assert members(rule.apply(frame[700:900])) == members(result().ranking) & set(map(str, range(700, 900)))
    again = rulemine.mine(
        {**expenses().spec, "scorers": [hunch("count(*) OVER (PARTITION BY card, date, amount) > 1")]},
        pd.concat([frame, frame[:3].assign(id=[-1, -2, -3])]),
    )
    later = pd.concat([frame[10:12], frame[20:21].assign(id=9000), frame[20:21].assign(id=9001, amount=0.01)])
    assert members(again.rule.apply(later)) == {"9000"}
    scored = rulemine.Result.load(tmp_path).score(frame)
    assert by_id(scored)["score"].to_numpy() == pytest.approx(by_id(result().ranking)["score"])
    assert "C07" not in (tmp_path / "rule.json").read_text() + (tmp_path / "ranker.json").read_text()


def test_a_rule_without_a_window_needs_no_rows_and_only_its_own_columns(tmp_path):
    case = expenses().changed(scorers=[hunch("amount > 400"), hunch("isodow(date) >= 6")])
    found = case.mine()
    (tmp_path / "rule.json").write_text(found.rule.to_json())
    assert "needs" not in json.loads(found.rule.to_json())
    assert members(rulemine.Rule.load(tmp_path).apply(case.frame[["id", "date", "amount"]])) == members(found.ranking)


def test_derived_expressions_and_dates_serve_the_run_and_later_rows():
    frame = expenses().frame.assign(date=lambda f: f["date"].dt.strftime("%d/%m/%Y"))
    frame["odd"] = np.sin(frame["amount"] / 9)  # so that the table is more than noise
    derived = {"weekday": "isodow(date)", "share": "amount / sum(amount) OVER (PARTITION BY card)"}
    derived |= {"both": {"product": ["weekday", "share"]}, "kind": "lower(category)"}
    data = {"dates": {"date": "%d/%m/%Y"}, "derived": derived}
    for scorers in ([hunch('"both"'), hunch("kind = 'fuel'")], [{"family": "column", "column": "share"}]):
        found = Case(frame, expenses().spec).changed(data=data, scorers=scorers).mine()
        assert members(found.rule.apply(frame[::-1])) == members(found.ranking) != set()
    share = frame["amount"] / frame.groupby("card")["amount"].transform("sum")
    assert by_id(found.ranking)["column:share"].to_numpy() == pytest.approx(share)


def test_an_experiments_hunch_sees_prepared_means_and_meets_the_permutations():
    case = planted.genes().changed(scorers=[hunch("b - a", says="higher in b"), hunch("a - b", says="lower in b")])
    found = case.mine()
    known = found.ranking[found.ranking["id"].isin(case.frame.dropna()["id"])].dropna(subset="log2_change")
    assert known["scorer:b - a"].to_numpy() == pytest.approx(known["log2_change"], abs=1e-4)
    assert (found.summary["rule"]["basis"], "higher in b" in found.rule.text) == ("null", True)
    assert members(found.rule.apply(case.frame)) == members(found.ranking)
    assert planted.noise().changed(scorers=[hunch("b - a + a_04 / 1000")]).mine().summary["rule"]["basis"] == "ranking"


def test_hunches_stand_beside_studies_and_audit_tests():
    beside = [{"family": "default"}, hunch("least(tool_2, tool_3)", name="both")]
    ledger = with_schemes(clean_ledger(800, 0), 6, 0).drop(columns="scheme").assign(Clerk=lambda f: f.index % 97)
    own = [{"family": "default"}, hunch("Clerk = 5 AND Amount > 100", name="both", says="posted by 5")]
    for case in (
        planted.scores().changed(scorers=beside),
        Case(ledger, ledgers.spec_of(scorers=own, null={"samples": 10})),
    ):
        found = case.mine()
        assert found.ranking["points:both"].max() > 0
        assert members(found.rule.apply(case.frame)) == members(found.ranking)
        assert not any("Clerk" in warning for warning in found.summary["warnings"])


def test_verdicts_shift_the_weights_and_are_counted_for_each_hunch(tmp_path):
    ranking = result().ranking.head(60)
    pd.DataFrame({"id": ranking["id"], "positive": ranking["scorer:round"].astype(int)}).to_csv(tmp_path / "seen.csv")
    after = expenses().changed(review={"files": [tmp_path / "seen.csv"]}).mine()
    before, scorers = result().scorers.set_index("name"), after.scorers.set_index("name")
    assert scorers["confirmed"]["round"] == 1 > scorers["confirmed"]["night"]
    assert scorers["weight"]["round"] > 1.5 * before["weight"]["round"]
    assert after.ranking.filter(like="points:").sum(axis=1).to_numpy() == pytest.approx(
        after.ranking["score"], abs=1e-6
    )


def test_the_commands_speak_in_the_users_words(cli, tmp_path):
    spec = expenses().write(tmp_path)
    shown = cli("check", spec).text
    assert f"weekend: true for {(year()['date'].dt.day_of_week > 4).sum()} " in shown
    assert "large(group=card): from " in shown
    assert "paid on a weekend" in cli("run", spec, "--out", "out", "--format", "html").text
    assert "large for its category" in Path("out/report.html").read_text(encoding="utf-8")
    assert "paid on a weekend" in cli("explain", "out", result().ranking["id"][0]).text
    assert cli("compare", "out", "out").text


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"score": "amuont > 5"}, "no column 'amuont'. Did you mean 'amount'"),
        ({"score": "amount >"}, "cannot be read"),
        ({"score": "amount / median(amount)"}, "needs OVER"),
        ({"score": "category"}, "a number, or true or false"),
        ({"score": "category + 1"}, "cannot be computed"),
        ({"score": "CAST(category AS DATE) > date"}, "cannot be computed"),
        ({"score": "amount / {by}"}, "no key 'by'"),
        ({"score": "amount", "sais": "x"}, "Did you mean 'says'"),
        ({"says": "x"}, "needs `score`"),
    ],
)
@pytest.mark.parametrize("command", [["check"], ["run", "--out", "out"]])
def test_a_wrong_expression_is_refused_with_its_block_and_its_cause(cli, tmp_path, command, keys, message):
    spec = expenses(rows=100).changed(scorers=[{"family": "expression", "name": "mine", **keys}]).write(tmp_path)
    error = cli(*command, spec).error
    assert message in error
    assert "'mine'" in error


def test_hunches_need_no_column_that_a_built_in_scorer_could_use(cli, tmp_path):
    days = pd.date_range("2024-01-01", periods=300)
    notes = [f"{'gift' if row % 10 == 0 else 'paper'} number {row}" for row in range(300)]
    frame = pd.DataFrame({"id": [f"r{row}" for row in range(300)], "note": notes, "day": days.astype(str)})
    scorers = [hunch("note LIKE 'gift%'"), hunch("isodow(day) > 5")]
    case = Case(frame, {"data": {"kind": "table", "id": "id"}, "scorers": scorers, "null": {"samples": 20}})
    both = frame["id"][(frame.index % 10 == 0) & (days.day_of_week > 4)]
    assert set(case.mine().ranking["id"][: len(both)]) == set(both)
    assert "left out" not in cli("check", case.write(tmp_path)).text


def test_a_graded_hunch_in_the_rule_is_true_of_a_minority():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"amount": rng.random(2000), "even": rng.random(2000) < 0.04})
    scorers = [hunch("amount", name="large"), hunch("even", weight=5)]
    spec = {"data": {"kind": "table"}, "scorers": scorers, "rule": {"max_size": 50}, "null": {"samples": 20}}
    ranking = Case(frame, spec).mine().ranking
    listed = ranking[ranking["in_rule"] == 1]
    assert listed["scorer:even"].mean() > 0.5
    assert len(listed) <= 50
    assert listed["scorer:large"].min() >= frame["amount"].quantile(0.499)


@pytest.mark.parametrize("votes", [{}, {"votes": {"yes": [1], "no": [-1]}}], ids=["scores", "votes"])
def test_a_hunch_joins_studies_or_voters_and_is_named_in_the_reasons(votes):
    rng, real = np.random.default_rng(0), np.arange(600) < 60
    frame = pd.DataFrame(rng.normal(size=(600, 4)) + 2.0 * real[:, None], columns=list("abcd"))
    frame = frame.gt(1.2).mul(2).sub(1) if votes else frame
    frame = frame.assign(id=[f"r{row}" for row in range(600)], place=np.where(real, "near", "far"))
    data = {"kind": "scores", "id": "id", "annotations": ["place"], **votes}
    scorers = [{"family": "default"}, hunch("place = 'near'", name="near", says="it lies nearby")]
    found = Case(frame, {"data": data, "scorers": scorers, "null": {"samples": 20}}).mine()
    listed = found.ranking[found.ranking["in_rule"] == 1]
    assert (listed["place"] == "near").mean() > 0.9
    assert (listed["points:near"] > 0).all()
    assert "it lies nearby" in listed["reason"].iloc[0]
    assert members(found.rule.apply(frame)) == members(found.ranking)


def test_a_class_that_the_hunches_do_not_see_neither_vouches_for_their_list_nor_shortens_it():
    case = planted.claims().changed(scorers=[hunch("speed"), hunch("speed % 7")], rule={"max_size": 100})
    rule = case.mine().summary["rule"]
    assert (rule["basis"], rule["size"] > 60) == ("ranking", True)
