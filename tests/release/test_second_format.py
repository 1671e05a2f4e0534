"""What the release with format 2 stored opens, whole, in this one."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import rulemine
from tests.planted import members

ARCHIVES = Path(__file__).parent / "format_2"
RUNS = sorted(file.name.removesuffix(".tar.xz") for file in ARCHIVES.iterdir())


@pytest.fixture
def run(name, tmp_path):
    """The run's spec, data, worksheets and result folder."""
    shutil.unpack_archive(ARCHIVES / f"{name}.tar.xz", tmp_path, filter="data")
    return tmp_path


def table(path):
    return pd.read_csv(path, dtype={"id": str})


@pytest.mark.parametrize("saved_again", [False, True])
@pytest.mark.parametrize("name", RUNS)
def test_new_rows_are_selected_and_scored_as_they_were(run, cli, saved_again):
    folder = run / "result"
    if saved_again:
        rulemine.Result.load(folder).save(folder := run / "again")
        assert json.loads((folder / "result.json").read_bytes()) == rulemine.Result.load(run / "result").summary
        for file in ("ranking.csv", "scorers.csv", "queue.csv"):
            pd.testing.assert_frame_equal(pd.read_csv(folder / file), pd.read_csv(run / "result" / file))
    assert cli("apply", folder, run / "new.csv", "--scores", "--out", run / "now.csv").text
    now, then = table(run / "now.csv"), table(run / "scored.csv")
    assert members(now) == members(then)
    assert now["score"].to_numpy() == pytest.approx(then["score"].to_numpy(), rel=1e-4, abs=1e-4, nan_ok=True)


@pytest.mark.parametrize("name", RUNS)
def test_a_rule_works_alone_even_if_it_embeds_rows(run, cli):
    (run / "alone").mkdir()
    rule = shutil.copy(run / "result/rule.json", run / "alone")
    assert cli("apply", rule, run / "new.csv", "--out", run / "now.csv").text
    assert members(table(run / "now.csv")) == members(table(run / "scored.csv"))


@pytest.mark.parametrize("name", RUNS)
def test_a_result_is_explained_reviewed_and_rendered(run, cli):
    ranking = table(run / "result/ranking.csv")
    best = ranking["id"][ranking["in_rule"] == 1].iloc[0]
    assert f"{best} is in the rule" in cli("explain", run / "result", best).text
    assert "25 to review" in cli("review", run / "result", "--out", run / "next.csv").text
    assert cli("report", run / "result", "--format", "html").text
    assert best in (run / "result/report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", RUNS)
def test_a_spec_runs_again_into_its_folder_and_nothing_is_lost(run, cli):
    before = {file.name: file.read_bytes() for file in (run / "result").iterdir()}
    shutil.copytree(run / "result", run / "copy")
    assert cli("run", run / "spec.toml", "--out", run / "result", "--format", "none").text
    assert {file.name: file.read_bytes() for file in (run / "result/earlier-run").iterdir()} == before
    old, new = table(run / "copy/ranking.csv"), table(run / "result/ranking.csv")
    assert {column for column in old if not column.startswith(("scorer:", "column:", "votes:"))} <= set(new)
    assert len(members(old) & members(new)) >= min(len(members(old)), len(members(new))) / 2 > 0
    assert f"{len(members(old) & members(new)):,} stayed" in cli("compare", run / "copy", run / "result").text
    if "label" in old:
        assert new.set_index("id")["label"].dropna().to_dict() == old.set_index("id")["label"].dropna().to_dict()


@pytest.mark.parametrize("name", ["without_ids"])
def test_a_worksheet_of_row_numbers_follows_its_rows_into_another_export(run):
    rows = pd.read_csv(run / "data.csv", dtype=str, keep_default_na=False)
    rows[::-1].to_csv(run / "data.csv", index=False)
    labels = rulemine.mine(run / "spec.toml").ranking.dropna(subset="label")
    sheet = pd.read_csv(run / "round1.csv")
    expected = dict(zip(len(rows) + 1 - sheet["id"], sheet["positive"] == "yes", strict=True))
    assert dict(zip(labels["id"].astype(int), labels["label"] == 1, strict=True)) == expected
