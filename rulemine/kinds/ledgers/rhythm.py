"""Standing payments, such as a rent: one amount at even steps, and the payments that fall between those steps."""

from typing import NamedTuple

import numpy as np

from rulemine.kinds.ledgers import groups

_PERIODS = np.array([7, 14.5, 30.4, 61, 91.3])  # days: a week, a fortnight, and one, two and three months
_SLACK = 0.2  # of the period: a month has 28 to 31 days, and a weekend moves either end
_AT_ONCE = 3  # days within which payments are on one beat
_LEAST_STEPS = 2  # twice may be a mistake, and three times is an arrangement
_MOSTLY = 0.6  # of the steps are even, which leaves room for some that are late, missed or doubled
_LEAST_SPAN = 56  # days, or half the ledger. Weekly payment runs give any repeats even steps for a while
_DUE = 0.7  # of the period: from then on, a payment is the next one come early


class Rhythm(NamedTuple):
    """For each row."""

    period: np.ndarray  # in days; 0 where its group has no rhythm
    even_steps: np.ndarray  # of its group
    span: np.ndarray  # the days from its group's first payment to its last
    extra: np.ndarray  # whether it is one more than the rhythm calls for

    @property
    def on_beat(self) -> np.ndarray:
        return (self.period > 0) & ~self.extra


def rhythm_of(group: np.ndarray, day: np.ndarray) -> Rhythm:
    """The rows are in the order of their dates."""
    found = Rhythm(np.zeros(len(day)), np.zeros(len(day)), np.zeros(len(day)), np.zeros(len(day), bool))
    dated = ~np.isnan(day)
    rows = np.flatnonzero(dated & (groups.total(group, dated) > _LEAST_STEPS))
    if not len(rows):
        return found
    least_span = min(_LEAST_SPAN, np.ptp(day[dated]) / 2)
    rows = rows[np.argsort(group[rows], kind="stable")]
    own, day = groups.codes(group[rows]), day[rows]
    step = np.where(groups.firsts(own), np.nan, np.diff(day, prepend=np.nan))
    stepped = step > _AT_ONCE
    usual = np.nan_to_num(groups.median(own, step, stepped))
    period = _PERIODS[np.abs(usual[:, None] / _PERIODS - 1).argmin(1)]
    even = groups.total(own, np.abs(step - period) <= _SLACK * period)
    span = groups.total(own, np.nan_to_num(step))
    standing = (even >= np.maximum(_LEAST_STEPS, _MOSTLY * groups.total(own, stepped))) & (span >= least_span)
    # Two flats at one rent are paid together. The lower quartile is not moved by a rent that is often paid twice.
    beat = np.cumsum(~(step <= _AT_ONCE)) - 1
    at_once = groups.quantile(own, groups.total(beat), groups.firsts(beat), 0.25)
    found.period[rows], found.even_steps[rows], found.span[rows] = period * standing, even, span
    early = standing & (step < _DUE * period)
    starts = np.r_[np.flatnonzero(groups.firsts(own)), len(rows)]
    for series in np.unique(own[early]):
        start, stop = starts[series : series + 2]
        found.extra[rows[start:stop]] = _extra(day[start:stop].tolist(), period[start], int(at_once[start]))
    return found


def _extra(days: list[float], period: float, at_once: int) -> list[bool]:
    """A payment that comes early is no extra one if it makes up for a gap before it, or if one follows it.

    >>> _extra([0, 30, 32, 60, 120, 120, 150], 30, 1)
    [False, False, True, False, False, False, False]
    """
    kept: list[float] = []
    extra = []
    for place, day in enumerate(days):
        due = len(kept) < at_once or day - kept[-at_once] >= _DUE * period
        late = len(kept) >= 2 * at_once and day - kept[-2 * at_once] >= (1 + _DUE) * period
        ahead = not due and place + 1 < len(days) and days[place + 1] - kept[-1] >= (1 + _DUE) * period
        extra.append(not (due or late or ahead))
        if not extra[-1]:
            kept.append(day if due or late else kept[-1] + period)
    return extra
