"""Families built on each condition's mean and variance."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from rulemine.kinds.conditions.families.direction import Comparison, all_conditions
from rulemine.kinds.conditions.moments import between_variance, contrasts, moderated_contrasts, moments, noise_prior
from rulemine.kinds.conditions.view import ConditionsView
from rulemine.pool.family import DIRECTION, Family, Option, State

_LEAST_VARIANCE = 1e-6  # of the typical one, so that a row without noise scores high but finite


def _variance_floor(view: ConditionsView) -> State:
    return {"floor": _LEAST_VARIANCE * np.exp(np.median(view.shared(noise_prior)["log_variance"]))}


def _pooled_variance(view: ConditionsView) -> np.ndarray:
    m = view.shared(moments)
    return m.residual / np.where(m.df > 0, m.df, np.nan)


def _pooled_error(view: ConditionsView) -> np.ndarray:
    return np.sqrt(view.shared(contrasts)[1] * view.shared(_pooled_variance))


class Anova(Family):
    """The one-way F statistic."""

    name = "anova"
    kinds = ("conditions",)
    unsigned = True

    def fit(self, view: ConditionsView, seed: int) -> State:
        return view.shared(_variance_floor)

    def score(self, view: ConditionsView, state: State) -> np.ndarray:
        return view.shared(between_variance) / np.maximum(view.shared(_pooled_variance), state["floor"])

    def describe(self, view: ConditionsView) -> str:
        return f"differ most between {all_conditions(view)}, compared with the scatter of their own replicates"


class MeanDiff(Comparison):
    """The difference of the means: the log2 fold change."""

    name = "mean_diff"
    manner = "most on average"
    checkable = True

    def signed(self, view: ConditionsView, state: State) -> np.ndarray:
        return view.shared(contrasts)[0]


class Sam(Comparison):
    """The t statistic with a constant added to its denominator: the `fudge` percentile of all the denominators."""

    name = "sam"
    options: ClassVar[Mapping[str, Option]] = {"direction": DIRECTION, "fudge": Option(50, limits=(0, 100))}
    manner = "most"
    measure = ", by size and steadiness together"

    def fit(self, view: ConditionsView, seed: int) -> State:
        error = view.shared(_pooled_error)
        error = error[np.isfinite(error)]
        fudge = np.percentile(error, self.settings["fudge"]) if len(error) else 0.0
        return {"fudge": max(fudge, np.sqrt(view.shared(_variance_floor)["floor"]))}

    def signed(self, view: ConditionsView, state: State) -> np.ndarray:
        return view.shared(contrasts)[0] / (view.shared(_pooled_error) + state["fudge"])


def _welch_t(view: ConditionsView, state: State) -> np.ndarray:
    m = view.shared(moments)
    count = np.where(m.count > 1, m.count, np.nan)
    squared_error = m.squares / (count * (count - 1))
    return (m.mean[1:] - m.mean[0]) / np.sqrt(np.maximum(squared_error[1:] + squared_error[0], state["floor"]))


class Welch(Comparison):
    """The t statistic with a variance for each condition. It needs two values in both."""

    name = "welch"
    manner = "most"
    measure = ", compared with the scatter within each condition"

    def fit(self, view: ConditionsView, seed: int) -> State:
        return view.shared(_variance_floor)

    def signed(self, view: ConditionsView, state: State) -> np.ndarray:
        return view.shared(_welch_t, state)


class ModeratedT(Comparison):
    """The t statistic with each row's variance shrunk towards that of similar rows."""

    name = "moderated_t"
    manner = "most clearly"

    def fit(self, view: ConditionsView, seed: int) -> State:
        return view.shared(noise_prior)

    def signed(self, view: ConditionsView, state: State) -> np.ndarray:
        change, error = view.shared(moderated_contrasts, state)
        return change / error


class Presence(Comparison):
    """The z statistic for the share of samples that have a value at all."""

    name = "presence"
    manner = "most"
    measure = " in how often they are detected"

    def signed(self, view: ConditionsView, state: State) -> np.ndarray:
        present = view.shared(moments).count
        samples = np.bincount(view.labels, minlength=len(view.conditions))[:, None]
        with np.errstate(invalid="ignore", divide="ignore"):
            share, both = present / samples, (present[1:] + present[0]) / (samples[1:] + samples[0])
            z = (share[1:] - share[0]) / np.sqrt(both * (1 - both) * (1 / samples[1:] + 1 / samples[0]))
        return np.where(both == 1, 0.0, z)
