"""A ledger's report."""

import pytest

import rulemine
from benchmarks.simulate_ledgers import clean_ledger, with_schemes
from rulemine.kinds.ledgers.catalogue import TESTS
from rulemine.report.kinds.lookup import words_for
from rulemine.rules.predicate import Predicate
from tests.ledgers import background, spec_of
from tests.report.pages import rendered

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


def test_the_page_shows_a_finding_and_the_lack_of_one(result):
    found = rendered(result, "html").decode()
    assert all(f"Money on the list, by {what}" in found for what in ("test", "month", "Vendor"))
    assert "not shown to beat chance" not in found
    quiet = rendered(rulemine.mine(spec_of({"amount": "Amount"}), background(), jobs=1), "html").decode()
    assert "no more than chance explains" in quiet
    assert "Not tested, for lack of a column or a limit" in quiet
