"""Dates that stand out: an odd day, a burst, and entities that are new or were dormant."""

import numpy as np
from scipy.special import pdtrc

from rulemine.kinds.ledgers import groups
from rulemine.kinds.ledgers.book import Book
from rulemine.kinds.ledgers.checks.reading import Reading, date, days, flag, surprise_of

_WEEKDAYS = ("Thursday", "Friday", "Saturday", "Sunday", "Monday", "Tuesday", "Wednesday")  # 1970 began on a Thursday
_ODD_SHARE = 1 / 28  # a quarter of an even share of the week
_OWN_CUSTOM = 0.2  # an entity with this share of its other rows on odd days works on them
_WEEK_REACH = 3  # days either side
_LEAST_BURST = 5  # rows in the week, and rows outside it to compare with
_BURST_RATIO = 5.0  # one batch a month already has 4.3 times its share of a week
_NEW_FOR = 180  # days; in a longer ledger, an entity that has billed for half a year is established
_QUARTER = 90  # days of silence after which an entity is dormant
_LEAST_WAIT = 28  # days; a monthly supplier is not new just because the ledger began between two bills
_OPENING = 0.25  # the share of the ledger's time in which its existing entities first appear
_LEAST_DATES = 4  # before a silence, to show a rhythm
_SILENCE_RATIO = 5.0  # times the entity's mean gap; random dates leave such a gap under once in a hundred


def odd_day(book: Book) -> Reading:
    """A day of the week on which the ledger seldom has rows, whichever days its country rests on."""
    weekday = book.day.astype(int) % 7
    on_day, known = groups.total(weekday, book.known), book.known.sum()
    odd = on_day < _ODD_SHARE * known
    same_day = groups.total(groups.codes(book.party, book.day))
    own = (groups.total(book.party, odd) - same_day) / (groups.total(book.party) - same_day + _LEAST_DATES)

    def sentence(row: int) -> str:
        return f"dated a {_WEEKDAYS[weekday[row]]}, a day that has {on_day[row]:,.0f} of {known:,} rows"

    return flag(odd & (own < _OWN_CUSTOM), sentence)


def burst(book: Book) -> Reading:
    """Far more rows in a week than the entity's share of the ledger's traffic while it was active."""
    week = book.near(_WEEK_REACH).size
    others = groups.total(book.party) - week
    first, last = (groups.quantile(book.party, book.day, book.has("date"), share) for share in (0, 1))
    in_week = _rows_between(book, book.day - _WEEK_REACH, book.day + _WEEK_REACH)
    outside = _rows_between(book, np.minimum(first, book.day - _WEEK_REACH), np.maximum(last, book.day + _WEEK_REACH))
    expected = others * in_week / np.maximum(outside - in_week, 1)
    failed = (np.minimum(week, others) >= _LEAST_BURST) & (week >= _BURST_RATIO * np.maximum(expected, 1))
    strength = np.zeros(len(book))
    strength[failed] = surprise_of(pdtrc(week[failed] - 2, expected[failed]))

    def sentence(row: int) -> str:
        usual = f"about {expected[row]:,.0f}" if expected[row] >= 1 else "under 1"
        return f"one of {week[row]:,} rows of {book.who(row)} within a week, where {usual} would be usual"

    return Reading(np.where(failed, week, np.nan), strength, sentence)


def new_entity(book: Book) -> Reading:
    first = groups.quantile(book.party, book.day, book.has("date"), 0)
    known = book.day[book.known] if book.known.any() else book.day
    # Not the very first date, which is often a stray one from an earlier period.
    start, end = np.quantile(known, [0.01, 0.99])
    late = first - start >= max(_LEAST_WAIT, _OPENING * (end - start))

    def sentence(row: int) -> str:
        return f"{book.who(row)} first appears on {date(first[row])}"

    return flag(late & (book.day - first <= _NEW_FOR), sentence)


def dormant(book: Book) -> Reading:
    """The rows of the day on which an entity with a rhythm ends a long silence."""
    visit = groups.codes(book.party, book.day)  # numbered in the order of their first rows, and so of their dates
    opens = groups.firsts(visit)
    party, day = book.party[opens], book.day[opens]
    before, _ = groups.neighbours(party)
    earlier = groups.places(party)
    silence = np.where(before >= 0, day - day[before], 0)
    mean_gap = (day[before] - groups.quantile(party, day, ~np.isnan(day), 0)) / np.maximum(earlier - 1, 1)
    failed = (earlier >= _LEAST_DATES) & (silence >= np.maximum(_QUARTER, _SILENCE_RATIO * mean_gap))

    def sentence(row: int) -> str:
        return f"{book.who(row)} had no row for the {days(silence[visit[row]])} before"

    return Reading(np.where(failed, silence, np.nan)[visit], np.where(failed, np.inf, 0)[visit], sentence)


def _rows_between(book: Book, first: np.ndarray, last: np.ndarray) -> np.ndarray:
    return np.searchsorted(book.day, last, "right") - np.searchsorted(book.day, first)
