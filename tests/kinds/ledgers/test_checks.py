"""Each audit test on a ledger that is small enough to check by eye."""

import numpy as np
import pandas as pd
import pytest

from tests.ledgers import audit_of, background, failing, reason_of, rows_of, with_rows


def test_the_later_of_two_payments_is_the_duplicate_and_cites_the_first():
    audit = audit_of(with_rows(("a", "V1", "2024-03-04", "7710", 2345.67), ("b", "V1", "2024-03-13", "7710", 2345.67)))
    assert failing(audit, "duplicate") == {"b"}
    assert "same Vendor, Invoice (7710) and amount as id a, 9 days earlier" in reason_of(audit, "b")


@pytest.mark.parametrize(
    ("again", "found"), [("07710A", True), ("INV 7710-A", True), ("7710a", True), ("7710", True), ("7710B", False)]
)
def test_a_retyped_number_is_recognised_months_later(again, found):
    audit = audit_of(with_rows(("a", "V1", "2024-03-04", "7710A", 2345.67), ("b", "V1", "2024-06-04", again, 2345.67)))
    assert failing(audit, "duplicate") == ({"b"} if found else set())


def test_on_one_day_both_payments_are_duplicates():
    audit = audit_of(with_rows(*((name, "V1", "2024-03-04", "7710", 2345.67) for name in "ab")))
    assert failing(audit, "duplicate") == {"a", "b"}


@pytest.mark.parametrize(("date", "found"), [("2024-03-25", {"b"}), ("2024-03-26", set())])
def test_an_amount_alone_repeats_only_within_three_weeks(date, found):
    audit = audit_of(with_rows(("a", "V1", "2024-03-04", "7710", 2345.67), ("b", "V1", date, "9901", 2345.67)))
    assert failing(audit, "duplicate") == found


def test_a_duplicate_that_was_repaid_is_not_reported():
    paid = [(name, "V1", "2024-03-04", "7710", 2345.67) for name in "ab"]
    assert not failing(audit_of(with_rows(*paid, ("c", "V1", "2024-03-20", "CN1", -2345.67))), "duplicate")


def test_numbers_that_a_spreadsheet_rounded_are_not_the_same_document():
    rows = [("a", "V1", "2024-03-04", "2.15713E+13", 2345.67), ("b", "V1", "2024-06-04", "2.15713E+13", 2345.67)]
    assert not failing(audit_of(with_rows(*rows)), "duplicate")


def test_a_rent_is_a_custom():
    rent = [(f"r{m}", "Landlord", f"2024-{m:02}-02", "2024", 4900.0) for m in range(1, 13)]
    audit = audit_of(with_rows(*rent))
    for test in ("duplicate", "round", "under_limit", "history", "peers"):
        assert not failing(audit, test) & {row[0] for row in rent}


def test_parts_under_a_limit_are_a_split_only_if_together_they_reach_it():
    parts = [(f"s{i}", "V2", "2024-05-06", f"{800 + 7 * i}", 4700.5 + 100 * i) for i in range(3)]
    short = [(f"t{i}", "V3", "2024-05-06", f"{800 + 7 * i}", 2400.5 + i) for i in range(2)]
    audit = audit_of(with_rows(*parts, *short, ("at", "V4", "2024-05-06", "31", 5000.0)))
    assert failing(audit, "split") == {"s0", "s1", "s2"}
    assert failing(audit, "under_limit") == {"s1", "s2"}
    assert "limit of 5,000 and together 14,401.50 (with id s1, s2)" in reason_of(audit, "s0")


def test_an_amount_is_compared_with_the_median_of_its_entity():
    ledger = with_rows(("big", "V5", "2024-05-06", "31", 9876.5))
    audit = audit_of(ledger)
    usual = ledger[ledger.Vendor == "V5"].Amount.median()
    assert f"{9876.5 / usual:.0f} times the usual {usual:,.2f}".removesuffix(".00") in reason_of(audit, "big")
    assert audit.book.ids[audit.points().sum(0).argmax()] == "big"


def test_a_unit_price_is_odd_on_either_side_of_its_product():
    rng = np.random.default_rng(0)
    sales = pd.DataFrame({"id": np.arange(200).astype(str), "Product": ["nut", "engine"] * 100})
    sales["Units"] = rng.integers(1, 500, 200)
    sales["Amount"] = sales.Units * np.tile([0.5, 900], 100) * rng.lognormal(0, 0.1, 200)
    sales.loc[[0, 1], "Amount"] *= [10, 0.1]
    audit = audit_of(sales, {"amount": "Amount", "quantity": "Units", "peers": "Product"})
    assert failing(audit, "peers") == {"0", "1"}
    assert " is 1/" in reason_of(audit, "1")


def test_a_new_vendor_with_consecutive_round_invoices_fails_three_tests():
    shell = [(f"n{i}", "New", f"2024-10-{1 + 7 * i:02}", f"INV-{98 + i}", 1100.0 + 300 * i) for i in range(4)]
    audit = audit_of(with_rows(*shell))
    for test in ("new", "consecutive", "round"):
        assert failing(audit, test) == {"n0", "n1", "n2", "n3"}
    assert "4 consecutive Invoice values (INV-98 to INV-101)" in reason_of(audit, "n0")


def test_an_odd_day_is_one_that_this_ledger_seldom_uses():
    audit = audit_of(with_rows(("sun", "V1", "2024-03-03", "7710", 210.5)))
    assert failing(audit, "odd_day") == {"sun"}
    assert "a Sunday" in reason_of(audit, "sun")
    every_day = background().assign(
        Date=lambda rows: pd.Timestamp("2024-01-01") + pd.to_timedelta(rows.index % 364, "D")
    )
    assert not failing(audit_of(every_day), "odd_day")


def test_a_burst_and_the_end_of_a_silence():
    burst = [(f"b{i}", "V6", f"2024-07-{8 + i % 3:02}", f"{13 * i + 5}", 200.5 + i) for i in range(12)]
    dates = ["2024-01-08", "2024-01-15", "2024-01-22", "2024-01-29", "2024-11-04"]
    sleeper = [(f"d{i}", "Sleeper", date, f"{17 * i + 5}", 200.5 + i) for i, date in enumerate(dates)]
    audit = audit_of(with_rows(*burst, *sleeper))
    assert failing(audit, "burst") >= {row[0] for row in burst}
    assert failing(audit, "dormant") == {"d4"}
    assert "280 days" in reason_of(audit, "d4")


def test_first_digits_are_judged_only_where_the_amounts_span_a_wide_range():
    rng = np.random.default_rng(0)
    amounts = {
        "Honest": 10 ** rng.uniform(1, 4, 900),
        "Narrow": rng.uniform(700, 900, 80),
        "Forger": rng.uniform(7, 9, 80) * 10 ** rng.integers(1, 4, 80),
    }
    rows = [
        (f"{v}{i}", v, "2024-03-04", "", round(x, 2)) for v, values in amounts.items() for i, x in enumerate(values)
    ]
    assert failing(audit_of(rows_of(*rows)), "benford") == {f"Forger{i}" for i in range(80)}
