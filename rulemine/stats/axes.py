"""Principal axes: all of them for an ordinary table, and only the leading ones for a wide one."""

import numpy as np

from rulemine.compiled import kernel

WIDE = 200  # coordinates. Beyond this, a few thousand rows estimate a full covariance badly, and at a quadratic cost
LEADING = 32  # axes that stand for a wide covariance; using them costs far less than a search for neighbours
_SPARE_AXES = 16  # iterated along with the wanted ones, which then converge sooner
_ITERATIONS = 4  # enough for any axis that stands out from the noise


def principal_axes(points: np.ndarray, wanted: int = LEADING) -> tuple[np.ndarray, np.ndarray]:
    """The variances along the principal axes of `points[row, coordinate]`, largest first, and the axes as columns.

    Of wide points only the `wanted` leading axes are found, by subspace iteration (Halko, Martinsson and Tropp,
    "Finding Structure with Randomness").
    """
    if not is_wide(points):
        variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(points, rowvar=False, bias=True)))
        return np.maximum(variances[::-1], 0), axes[:, ::-1]
    centred = points - points.mean(axis=0, dtype=float)
    basis = np.random.default_rng(0).standard_normal((points.shape[1], wanted + _SPARE_AXES))
    for _ in range(_ITERATIONS):
        basis = np.linalg.qr(centred.T @ (centred @ basis)).Q
    _, lengths, rotation = np.linalg.svd(centred @ basis, full_matrices=False)
    return lengths[:wanted] ** 2 / len(points), basis @ rotation[:wanted].T


def is_wide(points: np.ndarray) -> bool:
    return points.shape[1] > WIDE


def remaining_variance(points: np.ndarray, leading: np.ndarray) -> float:
    """The mean variance along the axes that are not among those with the `leading` variances."""
    total = points.var(axis=0, dtype=float).sum()
    return float(max(total - leading.sum(), 0) / (points.shape[1] - len(leading)))


def along(points: np.ndarray, axes: np.ndarray, factors: np.ndarray) -> np.ndarray:
    """The part of each point that lies along the axes, multiplied by each axis's factor."""
    return project(project(points, axes) * np.asarray(factors, np.float32), np.transpose(axes))


def project(points: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """A matrix product in float32 whose rounding, unlike that of BLAS, does not depend on the other rows."""
    return _product(points, np.array(axes, np.float32, order="C"))


@kernel
def _product(points: np.ndarray, axes: np.ndarray) -> np.ndarray:
    projected = np.zeros((len(points), axes.shape[1]), np.float32)
    for row in range(len(points)):
        for j in range(len(axes)):
            value = points[row, j]
            for k in range(axes.shape[1]):
                projected[row, k] += value * axes[j, k]
    return projected
