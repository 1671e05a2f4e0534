"""Each row's means and noise per condition: the quantities that preparation, scorers and the null all build on."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import digamma, polygamma

from rulemine.compiled import kernel

if TYPE_CHECKING:
    from rulemine.kinds.conditions.view import ConditionsView

NoisePrior = dict[str, np.ndarray]

_FLOOR_WEIGHT = 1.0  # a condition without any value counts as this many measurements at the detection floor
_STAND_IN_ERROR = 0.1  # the error of a change that rests on a stand-in, relative to the change
_MAX_PRIOR_DF = 200.0  # past this, a row's own variance no longer matters
_ROWS_PER_KNOT = 150
_BLOCK_SWEEPS = 30
_BLOCK_TOLERANCE = 1e-5  # relative to the size of the first sweep's block effects


@dataclass(frozen=True)
class Moments:
    """Arrays are `[condition, object]` or `[object]`. A condition without values has a NaN mean."""

    count: np.ndarray
    mean: np.ndarray
    squares: np.ndarray  # summed squared deviations from the condition's mean
    level: np.ndarray  # the mean of the whole row
    df: np.ndarray  # residual degrees of freedom
    residual: np.ndarray  # `squares`, summed over the conditions


@kernel
def group_moments(values: np.ndarray, labels: np.ndarray, groups: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Count, mean and summed squared deviations of each group of samples, skipping gaps."""
    objects = values.shape[1]
    count, mean, squares = np.zeros((groups, objects)), np.zeros((groups, objects)), np.zeros((groups, objects))
    for sample in range(len(labels)):
        row, n, total = values[sample], count[labels[sample]], mean[labels[sample]]
        for i in range(objects):
            present = row[i] == row[i]
            n[i] += 1.0 if present else 0.0
            total[i] += row[i] if present else 0.0
    for group in range(groups):
        for i in range(objects):
            mean[group, i] /= count[group, i]
    for sample in range(len(labels)):
        row, centre, total = values[sample], mean[labels[sample]], squares[labels[sample]]
        for i in range(objects):
            total[i] += (row[i] - centre[i]) ** 2 if row[i] == row[i] else 0.0
    return count, mean, squares


def net_values(view: ConditionsView) -> np.ndarray:
    """The values less their block effects, which are fitted by least squares together with the conditions."""
    if view.blocks is None:
        return view.values
    net, first = view.values, None
    unsettled = np.ones(view.size, bool)
    for _ in range(_BLOCK_SWEEPS):  # a balanced design without gaps is exact after one sweep
        means = group_moments(net, view.labels, len(view.conditions))[1].astype(np.float32)
        effects = group_moments(net - means[view.labels], view.blocks, view.blocks.max() + 1)[1].astype(np.float32)
        step = np.fmax.reduce(np.abs(effects))
        first = step if first is None else first
        unsettled &= step > _BLOCK_TOLERANCE * first
        if not unsettled.any():
            break
        net = net - (effects * unsettled)[view.blocks]
    return net


@kernel
def _whole_rows(count: np.ndarray, mean: np.ndarray, squares: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each row's level, degrees of freedom and residual."""
    objects = count.shape[1]
    total, level, df, residual = np.zeros(objects), np.zeros(objects), np.zeros(objects), np.zeros(objects)
    for group in range(len(count)):
        n, m, s = count[group], mean[group], squares[group]
        for i in range(objects):
            total[i] += n[i]
            level[i] += n[i] * m[i] if n[i] > 0 else 0.0
            df[i] += n[i] - 1 if n[i] > 0 else 0.0
            residual[i] += s[i]
    for i in range(objects):
        level[i] /= total[i]
    return level, df, residual


def moments(view: ConditionsView) -> Moments:
    count, mean, squares = group_moments(view.shared(net_values), view.labels, len(view.conditions))
    level, df, residual = _whole_rows(count, mean, squares)
    if view.blocks is not None:
        blocks = (group_moments(view.values, view.blocks, view.blocks.max() + 1)[0] > 0).sum(0)
        df = np.maximum(df - blocks + 1, 0)
    return Moments(count, mean, squares, level, df, residual)


def filled_means(view: ConditionsView) -> tuple[np.ndarray, np.ndarray]:
    """Each condition's mean and weight, with a stand-in for a condition that has no value.

    The stand-in lies at the detection floor when another condition always has a value. The more often that one has
    gaps too, the less an empty condition says, and the nearer the stand-in stays to the lowest measured mean.
    """
    m = view.shared(moments)
    empty = m.count == 0
    if not empty.any():
        return m.mean, m.count
    samples = np.bincount(view.labels, minlength=len(view.conditions))[:, None]
    lowest, detected = np.fmin.reduce(m.mean), (m.count / np.maximum(samples, 1)).max(0)
    stand_in = lowest - np.maximum(lowest - view.floor, 0) * detected**2
    return np.where(empty & (samples > 0), stand_in, m.mean), np.where(empty, _FLOOR_WEIGHT, m.count)


def contrasts(view: ConditionsView) -> tuple[np.ndarray, np.ndarray]:
    """Each condition's change from the reference, and the variance of that change per unit of noise."""
    mean, weight = view.shared(filled_means)
    return mean[1:] - mean[0], 1 / weight[1:] + 1 / weight[0]


@kernel
def _mean_square(mean: np.ndarray, weight: np.ndarray) -> np.ndarray:
    groups, objects = mean.shape
    known, mass, total, out = np.zeros(objects), np.zeros(objects), np.zeros(objects), np.zeros(objects)
    for group in range(groups):
        m, w = mean[group], weight[group]
        for i in range(objects):
            known[i] += 1.0 if m[i] == m[i] else 0.0
            mass[i] += w[i] if m[i] == m[i] else 0.0
            total[i] += w[i] * m[i] if m[i] == m[i] else 0.0
    for group in range(groups):
        m, w = mean[group], weight[group]
        for i in range(objects):
            out[i] += w[i] * (m[i] - total[i] / mass[i]) ** 2 if m[i] == m[i] else 0.0
    for i in range(objects):
        out[i] = out[i] / (known[i] - 1) if known[i] > 1 else np.nan
    return out


def between_variance(view: ConditionsView) -> np.ndarray:
    """The mean square between conditions: the numerator of an F statistic."""
    return _mean_square(*view.shared(filled_means))


def noise_prior(view: ConditionsView) -> NoisePrior:
    """Fit a scaled inverse chi-square law to the rows' variances, by the moments of their logarithms.

    This is the prior of Smyth, "Linear models and empirical Bayes methods for assessing differential expression in
    microarray experiments". With `view.trend`, its scale follows the row's level through a few knots.
    """
    m = view.shared(moments)
    usable = (m.df > 0) & (m.residual > 0)
    if usable.sum() < 3:
        spread = np.nan_to_num(view.shared(between_variance)).mean()
        return {"df": np.array(_MAX_PRIOR_DF), "levels": np.zeros(1), "log_variance": np.log([1e-4 * spread or 1.0])}
    order = np.argsort(m.level[usable], kind="stable")
    level, half_df = m.level[usable][order], m.df[usable][order] / 2
    variance = m.residual[usable][order] / (2 * half_df)
    # Rounding leaves near-zero variances, whose logarithms would swamp the fit.
    logs = np.log(np.maximum(variance, 1e-5 * np.median(variance))) - digamma(half_df) + np.log(half_df)
    bins = np.array_split(np.arange(len(level)), np.clip(len(level) // _ROWS_PER_KNOT, 1, 16) if view.trend else 1)
    knots, centre = np.array([[np.median(level[rows]), logs[rows].mean()] for rows in bins]).T
    distinct, repeats = np.unique(half_df, return_counts=True)
    excess = np.mean((logs - np.interp(level, knots, centre)) ** 2) - np.average(
        polygamma(1, distinct), weights=repeats
    )
    candidates = np.geomspace(_MAX_PRIOR_DF, 0.5, 400)
    df = np.interp(excess, polygamma(1, candidates / 2), candidates)
    return {"df": np.array(df), "levels": knots, "log_variance": centre + digamma(df / 2) - np.log(df / 2)}


@kernel
def _broken_line(x: np.ndarray, knots: np.ndarray, heights: np.ndarray) -> np.ndarray:
    """`np.interp`, as a sum over the few segments, which vectorises where a search does not."""
    out = np.full(len(x), heights[0])
    for k in range(len(knots) - 1):
        start, width, rise = knots[k], max(knots[k + 1] - knots[k], 1e-300), heights[k + 1] - heights[k]
        inverse = 1 / width
        for i in range(len(x)):
            part = (x[i] - start) * inverse
            out[i] += rise * (1.0 if part > 1 else part if part > 0 else 0.0)
    return out


def moderated_variance(view: ConditionsView, prior: NoisePrior) -> np.ndarray:
    """Each row's variance, shrunk towards the prior's."""
    m = view.shared(moments)
    expected = np.exp(_broken_line(m.level, prior["levels"], prior["log_variance"]))
    return (prior["df"] * expected + m.residual) / (prior["df"] + m.df)


def moderated_contrasts(view: ConditionsView, prior: NoisePrior) -> tuple[np.ndarray, np.ndarray]:
    """Each condition's change from the reference, and its moderated standard error."""
    change, unit_variance = view.shared(contrasts)
    empty = view.shared(moments).count == 0
    guessed = (empty[1:] | empty[0]) * _STAND_IN_ERROR * change
    return change, np.sqrt(unit_variance * view.shared(moderated_variance, prior) + guessed**2)


def typical_df(view: ConditionsView) -> float:
    """The degrees of freedom of a typical row's moderated t."""
    df = view.shared(moments).df
    return float(view.shared(noise_prior)["df"] + (np.median(df[df > 0]) if df.any() else 0))


def mixture_weights(density: np.ndarray, counts: np.ndarray, start: np.ndarray, steps: int = 200) -> np.ndarray:
    """The mixing weights of `density[component, cell]` that best explain `counts[cell]`, by EM."""
    weights = start / start.sum()
    for _ in range(steps):
        weights = weights * (density @ (counts / (weights @ density))) / counts.sum()
    return weights
