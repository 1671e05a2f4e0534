from dataclasses import replace
from math import comb

import numpy as np
import pytest
from scipy import stats

from rulemine.errors import RulemineError
from rulemine.kinds.conditions.permutation import permutation_null
from rulemine.kinds.conditions.view import ConditionsView


def view_of(sizes, objects=60, blocks=None):
    labels = np.repeat(np.arange(len(sizes)), sizes)
    values = np.random.default_rng(0).normal(size=(len(labels), objects)).astype(np.float32)
    return ConditionsView(values, tuple(map(str, range(len(labels)))), labels, tuple("abc"[: len(sizes)]), blocks)


def labelings(view, samples=1000, seed=0):
    null = permutation_null(view, samples, seed, widen=False)
    return [tuple(null.sample(i).labels) for i in range(null.count)]


def t_values(view):
    return stats.ttest_ind(view.values[view.labels == 1], view.values[view.labels == 0]).statistic


@pytest.mark.parametrize(("sizes", "expected"), [((3, 3), 20 - 2), ((3, 7), comb(10, 3) - 1), ((2, 2, 2), 90 - 6)])
def test_few_permutations_are_enumerated_without_the_observed_split(sizes, expected):
    view = view_of(sizes)
    found = labelings(view)
    assert len(found) == len(set(found)) == expected
    assert tuple(view.labels) not in found
    assert {tuple(np.bincount(labels)) for labels in found} == {sizes}
    assert f"all {expected} " in permutation_null(view, 1000, 0, widen=False).description


def test_many_permutations_are_drawn_from_the_seed():
    view = view_of((180, 10))
    assert len(set(labelings(view, 50))) == 50
    assert labelings(view, 50) == labelings(view, 50) != labelings(view, 50, seed=1)


def test_pairs_are_permuted_within_themselves():
    found = labelings(view_of((4, 4), blocks=np.tile(np.arange(4), 2)))
    assert len(found) == 2**4 - 2
    assert all(labels[i] != labels[i + 4] for labels in found for i in range(4))


def test_blocks_that_equal_the_conditions_are_refused():
    with pytest.raises(RulemineError, match="within the blocks"):
        labelings(view_of((3, 3), blocks=np.repeat([0, 1], 3)))


def test_without_a_batch_the_null_follows_students_law():
    null = permutation_null(view_of((6, 6), 4000), 10, 0, widen=True)
    assert null.widening < 1.08
    assert (null.notes, null.milder()) == ((), None)
    pooled = np.concatenate([t_values(null.sample(i)) for i in range(10)])
    assert stats.kstest(pooled, stats.t(10).cdf).statistic < 0.02


def test_a_hidden_batch_widens_the_null_to_match_and_is_warned_of():
    view = view_of((6, 6), 4000)
    batch = np.random.default_rng(1).normal(0, 1, 4000).astype(np.float32)  # it doubles the spread of t
    view = replace(view, values=view.values + batch * (view.labels == 1)[:, None])
    null = permutation_null(view, 60, 0, widen=True)
    assert null.widening == pytest.approx(2, rel=0.12)
    assert "hidden batch" in null.notes[0].text
    observed = np.median(np.abs(t_values(view)))
    for widened in (null, null.milder()):
        assert np.median(np.abs(t_values(widened.sample(0)))) == pytest.approx(observed, rel=0.15)
    assert np.array_equal(null.sample(3).values, null.sample(3).values)
    assert np.array_equal(null.narrow().sample(3).values, view.values)
