"""The changes on which rules of formats 1 and 2 were cut, so that they go on selecting the same rows. No run uses it.

A condition without values has a stand-in, with the weight of one measurement.
"""

from dataclasses import replace

import numpy as np

from rulemine.kinds.experiments.fit import Changes, as_groups, measured_changes, net_values, of_means
from rulemine.kinds.experiments.moments import moments
from rulemine.kinds.experiments.prepared import Prepared

STAND_IN_ERROR = 0.1  # of a change that rests on a stand-in


def released_changes(view: Prepared) -> Changes:
    if view.design.plain:
        return _with_stand_ins(view)
    found = view.shared(measured_changes)
    if view.design.errors_ignore_blocks:
        net = _with_stand_ins(as_groups(view, net_values(view, view.values)))
        return replace(net, squares=found.squares, df=found.df)
    if view.design.question != "groups":
        return found
    raw = _with_stand_ins(as_groups(view, view.values[view.design.in_question]))
    return replace(
        found,
        change=np.where(raw.unmeasured, raw.change, found.change),
        unit_variance=np.where(raw.unmeasured, raw.unit_variance, found.unit_variance),
        unmeasured=raw.unmeasured,
        between=np.where(raw.unmeasured.any(0), raw.between, found.between),
    )


def _with_stand_ins(view: Prepared) -> Changes:
    """The stand-in lies at the floor when another condition always has a value, and else nearer the lowest mean."""
    groups, samples = view.shared(moments), np.bincount(view.labels, minlength=len(view.conditions))[:, None]
    lowest, detected = np.fmin.reduce(groups.mean), (groups.count / np.maximum(samples, 1)).max(0)
    stand_in = lowest - np.maximum(lowest - view.floor, 0) * detected**2
    return of_means(view, np.where((groups.count == 0) & (samples > 0), stand_in, groups.mean), groups.count.clip(1))
