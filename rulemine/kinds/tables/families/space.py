"""The ordinary rows that families learn from, and the space in which distances from them are measured."""

import numpy as np

from rulemine.compiled import kernel
from rulemine.data.view import TableView
from rulemine.kinds.tables.families.encoding import LIMIT, NUMBER, encode, fit_encoding, ridge, sample
from rulemine.pool.family import Option, State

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


def sample_points(view: TableView, seed: int) -> np.ndarray:
    return encode(view.shared(sample, seed), view.shared(fit_encoding, seed))


def ordinary_points(view: TableView, seed: int, trim: float) -> np.ndarray:
    """The sample without the share `trim` that lies farthest from the typical row.

    Unusual rows that resemble each other would otherwise vouch for each other.
    """
    points = view.shared(sample_points, seed)
    remoteness = np.abs(points).sum(axis=1, dtype=float)
    return points[remoteness <= np.quantile(remoteness, 1 - trim, method="higher")]


def fit_space(view: TableView, seed: int, trim: float, decorrelate: bool) -> State:
    """Centre and scale by the ordinary rows; `decorrelate` also evens out their spread in every direction."""
    points = view.shared(ordinary_points, seed, trim).astype(float)
    encoding = view.shared(fit_encoding, seed)
    scale = np.sqrt((1 - OVERALL_SHARE) * points.var(axis=0) + OVERALL_SHARE)
    space = {
        "encoding": encoding,
        "centre": points.mean(axis=0),
        "scale": np.where(encoding["roles"] == NUMBER, scale, 1),
    }
    if decorrelate:
        space["axes"] = whitening((points - space["centre"]) / space["scale"])
    return space


def place(view: TableView, space: State) -> np.ndarray:
    """The view's rows in a fitted space."""
    return transform(view.shared(encode, space["encoding"]), space)


def transform(points: np.ndarray, space: State) -> np.ndarray:
    points = (points - np.asarray(space["centre"], np.float32)) / np.asarray(space["scale"], np.float32)
    if "axes" in space:
        points = _project(points, np.array(space["axes"], np.float32, order="C"))
    return np.clip(points, -LIMIT, LIMIT, out=points)


def principal_axes(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The variances along the principal axes, largest first, and the axes as columns."""
    variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(points, rowvar=False, bias=True)))
    return np.maximum(variances[::-1], 0), axes[:, ::-1]


def whitening(points: np.ndarray) -> np.ndarray:
    """The matrix that turns Euclidean distances into Mahalanobis distances."""
    variances, axes = principal_axes(points)
    # The symmetric root keeps each coordinate near its column, which matters for distances other than 2.
    return (axes / np.sqrt(variances + ridge(points))) @ axes.T


@kernel
def _project(points: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """A matrix product whose rounding, unlike that of BLAS, does not depend on the other rows."""
    projected = np.zeros((len(points), axes.shape[1]), np.float32)
    for row in range(len(points)):
        for j in range(len(axes)):
            value = points[row, j]
            for k in range(axes.shape[1]):
                projected[row, k] += value * axes[j, k]
    return projected
