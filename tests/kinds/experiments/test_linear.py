"""The model's fit against NumPy's, row by row."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulemine.kinds.experiments.design import Design, indicators
from rulemine.kinds.experiments.linear import least_squares


def rank_and_squares(columns, values):
    solution, _, rank, _ = np.linalg.lstsq(columns, values, rcond=1e-9)
    return rank, np.sum((values - columns @ solution) ** 2), solution


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(0, 10_000), st.integers(1, 4), st.integers(0, 2), st.integers(1, 5), st.sampled_from([0, 0.2, 0.6]))
def test_every_row_is_fitted_on_the_samples_that_it_has(seed, blocks, covariates, levels, gaps):
    rng = np.random.default_rng(seed)
    design = Design.of_groups(("a", "b", "c"), np.arange(12) % 3, rng.permutation(np.arange(12) % blocks))
    factor = indicators(rng.integers(0, levels, 12), levels)[:, 1:]
    design = replace(design, covariates=np.hstack([rng.integers(0, 3, (12, covariates)) / 2, factor]))
    values = np.where(rng.random((12, 15)) < gaps, np.nan, rng.normal(8, 1, (12, 15))).astype(np.float32)
    fit = least_squares(values, design)
    whole = np.hstack([indicators(design.blocks, blocks), design.covariates, design.tested])
    for row in np.flatnonzero(np.isfinite(values).any(0)):
        present = np.isfinite(values[:, row])
        columns, own = whole[present], values[present, row].astype(float)
        rank, squares, solution = rank_and_squares(columns, own)
        assert (fit.df[row], fit.squares[row]) == pytest.approx((present.sum() - rank, squares), abs=1e-6)
        assert np.sum(fit.residuals[present, row] ** 2) == pytest.approx(squares, abs=1e-4)
        for tested in (-2, -1):
            if rank_and_squares(np.delete(columns, tested, 1), own)[0] == rank:
                assert np.isnan(fit.change[tested, row])
            else:
                expected = solution[tested], np.linalg.pinv(columns.T @ columns, 1e-10)[tested, tested]
                assert (fit.change[tested, row], fit.unit_variance[tested, row]) == pytest.approx(expected, abs=1e-6)
        fewer, more_squares, _ = rank_and_squares(columns[:, :-2], own)
        if rank > fewer:
            assert fit.between[row] == pytest.approx((more_squares - squares) / (rank - fewer), abs=1e-6)


def test_a_factor_of_many_levels_costs_the_fit_no_column():
    design = Design.of_groups(("a", "b"), np.arange(100) // 50, np.arange(100) // 25 % 2)
    covariates = np.hstack([np.linspace(-0.5, 0.5, 100)[:, None], indicators(np.arange(100) % 50, 50)[:, 1:]])
    fitted = replace(design, covariates=covariates).with_fewest_columns()
    assert (fitted.covariates.shape[1], len(set(fitted.blocks))) == (2, 50)
