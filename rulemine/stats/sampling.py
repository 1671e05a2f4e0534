"""What a random sample says about the finite set that it was drawn from."""

from bisect import bisect_left

from rulemine.stats.estimates import Interval

_TAIL = 0.05  # on each side of a 90% interval


def count_from_sample(total: int, drawn: int, found: int) -> Interval:
    """How many of `total` objects have a property that `found` of `drawn` random ones had.

    The interval holds every count that the hypergeometric law does not rule out, so it covers at least 90%.
    """
    from scipy.stats import hypergeom  # slow to import, and only runs with verdicts need it

    if drawn == total:
        return Interval(found, found, found)
    possible = range(found, total - (drawn - found) + 1)
    low = bisect_left(possible, True, key=lambda count: hypergeom.sf(found - 1, total, count, drawn) > _TAIL)
    high = bisect_left(possible, True, key=lambda count: hypergeom.cdf(found, total, count, drawn) <= _TAIL)
    return Interval(total * found / drawn, possible[low], possible[high - 1])
