"""A few values that lie further beyond the rest than even a heavy tail would put them."""

import numpy as np

_MOST_VALUES = 50  # more than this are a mode, if they belong together
_LARGEST_SHARE = 0.1  # of the values; more would be no exceptions
_TAIL_VALUES = 50  # below the leap, that say how heavy the tail is: with more, the bulk's shape would say it
_FEWEST_TAIL_VALUES = 10  # a flag, or a column that is nearly always zero, has no tail to go by
_LEAST_HEAVINESS = 1 / 3  # ties at the end of a coded column would otherwise make any step a leap
_LEAST_LEAP = 3  # times as far from the median. A smaller step is seldom news, however many values take it


def beyond_leap(values: np.ndarray, level: float) -> np.ndarray:
    """The positions of the highest values, if a leap that is significant at about this level parts them from the rest.

    In a Pareto tail, the k-th step down from the top is on a log scale exponential, with a mean of 1/k times the
    tail's heaviness (Hill, "A Simple General Approach to Inference About the Tail of a Distribution"). The heaviness
    is taken from the steps that follow, which gives an F test. Lighter tails only make it cautious.
    """
    known, nobody = values[np.isfinite(values)], np.empty(0, int)
    if not len(known):
        return nobody
    middle, lowest = (len(known) - 1) // 2, max(len(known) - _MOST_VALUES - _TAIL_VALUES - 1, 0)
    median = np.partition(known, middle)[middle]
    highest = np.sort(np.partition(known, lowest)[lowest:])[::-1]
    distances = highest / 2 - median / 2  # halves cannot overflow
    leaps = -np.diff(np.log(distances[distances > 0]))
    scaled = leaps * np.arange(1, len(leaps) + 1)
    most = min(_MOST_VALUES, int(_LARGEST_SHARE * len(known)), len(leaps) - _FEWEST_TAIL_VALUES)
    counts = np.flatnonzero(leaps[: max(most, 0)] >= np.log(_LEAST_LEAP)) + 1
    for count in counts[::-1]:
        tail = scaled[count : count + _TAIL_VALUES]
        heaviness = max(tail.mean(), _LEAST_HEAVINESS)
        p_value = (1 + scaled[count - 1] / (len(tail) * heaviness)) ** -len(tail)
        if p_value < level / count:  # larger counts share a level, since any of them might have been tried
            return np.flatnonzero(values >= highest[count - 1])
    return nobody
