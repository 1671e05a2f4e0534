"""Which sign a payment has, and which payment a credit takes back."""

from bisect import bisect_right
from collections import defaultdict

import numpy as np

from rulemine.errors import RulemineError
from rulemine.kinds.ledgers import groups
from rulemine.kinds.ledgers.book import Book, Text
from rulemine.kinds.ledgers.checks.documents import digits
from rulemine.spec.ledger import LedgerSpec

_MANY = 0.1  # of the rows; a card's statement has fewer repayments, and a ledger fewer credits to unknown parties
_MANY_WITHOUT_NAMES = 0.25  # a ledger with more credits than this is seldom seen
_SOON = 31  # days, within which a credit under a number of its own is taken to answer a payment


def two_sided(amount: np.ndarray, entity: np.ndarray | None) -> bool:
    """Whether the negative rows look like a business of their own, as on a bank statement, and not like credits.

    A credit comes from somebody who was paid. `entity` has a code for each row.
    """
    negative = amount < 0
    if entity is None:
        return bool(negative.mean() >= _MANY_WITHOUT_NAMES)
    strangers = negative & ~np.isin(entity, entity[amount > 0])
    return bool(negative.mean() >= _MANY and 2 * strangers.sum() > negative.sum())


def payments_are_negative(roles: LedgerSpec, amount: np.ndarray, entity: Text) -> bool:
    if roles.payments or roles.side:
        return roles.payments == "negative"
    negative, positive = np.count_nonzero(amount < 0), np.count_nonzero(amount > 0)
    if negative <= positive and roles.entity and two_sided(amount, entity.codes):
        raise RulemineError(
            f"'{roles.amount}' has {positive:,} positive amounts, and {negative:,} negative ones that are mostly of "
            'other entities, so it is not clear which are the payments. Set ledger.payments = "negative", as on a '
            'bank statement, or "positive".'
        )
    return bool(negative > positive)


def taken_back(book: Book) -> np.ndarray:
    """Which payments a credit cancels. It has their entity and amount, and their number or else follows them soon.

    Only repeated amounts are looked at. A credit cancels one payment: the last before it.
    """
    size = groups.codes(book.party, book.currency.codes, np.abs(book.amount))
    paid, credited = book.amount > 0, book.amount < 0
    cancelled = np.zeros(len(book), bool)
    rows = np.flatnonzero((groups.total(size, paid) > 1) & (groups.total(size, credited) > 0))
    if not len(rows):
        return cancelled
    of_parties = np.isin(book.party, book.party[rows])
    number = np.full(len(book), -1)
    number[of_parties] = digits(book.document.take(np.flatnonzero(of_parties))).codes
    names_a_payment = (number >= 0) & (groups.total(groups.codes(book.party, number), paid) > 0)
    day = np.nan_to_num(book.day, nan=np.inf)
    for by_number in (True, False):
        key = groups.codes(size, number) if by_number else size
        open_rows: dict[int, list[int]] = defaultdict(list)
        for row in rows[paid[rows] & ~cancelled[rows]]:
            open_rows[key[row]].append(row)
        for credit in rows[credited[rows] & (names_a_payment[rows] == by_number)]:
            payments = open_rows[key[credit]]
            before = bisect_right(payments, day[credit], key=day.__getitem__)
            if payments and (by_number or (before and day[credit] <= day[payments[before - 1]] + _SOON)):
                cancelled[payments.pop(max(before - 1, 0))] = True
    return cancelled
