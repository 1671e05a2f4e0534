import numpy as np
import pytest

from rulemine.data.dataset import Column
from rulemine.data.view import TableView
from rulemine.errors import RulemineError
from rulemine.nulls.supplied import supplied_null

VIEW = TableView(np.zeros((2, 100)), ("a", "b"), tuple(Column(name, "numeric", np.empty(0)) for name in "ab"))
VALUES = np.array([np.arange(420.0), -np.arange(420.0)])


def samples(values, runs=None, most=100):
    null = supplied_null(VIEW, values, runs, most, 0)
    return [null.sample(index).values for index in range(null.count)]


def test_unnamed_rows_are_dealt_into_samples_of_about_the_datas_size():
    parts = samples(VALUES)
    assert [part.shape for part in parts] == [(2, 105)] * 4
    together = np.concatenate(parts, axis=1)
    assert np.array_equal(together[:, np.argsort(together[0])], VALUES)


def test_named_runs_stay_together():
    parts = samples(VALUES, np.array(["x", "y", "z"] * 140, object))
    assert [set(part[0] % 3) for part in parts] == [{0}, {1}, {2}]


def test_no_more_samples_are_used_than_asked_for():
    assert len(samples(VALUES, most=2)) == 2


@pytest.mark.parametrize("runs", [None, np.array(["x", "y", "z"] * 140, object)])
def test_the_files_row_order_does_not_matter(runs):
    order = np.random.default_rng(0).permutation(420)
    assert np.array_equal(samples(VALUES, runs), samples(VALUES[:, order], None if runs is None else runs[order]))


def test_too_few_rows_are_refused():
    with pytest.raises(RulemineError, match="49 rows, too few"):
        samples(VALUES[:, :49])
