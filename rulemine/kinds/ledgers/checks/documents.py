"""Document numbers: the same one typed in two ways, and unbroken runs of them."""

import re
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from rulemine.kinds.ledgers import groups
from rulemine.kinds.ledgers.book import Book, Text
from rulemine.kinds.ledgers.checks.reading import Reading

_NOT_DIGITS = re.compile(r"\D+")
_NUMBER, _NOT_LETTERS = re.compile(r"\d+"), re.compile(r"[\W\d_]+")
_ROUNDED_BY_A_SPREADSHEET = re.compile(r"\d[.,]\d+E\+\d+")
_LABEL = re.compile(r"(?i)^\W*(?:(?:invoice|inv|rechnung|re|rg|facture|bill|ref|n[or])(?![a-z])\W*)+")
_YEAR = re.compile(r"20[0-4]\d")
_LEAST_RUN = 3  # two numbers in a row are often one order, billed in two parts
_LEAST_SHARE = 0.5  # of the entity's rows; a busy supplier has short runs by accident
_CONVINCING_RUN = 5  # a longer run says only that the entity bills often
_MOST_DIGITS = 15  # that a double holds exactly


def digits(document: Text) -> Text:
    """What survives retyping: the digits without leading zeros. A text without any, such as "n/a", is no number."""
    return _keyed(document, _digits)


def keys_of(some: Book, whole: Book) -> list[np.ndarray]:
    """Codes that a document shares with its retypings, the surest first: its text, its digits, and its main number.

    A text without digits is a reference only if it goes with one amount in the `whole` ledger, unlike "cash".
    """
    text, number = some.document.codes, digits(some.document).codes
    amounts = np.bincount(whole.document.codes + 1, groups.firsts(groups.codes(whole.document.codes, whole.amount)))
    letters = _keyed(some.document, lambda own: None if _NUMBER.search(own) else _letters(own) or None).codes
    letters = np.where(amounts[text + 1] == 1, letters, -1)
    return [np.where(number >= 0, text, -1), letters, number, _keyed(some.document, _main_number).codes]


def retyped(one: str, other: str) -> bool:
    """Whether two texts differ only by additions or in their label. `12A` and `12B` are two documents.

    >>> retyped("INV-2024-0017", "2024/17"), retyped("7710", "7710-1"), retyped("7710-1", "7710-2")
    (True, True, False)
    """
    same_number = _digits(one) == _digits(other) or _within(_numbers(one), _numbers(other))
    return same_number and _within(_letters(_LABEL.sub("", one)), _letters(_LABEL.sub("", other)))


def _within(one: Sequence[str], other: Sequence[str]) -> bool:
    shorter, longer = sorted((one, other), key=len)
    rest = iter(longer)
    return all(item in rest for item in shorter)


def _digits(text: str) -> str | None:
    if text.isdecimal():
        return text.lstrip("0") or None
    return None if _ROUNDED_BY_A_SPREADSHEET.fullmatch(text) else _NOT_DIGITS.sub("", text).lstrip("0") or None


def _numbers(text: str) -> list[str]:
    return [number.lstrip("0") for number in _NUMBER.findall(text)]


def _main_number(text: str) -> str | None:
    """The longest that is no year."""
    numbers = [number for number in _numbers(text) if not _YEAR.fullmatch(number)] if _digits(text) else []
    return max(numbers, key=len, default="") or None


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text).casefold()


def _keyed(document: Text, key: Callable[[str], str | None]) -> Text:
    used, keys = np.flatnonzero(np.bincount(document.codes + 1)[1:]), np.full(len(document.levels) + 1, None)
    keys[used] = [key(text) for text in document.levels[used]]
    codes, levels = pd.factorize(keys)
    return Text(codes[document.codes], levels)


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
