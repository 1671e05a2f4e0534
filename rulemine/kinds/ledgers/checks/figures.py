"""Amounts that look made up: round ones, and first digits that defy Benford's law."""

import numpy as np
from scipy.special import chdtrc

from rulemine.kinds.ledgers import groups
from rulemine.kinds.ledgers.book import Book
from rulemine.kinds.ledgers.checks.reading import Reading, money, surprise_of

_UNITS = (100, 1_000)  # smaller multiples are ordinary prices
_PRIOR_ROWS = 20  # from the whole ledger, so that a few large amounts do not vouch for each other
_BENFORD = np.log10(1 + 1 / np.arange(1, 10))
_LEAST_AMOUNTS = 50  # different ones; with fewer, under two would be expected to start with 9
_LEAST_SPAN = 10.0  # from the 5th to the 95th percentile; the law does not hold for a narrower range
_LEVEL = 1e-3
_LEAST_MISFIT = 0.2  # the share of amounts that would have to change; evenly spread digits have 0.27
_LEAST_EXCESS = 2.0  # times the expected share, for a digit to be blamed


def round_amounts(book: Book) -> Reading:
    """Round amounts are commoner among large ones, so each is judged among those with as many digits."""
    magnitude = groups.codes(np.floor(np.log10(book.amount)), book.currency.codes)
    among = groups.total(magnitude, book.known)
    unit, strength = np.full(len(book), np.nan), np.zeros(len(book))
    for candidate in _UNITS:
        multiple = (book.amount % candidate == 0) & ~book.standing
        share = (groups.total(magnitude, multiple & book.known) + _PRIOR_ROWS * multiple.mean()) / (among + _PRIOR_ROWS)
        unit[multiple], strength[multiple] = candidate, surprise_of(share[multiple])
    return Reading(unit, strength, lambda row: f"a round multiple of {money(unit[row])}")


def first_digits(book: Book) -> Reading:
    """The rows that start with a digit of which their entity has too many.

    A repeated amount counts once. Where the whole ledger departs from the law, an entity must depart from both.
    """
    digit = _first_digit(book.amount) - 1
    once = groups.firsts(book.same_amount)
    counts = np.bincount(9 * book.party[once] + digit[once], minlength=9 * (book.party.max() + 1)).reshape(-1, 9)
    amounts = counts.sum(1)
    shares = counts / amounts[:, None]
    departs, excess = amounts >= _LEAST_AMOUNTS, np.full(len(book), np.inf)
    for expected in (_BENFORD, (counts.sum(0) + _BENFORD) / (amounts.sum() + 1)):
        departs &= chdtrc(8, amounts * ((shares - expected) ** 2 / expected).sum(1)) < _LEVEL
        departs &= np.abs(shares - expected).sum(1) / 2 >= _LEAST_MISFIT
        excess = np.minimum(excess, shares[book.party, digit] / expected[digit])
    low, high = (groups.quantile(book.party, book.amount, once & departs[book.party], share) for share in (0.05, 0.95))
    failed = (high >= _LEAST_SPAN * low) & (excess >= _LEAST_EXCESS) & ~book.standing

    def sentence(row: int) -> str:
        party, first = book.party[row], digit[row]
        return (
            f"{counts[party, first]:,} of the {amounts[party]:,} different amounts of {book.who(row)} start with "
            f"{first + 1}, where Benford's law expects {amounts[party] * _BENFORD[first]:,.0f}"
        )

    return Reading(failed.astype(float), np.where(failed, excess, 0), sentence)


def _first_digit(amount: np.ndarray) -> np.ndarray:
    leading = amount / 10 ** np.floor(np.log10(amount))
    return np.clip(np.round(leading, 9).astype(int), 1, 9)  # rounded, since 0.3 / 0.1 falls short of 3
