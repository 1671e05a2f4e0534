"""Whole runs on ledgers, and their rules on later rows."""

import itertools
import json

import numpy as np
import pandas as pd
import pytest

import rulemine
from benchmarks.simulate_ledgers import CUSTOMS, clean_ledger, with_schemes
from rulemine.kinds.ledgers.chance import coincidence
from rulemine.pipeline import read_job
from tests.ledgers import ROLES, background, rows_of, spec_of, with_rows

PLANTED = with_schemes(clean_ledger(2_000, 0), 12, 0)
LEDGER = PLANTED.drop(columns="scheme")
SCHEME = PLANTED.set_index("id").scheme

pytestmark = pytest.mark.filterwarnings("ignore:The tests compare these rows")


def mine(ledger=LEDGER, roles=ROLES, **sections):
    return rulemine.mine(spec_of(roles, **sections), ledger, jobs=1)


@pytest.fixture(scope="module")
def result():
    return mine()


@pytest.fixture(scope="module")
def folder(result, tmp_path_factory):
    out = tmp_path_factory.mktemp("ledger") / "out"
    result.save(out)
    return out


def listed(table):
    return set(table.id[table.in_rule == 1])


def test_each_scheme_is_on_the_list_and_little_else(result):
    ranking = result.ranking.set_index("id")
    share = ranking.in_rule.groupby(SCHEME).mean()
    assert share.drop("").min() >= 0.7
    assert share[""] < 0.01
    assert not {"column:Vendor", "column:Invoice", "column:Date"} & {p["source"] for t in result.rule.terms for p in t}


def test_the_score_is_the_sum_of_the_points(result):
    np.testing.assert_allclose(result.ranking.filter(like="scorer:").sum(axis=1), result.ranking.score, atol=1e-5)


@pytest.mark.parametrize("customs", CUSTOMS)
def test_a_ledger_without_a_scheme_is_not_beyond_chance(customs):
    jobs = [read_job(spec_of(), clean_ledger(1_000, seed, CUSTOMS[customs])) for seed in range(5)]
    assert sum(job.null.departs for job in jobs) <= 1


def test_without_a_finding_nothing_is_selected(tmp_path):
    quiet = mine(background())
    assert quiet.verdict == "no_signal"
    quiet.save(tmp_path / "out")
    with pytest.warns(UserWarning, match="no rule"):
        assert not listed(rulemine.Rule.load(tmp_path / "out").apply(background()))


def test_one_invoice_paid_twice_is_a_finding():
    twice = with_rows(("a", "V1", "2024-03-04", "7710", 2345.67), ("b", "V1", "2024-03-13", "INV 7710", 2345.67))
    assert "b" in listed(mine(twice).ranking)


def test_the_chance_of_a_coincidence_is_that_of_every_way_to_deal_the_results():
    rarities = np.array([[0, 0, 1, 2.0], [0, 0.5, 0, 0.5], [1, 0, 0, 3.0]])
    sums = np.array([sum(deal) for deal in itertools.product(*rarities)])
    np.testing.assert_allclose(coincidence(rarities), [(sums >= own).mean() for own in rarities.sum(0)])


def test_the_order_of_the_rows_and_the_sign_of_payments_change_nothing(result):
    pd.testing.assert_frame_equal(
        mine(LEDGER.sample(frac=1, random_state=1).reset_index(drop=True)).ranking, result.ranking
    )
    negated = mine(LEDGER.assign(Amount=-LEDGER.Amount))
    np.testing.assert_array_equal(negated.ranking.score, result.ranking.score)
    assert any("negative amounts are taken as the payments" in text for text in negated.summary["warnings"])


@pytest.mark.parametrize("budget", [10, 200])
def test_a_budget_is_filled_and_never_passed(budget):
    assert 0.7 * budget <= mine(rule={"max_size": budget}).ranking.in_rule.sum() <= budget


def test_entities_add_up_to_the_list(result, folder):
    entities = pd.read_csv(folder / "entities.csv", index_col="entity")
    on_list = LEDGER[LEDGER.id.isin(listed(result.ranking))].groupby("Vendor").Amount.agg(["size", "sum"])
    found = entities[entities.rows_on_list > 0].sort_index()
    np.testing.assert_allclose(found[["rows_on_list", "money_on_list"]], on_list)
    assert found.reason.notna().all()
    assert entities.rows.to_dict() == LEDGER.Vendor.value_counts().to_dict()
    assert entities.money_on_list.is_monotonic_decreasing


@pytest.mark.parametrize("ids", [True, False])
def test_the_runs_own_rows_are_not_their_own_duplicates(result, folder, ids):
    rule, some = rulemine.Rule.load(folder), LEDGER.sample(500, random_state=0).reset_index(drop=True)
    if ids:
        applied = rule.apply(some)
    else:
        with pytest.warns(UserWarning, match="numbered"):
            applied = rule.apply(some.drop(columns="id"))
    assert applied.in_rule.tolist() == some.id.isin(listed(result.ranking)).astype(int).tolist()


def test_later_rows_are_compared_with_the_stored_history(folder):
    old = LEDGER[(SCHEME.to_numpy() == "") & (LEDGER.Amount > 2_000) & (LEDGER.Amount % 1 > 0)].iloc[-1]
    usual = LEDGER.Amount[LEDGER.Vendor == old.Vendor].median()
    later = rows_of(
        ("again", old.Vendor, "2025-01-07", f"{old.Invoice}A", old.Amount),
        ("huge", old.Vendor, "2025-01-08", "1", 80 * usual + 0.17),
        ("usual", old.Vendor, "2025-01-09", "77", usual + 0.17),
        ("stranger", "Unseen", "2025-01-09", "5", 10.17),
    )
    rule = rulemine.Rule.load(folder)
    with pytest.warns(UserWarning, match="with the run's 2,0"):
        assert listed(rule.apply(later)) == {"again", "huge"}
    assert f"as id {old.id} (earlier data)" in rule._recipe.load(later).reasons(np.array([0]))[0]
    with pytest.raises(rulemine.RulemineError, match="no column 'Invoice'"):
        rule.apply(later.drop(columns="Invoice"))


def test_the_stored_rule_has_a_new_format_and_no_sql(result, folder):
    content = json.loads((folder / "rule.json").read_text())
    assert (content["format"], result.rule.sql) == (3, None)
    assert "history" not in content


def test_scorers_of_any_family_may_join_the_tests(result):
    found = mine(
        scorers=[{"family": "default"}, {"family": "column", "column": "Amount"}], rule={"predicates": "scorers"}
    )
    extra = found.ranking.set_index("id").score - result.ranking.set_index("id").score
    assert extra.idxmax() == LEDGER.id[LEDGER.Amount.idxmax()]
    assert listed(found.rule.apply(LEDGER)) == listed(found.ranking)


def test_what_is_not_tested_is_named():
    warnings = read_job(spec_of(), LEDGER.assign(DaysToPay=3)).notes
    assert any("are not tested: 'DaysToPay'" in note.text for note in warnings)
    with pytest.raises(rulemine.RulemineError, match=r"'split', which needs ledger.date and ledger.approval_limits"):
        mine(roles={"amount": "Amount", "entity": "Vendor", "tests": ["split"]})
    with pytest.raises(rulemine.RulemineError, match=r"ledger\.entity.*'Vendr'"):
        mine(roles={"amount": "Amount", "entity": "Vendr"})


def test_a_rule_allows_for_how_much_an_entitys_amounts_vary_only_where_ratios_will_not_do(result):
    rng, ledger = np.random.default_rng(0), pd.concat([background()] * 4, ignore_index=True)
    varied, inflated = ledger.Vendor.isin([f"V{v}" for v in range(8)]), ledger.index.isin(range(250, 600, 30))
    amount = 300 * rng.lognormal(0, np.where(varied, 1.5, 0.1)) * np.where(inflated, 6, 1)
    ledger = ledger.assign(id=ledger.index, Invoice=rng.permutation(10**6)[: len(ledger)], Amount=amount.round(2))
    found = rulemine.mine(spec_of(rule={"max_size": 12}), ledger, jobs=1)
    assert found.ranking.in_rule[:10].all()
    assert "size_odds" in found.rule.text
    assert "size_odds" not in result.rule.text
    assert set(found.rule.apply(ledger).query("in_rule == 1").id) == set(found.ranking.query("in_rule == 1").id)


def test_equal_rows_do_not_make_a_random_scorer_look_borne_out():
    ledger = LEDGER.assign(Amount=np.random.default_rng(0).choice([20.5, 30.5, 45.5, 60.5, 500.0, 900.0], len(LEDGER)))
    scorers = [{"family": "default"}, {"family": "random", "draw": list(range(1, 11))}]
    table = rulemine.mine(spec_of({"amount": "Amount"}, scorers=scorers, null={"samples": 5}), ledger, jobs=1).scorers
    assert not table.weight[table.family == "random"].any()
