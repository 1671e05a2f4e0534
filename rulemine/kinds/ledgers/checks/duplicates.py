"""Payments that repeat another one: its document, that document retyped, or only its amount."""

from typing import NamedTuple

import numpy as np

from rulemine.kinds.ledgers import groups
from rulemine.kinds.ledgers.book import Book
from rulemine.kinds.ledgers.checks.documents import keys_of, retyped
from rulemine.kinds.ledgers.checks.reading import Reading, days, surprise_of
from rulemine.kinds.ledgers.rhythm import Rhythm, rhythm_of

LEVELS = ("no", "same amount", "retyped document", "same document")
_SAME_AMOUNT, _RETYPED, _SAME_DOCUMENT = 1, 2, 3
WINDOW = 21  # days; shorter than any month, so that a monthly bill does not repeat itself
_REACHES = (0, 3, WINDOW)  # the same day, the same week, and later
CUSTOMARY = 0.05  # a repeat that the entity's habits make likelier than this is not reported
LEAST_REUSE = 1e-3  # short numbers start again each year, so even the tidiest supplier can use one twice
UNSEEN = 0.01  # what a repeat that was never seen counts as, so that its chance is small but not 0
# Up to so many payments in a row may be slips. More are a price if their numbers differ, or else instalments.
_MOST_SLIPS = 4
_EVEN_BY_CHANCE = 0.3  # about the share of random steps that are near their median, and so look like a rhythm


class Repeats(NamedTuple):
    """For each row."""

    partner: np.ndarray  # the row that it repeats, or -1
    chance: np.ndarray  # of such a repeat by accident


def duplicates(book: Book) -> Reading:
    """The later of two payments is the duplicate. Where the dates do not tell, both are."""
    rows = np.arange(len(book))
    alike = groups.codes(same_goods(book), np.where(book.cancelled, rows, -1))
    by_number = by_amount = Repeats(np.full(len(book), -1), np.ones(len(book)))
    rhythm, bill = rhythm_of(alike, book.day), rows
    if "document" in book.roles:
        twin = _twins(book, alike)
        bill = groups.joined(len(book), rows[twin >= 0], twin[twin >= 0])
        by_number = _by_document(book, alike, twin, bill)
    if {"entity", "date"} <= book.roles:
        by_amount = _by_amount(book, alike, bill, rhythm)
    numbered = by_number.partner >= 0
    partner = np.where(numbered, by_number.partner, by_amount.partner)
    chance = np.minimum(by_number.chance, by_amount.chance)
    return reading_of(book, Repeats(partner, chance), bill == bill[partner], rhythm.period * rhythm.extra)


def same_goods(book: Book) -> np.ndarray:
    """Rows of one entity and amount. Lines of one invoice for different products are no repeats."""
    by_product = "quantity" in book.roles and "line" not in book.roles
    return groups.codes(book.same_amount, book.peers.codes) if by_product else book.same_amount


def reading_of(book: Book, found: Repeats, numbered: np.ndarray, beside: np.ndarray) -> Reading:
    """`numbered` says which rows repeat a document, and `beside` has the period of a standing payment that they do."""
    partner = found.partner
    failed = (partner >= 0) & (found.chance <= CUSTOMARY)
    exact = book.document.codes == book.document.codes[partner]
    level = np.where(numbered, np.where(exact, _SAME_DOCUMENT, _RETYPED), _SAME_AMOUNT) * failed
    surprise = np.where(failed, surprise_of(found.chance), 0)

    def sentence(row: int) -> str:
        other, document = partner[row], book.headings.document
        shared = [book.headings.entity] if "entity" in book.roles else []
        if level[row] == _SAME_DOCUMENT:
            shared.append(f"{document} ({book.document[row]})")
        text = f"same {', '.join(shared)} and amount" if shared else "same amount"
        text += f" as {book.cite(other)}"
        if not np.isnan(apart := book.day[row] - book.day[other]):
            text += f", {days(abs(apart))} {'earlier' if apart > 0 else 'later'}" if apart else ", on the same day"
        if level[row] == _RETYPED:
            text += f", with {document} '{book.document[row]}' for '{book.document[other]}'"
        elif level[row] == _SAME_AMOUNT and book.document[row] and book.document[other]:
            text += f" ({document} {book.document[row]} and {book.document[other]})"
        if book.spelling[row] != book.spelling[other]:
            text += f", taking '{book.spelling[row]}' and '{book.spelling[other]}' for one"
        if beside[row]:
            text += f", where this amount is due only every {days(int(beside[row]))}"
        return text

    return Reading(level.astype(float), surprise, sentence, surprise, cites=lambda row: partner[[row]])


def _partners(book: Book, group: np.ndarray, reach: float = np.inf) -> np.ndarray:
    """The previous row of the group within reach; else the next one, unless that is known to have come later."""
    before, after = groups.neighbours(group)
    later = (book.day[after] > book.day) & (book.batch[after] >= book.batch)
    after = np.where(later | (book.day[after] - book.day > reach), -1, after)
    return np.where((before >= 0) & ~(book.day - book.day[before] > reach), before, after)


def _kept_time(book: Book, partner: np.ndarray, on_beat: np.ndarray) -> np.ndarray:
    """Whether a row and its partner are two beats of a standing payment."""
    is_first = partner > np.arange(len(book))
    return on_beat & (on_beat[partner] | ~is_first)


def _twins(book: Book, alike: np.ndarray) -> np.ndarray:
    """For each row another of its group with its document, perhaps retyped; or -1."""
    twin, rows = np.full(len(book), -1), np.flatnonzero(groups.total(alike) > 1)
    if not len(rows):
        return twin
    repeated = book.take(rows)
    document = repeated.document
    for key in keys_of(repeated, book):
        found = np.where((key >= 0) & (twin[rows] < 0), _partners(repeated, groups.codes(alike[rows], key)), -1)
        for row in np.flatnonzero((found >= 0) & (document.codes != document.codes[found])):
            if not retyped(document[row], document[found[row]]):
                found[row] = -1
        twin[rows[found >= 0]] = rows[found[found >= 0]]
    return twin


def _by_document(book: Book, alike: np.ndarray, twin: np.ndarray, bill: np.ndarray) -> Repeats:
    """The chance that the entity would use both the number and the amount again.

    A bill's own payments are left out of the entity's habits, so that paying it more often does not excuse it.
    """
    copies, rhythm = groups.total(bill), rhythm_of(bill, book.day)
    others = groups.total(book.party) - copies
    number = groups.codes(book.party, book.document.codes)
    reused = (copies > 1) | (book.has("document") & (groups.total(number) > 1))
    # A number that goes with several amounts or with a rhythm is a contract's, and not a bill's.
    contract = rhythm.on_beat | (reused & (groups.total(number, groups.firsts(groups.codes(number, alike))) > 1))

    def habit(rows: np.ndarray) -> np.ndarray:
        return (groups.total(book.party, rows) - groups.total(bill, rows) + rows.mean()) / (others + 1)

    dates, own_dates = (groups.total(g, groups.firsts(groups.codes(g, book.day))) for g in (alike, bill))
    amount_again = np.maximum((dates - own_dates + UNSEEN) / (others + 1), popularity(book, ~rhythm.on_beat))
    numbers_its_bills = (others > _MOST_SLIPS) & (habit(contract) <= CUSTOMARY)
    standing = rhythm.on_beat & ((copies > _MOST_SLIPS) | ~numbers_its_bills)
    found = (twin >= 0) & ~_kept_time(book, twin, standing) & (habit(contract) * amount_again <= CUSTOMARY)
    chance = np.minimum(np.maximum(habit(reused), LEAST_REUSE) * amount_again, CUSTOMARY)
    return Repeats(np.where(found, twin, -1), np.where(found, chance, 1))


def _by_amount(book: Book, alike: np.ndarray, bill: np.ndarray, rhythm: Rhythm) -> Repeats:
    """Each row's recent repeat, and the chance of one, given how often the entity's amounts recur at other times."""
    partner = _partners(book, alike, WINDOW)
    apart = np.abs(book.day - book.day[partner])
    recent = (partner >= 0) & (apart <= WINDOW) & book.has("entity") & ~_kept_time(book, partner, rhythm.on_beat)
    apart, day = np.where(recent, apart, 0), np.nan_to_num(book.day)

    # Neither a standing payment nor a bill that was paid again shows that amounts recur by accident.
    loose = (rhythm.period == 0) & groups.firsts(bill)
    rows, copies = groups.total(book.party), groups.total(alike, loose)
    before = groups.neighbours(alike)[0]
    linked = np.flatnonzero((before >= 0) & (day - day[before] <= WINDOW))
    in_a_row = groups.total(groups.joined(len(book), linked, before[linked]), loose)
    unexplained = copies - np.minimum(in_a_row, _MOST_SLIPS)
    far_alike = np.minimum(copies - groups.Windows.of(alike, day, WINDOW).total(loose), unexplained)
    each = np.maximum.reduce(
        [recurrence(book, far_alike), unexplained / np.maximum(rows - 2, 1), popularity(book, ~rhythm.on_beat)]
    )
    chance = chance_within(book, each, apart, recent)

    # Beside a standing payment, the entity must also happen to have another bill in those days.
    other_bills = (groups.total(book.party, rhythm.period == 0) + 1) * (2 * apart + 1) / np.maximum(rhythm.span, 1)
    off_beat = np.maximum(each * other_bills, _EVEN_BY_CHANCE**rhythm.even_steps)
    chance = np.where(rhythm.period > 0, np.minimum(chance, off_beat), chance)
    return Repeats(np.where(recent, partner, -1), np.where(recent, chance, 1))


def recurrence(book: Book, far_alike: np.ndarray) -> np.ndarray:
    """The share of the entity's pairs of rows, weeks apart, that have one amount; the ledger's share is its prior."""
    rows = groups.total(book.party)
    far = rows - book.near(WINDOW).size
    in_ledger = (far_alike.sum() + UNSEEN) / (far.sum() + 1)
    return (groups.total(book.party, far_alike) + in_ledger * rows) / (groups.total(book.party, far) + rows)


def chance_within(book: Book, each: np.ndarray, apart: np.ndarray, repeated: np.ndarray) -> np.ndarray:
    """The share of rows that would have a repeat at most this likely, where `each` other row matches by that chance.

    The sooner a repeat comes, the fewer rows it had to match. Most rows cannot have so unlikely a repeat at all, and
    leaving them out sharpens the chance (Heyse, "A False Discovery Rate Procedure for Categorical Data"). A repeat
    that is likely for its own row stays as it is, and so does the chance of a row that is not `repeated`.
    """
    odds = np.array([1 - (1 - each) ** (book.near(reach).size - 1) for reach in _REACHES])
    chance = odds[np.searchsorted(_REACHES, apart), np.arange(len(book))]
    ordered = np.sort(odds[:, book.known], axis=None)
    rare = (chance <= CUSTOMARY) & repeated
    expected = np.r_[0, np.cumsum(ordered)][np.searchsorted(ordered, chance[rare], "right")]
    chance[rare] = np.maximum(expected, chance[rare]) / max(book.known.sum(), 1)
    return chance


def popularity(book: Book, counted: np.ndarray) -> np.ndarray:
    """The chance of an amount whatever the entity: its share of the others' rows, or one in as many as it has cents."""
    amount = groups.codes(book.amount, book.currency.codes)
    elsewhere = (groups.total(amount, counted) - groups.total(book.same_amount, counted)) / len(book)
    unit = np.where(book.amount % 1 == 0, 1, 0.01)
    return np.maximum(elsewhere, np.minimum(unit / book.amount, 1))
