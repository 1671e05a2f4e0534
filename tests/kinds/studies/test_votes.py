"""Columns that vote for the class, against it, or not at all."""

import sqlite3
import tomllib

import duckdb
import numpy as np
import pandas as pd
import pytest
from scipy.special import logit
from sklearn.metrics import average_precision_score

import rulemine
from rulemine.commands.init.starter import starter_spec

NUMBERS = {"yes": [1], "no": [-1]}
ACCURACIES = np.array([0.95, 0.9, 0.8, 0.7, 0.6, 0.55])


def crowd(share=0.3, objects=2000):
    rng, truth = np.random.default_rng(0), np.arange(objects) < share * objects
    right = rng.random((objects, len(ACCURACIES))) < ACCURACIES
    votes = np.where(rng.random(right.shape) < 0.7, np.where(right == truth[:, None], 1, -1), np.nan)
    return pd.DataFrame(votes).add_prefix("voter_").rename_axis("id").reset_index(), truth


def mine(frame, votes=NUMBERS, **data):
    spec = {"data": {"kind": "scores", "id": "id", "votes": votes, **data}, "null": {"samples": 10}}
    return rulemine.mine(spec, frame, jobs=1)


def by_id(result):
    return result.ranking.astype({"id": int}).set_index("id").sort_index()


@pytest.mark.parametrize("share", [0.2, 0.75])
def test_a_crowds_points_are_near_the_true_odds_and_the_class_may_be_the_majority(share):
    frame, truth = crowd(share)
    result = mine(frame)
    ranking, votes = by_id(result), frame.iloc[:, 1:].fillna(0)
    best = average_precision_score(truth, votes @ logit(ACCURACIES))
    assert average_precision_score(truth, ranking["score"]) > best - 0.01
    assert ranking.filter(like="points:").max().to_numpy() == pytest.approx(logit(ACCURACIES), abs=0.6)
    assert ranking["in_rule"].mean() == pytest.approx(share, abs=0.08)
    ideal, aimed_at = votes @ logit(ACCURACIES) > max(-logit(share), 0), result._record.details.finding.sought
    assert ((ranking["rank"] <= aimed_at) == truth).mean() > (ideal == truth).mean() - 0.01
    assert (ranking["in_rule"] == truth).mean() > ((votes.sum(axis=1) > 0) == truth).mean()


def test_rules_that_vote_one_way_count_alike_and_need_no_no():
    frame = crowd()[0].replace(-1, np.nan)
    result = mine(frame, {"yes": [1]})
    np.testing.assert_allclose(by_id(result)["score"], np.log(3) * frame.iloc[:, 1:].count(axis=1), rtol=1e-6)
    assert (by_id(result)["in_rule"] == frame.iloc[:, 1:].any(axis=1)).all()
    assert mine(frame[["id", "voter_0"]], {"yes": [1]}).summary["rule"]["size"] == frame["voter_0"].count()


def in_words(frame):
    words = frame.iloc[:, 1:].map({1: "spam", -1: "ham"}.get)
    return frame[["id"]].join(words.assign(voter_0=words["voter_0"].str.upper()))


@pytest.mark.parametrize(("written", "votes"), [(pd.DataFrame, NUMBERS), (in_words, {"yes": ["spam"], "no": ["Ham"]})])
def test_apply_sql_explain_and_the_report_agree_with_the_run(written, votes, cli, tmp_path):
    frame = written(crowd(objects=400)[0])
    result = mine(frame, votes)
    np.testing.assert_array_equal(by_id(result)["score"], by_id(mine(crowd(objects=400)[0]))["score"])
    listed = set(by_id(result).query("in_rule == 1").index)
    result.save(tmp_path)
    frame.loc[400] = [400, *[None] * 6]  # nobody voted
    frame = frame.astype({"id": int})
    frame.to_csv(tmp_path / "new.csv", index=False)
    applied = rulemine.Rule.load(tmp_path).apply(tmp_path / "new.csv")
    assert set(applied.query("in_rule == 1")["id"].astype(int)) == listed
    lite, duck = sqlite3.connect(":memory:"), duckdb.connect()
    frame.to_sql("votes", lite)
    duck.register("votes", frame)
    for dialect, database in {"sqlite": lite, "duckdb": duck}.items():
        condition = cli("sql", tmp_path, "--dialect", dialect).text
        assert {key for (key,) in database.execute(f"SELECT id FROM votes WHERE {condition}").fetchall()} == listed
        database.close()
    assert cli("apply", tmp_path, tmp_path / "new.csv", "--scores", "--out", tmp_path / "scored.csv").status == 0
    assert pd.read_csv(tmp_path / "scored.csv", index_col="id")["reason"][400] == "Nobody voted on it."
    assert "For: voter_" in cli("explain", tmp_path, result.ranking["id"][0]).text
    assert cli("report", tmp_path, "--format", "html").text
    assert "points each." in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_what_is_no_vote_is_told():
    frame = in_words(crowd(objects=200)[0]).assign(length=np.arange(200) % 50)
    frame.loc[0, "voter_1"] = "unsure"
    warnings = " ".join(
        mine(frame.drop(columns="id"), {"yes": ["spam", 1], "no": ["ham"]}, id=None).summary["warnings"]
    )
    assert "'unsure' were read as abstentions" in warnings
    assert "no votes were left out: 'length'" in warnings


@pytest.mark.parametrize(
    ("votes", "data", "message"),
    [
        ({"yes": ["spam"]}, {}, "They say '-1', '1'"),
        ({"yes": [1], "no": ["1.0"]}, {}, "both 'yes' and 'no'"),
        (NUMBERS, {"signed": ["voter_0"]}, "does not go with 'votes'"),
    ],
)
def test_votes_that_cannot_be_meant_are_refused(votes, data, message):
    with pytest.raises(rulemine.RulemineError, match=message):
        mine(crowd(objects=50)[0], votes, **data)


def test_init_knows_a_table_of_votes(tmp_path):
    crowd(objects=100)[0].assign(id=[f"r{n}" for n in range(100)]).to_csv(tmp_path / "votes.csv", index=False)
    data = tomllib.loads(starter_spec([tmp_path / "votes.csv"]))["data"]
    assert (data["kind"], data["votes"]) == ("scores", NUMBERS)
