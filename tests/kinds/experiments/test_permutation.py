from dataclasses import replace
from math import comb

import numpy as np
import pytest
from scipy import stats

from rulemine.errors import RulemineError
from rulemine.kinds.experiments.background import SmallChanges
from rulemine.kinds.experiments.changes import changes
from rulemine.kinds.experiments.design import Design
from rulemine.kinds.experiments.null import permutation_null
from rulemine.kinds.experiments.view import ConditionsView


def view_of(sizes, objects=60, blocks=None, **more):
    labels = np.repeat(np.arange(len(sizes)), sizes)
    values = np.random.default_rng(0).normal(size=(len(labels), objects)).astype(np.float32)
    design = replace(Design.of_groups(tuple("abc"[: len(sizes)]), labels, blocks), **more)
    return ConditionsView(values, tuple(map(str, range(len(labels)))), design)


def labelings(view, samples=1000, seed=0):
    null = permutation_null(view, samples, seed, widen=False)
    return [tuple(null.sample(i).labels) for i in range(null.count)]


def t_values(view):
    fit = changes(view)
    return fit.change[0] / np.sqrt(fit.unit_variance[0] * fit.squares / fit.df)


@pytest.mark.parametrize(
    ("sizes", "expected", "splits"), [((3, 3), 20 - 2, 9), ((3, 7), comb(10, 3) - 1, 119), ((2, 2, 2), 90 - 6, 14)]
)
def test_few_permutations_are_enumerated_without_the_observed_split(sizes, expected, splits):
    view = view_of(sizes)
    found, null = labelings(view), permutation_null(view, 1000, 0, widen=False)
    assert len(found) == len(set(found)) == expected
    assert tuple(view.labels) not in found
    assert {tuple(np.bincount(labels)) for labels in found} == {sizes}
    assert f"all {expected} " in null.description
    groupings = {
        frozenset(frozenset(np.flatnonzero(s.labels == n)) for n in set(s.labels))
        for s in map(null.sample, range(null.count))
    }
    assert len(groupings) == splits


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


def test_with_a_strong_covariate_the_null_still_follows_students_law():
    age = np.linspace(0, 1, 12)[:, None]
    view = view_of((6, 6), 4000, covariates=age)
    view = replace(view, values=view.values + (age * np.random.default_rng(1).normal(0, 20, 4000)).astype(np.float32))
    null = permutation_null(view, 10, 0, widen=False)
    pooled = np.concatenate([t_values(null.sample(i)) for i in range(10)])
    assert stats.kstest(pooled, stats.t(9).cdf).statistic < 0.02


@pytest.mark.parametrize("small", [0.0, 0.8])
def test_the_small_changes_are_those_of_the_rows_below_the_least_change(small):
    view, rng = view_of((6, 6), 3000, least_change=1.0), np.random.default_rng(1)
    true = np.where(np.arange(3000) < 600, 3, small) * rng.choice([-1, 1], 3000)
    view = replace(view, values=(0.1 * view.values + np.outer(view.labels, true)).astype(np.float32))
    sizes = np.abs(SmallChanges.of(view).quantiles)
    assert sizes.max() < 1
    assert np.median(sizes) == pytest.approx(small, abs=0.1)
    null = permutation_null(view, 5, 0, widen=False)
    added = changes(null.sample(0)).change - changes(null.plain().sample(0)).change
    assert np.median(np.abs(added)) == pytest.approx(small, abs=0.1)


def test_without_a_batch_the_widened_null_follows_students_law():
    null = permutation_null(view_of((6, 6), 4000), 10, 0, widen=True)
    assert null.widening < 1.08
    assert null.notes == ()
    pooled = np.concatenate([t_values(null.sample(i)) for i in range(10)])
    assert stats.kstest(pooled, stats.t(10).cdf).statistic < 0.02


def test_a_hidden_batch_widens_the_null_to_match_and_is_warned_of():
    view = view_of((6, 6), 4000)
    batch = np.random.default_rng(1).normal(0, 1, 4000).astype(np.float32)  # it doubles the spread of t
    view = replace(view, values=view.values + batch * (view.labels == 1)[:, None])
    null = permutation_null(view, 60, 0, widen=True)
    assert null.widening == pytest.approx(2, rel=0.12)
    assert "hidden batch" in null.notes[0].text
    assert np.median(np.abs(t_values(null.sample(0)))) == pytest.approx(np.median(np.abs(t_values(view))), rel=0.15)
    assert np.array_equal(null.sample(3).values, null.sample(3).values)
    assert np.array_equal(null.plain().sample(3).values, view.values)
