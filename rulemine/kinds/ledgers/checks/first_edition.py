"""Duplicates as the rules of format 2 read them. It serves only those rules, whose cuts mean nothing under another."""

import re

import numpy as np

from rulemine.kinds.ledgers import groups
from rulemine.kinds.ledgers.book import Book
from rulemine.kinds.ledgers.checks import duplicates as now
from rulemine.kinds.ledgers.checks.documents import digits
from rulemine.kinds.ledgers.checks.reading import Reading

_PADDING = re.compile(r"[\W_]+|(?<!\d)0+")


def duplicates(book: Book) -> Reading:
    alike, nothing = now.same_goods(book), np.zeros(len(book))
    partner, chance, numbered = np.full(len(book), -1), np.ones(len(book)), nothing > 0
    if {"entity", "date"} <= book.roles:
        partner, chance = _by_amount(book, alike)
    if "document" in book.roles:
        twin, twin_chance = _by_document(book, alike)
        numbered = twin >= 0
        partner, chance = np.where(numbered, twin, partner), np.where(numbered, twin_chance, chance)
    repaid = book.credits >= groups.total(alike) - 1
    return now.reading_of(book, now.Repeats(np.where(repaid, -1, partner), chance), numbered, nothing)


def _partners(book: Book, group: np.ndarray) -> np.ndarray:
    before, after = groups.neighbours(group)
    return np.where(before >= 0, before, np.where(book.day[after] > book.day, -1, after))


def _by_amount(book: Book, alike: np.ndarray) -> now.Repeats:
    partner, copies = _partners(book, alike), groups.total(alike)
    recent = (partner >= 0) & (book.day - book.day[partner] <= now.WINDOW) & book.has("entity")
    far_alike = copies - groups.Windows.of(alike, np.nan_to_num(book.day), now.WINDOW).size
    own_share = (copies - 2) / np.maximum(groups.total(book.party) - 2, 1)
    each = np.maximum.reduce([now.recurrence(book, far_alike), own_share, now.popularity(book, book.amount > 0)])
    chance = now.chance_within(book, each, np.where(recent, book.day - book.day[partner], 0), recent)
    return now.Repeats(np.where(recent, partner, -1), chance)


def _by_document(book: Book, alike: np.ndarray) -> now.Repeats:
    core = digits(book.document).codes
    twin = np.where(core >= 0, _partners(book, groups.codes(alike, core)), -1)
    for row in np.flatnonzero((twin >= 0) & (book.document.codes != book.document.codes[twin])):
        shorter, longer = sorted((_PADDING.sub("", book.document[own]).casefold() for own in (row, twin[row])), key=len)
        rest = iter(longer)
        if not all(character in rest for character in shorter):
            twin[row] = -1
    others = np.maximum(groups.total(book.party) - 2, 0)
    reused = (core >= 0) & (groups.total(groups.codes(book.party, core)) > 1)
    number_again = (groups.total(book.party, reused) - 2 + reused.mean()) / (others + 1)
    dates = groups.total(alike, groups.firsts(groups.codes(alike, book.day)))
    amount_again = np.maximum(
        (np.maximum(dates - 2, 0) + now.UNSEEN) / (others + 1), now.popularity(book, book.amount > 0)
    )
    return now.Repeats(twin, np.maximum(number_again, now.LEAST_REUSE) * amount_again)
