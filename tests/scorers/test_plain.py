import numpy as np
import pandas as pd
import pytest
from scipy import stats

from rulemine import RulemineError
from rulemine.data.view import View
from rulemine.pipeline import read_job
from rulemine.scorers.plain import Random, Statistic
from rulemine.scorers.scorer import Scorer, score_all
from tests import planted

ORACLES = {
    "mean": np.mean,
    "median": np.median,
    "max": np.max,
    "min": np.min,
    "range": np.ptp,
    "sd": np.std,
    "skewness": stats.skew,
    "kurtosis": stats.kurtosis,
}


def view_of(values):
    return View(values, tuple(map(str, range(len(values)))))


@pytest.mark.parametrize("name", Statistic.options["statistic"].choices)
def test_statistic_matches_numpy_and_scipy(name):
    values = np.random.default_rng(0).lognormal(size=(7, 50))
    values[0, ::2] = values[3, ::3] = values[:, -1] = np.nan
    expected = [ORACLES[name](row[np.isfinite(row)]) for row in values.T[:-1]]
    np.testing.assert_allclose(Statistic({"statistic": name}).score(view_of(values), {}), [*expected, np.nan])


def test_a_constant_row_has_no_scatter_and_no_shape():
    view = view_of(np.full((7, 1), 0.1))
    scores = [Statistic({"statistic": name}).score(view, {})[0] for name in ("sd", "skewness", "kurtosis")]
    np.testing.assert_array_equal(scores, [0, np.nan, np.nan])


def test_random_is_uniform_and_unrelated_to_the_data_to_other_draws_and_to_other_seeds():
    view = view_of(np.array([np.arange(5000.0), np.zeros(5000)]))
    draws = [Scorer("", Random({"draw": d})).fitted(view, seed).score(view) for d, seed in [(1, 0), (2, 0), (1, 1)]]
    assert min(stats.kstest(draw, "uniform").pvalue for draw in draws) > 0.001
    assert np.abs(np.corrcoef([view.values[0], *draws]) - np.eye(4)).max() < 0.05


def column_scores(data=None, **options):
    """The scores of the family `column` by scorer, and the rows that they belong to."""
    case = planted.claims().changed(data=data or {}, scorers=[{"family": "column", **options}])
    job = read_job(case.spec, case.frame)
    scores = score_all([scorer.fitted(job.setup.view, 0) for scorer in job.pool], job.setup.view)
    return pd.DataFrame(scores.T, job.dataset.ids, [s.name for s in job.pool]), case.frame.set_index("id").loc[
        job.dataset.ids
    ]


def test_column_directions_match_pandas():
    scores, rows = column_scores(column="torque", direction=["up", "down", "both"])
    torque = rows["torque"]
    np.testing.assert_allclose(scores.T, [torque, -torque, (torque - torque.median()).abs()], rtol=1e-6)


def test_column_category_is_an_indicator_with_gaps():
    scores, rows = column_scores(column=planted.REGION, category="north")
    region = rows[planted.REGION]
    np.testing.assert_array_equal(scores.squeeze(), np.where(region.isna(), np.nan, region == "north"))


def test_an_ordered_column_scores_in_the_order_of_its_levels():
    scores, rows = column_scores(column="size", direction="up")
    np.testing.assert_array_equal(scores.squeeze(), rows["size"].map({"S": 0, "M": 1, "L": 2}))


def test_empty_options_stand_for_all_that_suspect_allows():
    data = {
        "columns": ["age", "dose", planted.REGION],
        "derived": {},
        "suspect": {"age": "low", planted.REGION: ["north"]},
    }
    assert list(column_scores(data)[0]) == [
        "column(column=age, direction=down)",
        "column(column=client's region, category=north)",
        "column(column=dose, direction=up)",
        "column(column=dose, direction=down)",
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [({"column": "torqe"}, "Did you mean 'torque'"), ({"column": "size", "category": "XL"}, "has no 'XL'")],
)
def test_an_unknown_column_or_category_is_named(options, message):
    with pytest.raises(RulemineError, match=message):
        column_scores(**options)
