"""Each gap gets the value that the rest of its row predicts. A median would break correlations and stand out."""

import numpy as np

from rulemine.compiled import kernel
from rulemine.scorers.family import State
from rulemine.stats.axes import along, is_wide, principal_axes, remaining_variance

_SWEEPS = 10  # the gaps of one row predict each other, and have settled by then
_WIDE_SWEEPS = 3  # fewer, because the many known values outweigh the gaps
_LEAST_RIDGE = 0.03  # of a standardised variance: no direction is magnified more than about six times


def ridge(points: np.ndarray) -> float:
    """What to add to each variance before inverting a covariance: more when rows are few for the coordinates."""
    return _LEAST_RIDGE + points.shape[1] / len(points)


def fit_filling(points: np.ndarray) -> State:
    """Each coordinate's regression on the others; for wide points, the axes that the coordinates share."""
    known = np.nan_to_num(points).astype(float)
    if is_wide(known):
        variances, axes = principal_axes(known)
        noise = remaining_variance(known, variances) + _LEAST_RIDGE
        return {"mean": known.mean(axis=0), "leading": axes, "shared": 1 - noise / np.maximum(variances, noise)}
    covariance = np.atleast_2d(np.cov(known, rowvar=False, bias=True))
    identity = np.eye(len(covariance))
    precision = np.linalg.inv(covariance + ridge(known) * identity)
    return {"mean": known.mean(axis=0), "regression": identity - precision / np.diag(precision)[:, None]}


def fill_gaps(points: np.ndarray, filling: State, limit: float) -> None:
    """Replace each NaN in `points[row, coordinate]` by a value within the limit."""
    if "regression" in filling:
        _regress(points, np.array(filling["mean"], float), np.array(filling["regression"], float), limit)
        return
    rows = np.isnan(points).any(axis=1)
    mean, gaps = np.asarray(filling["mean"], np.float32), np.isnan(points[rows])
    deviations = np.where(gaps, 0, points[rows] - mean)
    for _ in range(_WIDE_SWEEPS):
        deviations = np.where(gaps, along(deviations, filling["leading"], filling["shared"]), deviations)
    points[rows] = np.where(gaps, np.clip(mean + deviations, -limit, limit), points[rows])


@kernel
def _regress(points: np.ndarray, mean: np.ndarray, regression: np.ndarray, limit: float) -> None:
    width = points.shape[1]
    gaps = np.empty(width, np.int64)
    for row in range(len(points)):
        count = 0
        for j in range(width):
            if np.isnan(points[row, j]):
                points[row, j] = mean[j]
                gaps[count] = j
                count += 1
        for _ in range(_SWEEPS):
            for gap in range(count):
                j = gaps[gap]
                predicted = mean[j]
                for other in range(width):
                    predicted += regression[j, other] * (points[row, other] - mean[other])
                points[row, j] = min(max(predicted, -limit), limit)
