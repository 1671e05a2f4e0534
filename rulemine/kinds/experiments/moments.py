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


@kernel
def group_moments(values: np.ndarray, labels: np.ndarray, groups: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Count, mean and summed squared deviations of each group of samples, skipping gaps."""
    objects = values.shape[1]
    count, mean, squares = np.zeros((groups, objects)), np.zeros((groups, objects)), np.zeros((groups, objects))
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
    return count, mean, squares


def moments(view: Prepared) -> Moments:
    """Of the values as they are, whatever else the design holds."""
    return Moments(*group_moments(view.values, view.labels, len(view.conditions)))


@kernel
def row_levels(values: np.ndarray) -> np.ndarray:
    """The mean of each object's values."""
    count, total = np.zeros(values.shape[1]), np.zeros(values.shape[1])
    for row in values:
        for i in range(len(row)):
            count[i] += 1.0 if row[i] == row[i] else 0.0
            total[i] += row[i] if row[i] == row[i] else 0.0
    return total / count


@kernel
def mean_square(mean: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """The mean square between the conditions that have a mean: the numerator of an F statistic."""
    groups, objects = mean.shape
    known, mass, total, out = np.zeros(objects), np.zeros(objects), np.zeros(objects), np.zeros(objects)
    for group in range(groups):
        m, w = mean[group], weight[group]
        for i in range(objects):
            known[i] += 1.0 if m[i] == m[i] else 0.0
            mass[i] += w[i] if m[i] == m[i] else 0.0
            total[i] += w[i] * m[i] if m[i] == m[i] else 0.0
    for group in range(groups):
        m, w = mean[group], weight[group]
        for i in range(objects):
            out[i] += w[i] * (m[i] - total[i] / mass[i]) ** 2 if m[i] == m[i] else 0.0
    for i in range(objects):
        out[i] = out[i] / (known[i] - 1) if known[i] > 1 else np.nan
    return out
