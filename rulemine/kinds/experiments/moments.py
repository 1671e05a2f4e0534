"""Each row's mean and scatter in each condition."""

from dataclasses import dataclass

import numpy as np

from rulemine.compiled import kernel
from rulemine.kinds.experiments.prepared import Prepared


@dataclass(frozen=True)
class Moments:
    """Arrays are `[condition, object]`. A condition without values has a NaN mean."""

    count: np.ndarray
    mean: np.ndarray
    squares: np.ndarray  # summed squared deviations from the condition's mean


def group_moments(values: np.ndarray, labels: np.ndarray, groups: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Count, mean and summed squared deviations of each group of samples, skipping gaps."""
    count, mean, squares = np.zeros((3, groups, values.shape[1]))
    _add_moments(values, labels, count, mean, squares)
    return count, mean, squares


@kernel
def _add_moments(
    values: np.ndarray, labels: np.ndarray, count: np.ndarray, mean: np.ndarray, squares: np.ndarray
) -> None:
    groups, objects = mean.shape
    for sample in range(len(labels)):
        row, n, total = values[sample], count[labels[sample]], mean[labels[sample]]
        for i in range(objects):
            present = row[i] == row[i]
            n[i] += 1.0 if present else 0.0
            total[i] += row[i] if present else 0.0
    for group in range(groups):
        for i in range(objects):
            mean[group, i] /= count[group, i]
    for sample in range(len(labels)):
        row, centre, total = values[sample], mean[labels[sample]], squares[labels[sample]]
        for i in range(objects):
            total[i] += (row[i] - centre[i]) ** 2 if row[i] == row[i] else 0.0


def moments(view: Prepared) -> Moments:
    """Of the values as they are, whatever else the design holds."""
    return Moments(*group_moments(view.values, view.labels, len(view.conditions)))


@np.errstate(invalid="ignore")
def row_levels(values: np.ndarray) -> np.ndarray:
    """The mean of each object's values."""
    known = ~np.isnan(values)
    return np.asarray(values.sum(0, dtype=float, where=known) / known.sum(0))


@np.errstate(invalid="ignore", divide="ignore")
def mean_square(mean: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """The mean square between the conditions that have a mean: the numerator of an F statistic."""
    known = ~np.isnan(mean)
    mean, weight = np.where(known, mean, 0), np.where(known, weight, 0)
    overall, freedom = (weight * mean).sum(0) / weight.sum(0), known.sum(0) - 1
    return np.where(freedom > 0, (weight * (mean - overall) ** 2).sum(0) / freedom, np.nan)
