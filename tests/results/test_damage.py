"""Folders that are not ours, and stored files that were changed."""

import json
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

from rulemine import Result, Rule, RulemineError
from tests.planted import contents, result_of

STORED = Path(__file__).parents[1] / "release/format_1/runs"


@pytest.fixture
def folder(tmp_path):
    return Path(shutil.copytree(STORED / "genes/result", tmp_path / "result"))


def edit(path, change):
    content = json.loads(path.read_bytes())
    change(content)
    path.write_text(json.dumps(content))


def test_another_tools_files_under_our_names_are_left_alone(cli, tmp_path):
    for name in ("result.json", "details.json", "report.pdf"):
        (tmp_path / name).write_text('{"format": 1, "verdict": "pass"}')
    before = contents(tmp_path)
    assert "no run wrote" in cli("run", STORED / "genes/spec.toml", "--out", tmp_path).error
    assert contents(tmp_path) == before


def test_a_users_file_beside_an_older_result_is_neither_removed_nor_replaced(folder):
    (folder / "entities.csv").write_text("mine")
    (folder / "queue.csv").write_text("mine")
    before = contents(folder)
    with pytest.raises(RulemineError, match=r"'queue\.csv'"):
        result_of("genes").save(folder)
    assert contents(folder) == before
    (folder / "queue.csv").unlink()
    result_of("genes").save(folder)
    assert (folder / "entities.csv").read_text() == "mine"


@pytest.mark.parametrize("file", ["result.json", "details.json", "rule.json"])
def test_a_missing_key_is_named(folder, file):
    whole = json.loads((folder / file).read_bytes())
    for key in sorted(set(whole) - {"text", "cited", "review", "files", "complement"}):
        (folder / file).write_text(json.dumps({name: value for name, value in whole.items() if name != key}))
        with pytest.raises(RulemineError, match=f"{file}.*'{key}'"):
            Result.load(folder)


@pytest.mark.parametrize("column", ["rank", "terms", "confidence", "mean:a", "scorer:empirical_bayes", "symbol"])
def test_a_missing_column_is_named(folder, column):
    pd.read_csv(folder / "ranking.csv").drop(columns=column).to_csv(folder / "ranking.csv", index=False)
    with pytest.raises(
        RulemineError, match=re.escape(f"ranking.csv is incomplete or was edited: it lacks the column '{column}'")
    ):
        Result.load(folder)


def test_an_edited_cut_is_announced_and_nan_is_refused(cli, folder):
    edit(folder / "rule.json", lambda rule: rule["terms"][0][0].update(value=9))
    (folder / "truth.csv").write_text("id,positive\no1,1\no399,0\n")
    for arguments in (["explain", "o1"], ["evaluate", folder / "truth.csv"], ["report", "--format", "html"]):
        assert "was edited after the run" in cli(arguments[0], folder, *arguments[1:]).warnings[0]
    assert "was edited after the run" in (folder / "report.html").read_text(encoding="utf-8")
    edit(folder / "rule.json", lambda rule: rule["terms"][0][0].update(value=float("nan")))
    with pytest.raises(RulemineError, match=r"rule\.json.*value"):
        Rule.load(folder)


def test_loading_a_rule_finishes_interrupted_renames(folder):
    (folder / ".rulemine-written").mkdir()
    (folder / "rule.json").rename(folder / ".rulemine-written/rule.json")
    assert Rule.load(folder / "rule.json").text == "empirical_bayes >= 3.3"


def test_files_are_staged_in_a_folder_with_ordinary_permissions(tmp_path):
    from rulemine.results.folder import Destination

    (tmp_path / "plain").mkdir()
    with Destination(tmp_path / "out").replacing() as staging:
        assert staging.stat().st_mode == (tmp_path / "plain").stat().st_mode
