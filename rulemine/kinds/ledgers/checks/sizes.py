"""An amount or unit price against its peers, and against its entity's own history."""

from collections.abc import Callable

import numpy as np
from scipy.special import stdtr

from rulemine.kinds.ledgers import groups
from rulemine.kinds.ledgers.book import Book
from rulemine.kinds.ledgers.checks.reading import Reading, money, surprise_of, times

LEAST_ROWS = 5  # the median of fewer is moved too far by the very row that is judged
_LEAST_RATIO = 2.0  # a smaller difference is an ordinary change of price or of order size
_LEAST_SPREAD = 0.05  # of the logarithm; where prices are fixed, any change would otherwise be infinitely strange
# A fixed fee among varied bills has a median deviation of 0, so this quantile is asked too, on the normal law's scale.
_WIDE, _WIDE_IN_MEDIANS = 0.8, 1.9
_LEAST_DEVIATION = 0.2  # of the logarithm, in the model of chance: twice the usual is no proof of anything
_PRIOR_ROWS = 4  # the common spread counts as this many rows of each group
# How far a group's own spread replaces the common one in the ranking. Wrong prices cluster in some products and
# widen their spread, so it is trusted little. A payee that always gets about the same is the point of the other test.
_TRUST_IN_PEERS, _TRUST_IN_HISTORY = 0.25, 0.75
# A size that an entity gets more often than this is a second kind of bill, and counts less and less. A wild one must
# come more often to show that.
_FEW, _FEW_WILD = 3, 10
# An amount this many times the usual, and this many median deviations, is wild unless it is a standing payment. It has
# no say in the spread, or several would hide each other.
_WILD_RATIO, _WILD_DEVIATIONS = 10.0, 4.0
_MOST_WILD = 20  # in a group. More are the long tail of its amounts, which the spread must know of
_CLIP = 6.0  # median deviations, or four standard ones: wilder rows would hide each other
_TAIL = 0.05  # the share of rows from which the tail is extrapolated
_LEAST_HALVING = 0.25  # standard deviations in which the tail halves; a normal one does at its top 5%


def against_peers(book: Book) -> Reading:
    """Without `peers` the whole ledger stands in, for the rows whose entity has no history to go by."""
    if "peers" in book.roles:
        group = groups.codes(book.peers.codes)
        return _compare(
            book, group, book.has("peers"), _TRUST_IN_PEERS, lambda row: f"{book.headings.peers} {book.peers[row]}"
        )
    own_rows = groups.total(groups.codes(book.party, book.currency.codes), book.known)
    has_history = book.has("entity") & (own_rows >= LEAST_ROWS)
    return _compare(book, np.zeros(len(book), int), ~has_history, _TRUST_IN_PEERS, lambda row: "the whole ledger")


def against_history(book: Book) -> Reading:
    """Unit prices compare only within a product, so they go by entity and peers together."""
    if not {"quantity", "peers"} <= book.roles:
        return _compare(book, book.party, book.has("entity"), _TRUST_IN_HISTORY, book.who)

    def whose(row: int) -> str:
        return f"{book.who(row)} and {book.headings.peers} {book.peers[row]}"

    return _compare(book, groups.codes(book.party, book.peers.codes), book.has("peers"), _TRUST_IN_PEERS, whose)


def _compare(book: Book, group: np.ndarray, judged: np.ndarray, trust: float, whose: Callable[[int], str]) -> Reading:
    """A unit price can be wrong either way. An amount matters only when it is too large."""
    priced, group = "quantity" in book.roles, groups.codes(group, book.currency.codes)
    size = book.amount / book.quantity if priced else book.amount
    rows = groups.total(group, book.known)
    usual = np.where(rows >= LEAST_ROWS, groups.median(group, size, book.known), np.nan)
    deviation = np.log(size / usual)
    counted = book.known & ~np.isnan(usual)
    if not counted.any():
        return Reading(deviation, np.zeros(len(book)), whose)

    distance = np.abs(deviation)
    common = max(float(np.median(distance[counted])), _LEAST_SPREAD)
    middle, wild = groups.median(group, distance, counted), np.zeros(len(book), bool)
    if not (priced or book.first_edition):
        wild = ~book.standing & (
            deviation > np.maximum(np.log(_WILD_RATIO), _WILD_DEVIATIONS * np.fmax(middle, common))
        )
        wild &= groups.total(group, wild) <= _MOST_WILD
        counted = counted & ~wild
    own = np.maximum(middle, groups.quantile(group, distance, counted, _WIDE) / _WIDE_IN_MEDIANS)
    own = np.sqrt((rows * own**2 + _PRIOR_ROWS * common**2) / (rows + _PRIOR_ROWS))
    excess = distance if priced else deviation
    failed = judged & (excess >= np.log(_LEAST_RATIO))
    # As in Laplace's law, each median deviation halves the chance.
    strength = np.log10(2) * excess / (own**trust * common ** (1 - trust))
    surprise = _surprise(group, np.minimum(distance, _CLIP * np.maximum(own, common)), excess, counted)
    company = 1 if priced else np.maximum(_company(book) / np.where(wild, _FEW_WILD, _FEW), 1)

    def sentence(row: int) -> str:
        ratio = size[row] / usual[row]
        compared = f"{times(ratio)} times" if ratio > 1 else f"1/{times(1 / ratio)} of"
        unit = f" in {book.currency[row]}" if book.currency[row] else ""
        subject = f"the unit price, {money(size[row])}, is " if priced else ""
        return f"{subject}{compared} the usual {money(usual[row])} for {whose(row)} ({rows[row]:,.0f} rows{unit})"

    ratios = size / usual
    if not book.first_edition:  # so that a rule reads "1.2 times", and not "1.16946 times"
        ratios = np.where(ratios > 1, ratios.round(1), ratios)
    return Reading(
        np.where(judged, ratios, np.nan),
        np.where(failed, strength / company, 0),
        sentence,
        np.where(failed, surprise / company, 0),
        np.abs(book.amount - usual * book.quantity) if priced else None,
    )


def _company(book: Book) -> np.ndarray:
    """How many of the entity's rows are within a factor of two of this amount."""
    tenths = np.round(10 * np.log2(book.amount))
    own = groups.codes(book.party, book.currency.codes)
    return np.where(book.has("entity"), groups.Windows.of(own, tenths, 10).size, 1)


def _surprise(group: np.ndarray, clipped: np.ndarray, excess: np.ndarray, counted: np.ndarray) -> np.ndarray:
    """The lesser surprise of two models: Student's law within the group, and the ledger's own tail carried on.

    The tail is carried on as an exponential one, which for the amounts themselves is Pareto's law.
    """
    squares = np.where(counted, clipped**2, 0)
    freedom = groups.total(group, counted) - counted + _PRIOR_ROWS
    variance = (groups.total(group, squares) - squares + _PRIOR_ROWS * squares[counted].mean()) / freedom
    score = excess / np.maximum(np.sqrt(variance), _LEAST_DEVIATION)
    start, halfway = np.quantile(score[counted], [1 - _TAIL, 1 - _TAIL / 2])
    by_tail = -np.log10(_TAIL) + np.log10(2) * (score - start) / max(halfway - start, _LEAST_HALVING)
    return np.clip(by_tail, 0, surprise_of(2 * stdtr(freedom, -score)))
