"""Families that treat each condition's samples by themselves: their own variance, and their own gaps."""

import numpy as np

from rulemine.kinds.experiments.changes import net_groups
from rulemine.kinds.experiments.families.direction import Comparison, OfGroups
from rulemine.kinds.experiments.families.means import variance_floor
from rulemine.kinds.experiments.moments import moments
from rulemine.kinds.experiments.prepared import Prepared
from rulemine.scorers.family import State


def _welch_t(view: Prepared, state: State) -> np.ndarray:
    groups, (first, second) = net_groups(view).shared(moments), np.transpose(view.design.sides)
    count = np.where(groups.count > 1, groups.count, np.nan)
    squared_error = groups.squares / (count * (count - 1))
    variance = np.maximum(squared_error[first] + squared_error[second], state["floor"])
    return (groups.mean[first] - groups.mean[second]) / np.sqrt(variance)


class Welch(OfGroups, Comparison):
    """The t statistic with a variance for each condition. It needs two values in both."""

    name = "welch"
    manner = "most"
    measure = ", compared with the scatter within each condition"

    def fit(self, view: Prepared, seed: int) -> State:
        return view.shared(variance_floor)

    def signed(self, view: Prepared, state: State) -> np.ndarray:
        return view.shared(_welch_t, state)


class Presence(OfGroups, Comparison):
    """The z statistic for the share of samples that have a value at all."""

    name = "presence"
    manner = "most"
    measure = " in how often they are detected"

    def signed(self, view: Prepared, state: State) -> np.ndarray:
        present, (a, b) = view.shared(moments).count, np.transpose(view.design.sides)
        samples = np.bincount(view.labels, minlength=len(view.conditions))[:, None]
        with np.errstate(invalid="ignore", divide="ignore"):
            share, both = present / samples, (present[a] + present[b]) / (samples[a] + samples[b])
            z = (share[a] - share[b]) / np.sqrt(both * (1 - both) * (1 / samples[a] + 1 / samples[b]))
        return np.where(both == 1, 0.0, z)
