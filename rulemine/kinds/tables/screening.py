"""The columns of a wide table among which a class is sought.

A class that moves several columns correlates them, and one in a single column makes a mode or a tower. The choice
goes by these alone. The null reproduces them, so the chosen columns do not look stranger than its samples do.
"""

import numpy as np

from rulemine.data.view import TableView
from rulemine.engines.conjunctions.towers import find_towers
from rulemine.kinds.tables.modes import column_modes
from rulemine.stats.latent import normal_scores

SCREENED = 120  # columns. The test tries all their pairs, which then costs about as much as the ranking
_GROUP = 6  # columns that are taken together: the most that a conjunction has by default
_MOST_ROWS = 5000  # in which a correlation of 0.07 stands out among a million pairs
_RIDGE = 0.03  # lets a group hold copies of one column


def screen(view: TableView) -> tuple[int, ...]:
    """The positions of the chosen columns. Up to half are suspect ones, or show a class by themselves."""
    towering = {tower.column for tower in find_towers(view)}
    marked = [i for i, name in enumerate(view.names) if name in towering]
    marked += list(column_modes(view))
    suspect = [i for i, column in enumerate(view.columns) if column.suspect is not None]
    if len(suspect) <= SCREENED // 2:  # more say nothing about where to look
        marked = suspect + marked
    chosen = dict.fromkeys(list(dict.fromkeys(marked))[: SCREENED // 2])

    scores = np.array([normal_scores(column).scores for column in view.thinned(_MOST_ROWS).values], np.float32)
    covariance = scores @ scores.T / np.float32(scores.shape[1])
    free = np.ones(len(covariance), bool)
    while len(chosen) < SCREENED:
        group = _closest_group(covariance, free)
        chosen |= dict.fromkeys(group)
        free[group] = False
        # What the group explains is taken out, so that one large block of related columns cannot fill every place.
        within = covariance[np.ix_(group, group)] + np.float32(_RIDGE) * np.eye(len(group), dtype=np.float32)
        covariance -= covariance[:, group] @ np.linalg.solve(within, covariance[group])
    return tuple(sorted(list(chosen)[:SCREENED]))


def _closest_group(covariance: np.ndarray, free: np.ndarray) -> list[int]:
    """The two free columns that vary most together, and one by one those that vary most with the group's sum."""
    strength = np.abs(covariance)
    strength[~free] = -1
    strength[:, ~free] = -1
    np.fill_diagonal(strength, -1)
    group = [int(strength.max(axis=1).argmax())]
    with_sum = covariance[group[0]].copy()
    while len(group) < _GROUP:
        closeness = np.where(free, np.abs(with_sum), -1)
        closeness[group] = -1
        group.append(int(closeness.argmax()))
        with_sum += np.sign(with_sum[group[-1]]) * covariance[group[-1]]
    return group
