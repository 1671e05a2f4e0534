"""Each sample's offset from a common level, judged on the rows that change least.

A median would do if few rows changed. When a fifth of them move one way it lands between the changed and the
unchanged rows, and then every unchanged row seems to move the other way.
"""

from dataclasses import replace

import numpy as np
from scipy.special import chdtrc, ndtri, stdtr

from rulemine.kinds.conditions.moments import (
    mixture_weights,
    moderated_contrasts,
    moderated_variance,
    moments,
    net_values,
    noise_prior,
    typical_df,
)
from rulemine.kinds.conditions.view import ConditionsView

_FEWEST_ROWS = 50  # with fewer, an offset cannot be told from a change
_LEVEL_P_VALUE = 1e-4
_OFFSET_LOG_LIKELIHOOD = 6.0
_EFFECTS = np.array([0, 1.5, 2, 3, 4, 5, 6.5, 8, -1.5, -2, -3, -4, -5, -6.5, -8])  # in standard errors


def sample_offsets(view: ConditionsView) -> np.ndarray:
    """What to subtract from each sample; all zero when nothing shows that the samples differ in level.

    Data that needs no centring is left alone, because centring discards the direction of many weak changes.
    """
    samples = len(view.names)
    if np.isfinite(view.shared(moments).level).sum() < _FEWEST_ROWS:
        return np.zeros(samples)
    within = np.array([_median(row) for row in _residuals(view)])
    levelled = replace(view, values=view.values - within[:, None].astype(np.float32))
    change, error = moderated_contrasts(levelled, levelled.shared(noise_prior))
    measured = levelled.shared(moments).count > 0
    between, needed = np.zeros(len(view.conditions)), _replicates_differ(view)
    for condition in range(1, len(view.conditions)):
        rows = measured[0] & measured[condition]
        if rows.sum() >= _FEWEST_ROWS:
            d, se = change[condition - 1, rows], error[condition - 1, rows]
            between[condition], df = _mode(d, se), typical_df(levelled)
            needed = needed or _fit((d - between[condition]) / se, df) - _fit(d / se, df) > _OFFSET_LOG_LIKELIHOOD
    offsets = within + between[view.labels]
    return offsets - offsets.mean() if needed else np.zeros(samples)


def _residuals(view: ConditionsView) -> np.ndarray:
    m = view.shared(moments)
    return view.shared(net_values) - np.where(m.count > 1, m.mean, np.nan)[view.labels]


def _median(values: np.ndarray) -> float:
    present = values[np.isfinite(values)]
    return float(np.median(present)) if len(present) else 0.0


def _replicates_differ(view: ConditionsView) -> bool:
    """Whether replicates of one condition differ in level by more than their noise explains."""
    scaled = np.nan_to_num(
        np.clip(_residuals(view) / np.sqrt(moderated_variance(view, view.shared(noise_prior))), -2, 2)
    )
    z_squared = scaled.sum(1) ** 2 / np.maximum((scaled**2).sum(1), 1e-12)
    df = max(np.median(view.shared(moments).df), 1)
    return bool(chdtrc(df, z_squared.mean() * df) < _LEVEL_P_VALUE)


def _mode(change: np.ndarray, error: np.ndarray) -> float:
    """The peak of the changes: from the middle of their shortest half, climb a Gaussian kernel."""
    ordered, half = np.sort(change), len(change) // 2
    start = np.argmin(ordered[half:] - ordered[: len(change) - half])
    centre = np.median(ordered[start : start + half + 1])
    width = 1.1 * error * max(1.0, np.quantile(np.abs(change - centre) / error, 0.3) / ndtri(0.65))
    for _ in range(30):
        weight = np.exp(-0.5 * ((change - centre) / width) ** 2) / error
        centre = np.average(change, weights=weight)
    return float(centre)


def _fit(t: np.ndarray, df: float) -> float:
    """The log likelihood of "at least half the rows are unchanged, and the others changed noticeably"."""
    counts, edges = np.histogram(np.clip(ndtri(stdtr(df, t)), -8, 8), bins=80, range=(-8, 8))
    density = np.exp(-0.5 * ((edges[1:] + edges[:-1]) / 2 - _EFFECTS[:, None]) ** 2)
    density = (density + density[0]) / 2
    return float(counts @ np.log(mixture_weights(density, counts, np.ones(len(_EFFECTS))) @ density))
