import json
import shutil
import tomllib

import numpy as np
import pandas as pd
import pytest

import rulemine
from rulemine import Result, RulemineError
from tests import planted
from tests.planted import CASES, KINDS, contents, result_of


@pytest.mark.parametrize("name", CASES)
def test_the_predicates_of_the_summary_select_exactly_the_rule_from_the_ranking(tmp_path, name):
    """With pandas and json alone, as a user's script would."""
    result_of(name).save(tmp_path)
    rule = json.loads((tmp_path / "result.json").read_text())["rule"]
    ranking = pd.read_csv(tmp_path / "ranking.csv")

    def holds(source, op, value, top, tests=()):
        if tests:
            assert np.sum([holds(**test) for test in tests], 0).tolist() == ranking[source].tolist()
        column = ranking[source].astype(str) if op == "in" else ranking[source]
        met = column.isna() if op == "missing" else {">=": column.ge, "<=": column.le, "in": column.isin}[op](value)
        assert met.sum() == top
        return met

    selected = np.any([np.all([holds(**predicate) for predicate in term], 0) for term in rule["terms"]], 0)
    assert selected.tolist() == ranking["in_rule"].tolist()
    assert selected.sum() == rule["size"]


@pytest.mark.parametrize("name", CASES)
def test_the_tables_and_the_summary_agree(name):
    result, frame = result_of(name), CASES[name]().frame
    ranking, scorers, summary = result.ranking, result.scorers, result.summary
    kept = frame.query("status != 'void'") if "status" in frame else frame
    assert sorted(ranking["id"]) == sorted(kept["id"])
    assert (summary["objects"], summary["dropped"]) == (len(kept), len(frame) - len(kept))
    assert ranking["rank"].tolist() == list(range(1, len(kept) + 1))
    assert ranking["score"].is_monotonic_decreasing
    assert scorers["weight"].sum() == pytest.approx(1)
    assert {f"scorer:{name}" for name in scorers.query("selected == 1")["name"]} == set(
        ranking.filter(regex="^scorer:")
    )
    assert (summary["rule"]["text"], len(summary["rule"]["terms"])) == (result.rule.text, len(result.rule.terms))
    for figure in (summary["rule"]["precision"], summary["rule"]["recall"]):
        assert 0 <= figure["low"] <= figure["estimate"] <= figure["high"] <= 1


@pytest.mark.parametrize("name", [*KINDS, "no rule"])
def test_a_loaded_result_is_the_one_saved_and_saves_the_same_files(tmp_path, name):
    result = planted.noise().mine() if name == "no rule" else result_of(name)
    result.save(tmp_path / "first")
    loaded = Result.load(tmp_path / "first")
    loaded.save(tmp_path / "second")
    assert (loaded.summary, loaded.rule, repr(loaded)) == (result.summary, result.rule, repr(result))
    pd.testing.assert_frame_equal(loaded.ranking, result.ranking, check_exact=True)
    pd.testing.assert_frame_equal(loaded.scorers, result.scorers, check_exact=True)
    assert contents(tmp_path / "second") == contents(tmp_path / "first")


@pytest.mark.parametrize("name", KINDS)
def test_the_resolved_spec_reruns_to_the_same_files_after_a_move(tmp_path, name):
    first = rulemine.mine(CASES[name]().write(tmp_path / "here"))
    first.save(tmp_path / "here/runs/first")
    runs = shutil.move(tmp_path / "here", tmp_path / "there") / "runs"
    resolved = tomllib.loads((runs / "first/spec.resolved.toml").read_text())
    assert resolved["rule"]["max_order"] == 6
    assert all(block["family"] != "default" for block in resolved["scorers"])
    rulemine.mine(runs / "first/spec.resolved.toml").save(runs / "second")
    again = {file: content.replace(b"../../", b"") for file, content in contents(runs / "second").items()}
    for file in ("ranking.csv", "scorers.csv", "rule.json", "result.json"):
        assert again[file] == (runs / "first" / file).read_bytes()
    assert tomllib.loads((runs / "second/spec.resolved.toml").read_text()) == resolved


@pytest.mark.parametrize("file", ["result.json", "details.json", "rule.json"])
def test_a_newer_format_is_refused(tmp_path, file):
    result_of("scores").save(tmp_path)
    content = json.loads((tmp_path / file).read_text())
    (tmp_path / file).write_text(json.dumps(content | {"format": 9}))
    with pytest.raises(RulemineError, match=f"{file} has format 9, from a newer rulemine"):
        Result.load(tmp_path)


@pytest.mark.parametrize("damage", ["removed", "halved", "emptied"])
@pytest.mark.parametrize("file", ["result.json", "details.json", "rule.json", "ranking.csv", "scorers.csv"])
def test_a_damaged_result_is_refused(tmp_path, file, damage):
    result_of("scores").save(tmp_path)
    content = (tmp_path / file).read_bytes()
    (tmp_path / file).unlink()
    if damage != "removed":
        (tmp_path / file).write_bytes(content[: len(content) // 2 * (damage == "halved")])
    with pytest.raises(RulemineError, match=str(tmp_path)):
        Result.load(tmp_path)


def test_a_ranking_that_was_sorted_in_a_spreadsheet_loads_in_rank_order(tmp_path):
    result_of("scores").save(tmp_path)
    header, *rows = (tmp_path / "ranking.csv").read_text().splitlines()
    (tmp_path / "ranking.csv").write_text("\r\n".join([header, *sorted(rows)]), encoding="utf-8-sig")
    pd.testing.assert_frame_equal(Result.load(tmp_path).ranking, result_of("scores").ranking)
