"""What the design's model says of each row: the quantities that preparation, scorers and the null all build on."""

from dataclasses import dataclass, replace

import numpy as np

from rulemine.kinds.experiments.design import Design
from rulemine.kinds.experiments.linear import LeastSquares, least_squares
from rulemine.kinds.experiments.moments import filled_means, mean_square, moments, row_levels
from rulemine.kinds.experiments.prepared import Prepared


@dataclass(frozen=True)
class Changes:
    """Arrays are `[comparison, object]` or `[object]`."""

    change: np.ndarray  # log2
    unit_variance: np.ndarray  # of the change, per unit of noise
    stand_in: np.ndarray  # whether one side of the comparison has no value
    between: np.ndarray  # the mean square that the comparisons explain: the numerator of an F statistic
    squares: np.ndarray  # of the residuals
    df: np.ndarray
    level: np.ndarray  # the mean of the whole row


def changes(view: Prepared) -> Changes:
    if view.design.plain:
        return _of_means(view)
    fit = view.shared(model_fit)
    if view.design.errors_ignore_blocks:
        return replace(_of_means(net_groups(view)), squares=fit.squares, df=fit.df)
    stand_in = np.zeros(fit.change.shape, bool)
    found = Changes(fit.change, fit.unit_variance, stand_in, fit.between, fit.squares, fit.df, row_levels(view.values))
    return _with_stand_ins(view, found) if view.design.question == "groups" else found


def model_fit(view: Prepared) -> LeastSquares:
    return least_squares(view.values, view.design)


def net_groups(view: Prepared) -> Prepared:
    """The compared conditions alone, net of the rest of the model: what a scorer of groups works on."""
    # A view that remembered itself would be a cycle, and keep its arrays until the next full collection.
    return view if view.design.plain else view.shared(_net_groups)


def _net_groups(view: Prepared) -> Prepared:
    fit = view.shared(model_fit)
    # The reference's level is the row's; a scorer of groups sees only differences.
    means = np.vstack([np.zeros(view.size), fit.change]) + row_levels(view.values)
    chosen = view.design.in_question
    net = fit.residuals[chosen] + means.astype(np.float32)[view.labels[chosen]]
    undetermined = np.flatnonzero(np.isnan(fit.change).any(0))
    net[:, undetermined] = view.values[:, undetermined][chosen]
    return _as_groups(view, net)


def _as_groups(view: Prepared, values: np.ndarray) -> Prepared:
    """A view of the compared samples with these values, and with no model but their conditions."""
    design, chosen = view.design, np.flatnonzero(view.design.in_question)
    groups = Design.of_groups(design.conditions[: design.compared], design.labels[chosen])
    return replace(view, values=values, names=tuple(view.names[i] for i in chosen), design=groups)


def _of_means(view: Prepared) -> Changes:
    """The closed form of the fit, where the model is the conditions' means."""
    groups, (mean, weight) = view.shared(moments), filled_means(view)
    empty = groups.count == 0
    return Changes(
        change=mean[1:] - mean[0],
        unit_variance=1 / weight[1:] + 1 / weight[0],
        stand_in=empty[1:] | empty[0],
        between=mean_square(mean, weight),
        squares=groups.squares.sum(0),
        df=np.maximum(groups.count - 1, 0).sum(0),
        level=row_levels(view.values),
    )


def _with_stand_ins(view: Prepared, found: Changes) -> Changes:
    """No model can adjust a change from or to a condition without values, so that change is taken as it stands."""
    rows = np.flatnonzero(np.isnan(found.change).any(0) & np.isfinite(found.level))
    if not len(rows):
        return found
    raw = _of_means(_as_groups(view, np.ascontiguousarray(view.values[:, rows][view.design.in_question])))
    change, unit_variance, between = found.change.copy(), found.unit_variance.copy(), found.between.copy()
    stand_in = found.stand_in.copy()
    stand_in[:, rows] = raw.stand_in
    change[:, rows] = np.where(raw.stand_in, raw.change, change[:, rows])
    unit_variance[:, rows] = np.where(raw.stand_in, raw.unit_variance, unit_variance[:, rows])
    between[rows] = np.where(raw.stand_in.any(0), raw.between, between[rows])
    return replace(found, change=change, unit_variance=unit_variance, stand_in=stand_in, between=between)
