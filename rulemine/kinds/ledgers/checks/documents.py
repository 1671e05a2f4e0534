"""Document numbers: the same one typed in two ways, and unbroken runs of them."""

import re

import numpy as np
import pandas as pd

from rulemine.kinds.ledgers import groups
from rulemine.kinds.ledgers.book import Book, Text
from rulemine.kinds.ledgers.checks.reading import Reading

_NOT_DIGITS = re.compile(r"\D+")
_PADDING = re.compile(r"[\W_]+|(?<!\d)0+")
_ROUNDED_BY_A_SPREADSHEET = re.compile(r"\d[.,]\d+E\+\d+")
_LEAST_RUN = 3  # two numbers in a row are often one order, billed in two parts
_LEAST_SHARE = 0.5  # of the entity's rows; a busy supplier has short runs by accident
_CONVINCING_RUN = 5  # a longer run says only that the entity bills often
_MOST_DIGITS = 15  # that a double holds exactly


def digits(document: Text) -> Text:
    """What survives retyping: the digits without leading zeros. A text without any, such as "n/a", is no number."""
    kept = [
        None if _ROUNDED_BY_A_SPREADSHEET.fullmatch(text) else _NOT_DIGITS.sub("", text).lstrip("0") or None
        for text in document.levels
    ]
    codes, levels = pd.factorize(np.array(kept, object))
    return Text(np.r_[codes, -1][document.codes], levels)


def retyped(one: str, other: str) -> bool:
    """Whether two texts with the same digits differ only by additions. `12A` and `12B` are two documents."""
    shorter, longer = sorted((_PADDING.sub("", text).casefold() for text in (one, other)), key=len)
    rest = iter(longer)
    return all(character in rest for character in shorter)


def consecutive(book: Book) -> Reading:
    """Invoices of different days with no number between them suggest a supplier that has no other customer."""
    cores = digits(book.document)
    number = np.array([*(float(text[-_MOST_DIGITS:]) for text in cores.levels), np.nan])[cores.codes]
    order = np.lexsort((number, book.party))
    continues = (np.diff(book.party[order]) == 0) & (np.diff(number[order]) <= 1)
    run = np.empty(len(book), int)
    run[order] = np.r_[0, np.cumsum(~continues)]
    length = groups.total(run, groups.firsts(groups.codes(run, number)))
    dates = groups.total(run, groups.firsts(groups.codes(run, book.day))) if "date" in book.roles else length
    share = groups.total(run) / groups.total(book.party)
    failed = (np.minimum(length, dates) >= _LEAST_RUN) & (share >= _LEAST_SHARE) & ~book.standing
    ordered_runs = run[order]

    def sentence(row: int) -> str:
        members = order[np.searchsorted(ordered_runs, run[row]) : np.searchsorted(ordered_runs, run[row], "right")]
        span = f"{book.document[members[0]]} to {book.document[members[-1]]}"
        return f"one of {length[row]:,.0f} consecutive {book.headings.document} values ({span}) of {book.who(row)}"

    return Reading(np.where(failed, length, np.nan), np.where(failed, np.minimum(length, _CONVINCING_RUN), 0), sentence)
