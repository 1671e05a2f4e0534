"""What is handed out or committed holds no more rows, and no more of this machine, than it must."""

import gzip
import re
import shutil

import numpy as np
import pandas as pd
import pytest

import rulemine
from benchmarks import simulate_ledgers
from tests import ledgers, planted
from tests.planted import members

ACCOUNT = re.compile(r"IBAN\d{6}")


def ledger_case(**sections):
    frame = simulate_ledgers.with_schemes(simulate_ledgers.clean_ledger(3000, 0), 8, 0).drop(columns="scheme")
    frame = frame.assign(Account=[f"IBAN{row:06}" for row in range(len(frame))])
    spec = ledgers.spec_of(rule={"max_size": 50}, **sections)
    return planted.Case(frame, spec).changed(data={"id": "id", "annotations": ["Account"]})


def run(cli, case, folder, formats="html"):
    assert cli("run", case.write(folder), "--out", folder / "out", "--format", formats).text
    return folder / "out"


def test_a_ledgers_report_holds_the_list_what_it_cites_and_the_next_rows(cli, tmp_path):
    out = run(cli, ledger_case(), tmp_path)
    ranking = pd.read_csv(out / "ranking.csv", index_col="id")
    listed = ranking[ranking["in_rule"] == 1]
    spoken_of = pd.concat([listed, ranking[ranking["in_rule"] == 0].head(200)])
    cited = set(re.findall(r"\w+", " ".join(spoken_of["reason"].dropna()))) & set(ranking.index)
    assert cited - set(spoken_of.index)
    shown = set(ACCOUNT.findall((out / "report.html").read_text(encoding="utf-8")))
    assert shown == {*spoken_of["Account"], *ranking["Account"][list(cited)]}


def test_all_rows_can_be_asked_for(cli, tmp_path):
    case = ledger_case(report={"rows": "all"})
    assert len(set(ACCOUNT.findall((run(cli, case, tmp_path) / "report.html").read_text("utf-8")))) == len(case.frame)


def test_every_gene_stays_searchable(cli, tmp_path):
    page = (run(cli, planted.genes(), tmp_path) / "report.html").read_text(encoding="utf-8")
    assert all(f'"{symbol}"' in page for symbol in planted.genes().frame["symbol"])


def neighbours_case():
    return planted.claims().changed(scorers=[{"family": "knn"}], rule={"predicates": "scorers"})


@pytest.mark.parametrize("make", [ledger_case, neighbours_case])
def test_rows_live_in_one_file_that_says_what_it_is(cli, tmp_path, make):
    out = run(cli, make(), tmp_path, "none")
    assert len((out / "rule.json").read_bytes()) < 6_000
    assert b"Rows of the data" in gzip.decompress((out / "history.json.gz").read_bytes())[:100]
    assert members(rulemine.Rule.load(out).apply(tmp_path / "data.csv")) == members(rulemine.Result.load(out).ranking)
    shutil.copy(out / "rule.json", tmp_path)
    refusal = cli("apply", tmp_path / "rule.json", tmp_path / "data.csv", "--out", tmp_path / "applied.csv").error
    assert "history.json.gz" in refusal
    (out / "history.json.gz").unlink()
    assert "Rank 1 of" in cli("explain", out, rulemine.Result.load(out).ranking["id"][0]).text


def test_a_rule_names_only_the_accounts_that_it_tests(tmp_path):
    rng = np.random.default_rng(0)
    odd = np.arange(1200) < 60
    accounts = np.where(odd, 999, rng.integers(100, 300, 1200))
    frame = pd.DataFrame({"account": [f"IBAN000{n}" for n in accounts], "x": rng.normal(size=1200) + odd})
    frame["y"] = frame["x"] ** 2
    data = {"kind": "table", "suspect": {"account": ["IBAN000999"]}}
    spec = {"data": data, "scorers": [{"family": "column", "column": "account"}], "rule": {"max_size": 60}}
    result = rulemine.mine(spec, frame)
    result.save(tmp_path)
    assert "account" in result.rule.text
    for name in ("rule.json", "ranker.json"):
        assert set(ACCOUNT.findall((tmp_path / name).read_text())) == {"IBAN000999"}
    assert members(rulemine.Rule.load(tmp_path).apply(frame)) == members(result.ranking)


def test_init_writes_paths_relative_to_the_spec(cli, tmp_path, monkeypatch):
    planted.claims().write(tmp_path / "exports")
    monkeypatch.chdir(tmp_path)
    assert 'path = "exports/data.csv"' in cli("init", tmp_path / "exports/data.csv").text
    assert cli("init", "exports/data.csv", "--out", "specs/first.toml").status == 0
    assert 'path = "../exports/data.csv"' in (tmp_path / "specs/first.toml").read_text()


def test_results_do_not_name_the_folders_above_the_project(cli, tmp_path):
    secret = tmp_path / "home/alice/client"
    case = planted.genes()
    case.write(secret)
    (secret / "known.csv").write_text("id,positive\no1,yes\n")
    spec = case.changed(review={"files": [str(secret / "known.csv")]}).write(tmp_path / "work/project")
    spec.write_text(spec.read_text().replace('"data.csv"', f'"{secret}/data.csv"'))
    assert cli("run", spec, "--out", spec.parent / "out", "--format", "html").text
    for file in (spec.parent / "out").glob("*"):
        assert str(tmp_path).encode() not in file.read_bytes()
        assert b"alice" not in file.read_bytes() or file.name == "spec.resolved.toml"  # which has to find the data
