"""Families built on the linear model's changes and their errors. They suit every design."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from rulemine.kinds.experiments.changes import changes, moderated_changes
from rulemine.kinds.experiments.families.direction import Comparison
from rulemine.kinds.experiments.noise import noise_prior
from rulemine.kinds.experiments.prepared import Prepared
from rulemine.scorers.family import DIRECTION, Family, Option, State

_LEAST_VARIANCE = 1e-6  # of the typical one, so that a row without noise scores high but finite


def variance_floor(view: Prepared) -> State:
    return {"floor": _LEAST_VARIANCE * np.exp(np.median(view.shared(noise_prior)["log_variance"]))}


def _pooled_variance(view: Prepared) -> np.ndarray:
    fit = view.shared(changes)
    return fit.squares / np.where(fit.df > 0, fit.df, np.nan)


def _pooled_error(view: Prepared) -> np.ndarray:
    return np.sqrt(view.shared(changes).unit_variance * view.shared(_pooled_variance))


class Anova(Family):
    """The F statistic of all the comparisons together."""

    name = "anova"
    kinds = ("conditions",)
    unsigned = True

    def fit(self, view: Prepared, seed: int) -> State:
        return view.shared(variance_floor)

    def score(self, view: Prepared, state: State) -> np.ndarray:
        return view.shared(changes).between / np.maximum(view.shared(_pooled_variance), state["floor"])

    def describe(self, view: Prepared) -> str:
        return f"differ most {view.design.subject}, compared with the scatter of their own replicates"


class MeanDiff(Comparison):
    """The log2 fold change."""

    name = "mean_diff"
    manner = "most on average"
    checkable = True

    def signed(self, view: Prepared, state: State) -> np.ndarray:
        return view.shared(changes).change


class Sam(Comparison):
    """The t statistic with a constant added to its denominator: the `fudge` percentile of all the denominators."""

    name = "sam"
    options: ClassVar[Mapping[str, Option]] = {"direction": DIRECTION, "fudge": Option(50, limits=(0, 100))}
    manner = "most"
    measure = ", by size and steadiness together"

    def fit(self, view: Prepared, seed: int) -> State:
        error = view.shared(_pooled_error)
        error = error[np.isfinite(error)]
        fudge = np.percentile(error, self.settings["fudge"]) if len(error) else 0.0
        return {"fudge": max(fudge, np.sqrt(view.shared(variance_floor)["floor"]))}

    def signed(self, view: Prepared, state: State) -> np.ndarray:
        return view.shared(changes).change / (view.shared(_pooled_error) + state["fudge"])


class ModeratedT(Comparison):
    """The t statistic with each row's variance shrunk towards that of similar rows."""

    name = "moderated_t"
    checkable = True  # against limma's table
    manner = "most clearly"

    def fit(self, view: Prepared, seed: int) -> State:
        return view.shared(noise_prior)

    def signed(self, view: Prepared, state: State) -> np.ndarray:
        change, error = view.shared(moderated_changes, state)
        return change / error


class ModeratedSam(Comparison):
    """The change over its moderated standard error plus the typical one: evidence and size together.

    Adding the typical error makes size count where a row is steady. With `excess`, only the part of the change
    beyond `design.min_change` counts, as in McCarthy and Smyth, "Testing significance relative to a fold-change
    threshold is a TREAT".
    """

    name = "moderated_sam"
    options: ClassVar[Mapping[str, Option]] = {"direction": DIRECTION, "excess": Option(False)}
    manner = "most"
    measure = ", by size and evidence together"

    def fit(self, view: Prepared, seed: int) -> State:
        prior = view.shared(noise_prior)
        error = view.shared(moderated_changes, prior)[1]
        known = error[np.isfinite(error)]
        least = view.design.least_change if self.settings["excess"] else 0.0
        return {"prior": prior, "typical": float(np.median(known)) if len(known) else 0.0, "least": least}

    def score(self, view: Prepared, state: State) -> np.ndarray:
        change, error = view.shared(moderated_changes, state["prior"])
        return np.fmax.reduce((self.directed(change) - state["least"]) / (error + state["typical"]))
