"""A ledger's report."""

import numpy as np
import pytest

import rulemine
from benchmarks.simulate_ledgers import clean_ledger, with_schemes
from rulemine.kinds.ledgers.catalogue import TESTS
from rulemine.report.kinds.lookup import words_for
from rulemine.rules.predicate import Predicate
from tests.ledgers import ROLES, background, spec_of
from tests.report.pages import embedded, parse, rendered

LEDGER = with_schemes(clean_ledger(1_000, 0), 6, 0).drop(columns="scheme")


@pytest.fixture(scope="module")
def result():
    return rulemine.mine(spec_of(), LEDGER, jobs=1)


def test_the_money_by_test_and_month_adds_up_to_the_list(result):
    words = words_for(result._record)
    total = LEDGER.Amount[LEDGER.id.isin(result.ranking.id[result.ranking.in_rule == 1])].sum()
    for shares in (words.picture.tests, words.picture.months):
        assert sum(share.listed_money for share in shares) == pytest.approx(total)
    assert f"The list comes to {total:,.0f} over" in " ".join(words.highlights())


def test_every_test_has_words_of_its_own(result):
    words = words_for(result._record)
    for test in TESTS:
        op, value = ("in", test.levels[1:]) if test.levels else (">=", 3.0)
        assert words.test(Predicate(f"column:{test.column}", op, value)).startswith("it")
    assert "at most 0.2 times the usual for its Vendor" in words.test(Predicate("column:times_usual", "<=", 0.2))


def test_the_tests_stand_in_one_table_with_all_the_rows_that_fail_them(result):
    page = parse(rendered(result, "html").decode())
    rows = {row.one("b").text: [c.text for c in row.all("td")] for row in page.all(".block")}
    for test in words_for(result._record).picture.tests:
        assert page.one("main").text.count(test.description) == 1
        assert not test.rows or rows[test.title][1].startswith(f"{test.rows} (")
        assert (f"main test of {test.listed_rows} on the list" in rows[test.title][-1]) == bool(test.listed_rows)
    assert "counts more the better" not in page.one("#scorers").text


@pytest.mark.parametrize("entity", ["Vendor", ["Vendor", "Site"]])
def test_a_vendor_leads_to_all_its_rows_and_the_money_adds_up(entity):
    mixed = np.where(LEDGER.index % 2, LEDGER.Vendor, LEDGER.Vendor.str.lower())
    ledger = LEDGER.assign(Vendor=mixed, Site="North", Ccy=np.where(LEDGER.Vendor.str.endswith("3"), "USD", "EUR"))
    found = rulemine.mine(spec_of(ROLES | {"entity": entity, "currency": "Ccy"}, rule={"max_size": 60}), ledger, jobs=1)
    page = parse(rendered(found, "html").decode())
    held, part = embedded(page).query("listed"), page.one("#money")
    for link, cells in zip(part.all("a"), part.one("tbody").rows, strict=True):
        assert (held[link.attributes["data-filter"]] == link.attributes["data-value"]).sum() == int(cells[3])
    money = [(cells[0] == "Total", cells[1], float(cells[4].replace(",", ""))) for cells in part.rows]
    for currency, expected in held.groupby("Ccy").Amount.sum().items():
        for is_total in (True, False):
            assert sum(own for *key, own in money if key == [is_total, currency]) == pytest.approx(expected)


def test_the_page_shows_a_finding_and_the_lack_of_one(result):
    found = rendered(result, "html").decode()
    assert all(f"Money on the list, by {what}" in found for what in ("test", "month"))
    assert "not shown to beat chance" not in found
    quiet = rendered(rulemine.mine(spec_of({"amount": "Amount"}), background(), jobs=1), "html").decode()
    assert "no more than chance explains" in quiet
    assert "Not tested, for lack of a column or a limit" in quiet
