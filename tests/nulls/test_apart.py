import numpy as np
import pytest

from rulemine.data.dataset import Column
from rulemine.data.view import TableView
from rulemine.nulls.apart import separate_modes
from rulemine.stats.modes import upper_mode

ROWS = 3000


def modes(values, suspect=None):
    view = TableView(values[None], ("x",), (Column("x", "numeric", np.empty(0), suspect=suspect),))
    return np.isin(np.arange(len(values)), [row for mode in separate_modes(view) for row in mode.rows])


def shifted(share, shift):
    members = np.arange(ROWS) < share * ROWS
    return np.random.default_rng(0).normal(size=ROWS) + shift * members, members


@pytest.mark.parametrize(("share", "shift"), [(0.01, 12), (0.05, 7), (0.05, -7), (0.25, 6)])
def test_a_separate_mode_is_found(share, shift):
    values, members = shifted(share, shift)
    found = modes(values)
    assert found[members].mean() > 0.8
    assert members[found].mean() > 0.95


SINGLE_PEAKS = {
    "normal": lambda rng: rng.normal(size=ROWS),
    "uniform": lambda rng: rng.random(ROWS),
    "cauchy": lambda rng: rng.standard_cauchy(ROWS),
    "rounded lognormal": lambda rng: rng.lognormal(0, 1.5, ROWS).round(1),
    "counts": lambda rng: rng.poisson(40, ROWS).astype(float),
    "half heaped on fives": lambda rng: np.r_[rng.normal(50, 12, 1500).round(), 5 * rng.normal(10, 2.4, 1500).round()],
    "three codes": lambda rng: rng.choice([0.0, 1, 99], ROWS, p=[0.6, 0.3, 0.1]),
}


@pytest.mark.parametrize("shape", SINGLE_PEAKS)
def test_a_single_peak_has_none(shape):
    assert not any(modes(SINGLE_PEAKS[shape](np.random.default_rng(seed))).any() for seed in range(20))


def test_the_peak_at_the_end_of_a_skewed_column_is_no_second_mode():
    columns = np.random.default_rng(0).exponential(size=(100, 300))
    assert sum(len(upper_mode(-column, 1e-4)) > 0 for column in columns) <= 1


def test_a_large_spike_at_the_end_of_an_even_column_is_mostly_a_mode():
    members = np.arange(ROWS) < 800
    columns = np.random.default_rng(0).random((20, ROWS)) * np.where(members, 0.001, 1)
    found = [members[upper_mode(-column, 5e-4)].sum() for column in columns]
    assert np.mean(found) > 0.4 * members.sum()  # the even part's share of the window stays


def test_two_even_halves_are_no_exception():
    assert not modes(shifted(0.45, 10)[0]).any()


def test_only_the_suspect_side_is_searched():
    values, _ = shifted(0.05, 8)
    assert modes(values, "high").any()
    assert not modes(values, "low").any()


def test_gaps_are_in_no_mode():
    values, members = shifted(0.1, 10)
    values[::3] = np.nan
    found = modes(values)
    assert not found[::3].any()
    assert found[members].sum() >= 195


def test_a_few_dozen_equally_common_whole_numbers_have_none():
    columns = np.random.default_rng(0).integers(0, 30, (400, 600)).astype(float)
    assert not any(len(upper_mode(column, 2e-4)) for column in columns)
