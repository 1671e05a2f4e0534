"""Payments that repeat another one: its document, that document retyped, or only its amount."""

import numpy as np

from rulemine.kinds.ledgers import groups
from rulemine.kinds.ledgers.book import Book
from rulemine.kinds.ledgers.checks.documents import digits, retyped
from rulemine.kinds.ledgers.checks.reading import Reading, days, surprise_of

LEVELS = ("no", "same amount", "retyped document", "same document")
_SAME_AMOUNT, _RETYPED, _SAME_DOCUMENT = 1, 2, 3
_WINDOW = 21  # days; shorter than any month, so that a monthly bill does not repeat itself
_REACHES = (0, 3, _WINDOW)  # the same day, the same week, and later
_CUSTOMARY = 0.05  # a repeat that the entity's habits make likelier than this is not reported
_LEAST_REUSE = 1e-3  # short numbers start again each year, so even the tidiest supplier can use one twice
_UNSEEN = 0.01  # what a repeat that was never seen counts as, so that its chance is small but not 0


def duplicates(book: Book) -> Reading:
    """The later of two payments is the duplicate. Where the dates do not tell, both are."""
    # Lines of one invoice for different products are no repeats.
    alike = groups.codes(book.same_amount, book.peers.codes) if "quantity" in book.roles else book.same_amount
    level, partner, chance = np.zeros(len(book)), np.full(len(book), -1), np.ones(len(book))
    if {"entity", "date"} <= book.roles:
        partner, chance = _by_amount(book, alike)
        level[partner >= 0] = _SAME_AMOUNT
    if "document" in book.roles:
        twin, twin_chance = _by_document(book, alike)
        found = twin >= 0
        level[found] = np.where(book.document.codes == book.document.codes[twin], _SAME_DOCUMENT, _RETYPED)[found]
        partner, chance = np.where(found, twin, partner), np.where(found, twin_chance, chance)
    repaid = book.credits >= groups.total(alike) - 1
    failed = (partner >= 0) & (chance <= _CUSTOMARY) & ~repaid
    surprise = np.where(failed, surprise_of(chance), 0)

    def sentence(row: int) -> str:
        other, document = partner[row], book.headings.document
        shared = [book.headings.entity] if "entity" in book.roles else []
        if level[row] == _SAME_DOCUMENT:
            shared.append(f"{document} ({book.document[row]})")
        text = f"same {', '.join(shared)} and amount" if shared else "same amount"
        text += f" as {book.cite(other)}"
        if not np.isnan(apart := book.day[row] - book.day[other]):
            text += f", {days(apart)} earlier" if apart else ", on the same day"
        if level[row] == _RETYPED:
            text += f", with {document} '{book.document[row]}' for '{book.document[other]}'"
        elif level[row] == _SAME_AMOUNT and book.document[row] and book.document[other]:
            text += f" ({document} {book.document[row]} and {book.document[other]})"
        return text

    return Reading(np.where(failed, level, 0), surprise, sentence, surprise, cites=lambda row: partner[[row]])


def _partners(book: Book, group: np.ndarray) -> np.ndarray:
    """The previous row of the group; for the first, the next one unless that is known to be later."""
    before, after = groups.neighbours(group)
    return np.where(before >= 0, before, np.where(book.day[after] > book.day, -1, after))


def _by_amount(book: Book, alike: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's recent repeat, and the chance of one, given how often the entity's amounts recur at other times."""
    partner = _partners(book, alike)
    recent = (partner >= 0) & (book.day - book.day[partner] <= _WINDOW) & book.has("entity")
    day = np.nan_to_num(book.day)
    near, near_alike = (groups.Windows.of(group, day, _WINDOW).size for group in (book.party, alike))
    rows, copies = groups.total(book.party), groups.total(alike)
    far, far_alike = rows - near, copies - near_alike
    in_ledger = (far_alike.sum() + _UNSEEN) / (far.sum() + 1)
    in_entity = (groups.total(book.party, far_alike) + in_ledger * rows) / (groups.total(book.party, far) + rows)
    each = np.maximum.reduce([in_entity, (copies - 2) / np.maximum(rows - 2, 1), _popularity(book)])
    # The sooner a repeat comes, the fewer rows it had to match.
    odds = np.array([1 - (1 - each) ** (groups.Windows.of(book.party, day, reach).size - 1) for reach in _REACHES])
    apart = np.where(recent, book.day - book.day[partner], 0)
    chance = odds[np.searchsorted(_REACHES, apart), np.arange(len(book))]
    return np.where(recent, partner, -1), _among_rows(chance, odds[:, book.known])


def _among_rows(chance: np.ndarray, odds: np.ndarray) -> np.ndarray:
    """The share of rows that would have a repeat at most this likely, from the `odds[reach, row]` of one.

    Most rows cannot have so unlikely a repeat at all, and leaving them out sharpens the chance (Heyse, "A False
    Discovery Rate Procedure for Categorical Data"). A repeat that is likely for its own row stays as it is.
    """
    ordered = np.sort(odds, axis=None)
    expected = np.r_[0, np.cumsum(ordered)][np.searchsorted(ordered, chance, "right")]
    return np.where(chance > _CUSTOMARY, chance, np.maximum(expected, chance) / max(odds.shape[1], 1))


def _by_document(book: Book, alike: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's twin, and the chance that the entity would use both the number and the amount again."""
    core = digits(book.document).codes
    twin = np.where(core >= 0, _partners(book, groups.codes(alike, core)), -1)
    for row in np.flatnonzero((twin >= 0) & (book.document.codes != book.document.codes[twin])):
        if not retyped(book.document[row], book.document[twin[row]]):
            twin[row] = -1
    # The pair itself is left out of the entity's habits.
    others = np.maximum(groups.total(book.party) - 2, 0)
    reused = (core >= 0) & (groups.total(groups.codes(book.party, core)) > 1)
    number_again = (groups.total(book.party, reused) - 2 + reused.mean()) / (others + 1)
    dates = groups.total(alike, groups.firsts(groups.codes(alike, book.day)))
    amount_again = (np.maximum(dates - 2, 0) + _UNSEEN) / (others + 1)
    return twin, np.maximum(number_again, _LEAST_REUSE) * np.maximum(amount_again, _popularity(book))


def _popularity(book: Book) -> np.ndarray:
    """The chance of an amount whatever the entity: its share of the others' rows, or one in as many as it has cents."""
    elsewhere = (groups.total(groups.codes(book.amount)) - groups.total(book.same_amount)) / len(book)
    unit = np.where(book.amount % 1 == 0, 1, 0.01)
    return np.maximum(elsewhere, np.minimum(unit / book.amount, 1))
