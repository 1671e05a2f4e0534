"""What the design's model says of the values that were measured."""

from dataclasses import dataclass, replace

import numpy as np

from rulemine.kinds.experiments.design import Design
from rulemine.kinds.experiments.linear import LeastSquares, least_squares
from rulemine.kinds.experiments.moments import mean_square, moments, row_levels
from rulemine.kinds.experiments.prepared import Prepared


@dataclass(frozen=True)
class Changes:
    """Arrays are `[comparison, object]` or `[object]`."""

    change: np.ndarray  # log2
    unit_variance: np.ndarray  # of the change, per unit of noise
    unmeasured: np.ndarray  # whether the measured values alone leave the change open
    between: np.ndarray  # the mean square that the comparisons explain: the numerator of an F statistic
    squares: np.ndarray  # of the residuals
    df: np.ndarray
    level: np.ndarray  # the mean of the whole row


def measured_changes(view: Prepared) -> Changes:
    """With the gaps skipped."""
    if view.design.plain:
        return of_means(view, view.shared(moments).mean, view.shared(moments).count)
    fit, level = view.shared(model_fit), row_levels(view.values)
    return Changes(fit.change, fit.unit_variance, np.isnan(fit.change), fit.between, fit.squares, fit.df, level)


def model_fit(view: Prepared) -> LeastSquares:
    return least_squares(view.values, view.design)


def of_means(view: Prepared, mean: np.ndarray, weight: np.ndarray) -> Changes:
    """The closed form of the fit, where the model is the conditions' means. Arrays are `[condition, object]`."""
    groups, (first, second) = view.shared(moments), np.transpose(view.design.sides)
    empty, variance = groups.count == 0, 1 / np.maximum(weight, 1)
    return Changes(
        change=mean[first] - mean[second],
        unit_variance=variance[first] + variance[second],
        unmeasured=empty[first] | empty[second],
        between=mean_square(mean, weight),
        squares=groups.squares.sum(0),
        df=np.maximum(groups.count - 1, 0).sum(0),
        level=row_levels(view.values),
    )


def net_values(view: Prepared, raw: np.ndarray) -> np.ndarray:
    """`[compared sample, object]`, net of the rest of the model. A row with an open change keeps its `raw` values."""
    fit, chosen = view.shared(model_fit), view.design.in_question
    # The reference's level is the row's; a scorer of groups sees only differences.
    means = np.einsum("sa,ai->si", view.design.tested[chosen], fit.effects) + row_levels(view.values)
    net = fit.residuals[chosen] + means.astype(np.float32)
    undetermined = np.flatnonzero(np.isnan(fit.change).any(0))
    net[:, undetermined] = raw[:, undetermined][chosen]
    return net


def as_groups(view: Prepared, values: np.ndarray) -> Prepared:
    """A view of the compared samples with these values, and with no model but their conditions."""
    design, chosen = view.design, np.flatnonzero(view.design.in_question)
    groups = Design.of_groups(design.conditions[: design.compared], design.labels[chosen])
    return replace(view, values=values, names=tuple(view.names[i] for i in chosen), design=groups, detection=None)
