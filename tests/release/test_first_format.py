"""What users stored with a release opens, whole, in this one."""

import gzip
import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import rulemine
from examples.own_family import WorstReplicate
from tests.planted import members

STORED = Path(__file__).parent / "format_1"
RUNS = sorted(folder.name for folder in (STORED / "runs").iterdir())
RULES = sorted(file.relative_to(STORED / "rules").as_posix() for file in STORED.glob("rules/*/*.json.gz"))
# Drawing takes seconds, so one run of each kind and verdict stands for the others.
RENDERED = ["golub", "breast_cancer", "golub_scores", "doses"]


@pytest.fixture(autouse=True)
def _own_family(own_registry):
    rulemine.register(WorstReplicate)


@pytest.fixture
def run(name, tmp_path):
    """A copy of the run's spec, data and result folder."""
    return Path(shutil.copytree(STORED / "runs" / name, tmp_path / name))


def stored_ranking(run):
    return pd.read_csv(run / "result/ranking.csv", dtype={"id": str})


def contains(whole, part):
    """Whether nothing of `part` is lost or changed; a later release may add keys."""
    if isinstance(part, dict):
        return all(key in whole and contains(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(contains, whole, part))
    return whole == part


@pytest.mark.parametrize("name", RUNS)
def test_a_result_loads_and_is_saved_again_whole(run):
    result = rulemine.Result.load(run / "result")
    assert result.summary == json.loads((run / "result/result.json").read_bytes())
    result.save(run / "again")
    for file in ("result.json", "rule.json", "details.json"):
        assert contains(*(json.loads((run / folder / file).read_bytes()) for folder in ("again", "result"))), file
    for file in ("ranking.csv", "scorers.csv"):
        pd.testing.assert_frame_equal(pd.read_csv(run / "again" / file), pd.read_csv(run / "result" / file))


@pytest.mark.parametrize("name", RUNS)
def test_a_rule_selects_what_it_selected(run, cli):
    [data] = (file for file in run.glob("*.csv") if file.stem not in ("samples", "null_scores"))
    assert cli("apply", run / "result/rule.json", data, "--out", run / "applied.csv").text
    assert members(pd.read_csv(run / "applied.csv", dtype={"id": str})) == members(stored_ranking(run))


@pytest.mark.parametrize("file", RULES)
def test_each_familys_stored_state_selects_what_it_selected(file, tmp_path):
    packed = STORED / "rules" / file
    (tmp_path / "rule.json").write_bytes(gzip.decompress(packed.read_bytes()))
    applied = rulemine.Rule.load(tmp_path / "rule.json").apply(STORED / "runs" / packed.parent.name / "data.csv")
    assert members(applied) == set(packed.with_name(packed.name.replace(".json.gz", ".txt")).read_text().split())


@pytest.mark.parametrize("name", RUNS)
def test_a_result_is_explained_and_evaluated(run, cli):
    ranking = stored_ranking(run)
    listed = ranking["id"][ranking["in_rule"] == 1]
    if len(listed):
        assert f"{listed.iloc[0]} is in the rule" in cli("explain", run / "result", listed.iloc[0]).text
    assert f"Rank {len(ranking):,} of" in cli("explain", run / "result", ranking["id"].iloc[-1]).text
    ranking.assign(positive=ranking["rank"] <= 20)[["id", "positive"]].to_csv(run / "truth.csv", index=False)
    assert "20 of them positive" in cli("evaluate", run / "result", run / "truth.csv").text


@pytest.mark.parametrize("name", RENDERED)
def test_a_result_renders(run, cli):
    outcome = cli("report", run / "result", "--format", "html")
    assert outcome.text
    assert not outcome.warnings
    assert stored_ranking(run)["id"][0] in (run / "result/report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", RUNS)
def test_a_resolved_spec_runs_again_into_its_own_folder_with_the_released_fields(run, cli):
    before, summary = stored_ranking(run), json.loads((run / "result/result.json").read_bytes())
    assert cli("run", run / "result/spec.resolved.toml", "--out", run / "result", "--format", "none", "--jobs", 1).text
    after, again = stored_ranking(run), json.loads((run / "result/result.json").read_bytes())
    assert set(summary) <= set(again)
    fixed = [column for column in before if not column.startswith(("scorer:", "column:"))]
    assert list(after)[: len(fixed)] == fixed
    # A better method may move the end of the list, but it must still find the same class.
    old, new = members(before), members(after)
    assert len(old & new) >= min(len(old), len(new)) / 2
    assert bool(new) >= bool(old)
