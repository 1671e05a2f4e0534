from itertools import product

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from rulemine.rules.predicate import Predicate, term_masks
from rulemine.rules.simplify import expansion, simplify

# Every case that predicates with the cuts 1, 2 and 3 can tell apart.
NUMBERS = [np.nan, *np.arange(0.5, 4, 0.5)]
WORLD = np.array(list(product(NUMBERS, NUMBERS, NUMBERS, ["p", "q", "r", "other", None])), object).T
COLUMNS = {"x": WORLD[0].astype(float), "y": WORLD[1].astype(float), "z": WORLD[2].astype(float), "c": WORLD[3]}

predicates = st.one_of(
    st.builds(Predicate, st.sampled_from("xyz"), st.sampled_from([">=", "<="]), st.integers(1, 3)),
    st.builds(
        Predicate, st.just("c"), st.just("in"), st.lists(st.sampled_from("pqr"), min_size=1, unique=True).map(tuple)
    ),
    st.builds(Predicate, st.sampled_from("xc"), st.just("missing")),
)


def rules(tests):
    return st.lists(st.lists(tests, min_size=1, max_size=4), min_size=1, max_size=5)


def selected(terms):
    return term_masks(terms, COLUMNS, WORLD.shape[1]).any(0)


def at_least(source, value):
    return Predicate(source, ">=", value)


@given(rules(predicates))
def test_the_selected_set_never_changes_and_the_rule_never_grows(terms):
    simple = simplify(terms)
    np.testing.assert_array_equal(selected(simple), selected(terms))
    assert sum(map(len, simple)) <= sum(map(len, terms))


@settings(max_examples=40)
@given(rules(st.builds(at_least, st.sampled_from("xyz"), st.integers(1, 3))))
def test_nothing_more_can_be_left_out_of_nested_thresholds(terms):
    simple = simplify(terms)
    for t, term in enumerate(simple):
        others = [*simple[:t], *simple[t + 1 :]]
        shorter = [others, *([*others, [p for p in term if p != gone]] for gone in term if len(term) > 1)]
        assert all((selected(rule) != selected(terms)).any() for rule in shorter)


def test_nested_thresholds_are_absorbed():
    loose, tight, other = at_least("x", 1), at_least("x", 2), at_least("y", 1)
    assert simplify([[loose, tight]]) == [[tight]]
    assert simplify([[tight], [loose]]) == [[loose]]
    assert simplify([[tight, other], [loose]]) == [[loose]]
    assert simplify([[tight], [loose, other]]) == [[tight], [loose, other]]


def test_categories_of_otherwise_equal_conjunctions_are_joined():
    cut = at_least("x", 1)
    rule = [[cut, Predicate("c", "in", (level,))] for level in "pq"]
    assert simplify(rule) == [[cut, Predicate("c", "in", ("p", "q"))]]


def test_the_longest_rule_that_a_spec_allows_is_simplified():
    """A truth table of its 100 predicates would never finish."""
    needed = [[at_least(f"s{t}", 1), at_least(f"s{t + 1}", 2)] for t in range(20)]
    implied = [[at_least(f"s{t}", 3), at_least(f"s{t + 1}", 4), at_least(f"u{t}", 1)] for t in range(20)]
    assert simplify([*implied, *needed]) == needed


TESTS = (at_least("x", 1), at_least("y", 2), Predicate("z", "<=", 2), at_least("x", 3))


def vote(needed, tests=TESTS, number=1):
    return Predicate(f"votes:{number}", ">=", needed, tests=tests)


@pytest.mark.parametrize("needed", range(1, 5))
def test_a_vote_is_its_expansion(needed):
    np.testing.assert_array_equal(selected([[vote(needed)]]), selected(expansion(vote(needed))))
    symbols = dict(zip(TESTS, sympy.symbols("a:d"), strict=True))
    written_out = sympy.Or(*(sympy.And(*map(symbols.get, term)) for term in expansion(vote(needed))))
    counted = sympy.SOPform(
        list(symbols.values()), [list(case) for case in product((0, 1), repeat=4) if sum(case) >= needed]
    )
    assert not sympy.satisfiable(sympy.Xor(written_out, counted))


@settings(max_examples=30)
@given(rules(st.one_of(predicates, st.builds(vote, st.integers(1, 4)))))
def test_a_rule_with_votes_selects_the_same_when_simplified(terms):
    np.testing.assert_array_equal(selected(simplify(terms)), selected(terms))


def test_what_a_vote_covers_is_left_out():
    assert simplify([[vote(2)], [TESTS[1], TESTS[2]]]) == [[vote(2)]]
    assert simplify([[vote(4), TESTS[1]]]) == [[vote(4)]]
    assert simplify([[vote(2)], [vote(3, number=2)]]) == [[vote(2)]]
