"""`apply` as a control that runs every month."""

import shutil
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

import rulemine
from tests.ledgers import ROLES, background, rows_of, with_rows

YEAR = with_rows(("a", "V1", "2024-03-04", "7710", 245.67), ("b", "V1", "2024-03-13", "7710", 245.67))
USUAL = background().iloc[::15].assign(Invoice=lambda rows: "9" + rows.Invoice, Amount=lambda rows: rows.Amount + 1.11)


def month(number, *rows):
    own = USUAL.assign(
        id=f"m{number}" + USUAL.id,
        Date=pd.Timestamp(2025, number, 14),
        Invoice=str(number) + USUAL.Invoice,
        Amount=(USUAL.Amount + 3.07 * number).round(2),
    )
    return pd.concat([own, rows_of(*rows)] if rows else [own], ignore_index=True)


MONTHS = {
    "jan": month(1, ("j", "V2", "2025-01-20", "881", 233.33), ("c", "V1", "2025-01-21", "7710", 245.67)),
    "feb": month(2, ("f", "V2", "2025-02-11", "881", 233.33)),
    "mar": month(3),
}


def start(ids=True, year=YEAR, **sections):
    for name, rows in {"year": year, **MONTHS}.items():
        (rows if ids else rows.drop(columns="id")).to_csv(f"{name}.csv", index=False)
    spec = {"data": {"kind": "table", "path": "year.csv"}, "ledger": ROLES, **sections}
    rulemine.mine({key: value for key, value in spec.items() if value}, jobs=1).save("out")


@pytest.fixture
def apply(cli):
    def call(name, *more, out=None):
        outcome = cli("apply", "out", f"{name}.csv", "--out", out := out or f"{name}.xlsx", "--exit-code", *more)
        assert outcome.status in (0, 1), outcome.err
        findings = pd.read_excel(out, dtype={"Invoice": str})
        assert outcome.status == (len(findings) > 0)
        return findings

    return call


def answer(path, word):
    book = openpyxl.load_workbook(path)
    book.active.cell(2, [cell.value for cell in book.active[1]].index("positive") + 1, word)
    book.save(path)


@pytest.mark.parametrize("ids", [True, False])
def test_a_month_is_compared_with_those_that_were_remembered(apply, ids):
    start(ids)
    assert apply("jan").Invoice.tolist() == ["7710"]
    assert apply("feb").empty
    assert apply("jan", "--remember").Invoice.tolist() == ["7710"]
    [reason] = apply("feb", "--remember", "--scores").reason
    assert ("id j" if ids else "row 41") + " (jan.csv), 22 days earlier" in reason
    [counterpart] = pd.read_excel("feb.xlsx", "Counterparts", dtype=str).values.tolist()
    assert counterpart[2:] == ["jan.csv", "2025-01-20", "V2", "881", "233.33"]
    assert apply("mar", "--remember").empty


@pytest.mark.parametrize("ids", [True, False])
def test_a_month_that_is_given_again_changes_nothing(apply, ids):
    start(ids)
    first = [apply(name, "--remember") for name in MONTHS]
    stored = Path("out/remembered.json.gz").read_bytes()
    for name, before in zip(MONTHS, first, strict=True):
        pd.testing.assert_frame_equal(apply(name, "--remember"), before)
    assert Path("out/remembered.json.gz").read_bytes() == stored


@pytest.mark.parametrize("ids", [True, False])
def test_an_export_of_everything_so_far_shows_only_what_is_new(apply, cli, ids):
    start(ids)
    apply("jan", "--remember")
    pd.concat(map(pd.read_csv, ["year.csv", "jan.csv", "feb.csv"])).to_csv("all.csv", index=False)
    assert apply("all").Invoice.tolist() == ["881"]
    assert "New findings: 1, beside 2 of earlier data" in cli("apply", "out", "all.csv", "--out", "found.csv").text
    assert pd.read_csv("found.csv").finding.dropna().tolist() == ["earlier", "earlier", "new"]


def test_an_exact_copy_without_ids_is_paid_twice_and_the_runs_own_file_is_known(apply):
    start(ids=False)
    pd.concat([pd.read_csv("mar.csv"), pd.read_csv("year.csv").iloc[[17]]]).to_csv("copy.csv", index=False)
    assert apply("copy").id.tolist() == [41]
    assert apply("year").Invoice.tolist() == ["7710"]


def test_remembering_is_advised_only_to_those_who_do_not(cli):
    start()
    for more in ([], ["--remember"]):
        warned = cli("apply", "out", "jan.csv", "--out", "found.csv", *more).warnings
        assert any("--remember" in text for text in warned) == (not more)


def test_a_payment_that_is_dated_before_its_twin_is_found_when_it_comes(apply):
    start()
    month(1, ("back", "V1", "2024-02-01", "7710", 245.67)).to_csv("jan.csv", index=False)
    assert "32 days later" in apply("jan").reason.item()


@pytest.mark.parametrize("ids", [True, False])
def test_what_a_reviewer_has_cleared_does_not_come_back(apply, cli, ids):
    start(ids)
    apply("jan", "--remember")
    answer("jan.xlsx", "no")
    assert "overwritten" in cli("apply", "out", "jan.csv", "--out", "jan.xlsx").error
    assert apply("jan", "--remember", out="again.xlsx").empty
    Path("jan.xlsx").rename("done.xlsx")
    assert apply("jan", out="again.xlsx").empty
    Path("out/remembered.json.gz").unlink()
    assert len(apply("jan")) == 1
    assert apply("jan", "--reviewed", "done.xlsx").empty


@pytest.mark.parametrize("ids", [True, False])
def test_a_filled_workbook_is_a_file_of_verdicts_for_the_next_run(apply, ids):
    start(ids)
    apply("jan")
    answer("jan.xlsx", "yes")
    data = {"kind": "table", "path": ["year.csv", "jan.csv"]}
    ranking = rulemine.mine({"data": data, "ledger": ROLES, "review": {"files": ["jan.xlsx"]}}, jobs=1).ranking
    assert ranking.Date[ranking.label == 1].tolist() == ["2025-01-21"]


def test_the_runs_verdicts_clear_its_rows_and_no_later_one_with_the_same_id(apply, cli):
    Path("verdicts.csv").write_text("id,positive\nb,no\n")
    twice = YEAR.iloc[:600:100].assign(
        id=lambda rows: "t" + rows.id, Date=lambda rows: rows.Date + pd.Timedelta(days=7)
    )
    start(year=pd.concat([YEAR, twice]), review={"files": ["verdicts.csv"]})
    assert set(apply("year").id) & {"b", *twice.id} == set(twice.id)
    MONTHS["jan"].replace({"id": {"c": "b"}}).to_csv("jan.csv", index=False)
    assert "b" in apply("jan").id.tolist()


def test_a_first_period_without_a_duplicate_does_not_blind_the_control(apply):
    start(year=background())
    apply("jan", "--remember")
    assert apply("feb")[["id", "in_rule"]].values.tolist() == [["f", 0]]


def test_nor_does_a_rule_of_exact_duplicates_miss_a_retyped_one_or_a_huge_amount(apply):
    start()
    later = ("retyped", "V1", "2025-03-03", "INV 7710", 245.67), ("huge", "V3", "2025-03-04", "31", 19_876.5)
    month(3, *later).to_csv("mar.csv", index=False)
    assert apply("mar").id.tolist() == ["retyped", "huge"]


def test_a_hunchs_window_sees_the_remembered_months(apply):
    hunch = {"family": "expression", "score": "count(*) OVER (PARTITION BY Vendor, Invoice) > 1"}
    start(ledger=None, scorers=[hunch])
    assert apply("feb").empty
    apply("jan", "--remember")
    for _ in range(2):
        assert apply("feb", "--remember").id.tolist() == ["f"]
    assert rulemine.Rule.load("out").apply("feb.csv").in_rule.sum() == 1


def test_another_run_keeps_what_was_remembered(apply, cli):
    start()
    apply("jan", "--remember")
    start(year=pd.concat([YEAR, MONTHS["jan"]]))
    assert apply("feb").id.tolist() == ["f"]
    start()
    assert apply("feb").id.tolist() == ["f"]
    assert "a file of the run" in cli("apply", "out", "feb.csv", "--out", "out/remembered.json.gz", "--force").error


def test_nothing_is_remembered_of_a_month_that_fails_and_damage_is_named(apply, cli):
    start()
    shutil.copy("year.csv", "taken.xlsx")
    assert cli("apply", "out", "jan.csv", "--out", "taken.xlsx", "--remember").error
    assert not Path("out/remembered.json.gz").exists()
    Path("out/remembered.json.gz").write_bytes(b"cut")
    assert "remembered.json.gz is damaged" in cli("apply", "out", "jan.csv", "--out", "jan.xlsx").error
