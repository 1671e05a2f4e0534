"""Tables as they are kept: in several files, with an id of several columns, and with files to look up in."""

import hashlib
import json
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rulemine
from rulemine import RulemineError
from rulemine.limits import MAX_FILES, MAX_LOOKUPS
from rulemine.pipeline import read_job
from tests.ledgers import ROLES, with_rows
from tests.report.pages import parse

LEDGER = with_rows(("a", "V1", "2024-03-04", "7710", 245.67), ("b", "V1", "2024-05-13", "7710", 245.67))
VENDORS = pd.DataFrame({"No": [f"V{v}" for v in range(19)], "Bank": [f"IBAN-{9100 + v}" for v in range(19)]})
LOOKUPS = [{"path": "vendors.csv", "on": {"Vendor": "No"}}, {"path": "staff.csv", "on": {"Bank": "Account"}}]
HUNCH = {"family": "expression", "says": "its bank account is an employee's", "score": "Employee IS NOT NULL"}


def listed(table):
    return set(table.id[table.in_rule == 1])


def write_months(ledger=LEDGER):
    Path("exports").mkdir()
    for month, rows in ledger.groupby(ledger.Date.dt.month):
        rows.to_csv(f"exports/2024-{month:02}.csv", index=False)
    return {"data": {"kind": "table", "path": "exports/2024-*.csv"}, "ledger": ROLES}


def test_stacked_files_give_the_result_of_one_whatever_their_formats():
    spec = write_months()
    april, may = (pd.read_csv(f"exports/2024-0{month}.csv", parse_dates=["Date"]) for month in (4, 5))
    april.iloc[:, ::-1].rename(columns=str.upper).to_csv("exports/2024-04.csv", index=False)
    may.to_csv("exports/2024-05.csv", index=False, sep=";", decimal=",", date_format="%d.%m.%Y")
    stacked, whole = rulemine.mine(spec, jobs=1), rulemine.mine(spec, LEDGER, jobs=1)
    pd.testing.assert_frame_equal(
        stacked.ranking[["id", "score", "in_rule"]], whole.ranking[["id", "score", "in_rule"]]
    )
    files = sorted(Path("exports").iterdir())
    assert stacked.summary["inputs"] == {f.as_posix(): hashlib.sha256(f.read_bytes()).hexdigest() for f in files}


def test_each_stacked_file_is_an_input_and_the_result_folder_names_it(cli):
    rulemine.mine(write_months(), jobs=1).save("out")
    assert tomllib.loads(Path("out/spec.resolved.toml").read_text())["data"]["path"][1] == "../exports/2024-02.csv"
    assert "an input" in cli("apply", "out", "exports/2024-01.csv", "--out", "exports/2024-02.csv", "--force").error
    assert "1 of 602" in cli("apply", "out", "exports/*.csv", "--out", "found.csv").text


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: rows.drop(columns="Invoice"), "2024-03.csv has no column 'Invoice'"),
        (lambda rows: rows.assign(Amount=["1", "2", "x3", *rows.Amount[3:]]), "2024-03.csv, line 4: column 'Amount'"),
        (lambda rows: rows.assign(id=["x0-0", *rows.id[1:]]), "2 of 2024-01.csv, 2 of 2024-03.csv"),
        (lambda _: pd.read_csv("exports/2024-01.csv"), "2024-03.csv is a copy of 2024-01.csv"),
    ],
)
def test_a_fault_in_one_of_the_files_is_named_there(change, message):
    spec = write_months()
    change(pd.read_csv("exports/2024-03.csv")).to_csv("exports/2024-03.csv", index=False)
    with pytest.raises(RulemineError, match=message):
        read_job(spec)


def test_a_glob_without_a_file_or_with_too_many_is_refused(monkeypatch):
    with pytest.raises(RulemineError, match=r"no file '\*.csv'"):
        read_job({"data": {"kind": "table", "path": "*.csv"}})
    monkeypatch.setattr("rulemine.spec.paths.MAX_FILES", 5)
    with pytest.raises(RulemineError, match="more than 5 files"):
        read_job(write_months())


def test_init_stacks_a_ledgers_files(cli):
    write_months()
    Path("spec.toml").write_text(cli("init", "exports/*.csv").text)
    assert listed(rulemine.mine("spec.toml", jobs=1).ranking) == {"b"}


def test_several_columns_form_one_id_and_are_not_scored():
    table = pd.DataFrame({"Company": ["A", "B"] * 20, "No": np.arange(40) // 2, "Weight": np.r_[np.arange(39.0), 1e4]})
    result = rulemine.mine({"data": {"kind": "table", "id": ["Company", "No"]}, "rule": {"max_size": 1}}, table, jobs=1)
    assert result.ranking.id[0] == "B|19"
    assert list(result._record.details.understood["numeric columns"].split(": ")) == ["1", "'Weight'"]
    assert result.score(table).id.tolist() == (table.Company + "|" + table.No.astype(str)).tolist()
    with pytest.raises(RulemineError, match=r"data\.id needs the column 'Number'"):
        read_job({"data": {"kind": "table", "id": ["Company", "Number"]}}, table)


@pytest.fixture
def looking_up():
    LEDGER.to_csv("data.csv", index=False)
    VENDORS.to_csv("vendors.csv", index=False)
    pd.DataFrame({"Employee": ["E1", "E2"], "Account": ["iban-9103", "IBAN-1"]}).to_csv("staff.csv", index=False)
    return {"data": {"kind": "table", "path": "data.csv", "lookups": LOOKUPS}, "scorers": [HUNCH]}


@pytest.mark.parametrize("more", [{}, {"ledger": ROLES}])
def test_a_hunch_sees_looked_up_columns_in_the_run_and_later(looking_up, more, cli):
    result = rulemine.mine(looking_up | more, jobs=1)
    assert listed(result.ranking) == set(LEDGER.id[LEDGER.Vendor == "V3"])
    assert any("30 of the 602 rows have no match in vendors.csv" in text for text in result.summary["warnings"])
    assert set(result.summary["inputs"]) == {"data.csv", "vendors.csv", "staff.csv"}
    result.save("out")
    assert "IBAN" not in Path("out/rule.json").read_text() + Path("out/ranker.json").read_text()
    assert json.loads(Path("out/rule.json").read_text())["data"]["lookups"][0]["path"] == "vendors.csv"
    assert "an input" in cli("apply", "out", "data.csv", "--out", "staff.csv", "--force").error

    Path("staff.csv").write_text("Employee,Account\nE1,IBAN-9104\n")
    assert "staff.csv as it is today" in cli("apply", "out", "data.csv", "--scores", "--out", "found.csv").text
    assert set(pd.read_csv("found.csv").query("in_rule == 1").Vendor) == {"V4"}
    Path("staff.csv").unlink()
    assert any("at the time of the run" in w for w in cli("apply", "out", "data.csv", "--out", "found.csv").warnings)
    assert listed(pd.read_csv("found.csv")) == listed(result.ranking)


def test_a_hunch_on_a_lookup_stands_beside_the_audit_tests(looking_up, cli):
    result = rulemine.mine(looking_up | {"ledger": ROLES, "scorers": [{"family": "default"}, HUNCH]}, jobs=1)
    own, says = set(LEDGER.id[LEDGER.Vendor == "V3"]), HUNCH["says"]
    assert listed(result.ranking) == {"b", *own}
    result.save("out")
    assert cli("report", "out", "--format", "html").text
    assert says in parse(Path("out/report.html").read_text(encoding="utf-8")).one(".rule").text
    assert f"yes  {says}" in cli("explain", "out", "x3-0").text
    assert "rulemine apply" in cli("sql", "out", "--dialect", "duckdb").error
    assert cli("apply", "out", "data.csv", "--out", "found.csv").text
    for table in (result.ranking, pd.read_csv("found.csv")):
        reasons = table[table.in_rule == 1].set_index("id").reason
        assert set(reasons.index[reasons.str.contains(says)]) == own
        assert reasons["b"].endswith("as id a, 70 days earlier.")


def test_too_many_lookups_or_files_are_refused_before_any_is_read():
    lookups = [{"path": "absent.csv", "on": {"a": "a"}}] * (MAX_LOOKUPS + 1)
    with pytest.raises(RulemineError, match=rf"lookups.*{MAX_LOOKUPS}"):
        read_job({"data": {"kind": "table", "path": "absent.csv", "lookups": lookups}})
    with pytest.raises(RulemineError, match=f"{MAX_FILES:,}"):
        read_job({"data": {"kind": "table", "path": [f"{number}.csv" for number in range(MAX_FILES + 1)]}})


def test_stacking_stops_at_the_file_that_passes_the_limit_of_rows(monkeypatch):
    spec = write_months()
    monkeypatch.setattr("rulemine.io.grid.MAX_ROWS", 120)
    with pytest.raises(RulemineError, match=r"up to 2024-03"):
        read_job(spec)


def test_a_lookup_that_would_multiply_rows_is_an_error(looking_up):
    pd.concat([VENDORS, VENDORS.iloc[[2]].assign(Bank="other")]).to_csv("vendors.csv", index=False)
    with pytest.raises(RulemineError, match=r"repeats the key 'V2' on lines 4, 21.*multiply"):
        read_job(looking_up)


def test_a_lookup_agrees_with_a_join_whatever_the_notation_of_its_file():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"id": np.arange(50), "Site": rng.integers(1, 9, 50), "Rate": rng.random(50).round(2)})
    sites = pd.DataFrame({"Code": np.arange(1, 8), "Rate": np.arange(7) + 0.25, "Note": "x"})
    rows.to_csv("rows.csv", index=False)
    sites.assign(Code=sites.Code.map("{:04}".format)).to_csv("sites.csv", index=False, sep=";", decimal=",")
    lookup = {"path": "sites.csv", "on": {"Site": "Code"}, "columns": ["Rate"]}
    data = read_job({"data": {"kind": "table", "path": "rows.csv", "lookups": [lookup]}}).dataset
    expected = rows.merge(sites, how="left", left_on="Site", right_on="Code").Rate_y
    np.testing.assert_array_equal(data.body.cells()["sites_Rate"], expected[data.ids.astype(int)])
    assert any("are called 'sites_Rate'" in text for text in data.warnings)
