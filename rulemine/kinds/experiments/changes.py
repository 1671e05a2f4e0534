"""Each row's changes, from its values and its gaps: the quantities that scorers and the null build on."""

from dataclasses import replace

import numpy as np
from scipy.special import stdtr

from rulemine.kinds.experiments.detection import Gaps
from rulemine.kinds.experiments.fit import Changes, as_groups, measured_changes, net_values
from rulemine.kinds.experiments.linear import least_squares
from rulemine.kinds.experiments.noise import NoisePrior, moderated_variance, noise_prior
from rulemine.kinds.experiments.prepared import Prepared
from rulemine.kinds.experiments.released import STAND_IN_ERROR, released_changes

_LEAST_WEIGHT = 1e-6  # of a gap, in measurements; the fit takes a lighter column for none


def changes(view: Prepared) -> Changes:
    """A gap enters the fit as an uncertain value. The noise is still that of the measured values alone."""
    if view.floor is not None:
        return released_changes(view)
    found = view.shared(measured_changes)
    if view.detection is None:
        return found
    gaps = view.shared(_gaps)
    noise = view.shared(moderated_variance, view.detection.noise)[gaps.rows]
    weights = np.maximum(noise / (gaps.variance + noise), _LEAST_WEIGHT)
    fit = least_squares(gaps.values, view.design, weights)
    change, unit_variance, between = found.change.copy(), found.unit_variance.copy(), found.between.copy()
    change[:, gaps.rows], unit_variance[:, gaps.rows], between[gaps.rows] = fit.change, fit.unit_variance, fit.between
    return replace(found, change=change, unit_variance=unit_variance, between=between)


def moderated_changes(view: Prepared, prior: NoisePrior) -> tuple[np.ndarray, np.ndarray]:
    """`[comparison, object]`: the change, and its moderated standard error."""
    fit = view.shared(changes)
    variance = fit.unit_variance * view.shared(moderated_variance, prior)
    if view.floor is not None:
        variance[fit.unmeasured] += (STAND_IN_ERROR * fit.change[fit.unmeasured]) ** 2
    return fit.change, np.sqrt(variance)


def t_tests(view: Prepared) -> np.ndarray:
    """`[comparison, object]`: the two-sided p-value of the moderated t."""
    prior = view.shared(noise_prior)
    change, error = view.shared(moderated_changes, prior)
    return np.asarray(2 * stdtr(prior["df"] + view.shared(changes).df, -np.abs(change / error)))


def clearest_changes(view: Prepared) -> tuple[np.ndarray, np.ndarray]:
    """Each row's change in its clearest comparison, NaN if that rests on gaps alone; and its p-value."""
    fit, p_values = view.shared(changes), view.shared(t_tests)
    clearest = np.argmin(np.nan_to_num(p_values, nan=2), axis=0), np.arange(view.size)
    return np.where(fit.unmeasured, np.nan, fit.change)[clearest], p_values[clearest]


def adjusted(p_values: np.ndarray) -> np.ndarray:
    """The q-values of Benjamini and Hochberg, "Controlling the false discovery rate". NaN is no test.

    >>> adjusted(np.array([0.01, np.nan, 0.04, 0.03]))
    array([0.03,  nan, 0.04, 0.04])
    """
    tests, q_values = int(np.isfinite(p_values).sum()), np.full(len(p_values), np.nan)
    order = np.argsort(p_values)[:tests][::-1]
    q_values[order] = np.minimum.accumulate(p_values[order] * tests / np.arange(tests, 0, -1))
    return q_values


def net_groups(view: Prepared) -> Prepared:
    """The compared conditions alone, net of the rest of the model: what a scorer of groups works on."""
    # A view that remembered itself would be a cycle, and keep its arrays until the next full collection.
    return view if view.design.plain and view.detection is None else view.shared(_net_groups)


def filled(view: Prepared) -> np.ndarray:
    """The values, with its likely level in each sample of a condition that has none."""
    if view.detection is None:
        return view.values
    gaps, values = view.shared(_gaps), view.values.copy()
    values[:, gaps.rows] = np.where(gaps.alone, gaps.values, values[:, gaps.rows])
    return values


def _net_groups(view: Prepared) -> Prepared:
    return as_groups(view, filled(view) if view.design.plain else net_values(view, filled(view)))


def _gaps(view: Prepared) -> Gaps:
    assert view.detection is not None
    return view.detection.gaps(view.values, view.design.cells)
