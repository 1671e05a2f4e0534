import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from rulemine.rules.predicate import Predicate, formula, number_text, shortest_between, term_labels

floats = st.floats(allow_nan=False, allow_infinity=False)


@given(floats, floats)
def test_a_printed_cut_separates_any_two_numbers(a, b):
    assume(a != b)
    out, kept = sorted([a, b])
    assert out < float(number_text(shortest_between(out, kept))) <= kept


@given(st.floats(-1e300, 1e300))
def test_a_printed_cut_separates_adjacent_floats(kept):
    assert float(number_text(shortest_between(np.nextafter(kept, -np.inf), kept))) == kept


@given(st.integers(-2000, 2000), st.integers(1, 1500), st.sampled_from([-8, 0, 6]))
def test_the_cut_is_as_round_as_any_on_every_scale(low, gap, exponent):
    def zeros(number):
        return len(str(number)) - len(str(number).rstrip("0")) if number else 99

    cut = shortest_between(float(f"{low}e{exponent}"), float(f"{low + gap}e{exponent}"))
    assert zeros(round(cut / 10.0**exponent)) == max(map(zeros, range(low + 1, low + gap + 1)))


def test_a_cut_on_a_tiny_scale_keeps_its_digits():
    assert number_text(shortest_between(1.2341e-5, 1.2357e-5)) == "1.235e-05"


@pytest.mark.parametrize(
    ("op", "value", "values", "expected"),
    [
        (">=", 2, np.array([1, 2, 3, np.nan]), [0, 1, 1, 0]),
        ("<=", 2, np.array([1, 2, 3, np.nan]), [1, 1, 0, 0]),
        ("in", ("a", "nan"), np.array(["a", "b", "nan", None], object), [1, 0, 1, 0]),
        ("missing", None, np.array(["a", "", "nan", None], object), [0, 0, 0, 1]),
    ],
)
def test_a_cut_includes_its_value_and_a_gap_meets_only_missing(op, value, values, expected):
    assert Predicate("column:x", op, value).holds(values).tolist() == expected


def test_the_formula_has_the_real_names_and_cuts():
    first = [Predicate("column:a:b", ">=", 3.0), Predicate("column:c", "in", ("p", "q"))]
    assert formula([first]) == "a:b >= 3 AND c in {p, q}"
    assert formula([first, [Predicate("column:d", "missing")]]) == "(a:b >= 3 AND c in {p, q}) OR d is missing"


def test_terms_are_numbered_from_one():
    assert term_labels(np.array([[1, 0, 1], [0, 0, 0], [1, 0, 0]], bool)).tolist() == ["1;3", "", "1"]
