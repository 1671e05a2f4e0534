from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulemine.rules.levels import totals_reaching
from rulemine.rules.plan import plan_rule
from rulemine.rules.search import Line, Search, Target, length
from rulemine.spec.model import RuleSpec


def levels_of(seed, sources=6, rows=600, steps=10):
    return np.random.default_rng(seed).integers(1, steps + 1, (sources, rows), np.uint8)


def target_of(levels, wanted, room=np.inf):
    return Target(levels, np.where(wanted, 1.0, -1.0), np.empty(0, int), float(wanted.sum()), room)


def test_the_totals_are_those_of_a_loop():
    levels, worth, rows = levels_of(0), np.random.default_rng(1).normal(size=600), np.arange(0, 600, 3)
    totals, sizes = totals_reaching(levels, rows, worth)
    for source, level in product(range(6), range(12)):
        inside = rows[levels[source, rows] >= level]
        assert (totals[source, level], sizes[source, level]) == (pytest.approx(worth[inside].sum()), len(inside))


@pytest.mark.parametrize("seed", range(5))
def test_a_planted_rule_is_found_exactly(seed):
    levels = levels_of(seed)
    planted = [Line({0: 8, 1: 6}), Line({2: 7, 3: 7, 4: 5})]
    wanted = target_of(levels, np.ones(600, bool)).selects(planted)
    assert sorted(Search(target_of(levels, wanted), RuleSpec()).run([]), key=str) == planted


def test_a_planted_vote_is_found():
    levels = levels_of(0, rows=2000)
    target = target_of(levels, (levels[:5] >= 8).sum(0) >= 3)
    assert Search(target, RuleSpec(), voters=range(6)).run([]) == [Line(dict.fromkeys(range(5), 8), 3)]


@pytest.mark.parametrize("seed", range(5))
def test_one_line_is_nearly_the_best_of_all_pairs(seed):
    levels = levels_of(seed, sources=4, steps=6)
    target = target_of(levels, levels[:3].sum(0) + np.random.default_rng(seed).normal(0, 1.5, 600) > 13)
    pairs = [Line({a: x, b: y}) for a, b in combinations(range(4), 2) for x, y in product(range(1, 7), repeat=2)]
    [line] = Search(target, RuleSpec(max_order=2, max_terms=1)).run([])
    assert target.gain(line) >= 0.9 * max(map(target.gain, pairs))


@settings(max_examples=25)
@given(st.integers(0, 99), st.integers(1, 3), st.integers(1, 3), st.integers(1, 5), st.integers(5, 80))
def test_a_rule_keeps_to_its_limits_and_its_room(seed, order, terms, predicates, room):
    levels = levels_of(seed, rows=200, steps=40)
    limits = RuleSpec(max_order=order, max_terms=terms, max_predicates=predicates)
    search = Search(target_of(levels, levels[:3].max(0) > 36, room), limits)
    rule = search.filled(search.run([]))
    assert (len(rule) <= terms, length(rule) <= predicates) == (True, True)
    assert all(line.length <= order for line in rule)
    assert search.target.selects(rule).sum() <= room


def test_the_plan_leads_to_a_rule_that_the_search_alone_does_not_reach():
    """Five weak tests make the class together. Each decoy is better alone, and leads nowhere."""
    rng, rows = np.random.default_rng(0), 20_000
    real = np.arange(rows) < 200
    weak = rng.random((5, rows)) < np.where(real, 1, 0.2)
    decoys = rng.random((8, rows)) < np.where(real, 0.22, 0.001)
    levels = (1 + np.vstack([weak, decoys])).astype(np.uint8)
    search = Search(target_of(levels, real), RuleSpec(max_terms=1))
    planned = plan_rule(levels, real.astype(float), rows, search.limits, vote=False)
    with_plan, without = search.run(planned.lines), search.run([])
    assert (planned.plan.order, planned.plan.terms) == (5, 1)
    assert search.target.selects(with_plan)[real].all()
    assert search.value(with_plan) > 1.5 * search.value(without)
