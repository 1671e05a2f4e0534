"""Duplicates as a recovery auditor means them."""

import numpy as np
import pandas as pd
import pytest

import rulemine
from rulemine.kinds.ledgers.names import plain
from tests.ledgers import ROLES, audit_of, failing, reason_of, spec_of, with_rows

AMOUNT = 2345.67


def duplicates(*rows, roles=ROLES):
    return failing(audit_of(with_rows(*rows), roles), "duplicate")


def on(days):
    return str(np.datetime64("2024-01-02") + days)


def rent(number=lambda month: f"{700 + 13 * month}", months=range(1, 13), vendor="Landlord"):
    return [(f"{vendor}{m}", vendor, f"2024-{m:02}-{2 + m % 3:02}", number(m), 1500.0) for m in months]


@pytest.mark.parametrize("vendor", ["V1", "Once"])
@pytest.mark.parametrize("step", [1, 7, 12])
@pytest.mark.parametrize("times", [2, 3, 4, 5])
def test_paying_an_invoice_more_often_never_excuses_it(times, step, vendor):
    paid = [(f"p{i}", vendor, on(60 + step * i), "7710", AMOUNT) for i in range(times)]
    assert duplicates(*paid) == {f"p{i}" for i in range(1, times)}


@pytest.mark.parametrize("times", [3, 4])
def test_nor_does_it_without_document_numbers_or_at_monthly_steps(times):
    roles = {"amount": "Amount", "date": "Date", "entity": "Vendor"}
    later = {f"p{i}" for i in range(1, times)}
    assert duplicates(*((f"p{i}", "V1", on(60 + 9 * i), "", AMOUNT) for i in range(times)), roles=roles) == later
    assert duplicates(*((f"p{i}", "V1", on(60 + 30 * i), "7710", AMOUNT) for i in range(times))) == later


@pytest.mark.parametrize("number", [lambda month: f"{700 + 13 * month}", lambda _: "LEASE 44", lambda _: ""])
@pytest.mark.parametrize("late", [1, 3, 10])
def test_a_rent_is_a_custom_only_at_its_own_rhythm(number, late):
    assert not duplicates(*rent(number))
    again = ("again", "Landlord", f"2024-06-{2 + late:02}", number(20), 1500.0)
    audit = audit_of(with_rows(*rent(number), again))
    assert failing(audit, "duplicate") == {"again"}
    assert "due only every 30 days" in reason_of(audit, "again")


def test_a_rent_that_is_paid_twice_in_most_months_is_found_in_each():
    again = [(f"again{m}", "Landlord", f"2024-{m:02}-06", f"{700 + 13 * m}", 1500.0) for m in range(1, 11)]
    assert duplicates(*rent(), *again) == {row[0] for row in again}


def test_a_few_rents_paid_twice_are_a_finding_by_themselves():
    rents = [row for vendor in "ABC" for row in rent(vendor=f"Land{vendor}")]
    again = [(f"again{v}", f"Land{v}", "2024-06-04", "RENT JUNE", 1500.0) for v in "ABC"]
    ranking = rulemine.mine(spec_of(), with_rows(*rents, *again), jobs=1).ranking
    assert set(ranking.id[:3]) == {row[0] for row in again}
    assert ranking.in_rule[:3].all()


@pytest.mark.parametrize(
    "rows",
    [
        [*rent(months=[1, 2, 3, 4, 6, 7, 8, 9]), ("late", "Landlord", "2024-06-02", "9", 1500.0)],
        [*rent(months=[1, 2, 3, 4, 6, 7, 8, 9]), ("early", "Landlord", "2024-04-18", "9", 1500.0)],
        [*rent(), *((f"b{row[0]}", *row[1:3], f"9{row[3]}", 1500.0) for row in rent())],
        [(f"w{i}", "Cleaner", on(7 * i), "C-12", 310.55) for i in range(40)],
        [(f"t{i}", "Rail", on(30 + i // 2), f"{900 + 7 * i}", 31.55) for i in range(12)],
    ],
    ids=["a month made up", "a month ahead", "two flats", "weekly", "a price"],
)
def test_customs_are_no_duplicates(rows):
    assert not duplicates(*rows)


@pytest.mark.parametrize(
    ("credit", "cancels"),
    [
        (("2024-09-20", "7710"), True),
        (("2024-09-20", "CN-7710"), True),
        (("2024-03-20", "CN 5"), True),
        (("2024-03-06", ""), True),
        (("2024-01-20", "CN 5"), False),
        (("2024-09-20", "CN 5"), False),
        (("2024-03-20", "50001"), False),  # another invoice of this vendor
    ],
)
def test_only_a_credit_that_belongs_to_it_cancels_a_duplicate(credit, cancels):
    paid = [("a", "V1", "2024-03-04", "7710", AMOUNT), ("b", "V1", "2024-03-13", "7710", AMOUNT)]
    assert duplicates(*paid, ("c", "V1", *credit, -AMOUNT)) == (set() if cancels else {"b"})


def test_one_credit_cancels_one_payment():
    paid = [(f"p{i}", "V1", on(60 + 5 * i), "7710", AMOUNT) for i in range(3)]
    assert duplicates(*paid, ("c", "V1", on(80), "7710", -AMOUNT)) == {"p1"}


@pytest.mark.parametrize(
    ("first", "again", "found"),
    [
        ("INV-2024-0017", "2024/17", True),
        ("2024-7710", "7710", True),
        ("7710", "7710-1", True),
        ("7710", "7710 COPY", True),
        ("RE 7710", "Inv. No. 7710", True),
        ("KXQT-ZB", "kxqtzb", True),
        ("7710-1", "7710-2", False),
        ("2023-0017", "2024-0017", False),
        ("2024-001", "2024-011", False),
    ],
)
def test_ways_to_write_a_number(first, again, found):
    rows = ("a", "V1", "2024-03-04", first, AMOUNT), ("b", "V1", "2024-06-04", again, AMOUNT)
    assert duplicates(*rows) == ({"b"} if found else set())


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Acme Ltd", "ACME LIMITED"),
        ("Acme, Inc.", " acme"),
        ("Müller GmbH & Co. KG", "Muller G.m.b.H."),
        ("The Smith & Sons Co", "Smith and Sons"),
        ("O'Neil S.A.", "ONeil SA"),
        ("001052", "1052"),
    ],
)
def test_names_are_one_whatever_their_case_punctuation_and_legal_form(one, other):
    assert plain(one) == plain(other)


@pytest.mark.parametrize(
    ("other", "found"),
    [
        ("NORTHWIND-TRADERS", True),
        ("Northwnid Traders Ltd", True),
        ("Northwind Tra", True),
        ("*DO NOT USE* Northwind Traders", True),
        ("Traders, Northwind", True),
        ("Northwind Traders 2", False),
        ("Contoso Ltd", False),
    ],
)
def test_near_names_are_one_entity_where_a_payment_ties_them(other, found):
    rows = ("a", "Northwind Traders Ltd", "2024-03-04", "7710", AMOUNT), ("b", other, "2024-05-13", "7710", AMOUNT)
    assert duplicates(*rows) == ({"b"} if found else set())


def test_the_result_shows_which_names_were_taken_as_one(tmp_path):
    names = ["Northwind Ltd", "Northwind Ltd", "NORTHWIND", "Northwand Ltd"]
    ledger = with_rows(*((f"n{i}", name, on(60 + i), f"{7 * i + 3}", 200.5 + i) for i, name in enumerate(names)))
    result = rulemine.mine(spec_of(), ledger, jobs=1)
    result.save(tmp_path / "out")
    entities = pd.read_csv(tmp_path / "out/entities.csv", index_col="entity")
    assert entities.spellings.dropna().to_dict() == {"Northwind Ltd": "NORTHWIND"}
    assert entities.rows[["Northwind Ltd", "Northwand Ltd"]].tolist() == [3, 1]
    assert any("'Northwind Ltd', 'NORTHWIND'" in text for text in result.summary["warnings"])


@pytest.mark.parametrize("copies", [2, 3])
def test_of_equal_payments_on_one_day_all_but_one_are_at_stake(copies):
    result = rulemine.mine(spec_of(), with_rows(*((f"p{i}", "V1", on(62), "7710", 245.67) for i in range(copies))))
    whole = result._record.details.portrait.whole
    assert (whole.listed_rows, whole.listed_money) == (copies, pytest.approx(245.67 * (copies - 1)))


@pytest.mark.parametrize("count", [1, 5, 10])
def test_huge_payments_do_not_hide_each_other(count):
    huge = [(f"h{i}", "V1", on(21 + 28 * i), f"{91 + 17 * i}", 11_000.55 + 311 * i) for i in range(count)]
    ranking = rulemine.mine(spec_of(), with_rows(*huge), jobs=1).ranking
    assert set(ranking.id[ranking.in_rule == 1]) == {row[0] for row in huge}


def test_a_split_of_very_many_parts_sums_them_all_and_cites_three():
    parts = [(f"s{i:04}", "Busy", on(62), f"{7 * i}", 4_000.5 + i / 4) for i in range(3_000)]
    audit = audit_of(with_rows(*parts))
    total = sum(row[-1] for row in parts)
    assert "one of 3000 amounts" in (reason := reason_of(audit, "s0000"))
    assert f"together {total:,.2f}".removesuffix(".00") in reason
    assert len(audit.cited(list(audit.book.ids).index("s0000"))) == 3
