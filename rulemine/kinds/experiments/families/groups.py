"""Families that treat each condition's samples by themselves: their own variance, and their own gaps."""

import numpy as np

from rulemine.kinds.experiments.changes import net_groups
from rulemine.kinds.experiments.families.direction import Comparison, OfGroups
from rulemine.kinds.experiments.families.means import variance_floor
from rulemine.kinds.experiments.moments import moments
from rulemine.kinds.experiments.prepared import Prepared
from rulemine.scorers.family import State


def _welch_t(view: Prepared, state: State) -> np.ndarray:
    groups = view.shared(moments)
    count = np.where(groups.count > 1, groups.count, np.nan)
    squared_error = groups.squares / (count * (count - 1))
    variance = np.maximum(squared_error[1:] + squared_error[0], state["floor"])
    return (groups.mean[1:] - groups.mean[0]) / np.sqrt(variance)


class Welch(OfGroups, Comparison):
    """The t statistic with a variance for each condition. It needs two values in both."""

    name = "welch"
    manner = "most"
    measure = ", compared with the scatter within each condition"

    def fit(self, view: Prepared, seed: int) -> State:
        return view.shared(variance_floor)

    def signed(self, view: Prepared, state: State) -> np.ndarray:
        return net_groups(view).shared(_welch_t, state)


class Presence(OfGroups, Comparison):
    """The z statistic for the share of samples that have a value at all."""

    name = "presence"
    manner = "most"
    measure = " in how often they are detected"

    def signed(self, view: Prepared, state: State) -> np.ndarray:
        groups = net_groups(view)
        present = groups.shared(moments).count
        samples = np.bincount(groups.labels, minlength=len(groups.conditions))[:, None]
        with np.errstate(invalid="ignore", divide="ignore"):
            share, both = present / samples, (present[1:] + present[0]) / (samples[1:] + samples[0])
            z = (share[1:] - share[0]) / np.sqrt(both * (1 - both) * (1 / samples[1:] + 1 / samples[0]))
        return np.where(both == 1, 0.0, z)
