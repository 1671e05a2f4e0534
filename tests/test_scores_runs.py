"""Whole runs on ready-made scores."""

import tomllib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import false_discovery_control, norm

import rulemine
from benchmarks.common import judge
from benchmarks.panels import studies
from benchmarks.simulate import tool_scores
from benchmarks.tables import NOISE
from rulemine.rules.predicate import plain_predicates

QUICK = {"null": {"samples": 30}}


def true_figures(data, result):
    return judge(result, data.truth(result))


def warns_of_no_null(result):
    return any("also agree on noise" in warning for warning in result.summary["warnings"])


@pytest.fixture
def supplied(tmp_path):
    tool_scores(99, objects=20_000).frame.drop(columns="id").to_csv(tmp_path / "null.csv", index=False)
    return {"null": {"path": str(tmp_path / "null.csv")}}


@pytest.mark.parametrize("share", [0.02, 0.1, 0.3])
def test_a_class_is_found_without_null_scores_but_with_a_warning(share):
    data = tool_scores(0, share)
    result = data.mine(**QUICK)
    assert true_figures(data, result)["F1"] > 0.85
    count = result.summary["positives"]
    assert count["low"] <= 2000 * share <= count["high"]
    assert count["estimate"] == pytest.approx(2000 * share, rel=0.25, abs=20)
    assert warns_of_no_null(result)


@pytest.mark.parametrize("kind", [kind for kind in NOISE if kind.startswith("scores")])
def test_tools_that_share_their_noise_give_no_signal(kind):
    assert [NOISE[kind](seed, 1000).mine(**QUICK).verdict for seed in range(5)] == ["no_signal"] * 5


def test_supplied_null_scores_give_a_true_claim_and_no_warning(supplied):
    data = tool_scores(0, 0.1)
    result = data.mine(**supplied)
    true = true_figures(data, result)
    assert (result.summary["rule"]["basis"], result.summary["null"]["method"]) == ("null", "supplied")
    assert all(result.summary["rule"][name]["low"] <= true[name] for name in ("precision", "recall"))
    assert min(true["precision"], true["recall"]) >= 0.88
    assert not warns_of_no_null(result)


def test_noise_does_not_beat_supplied_null_scores(supplied):
    assert [tool_scores(seed).mine(**supplied).verdict for seed in range(3)] == ["no_signal"] * 3


def mine_ascending(data, convert):
    tools = list(data.frame.columns[1:])
    flipped = replace(data, frame=data.frame.assign(**{tool: convert(data.frame[tool]) for tool in tools}))
    return flipped.mine(**QUICK, data={"ascending": tools})


@pytest.mark.parametrize("convert", [lambda x: np.exp(-x), norm.sf, np.negative], ids=["exp", "p", "negated"])
@pytest.mark.parametrize("seed", range(2))
def test_an_ascending_score_is_cut_from_below(convert, seed):
    data = tool_scores(seed, 0.1)
    result = mine_ascending(data, convert)
    assert {test.op for test in plain_predicates(result._record.terms)} == {"<="}
    assert true_figures(data, result)["F1"] > 0.85


def test_the_smallest_p_values_keep_their_order():
    p_values = np.r_[10.0 ** -np.linspace(50, 300, 100), np.random.default_rng(0).random(900)]
    frame = pd.DataFrame({"id": np.arange(1000), "a": p_values, "b": p_values**0.9})
    result = rulemine.mine({**QUICK, "data": {"kind": "scores", "id": "id", "ascending": ["a", "b"]}}, frame)
    assert result.ranking["id"][:100].astype(int).tolist() == list(range(99, -1, -1))


def adjusted(scores):
    return false_discovery_control(norm.sf(scores))


def test_clusters_of_adjusted_p_values_on_noise_are_no_class():
    verdicts = [mine_ascending(tool_scores(seed, 0, 300), adjusted).verdict for seed in range(104, 108)]
    assert verdicts == ["no_signal"] * 4


def test_a_class_is_found_in_adjusted_p_values():
    data = tool_scores(0, 0.1)
    assert true_figures(data, mine_ascending(data, adjusted))["F1"] > 0.85


def test_partial_lists_are_joined_by_id(tmp_path):
    data, files = tool_scores(0, 0.1), []
    for tool, length in zip(data.frame.columns[1:], [2000, 2000, 1000, 600, 400, 300], strict=True):
        data.frame.nlargest(length, tool)[["id", tool]].to_csv(tmp_path / f"{tool}.csv", index=False)
        files.append({"name": tool, "path": str(tmp_path / f"{tool}.csv"), "id": "id", "column": tool})
    result = rulemine.mine({"data": {"kind": "scores", "files": files}, **QUICK}, jobs=1)
    true = true_figures(data, result)
    assert len(result.ranking) == 2000
    assert true["AP"] > 0.95
    assert true["F1"] > 0.85


def test_partial_lists_of_noise_give_no_signal():
    verdicts = []
    for seed in range(4):
        data = tool_scores(seed)
        for tool in data.frame.columns[2:]:
            data.frame[tool] = data.frame[tool].where(data.frame[tool].rank(ascending=False) <= 300)
        verdicts.append(data.mine(**QUICK).verdict)
    assert verdicts == ["no_signal"] * 4


def test_max_size_caps_the_rule():
    data = tool_scores(0, 0.1)
    result = data.mine(**QUICK, rule={"max_size": 50})
    assert 40 <= result.summary["rule"]["size"] <= 50
    assert true_figures(data, result)["precision"] >= 0.95


def test_the_golub_spec_agrees_with_limmas_own_false_discovery_rate():
    folder = Path(__file__).parents[1] / "specs"
    spec = tomllib.loads((folder / "golub_scores.toml").read_text(encoding="utf-8"))
    spec["data"] |= {"path": str(folder / spec["data"]["path"]), "columns": ["limma_p"]}
    spec["null"]["path"] = str(folder / spec["null"]["path"])
    result = rulemine.mine(spec, jobs=1)
    p_values, chosen = result.ranking["column:limma_p"], result.ranking["in_rule"] == 1
    negatives = 2 * (p_values > 0.5).sum()  # Storey's estimate
    false_share = negatives * p_values[chosen].max() / chosen.sum()
    assert result.summary["rule"]["precision"]["estimate"] == pytest.approx(1 - false_share, abs=0.03)


def test_signed_scores_are_read_on_both_sides_against_supplied_null_scores(tmp_path):
    studies([0] * 4, seed=5, objects=20_000).frame.drop(columns="id").to_csv(tmp_path / "null.csv", index=False)
    data = studies([4] * 4, signed=True)
    result = data.mine(null={"path": str(tmp_path / "null.csv")})
    assert true_figures(data, result)["F1"] > 0.85
