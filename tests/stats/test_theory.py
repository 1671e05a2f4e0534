"""The closed forms against SciPy, exact arithmetic and simulation, and the errata of the papers."""

from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import hypergeom, norm

from benchmarks.simulate import paper_experiment
from rulemine.rules.predicate import Predicate, term_masks
from rulemine.stats import theory

WORKED = {"alpha": 2, "eps_x": 0.4, "eps_y": 0.2}  # the papers' example: β = 0.5 and 1 − ε_y = 0.8
PLAN = ("plan", "--alpha", 2, "--eps-x", 0.4, "--eps-y", 0.2)
rates = st.integers(1, 99).map(lambda percent: Fraction(percent, 100))


@pytest.mark.parametrize(("objects", "top"), [(10, 1), (10, 7), (50, 25), (320, 40), (9, 9)])
def test_overlap_law_matches_scipy(objects, top):
    law, overlaps = hypergeom(objects, top, top), range(-1, top + 2)
    assert [theory.overlap_probability(objects, top, k) for k in overlaps] == pytest.approx(law.pmf(overlaps))
    assert law.pmf(theory.likeliest_overlap(objects, top)) == pytest.approx(law.pmf(overlaps).max())


def test_overlap_curve_matches_simulated_scorers():
    rng, positive = np.random.default_rng(0), np.arange(60_000) < 10_000
    passes = rng.random((2, 60_000)) < np.where(positive, 0.8, 0.1)
    first, second = np.argsort(-(passes + rng.random((2, 60_000))))
    tops = np.array([4_000, 13_000, 30_000, 60_000])
    seen = [len(np.intersect1d(first[:n], second[:n])) / n for n in tops]
    assert theory.overlap_curve(tops, 10_000, 50_000, 0.1, 0.2) == pytest.approx(seen, abs=0.015)


def test_scorers_no_better_than_chance_overlap_as_the_hypergeometric_mean():
    tops = np.array([10, 300, 900])
    assert theory.overlap_curve(tops, 100, 900, 0.3, 0.7) == pytest.approx(hypergeom(1000, tops, tops).mean() / tops)


@given(st.integers(1, 200), rates, rates, st.integers(1, 20), st.integers(1, 30))
def test_precision_and_recall_match_exact_fractions(alpha, eps_x, eps_y, order, terms):
    recall, false_rate = 1 - (1 - (1 - eps_y) ** order) ** terms, 1 - (1 - eps_x**order) ** terms
    plan = theory.evaluate(alpha, float(eps_x), float(eps_y), order, terms)
    assert plan.recall == pytest.approx(float(recall), rel=1e-9, abs=0)
    assert plan.precision == pytest.approx(float(recall / (recall + alpha * false_rate)), rel=1e-9, abs=0)


@given(st.integers(1, 200), rates, rates, rates)
def test_least_order_is_the_first_that_reaches_the_precision(alpha, eps_x, eps_y, precision):
    beta = eps_x / (1 - eps_y)
    first = next((k for k in range(1, 2 if beta >= 1 else 5_000) if 1 / (1 + alpha * beta**k) >= precision), None)
    assert theory.least_order(alpha, float(eps_x), float(eps_y), float(precision)) == first


@given(st.integers(1, 50), rates, rates)
def test_smallest_plan_matches_exhaustive_search(alpha, eps_x, eps_y):
    errors = (alpha, float(eps_x) / 2, float(eps_y) / 2)
    plans = [theory.evaluate(*errors, k, n) for k, n in product(range(1, 9), repeat=2) if k * n <= 30]
    plan = theory.smallest_plan(*errors, 0.9, 0.8, max_order=8, max_terms=8, scorers=30)
    if good := [p for p in plans if p.meets(0.9, 0.8)]:
        assert plan in good
        assert plan.order * plan.terms == min(p.order * p.terms for p in good)
    elif precise := [p for p in plans if p.meets(0.9, 0)]:
        assert plan == max(precise, key=lambda p: p.recall)
    else:
        assert plan.precision == pytest.approx(max(p.precision for p in plans))


def test_erratum_the_worked_example_needs_order_five():
    assert theory.least_order(**WORKED, precision=0.9) == 5
    assert theory.evaluate(**WORKED, order=4, terms=1).precision == pytest.approx(0.889, abs=5e-4)


def test_erratum_a_union_does_not_multiply_the_recall():
    printed, smallest = theory.evaluate(**WORKED, order=4, terms=2), theory.smallest_plan(2, 0.4, 0.2, 0.9, 0.9)
    assert (printed.precision, printed.recall) == pytest.approx((0.866, 0.651), abs=5e-4)
    assert (smallest.order, smallest.terms) == (6, 8)
    assert (smallest.precision, smallest.recall) == pytest.approx((0.934, 0.912), abs=5e-4)


def test_erratum_conjunctions_that_share_a_predicate_are_not_independent():
    outcomes = np.array(list(product([0, 1], repeat=3)))
    a, b, c = (Predicate(name, ">=", 1) for name in "abc")
    met = term_masks([[a, b], [a, c]], dict(zip("abc", outcomes.T, strict=True)), 8).any(0)
    assert np.where(outcomes, 0.8, 0.2).prod(1)[met].sum() == pytest.approx(0.768)
    assert theory.evaluate(**WORKED, order=2, terms=2).recall == pytest.approx(0.870, abs=5e-4)


def test_erratum_a_plan_is_bounded_by_the_scorers_there_are():
    plan = theory.smallest_plan(**WORKED, precision=0.9, recall=0.9, scorers=12)
    assert (plan.order, plan.terms) == (5, 2)


def test_erratum_the_hypergeometric_mode_is_not_the_rounded_mean():
    assert (theory.likeliest_overlap(6000, 500), theory.likeliest_overlap(6135, 500)) == (41, 40)


@pytest.mark.parametrize(("positives", "found"), [(420, 340), (300, 286), (800, 473)])
def test_erratum_one_overlap_does_not_identify_the_positives(positives, found):
    negatives = 6135 - positives
    [share] = theory.overlap_curve(
        np.array([500]), positives, negatives, (500 - found) / negatives, 1 - found / positives
    )
    assert 500 * share == pytest.approx(280, abs=1)


@pytest.mark.parametrize(("sigma", "printed"), [(1.5, 0.999), (2.5, 0.971), (3.5, 0.912), (4.5, 0.854)])
def test_erratum_the_simulation_of_table_one_has_the_printed_best_auc(sigma, printed):
    assert norm.cdf(3 / (sigma * np.sqrt(2 / 10) * np.sqrt(2))) == pytest.approx(printed, abs=1e-3)
    values = np.array([paper_experiment(sigma, 160, seed).frame.iloc[:, 1:] for seed in range(10)])
    change = values[..., 10:].mean(-1) - values[..., :10].mean(-1)
    assert (change[:, :160, None] > change[:, None, 160:]).mean() == pytest.approx(printed, abs=0.015)


def test_plan_prints_the_plan_the_table_and_the_curve(cli):
    text = cli(*PLAN, "--objects", 5000).text
    assert "Smallest plan: k = 6, N = 8 (precision 0.934, recall 0.912)" in text
    assert "from order 5" in text
    assert "0.866 / 0.651" in text
    assert f"50 ({hypergeom(5000, 500, 500).pmf(50):.3f})" in text


def test_plan_says_when_the_targets_are_out_of_reach(cli):
    text = cli(*PLAN, "--eps-x", 0.9).text
    assert "out of reach" in text
    assert "no better than chance" in text


@pytest.mark.parametrize("change", [("--eps-x", 0), ("--eps-x", 1), ("--eps-y", 0), ("--recall", 1), ("--objects", 2)])
def test_plan_takes_the_ends_of_its_ranges(cli, change):
    assert "nan" not in cli(*PLAN, *change).text


@pytest.mark.parametrize(
    ("option", "value"),
    [("alpha", 0), ("alpha", "inf"), ("eps_x", 1.5), ("eps_y", 1), ("eps_y", "nan"), ("precision", 1), ("recall", 90)],
)
def test_plan_names_a_value_out_of_range(cli, option, value):
    assert option in cli(*PLAN, f"--{option.replace('_', '-')}", value).error
