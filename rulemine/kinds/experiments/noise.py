"""Each row's variance shrunk towards that of similar rows.

This is the model of Smyth, "Linear models and empirical Bayes methods for assessing differential expression in
microarray experiments".
"""

import numpy as np
from scipy.special import digamma, polygamma

from rulemine.kinds.experiments.fit import measured_changes
from rulemine.kinds.experiments.prepared import Prepared

NoisePrior = dict[str, np.ndarray]  # "df", and "log_variance" at each of the "levels"; rule.json holds it as it is

_MOST_DF = 200.0  # past this, a row's own variance no longer matters
_LEAST_DF = 0.5  # the prior then weighs less than one residual
_ROWS_PER_KNOT = 150  # they fix the mean of a log variance to about a tenth
_MOST_KNOTS = 16  # enough for the bend of the trend at low counts
_LEAST_VARIANCE = 1e-5  # of the median. Rounding leaves variances near zero, whose logarithms would swamp the fit
_NOMINAL_NOISE = 1e-4  # of the variance between conditions, where replicates do not differ at all


def noise_prior(view: Prepared) -> NoisePrior:
    """Fit a scaled inverse chi-square law to the rows' variances, by the moments of their logarithms.

    With `view.trend`, its scale follows the row's level through a few knots.
    """
    fit = view.shared(measured_changes)
    usable = (fit.df > 0) & (fit.squares > 0)
    if usable.sum() < 3:
        nominal = _NOMINAL_NOISE * np.nan_to_num(fit.between).mean()
        return {"df": np.array(_MOST_DF), "levels": np.zeros(1), "log_variance": np.log([nominal or 1.0])}
    order = np.argsort(fit.level[usable], kind="stable")
    level, half_df = fit.level[usable][order], fit.df[usable][order] / 2
    variance = fit.squares[usable][order] / (2 * half_df)
    logs = np.log(np.maximum(variance, _LEAST_VARIANCE * np.median(variance))) - digamma(half_df) + np.log(half_df)

    count = np.clip(len(level) // _ROWS_PER_KNOT, 1, _MOST_KNOTS) if view.trend else 1
    bins = np.array_split(np.arange(len(level)), count)
    knots = np.array([np.median(level[rows]) for rows in bins])
    centre = np.array([logs[rows].mean() for rows in bins])

    # What the logarithms scatter by, beyond their own sampling error, is the trigamma of half the prior's df.
    distinct, repeats = np.unique(half_df, return_counts=True)
    sampling = np.average(polygamma(1, distinct), weights=repeats)
    excess = np.mean((logs - np.interp(level, knots, centre)) ** 2) - sampling
    candidates = np.geomspace(_MOST_DF, _LEAST_DF, 400)
    df = np.interp(excess, polygamma(1, candidates / 2), candidates)
    return {"df": np.array(df), "levels": knots, "log_variance": centre + digamma(df / 2) - np.log(df / 2)}


def expected_variance(view: Prepared, prior: NoisePrior) -> np.ndarray:
    """The variance typical of rows at each row's level."""
    level = np.nan_to_num(view.shared(measured_changes).level, nan=-np.inf)
    return np.asarray(np.exp(np.interp(level, prior["levels"], prior["log_variance"])))


def moderated_variance(view: Prepared, prior: NoisePrior) -> np.ndarray:
    fit = view.shared(measured_changes)
    return (prior["df"] * expected_variance(view, prior) + fit.squares) / (prior["df"] + fit.df)


def typical_df(view: Prepared) -> float:
    """The degrees of freedom of a typical row's moderated t."""
    df = view.shared(measured_changes).df
    own = np.median(df[df > 0]) if df.any() else 0
    return float(view.shared(noise_prior)["df"] + own)
