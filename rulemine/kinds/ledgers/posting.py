"""From a ledger's entries to the Book that the tests read."""

import numpy as np

from rulemine.kinds.ledgers import groups
from rulemine.kinds.ledgers.book import Book, Headings, Text
from rulemine.kinds.ledgers.catalogue import roles_given
from rulemine.kinds.ledgers.credits import taken_back
from rulemine.kinds.ledgers.history import Joined
from rulemine.kinds.ledgers.lines import lines_of
from rulemine.kinds.ledgers.names import one_name_each


def book_of(joined: Joined, id_column: str, *, negated: bool, first_edition: bool) -> tuple[Book, np.ndarray]:
    """The book, and the position in it of each of the joined rows."""
    entries, roles = joined.entries, joined.entries.roles
    amount = total = -entries.amount if negated else entries.amount
    ids, earlier = joined.ids.copy(), joined.files != ""
    ids[earlier] += " (" + joined.files[earlier] + ")"
    entity = entries.entity
    if not first_edition:
        entity = one_name_each(entity, amount, entries.document, entries.day, joined.known)
    first, line_amount = np.arange(len(ids)), amount
    if roles.line:
        first, total, repeats_total = lines_of(entries, entity.codes, amount, joined.batch, ids)
        line_amount = np.where(first == np.arange(len(ids)), amount, np.nan) if repeats_total else amount
        amount = np.where(first == np.arange(len(ids)), total, np.nan)
    currency = entries.currency.codes
    size = groups.codes(entity.codes, currency, np.abs(amount))
    book = Book(
        ids=ids,
        amount=amount,
        total=total,
        line_amount=line_amount,
        first_line=Text(first, ids),
        day=entries.day,
        quantity=np.abs(entries.quantity),
        entity=entity,
        spelling=entries.entity,
        document=entries.document,
        peers=entries.peers,
        currency=entries.currency,
        main_currency=int(np.bincount(currency[joined.batch == 0] + 1).argmax()) - 1,
        batch=joined.batch,
        known=joined.known,
        credits=np.where(entity.codes >= 0, groups.total(size, amount < 0), 0),
        cancelled=np.zeros(len(ids), bool),
        roles=roles_given(roles),
        headings=Headings(id_column, *map(roles.heading, ("entity", "document", "peers"))),
        limits=tuple(sorted(set(roles.approval_limits))),
        first_edition=first_edition,
    )
    order = _by_date(entries.day, entries.document.codes, ids)
    book = book.take(order)
    book.cancelled[taken_back(book)] = True
    return book, np.argsort(order)


def _by_date(day: np.ndarray, document: np.ndarray, ids: np.ndarray) -> np.ndarray:
    """The order of the rows. Text is slow to sort, so only the ids that break a tie are."""
    tied = np.flatnonzero(groups.total(groups.codes(day, document)) > 1)
    by_id = np.zeros(len(ids), int)
    by_id[tied[np.argsort(ids[tied].astype(str), kind="stable")]] = np.arange(len(tied))
    return np.lexsort((by_id, document, day))
