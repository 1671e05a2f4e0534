from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks.simulate import noise_table
from rulemine.kinds.tables.misfit import is_lopsided, skewness
from rulemine.nulls.copula import CopulaNull, Variables
from rulemine.pipeline import read_job
from rulemine.stats.latent import latent_correlation


def view_of(frame):
    return read_job({"data": {"kind": "table", "id": "id"}}, frame).setup.view


def copula_null(view, count, seed, *, correlated):
    return CopulaNull(
        count=count,
        description="",
        variables=Variables(view.values, [i for i, column in enumerate(view.columns) if column.nominal]),
        to_view=lambda drawn, _: replace(view, values=drawn),
        seed=seed,
        correlated=correlated,
        apart=np.zeros(view.size, bool),
    )


@pytest.fixture(scope="module")
def mixed():
    """Skewed x00, counts x01, a flag x02, categories x03 and gaps in x04."""
    return view_of(noise_table(1, 4000, 7, mixed=True).frame)


def spearman(view):
    return pd.DataFrame(np.delete(view.values, 3, 0).T).corr("spearman").to_numpy()


@pytest.mark.parametrize("correlated", [True, False])
def test_each_column_keeps_its_values_and_its_gaps(mixed, correlated):
    sample = copula_null(mixed, 5, 0, correlated=correlated).sample(0, 40_000)
    for real, drawn in zip(mixed.values, sample.values, strict=True):
        assert np.isnan(drawn).mean() == pytest.approx(np.isnan(real).mean(), abs=0.01)
        assert np.isin(drawn[~np.isnan(drawn)], real).all()
        assert stats.ks_2samp(real, drawn, nan_policy="omit", method="asymp").statistic < 0.015


def test_rank_correlations_are_kept_and_shuffling_removes_them(mixed):
    kept, shuffled = (copula_null(mixed, 5, 0, correlated=c).sample(0, 40_000) for c in (True, False))
    assert np.abs(spearman(mixed) - np.eye(6)).max() > 0.4
    assert spearman(kept) == pytest.approx(spearman(mixed), abs=0.035)
    assert spearman(shuffled) == pytest.approx(np.eye(6), abs=0.025)


def test_unordered_categories_keep_their_relation_to_other_columns(mixed):
    def means(view):
        return pd.DataFrame(view.values[5:].T).groupby(view.values[3]).mean().to_numpy()

    assert np.abs(means(mixed)).max() > 0.4
    assert means(copula_null(mixed, 5, 0, correlated=True).sample(0, 40_000)) == pytest.approx(means(mixed), abs=0.1)


def test_columns_that_go_missing_together_do_so_in_the_null():
    frame = noise_table(2, 2000, 4).frame
    frame.loc[:399, ["x00", "x01"]] = np.nan
    gaps = np.isnan(copula_null(view_of(frame), 5, 0, correlated=True).sample(0, 20_000).values)
    assert (gaps[0] & gaps[1]).mean() == pytest.approx(0.2, abs=0.02)


@pytest.mark.parametrize("cuts", [[1.0], [-0.5, 0.3, 1.5], np.linspace(-3, 3, 500)])
@pytest.mark.parametrize("correlation", [-0.6, 0.0, 0.8])
def test_the_latent_correlation_is_recovered_through_ties(cuts, correlation):
    latent = np.random.default_rng(0).multivariate_normal([0, 0], [[1, correlation], [correlation, 1]], 50_000).T
    assert latent_correlation(np.digitize(latent, cuts).astype(float))[0, 1] == pytest.approx(correlation, abs=0.025)


def test_a_sample_depends_on_its_seed_and_index_alone(mixed):
    null = copula_null(mixed, 5, 0, correlated=True)
    third, _, again = (null.sample(index, 50).values for index in (3, 1, 3))
    assert np.array_equal(third, again, equal_nan=True)
    assert not np.array_equal(third, null.sample(2, 50).values, equal_nan=True)
    assert not np.array_equal(third, replace(null, seed=1).sample(3, 50).values, equal_nan=True)


def test_rows_left_out_of_the_fit_never_appear(mixed):
    null = copula_null(mixed, 5, 0, correlated=True)
    assert null.without(mixed.values[5] > 1).sample(0, 5000).values[5].max() <= 1 < null.sample(0, 5000).values[5].max()


def test_skewness_matches_mardias_formula():
    values = np.random.default_rng(0).normal(size=(4, 300)) + 2 * (np.arange(300) < 30)
    scores = stats.norm.ppf((stats.rankdata(values, axis=1) - 0.5) / 300)
    products = scores.T @ np.linalg.inv(np.cov(scores, bias=True) + 0.03 * np.eye(4)) @ scores
    assert skewness(values) == pytest.approx((products**3).sum() / np.trace(products) ** 3)


@pytest.mark.parametrize(("shift", "lopsided"), [(0, False), (4, True)])
def test_misfit_sees_a_class_to_one_side(shift, lopsided):
    frame = noise_table(3, 400, 8).frame
    frame.iloc[:40, 1:5] += shift * 0.75
    view = view_of(frame)
    null = copula_null(view, 30, 0, correlated=True)
    assert is_lopsided(view, [null.sample(index, 400) for index in range(30)]) == lopsided


def test_a_wide_tables_null_keeps_its_common_factors_and_invents_none():
    rng = np.random.default_rng(0)
    latent = rng.normal(size=(1500, 210))
    latent[:, :40] += rng.normal(size=(1500, 1))
    view = view_of(pd.DataFrame(latent > 1, dtype=int).rename(columns="x{:03}".format).assign(id=range(1500)))
    real = np.corrcoef(view.values)
    drawn = np.corrcoef(copula_null(view, 5, 0, correlated=True).sample(0, 10_000).values)
    pairs = np.triu_indices(40, 1)
    assert drawn[pairs].mean() == pytest.approx(real[pairs].mean(), abs=0.06)
    assert np.abs(drawn[40:, 40:] - np.eye(170)).mean() < 0.016  # the data's own chance correlations are 0.02
