"""The ordinary rows that families learn from, and the space in which distances from them are measured."""

import numpy as np

from rulemine.data.view import TableView
from rulemine.kinds.tables.families.encoding import LIMIT, NUMBER, encode, fit_encoding, sample
from rulemine.kinds.tables.families.gaps import ridge
from rulemine.scorers.family import Option, State
from rulemine.stats.axes import along, is_wide, principal_axes, project, remaining_variance

TRIM = Option(0.1, limits=(0.0, 0.5))
TOLERANCE = 0.5  # under distance 0, coordinates differ when they are more than this many standard deviations apart
OVERALL_SHARE = 0.1  # of a column's variance, taken from all rows: it may be constant among the ordinary ones

MEASURED = {
    0: ", counting the columns that clearly differ",
    1: ", adding up the differences in all columns",
    2: "",
    3: ", with extra weight on large differences",
    4: ", with much extra weight on large differences",
    5: ", going mostly by the largest difference",
}


def sample_points(view: TableView) -> np.ndarray:
    return encode(view.shared(sample), view.shared(fit_encoding))


def ordinary_points(view: TableView, trim: float) -> np.ndarray:
    """The sample without the share `trim` that lies farthest from the typical row.

    Unusual rows that resemble each other would otherwise vouch for each other.
    """
    points = view.shared(sample_points)
    remoteness = np.abs(points).sum(axis=1, dtype=float)
    return points[remoteness <= np.quantile(remoteness, 1 - trim, method="higher")]


def fit_space(view: TableView, trim: float, decorrelate: bool) -> State:
    """Centre and scale by the ordinary rows; `decorrelate` also evens out their spread in every direction."""
    points = view.shared(ordinary_points, trim).astype(float)
    encoding = view.shared(fit_encoding)
    scale = np.sqrt((1 - OVERALL_SHARE) * points.var(axis=0) + OVERALL_SHARE)
    space = {
        "encoding": encoding,
        "centre": points.mean(axis=0),
        "scale": np.where(encoding["roles"] == NUMBER, scale, 1),
    }
    if decorrelate:
        space |= _decorrelation((points - space["centre"]) / space["scale"])
    return space


def place(view: TableView, space: State) -> np.ndarray:
    """The view's rows in a fitted space."""
    return transform(view.shared(encode, space["encoding"]), space)


def transform(points: np.ndarray, space: State) -> np.ndarray:
    points = (points - np.asarray(space["centre"], np.float32)) / np.asarray(space["scale"], np.float32)
    if "axes" in space:
        points = project(points, space["axes"])
    if "leading" in space:
        points -= along(points, space["leading"], space["removed"])
    return np.clip(points, -LIMIT, LIMIT, out=points)


def whitening(points: np.ndarray) -> np.ndarray:
    """The matrix that turns Euclidean distances into Mahalanobis distances."""
    variances, axes = principal_axes(points, points.shape[1])
    # The symmetric root keeps each coordinate near its column, which matters for distances other than 2.
    return (axes / np.sqrt(variances + ridge(points))) @ axes.T


def _decorrelation(points: np.ndarray) -> State:
    """Wide points lose a share of their length along each leading axis, which leaves it as wide as the others."""
    if not is_wide(points):
        return {"axes": whitening(points)}
    variances, axes = principal_axes(points)
    target = remaining_variance(points, variances) + ridge(points)
    return {"leading": axes, "removed": 1 - np.sqrt(target / (variances + ridge(points)))}
