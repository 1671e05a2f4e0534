from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulemine.rules.evidence import Evidence, Objects
from rulemine.rules.search import Goal, Search, length
from rulemine.spec.model import RuleSpec

TERMS = st.lists(st.dictionaries(st.integers(0, 3), st.integers(1, 9), min_size=1), max_size=3)


def slow_mask(levels, terms):
    return np.array([any(all(row[s] >= level for s, level in t.items()) for t in terms) for row in levels.T], bool)


@settings(max_examples=50)
@given(TERMS, TERMS.filter(len))
def test_counts_and_scans_equal_a_slow_twin(others, terms):
    levels = np.random.default_rng(0).integers(0, 10, (4, 150), np.uint8)
    objects, new = Objects.of(levels), slow_mask(levels, terms[:1]) & ~slow_mask(levels, others)
    assert objects.count(terms) == slow_mask(levels, terms).sum()
    expected = [[(new & (levels[source] >= level)).sum() for level in range(11)] for source in (1, 3)]
    assert objects.scan(terms[0], others, [1, 3])[:, :11].tolist() == expected


def planted(*groups):
    """Uniform levels, but for 150 objects in each group, which are high in the group's sources."""
    rng = np.random.default_rng(0)
    levels, *samples = rng.integers(1, 101, (21, 8, 3000), np.uint8)
    for g, sources in enumerate(groups):
        levels[list(sources), 150 * g : 150 * (g + 1)] = rng.integers(86, 101, (len(sources), 150))
    return Evidence.against_null(levels, samples, 3000 - 150 * len(groups))


def search(evidence, positives, **limits):
    return Search(evidence, Goal(RuleSpec(**limits), 0.9, positives, least_surprise=5), [True] * 8).run()


def test_it_finds_two_planted_conjunctions_and_nothing_more():
    evidence = planted((0, 1, 2), (3, 4, 5))
    rule = search(evidence, 300)
    assert sorted(map(sorted, rule)) == [[0, 1, 2], [3, 4, 5]]
    chosen = evidence.data.mask(rule)
    assert chosen[:300].sum() >= 0.9 * max(300, chosen.sum())


def test_it_stops_at_the_predicates_that_the_precision_needs():
    assert length(search(planted(range(8)), 150)) == 3  # two leave 64 false objects beside the 150, three leave 10


def test_noise_gives_no_rule():
    assert search(planted(), np.inf) == []


@pytest.mark.parametrize("limit", [{"max_terms": 1}, {"max_predicates": 5}, {"max_size": 100}])
def test_limits_hold(limit):
    evidence = planted((0, 1, 2), (3, 4, 5))
    rule = search(evidence, 300, **limit)
    measured = {"max_terms": len(rule), "max_predicates": length(rule), "max_size": evidence.count(rule)[0]}
    assert all(0 < measured[key] <= value for key, value in limit.items())


def test_a_precision_out_of_reach_of_the_order_gives_no_rule():
    assert search(planted((0, 1, 2)), 150, max_order=1) == []


def test_doubted_objects_count_as_false():
    evidence = planted((0, 1, 2), (3, 4, 5))
    evidence = replace(evidence, doubted=evidence.data.only(np.arange(3000) >= 150))
    assert sorted(map(sorted, search(evidence, 300))) == [[0, 1, 2]]
