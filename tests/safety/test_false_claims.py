"""No claim, and no empty answer, that the evidence does not support."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rulemine
from benchmarks import simulate
from tests import planted
from tests.planted import members, result_of


def reviewed(tmp_path, sheet):
    sheet.to_csv(tmp_path / "sheet.csv", index=False)
    return planted.claims().changed(review={"files": [tmp_path / "sheet.csv"]}).mine().summary


@pytest.mark.parametrize("others", ["empty", "deleted", "one rejection"])
def test_ticks_alone_give_no_precision(tmp_path, others):
    sheet = result_of("claims").worksheet(size=40, random=True)
    sheet["positive"] = np.where(sheet.index % 5 < 2, "x", "")
    if others == "one rejection":
        sheet.loc[2, "positive"] = "no"
    summary = reviewed(tmp_path, sheet[sheet["positive"] != ""] if others == "deleted" else sheet)
    assert summary["rule"]["basis"] != "labels"
    assert any("write 'no'" in warning for warning in summary["warnings"])


def test_a_sheet_that_is_answered_in_full_gives_one(tmp_path):
    summary = reviewed(tmp_path, result_of("claims").worksheet(size=20, random=True).assign(positive="yes"))
    assert (summary["rule"]["basis"], summary["rule"]["precision"]["estimate"]) == ("labels", 1)


def test_known_cases_never_shorten_the_list(tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.lognormal(size=(900, 6)), columns=list("abcdef")).assign(g=lambda f: np.sin(3 * f["a"]))
    case = planted.Case(frame.rename_axis("id").reset_index(), {"data": {"kind": "table"}, "rule": {"max_size": 60}})
    (tmp_path / "known.csv").write_text("id,positive\n1,yes\n2,yes\n3,yes\n")
    assert len(members(case.mine().ranking)) >= 54
    assert len(members(case.changed(review={"files": [tmp_path / "known.csv"]}).mine().ranking)) >= 54


@pytest.mark.parametrize("scale", ["counts", "intensity"])
def test_unlogged_values_need_their_key(scale):
    rng = np.random.default_rng(0)
    values = rng.poisson(rng.lognormal(5, 1, (300, 1)) * np.repeat([1, 3], 4)) * (1 if scale == "counts" else 1e4 / 3)
    made = simulate.two_conditions(values, np.zeros(300, bool))
    data = {key: value for key, value in made.data.items() if key != "values"}
    with pytest.raises(rulemine.RulemineError, match=f'values = "{scale}"'):
        rulemine.mine({"data": data}, made.frame)


def test_one_null_run_is_enough_for_a_plain_signal(tmp_path):
    rng = np.random.default_rng(0)
    pd.DataFrame(rng.normal(size=(1000, 3)), columns=list("abc")).to_csv(tmp_path / "null.csv", index=False)
    frame = pd.DataFrame(rng.normal(size=(1000, 3)) + 3 * (np.arange(1000) < 100)[:, None], columns=list("abc"))
    spec = {"data": {"kind": "scores", "id": "id"}, "null": {"path": tmp_path / "null.csv"}}
    listed = members(rulemine.mine(spec, frame.rename_axis("id").reset_index()).ranking)
    assert len(listed & set(map(str, range(100)))) >= 0.85 * max(100, len(listed))


@pytest.mark.parametrize("samples", [10, 40])
def test_fewer_null_samples_do_not_hide_a_plain_signal(samples):
    """Two of three conditions are alike, so some regroupings keep most of the signal."""
    rng = np.random.default_rng(0)
    values = rng.normal(8, 0.3, (1500, 9))
    values[:450, :3] += rng.choice([-4, 4], (450, 1)) * rng.uniform(0.6, 1.5, (450, 1))
    names = [f"{condition}{i}" for condition in "abc" for i in range(3)]
    data = {"kind": "conditions", "id": "id", "conditions": {name: [f"{name}?"] for name in "abc"}}
    spec = {"data": data, "design": {"min_change": 4}, "null": {"samples": samples}, "rule": {"resamples": 0}}
    listed = members(rulemine.mine(spec, pd.DataFrame(values, columns=names).rename_axis("id").reset_index()).ranking)
    assert len(listed & set(map(str, range(450)))) >= 0.85 * max(450, len(listed))


@pytest.mark.parametrize("written", ["<0.001", "< .001", "p<0.001", "≤0.001"])
def test_a_bound_among_p_values_ranks_first(written):
    rng = np.random.default_rng(0)
    p_values = rng.uniform(0.002, 1, (300, 3)).round(4).astype(str).astype(object)
    p_values[:20] = written
    frame = pd.DataFrame(p_values, columns=["liver", "lung", "skin"]).rename_axis("id").reset_index()
    result = rulemine.mine({"data": {"kind": "scores", "id": "id", "ascending": ["l*", "skin"]}}, frame)
    assert set(result.ranking["id"][:20]) == set(map(str, range(20)))


@pytest.mark.parametrize("word", ["average", "Mean", "median"])
def test_a_category_is_no_total(read, word):
    rows = [f"r{i},{('poor', 'good')[i % 2]},{i * i},{i}" for i in range(12)]
    assert len(read("\n".join(["id,rating,price,rooms", *rows, f"r12,{word},17,"])).ids) == 13


def test_what_a_terminal_would_obey_is_shown_as_text(cli, tmp_path):
    escape = "\x1b]0;title\x07\x9b2J\u202e"
    frame = planted.claims().frame.rename(columns={"dose": f"dose{escape}"})
    frame["id"] += escape
    spec = planted.Case(frame, planted.claims().spec).write(tmp_path)
    outcomes = [
        cli("init", tmp_path / "data.csv"),
        cli("check", spec),
        cli("run", spec, "--out", tmp_path / "out", "--format", "none"),
        cli("explain", tmp_path / "out", f"c1{escape}"),
        cli("explain", tmp_path / "out", "c1"),
        cli("sql", tmp_path / "out", "--dialect", "sqlite"),
    ]
    texts = [outcome.out + outcome.err + "".join(outcome.warnings) for outcome in outcomes]
    assert not re.search("[\x1b\x07\x9b\u202e]", "".join(texts))
    assert sum("\\u001b" in text for text in texts) >= 3


def test_the_manual_says_under_which_settings_the_statistics_are_limmas():
    text = (Path(__file__).parents[2] / "docs/experiments.md").read_text(encoding="utf-8")
    [paragraph] = (paragraph for paragraph in text.split("\n\n") if "limma's" in paragraph)
    assert all(key in paragraph for key in ("centre", "trend", "gaps"))
