"""Amounts that seem to avoid an approval limit: by staying just under it, or by being split."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
from scipy.special import bdtrc

from rulemine.kinds.ledgers import groups
from rulemine.kinds.ledgers.book import Book
from rulemine.kinds.ledgers.checks.reading import Reading, date, flag, money, surprise_of

_JUST_UNDER = 0.95  # of the limit
# The least size of a part, as a share of the limit, and the most parts. Nobody who avoids a limit cuts a purchase into
# many small parts: that is a busy week.
_SHAPES = ((0.8, np.inf), (0.25, 5))
_REACHES = (0, 2)  # days between parts: the same day, or near enough to be one purchase
_CUSTOMARY = 0.05  # parts that the entity's ordinary traffic makes likelier than this are not reported
_MOST_CITED = 3


@dataclass(frozen=True)
class _Split:
    """One way to look for parts."""

    limit: float
    most: float
    part: np.ndarray
    windows: groups.Windows

    def members(self, row: int) -> np.ndarray:
        """The parts near a row. It takes no longer where they are many."""
        parts, before = self._parts
        return parts[before[self.windows.start[row]] : before[self.windows.stop[row]]]

    @cached_property
    def _parts(self) -> tuple[np.ndarray, np.ndarray]:
        """The parts in the windows' order, and how many stand before each place in it."""
        is_part = self.part[self.windows.order]
        return self.windows.order[is_part], np.r_[0, np.cumsum(is_part)]


def under_limit(book: Book) -> Reading:
    limits = np.r_[book.limits, np.inf]
    limit = limits[np.searchsorted(limits, book.amount, "right")]

    def sentence(row: int) -> str:
        return f"{money(limit[row] - book.amount[row])} under the approval limit of {money(limit[row])}"

    return flag((book.amount >= _JUST_UNDER * limit) & ~book.standing, sentence)


def split(book: Book) -> Reading:
    """Payments to one entity within days, each under a limit that they reach together."""
    ways = [
        _Split(limit, most, (book.amount >= least * limit) & (book.amount < limit) & ~book.standing, window)
        for limit, (least, most), window in product(book.limits, _SHAPES, map(book.near, _REACHES))
    ]
    (surprise, parts, together), best = np.zeros((3, len(book))), np.zeros(len(book), int)
    for index, way in enumerate(ways):
        found, count, cents = _surprise(book, way)
        better = found > surprise
        surprise[better], best[better], parts[better] = found[better], index, count[better]
        together[better] = cents[better] / 100
    surprise = np.maximum(surprise - np.log10(len(ways)), 0)  # each way was one more try

    def cites(row: int) -> np.ndarray:
        rows = ways[best[row]].members(row)[: _MOST_CITED + 1]
        return rows[rows != row][:_MOST_CITED]

    def sentence(row: int) -> str:
        way = ways[best[row]]
        rows = way.members(row)
        first, last = book.day[rows[[0, -1]]]
        when = f"on {date(first)}" if first == last else f"from {date(first)} to {date(last)}"
        cited = ", ".join(book.ids[cites(row)]) + (" and more" if len(rows) > _MOST_CITED + 1 else "")
        return (
            f"one of {len(rows)} amounts for {book.who(row)} {when}, each under the approval limit of "
            f"{money(way.limit)} and together {money(together[row])} (with {book.headings.id} {cited})"
        )

    return Reading(np.where(surprise > 0, parts, np.nan), surprise, sentence, surprise, cites=cites)


def _surprise(book: Book, way: _Split) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """How unlikely so many parts are among the entity's rows of those days; how many they are; and their cents."""
    parts, near = way.windows.total(way.part), way.windows.size
    cents = way.windows.total(np.where(way.part, np.round(100 * book.amount), 0))
    rows = np.flatnonzero(way.part & (parts > 1) & (parts <= way.most) & (cents >= 100 * way.limit))
    far, far_parts = groups.total(book.party) - near, groups.total(book.party, way.part) - parts
    # An entity with one amount of this size tends to have more, so the prior comes from such entities.
    prior = max(way.part.mean(), (far_parts[way.part].sum() + 1) / (far[way.part].sum() + 2))
    companions = bdtrc(parts[rows] - 2, near[rows] - 1, (far_parts[rows] + prior) / (far[rows] + 1))
    surprise = np.zeros(len(book))
    surprise[rows] = np.where(companions <= _CUSTOMARY, surprise_of(way.part.mean() * companions), 0)
    return surprise, parts, cents
