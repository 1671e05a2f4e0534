"""Which spellings are one entity."""

import re
import unicodedata
from collections.abc import Iterator

import numpy as np
import pandas as pd
from rapidfuzz.distance import OSA

from rulemine.kinds.ledgers import groups
from rulemine.kinds.ledgers.book import Text
from rulemine.kinds.ledgers.checks.documents import digits
from rulemine.kinds.ledgers.entries import KEY_JOIN

_LEGAL_FORMS = (
    "ltd limited inc incorporated llc llp lp plc co company corp corporation pty pte pvt private pllc gmbh mbh ag kg "
    "kgaa ohg ug ev se sa sas sarl eurl srl spa sl slu ltda lda cia bv nv vof ab oy oyj as asa aps kk kft sro zoo sp"
)
_LEGAL_FORM = re.compile(
    rf"(?: (?:{'|'.join(' ?'.join(form) for form in _LEGAL_FORMS.split())}|limited liability company|the))+$"
)
_WORD = re.compile(r"\d+|[^\W\d_]+")
_LINKS = frozenset({"and", "und", "et"})  # which & stands for
_ACCENTS = dict.fromkeys(range(0x300, 0x370)) | str.maketrans({"ø": "o", "ł": "l", "æ": "ae", "'": "", "’": ""})
# How alike two names must be, as one less the edits for each letter: with one document, and with one amount alone.
_ALIKE, _NEARLY_EQUAL = 0.75, 0.85
_LEAST_START = 4  # letters of a name that was cut short; fewer are an abbreviation that many share
_NEAR = 21  # days, within which an amount with cents is seldom paid to two parties


def plain(name: str) -> tuple[str, ...]:
    """A name's words, without letter case, accents, punctuation, legal form and a number's leading zeros.

    >>> plain("The Müller & Co., G.m.b.H."), plain("V-001052")
    (('muller',), ('v', '1052'))
    """
    words: list[str] = []
    for part in unicodedata.normalize("NFKD", name.casefold()).translate(_ACCENTS).split(KEY_JOIN):
        own = " ".join(word for word in _WORD.findall(part) if word not in _LINKS)
        if not any(map(str.isdigit, own)) or len(part.split()) > 1:  # the letters of a code, as in 17AB, all count
            own = _LEGAL_FORM.sub("", own).removeprefix("the ")
        words += [word.lstrip("0") or "0" for word in own.split()]
    return tuple(words) or (name,)


def one_name_each(typed: Text, amount: np.ndarray, document: Text, day: np.ndarray, known: np.ndarray) -> Text:
    """Each row's entity, under its commonest spelling among the `known` rows.

    Names that are merely near each other, as after a typing error, are one only if a payment ties them together.
    """
    if len(typed.levels) < 2:
        return typed
    words = [plain(name) for name in typed.levels]
    keys = np.array(["".join(f"{word}." if word.isdigit() else word for word in own) for own in words], object)
    same = pd.factorize(keys)[0]
    first = np.flatnonzero(groups.firsts(same))
    entity = np.r_[same, -1][typed.codes]
    names = [words[row] for row in first]
    numbers = pd.factorize(np.array([" ".join(filter(str.isdigit, name)) for name in names], object))[0]
    pairs = _tied(entity, numbers, amount, document, day)
    ties = [(one, other) for one, other, least in pairs if _near(names[one], names[other], least)]
    same = groups.joined(len(first), *np.array(ties, int).reshape(-1, 2).T)[same]
    rows = np.bincount(typed.codes + 1, known, len(typed.levels) + 1)[1:]
    commonest = pd.Series(rows).groupby(same).transform("idxmax").to_numpy()
    return Text(np.r_[commonest, -1][typed.codes], typed.levels)


def spellings(typed: Text, entity: Text) -> dict[str, list[str]]:
    """For each entity that has several, its other spellings."""
    found: dict[str, list[str]] = {}
    for row in np.flatnonzero(groups.firsts(typed.codes) & (typed.codes != entity.codes)):
        found.setdefault(entity[row], []).append(typed[row])
    return {name: sorted(others) for name, others in sorted(found.items())}


def _tied(
    entity: np.ndarray, numbers: np.ndarray, amount: np.ndarray, document: Text, day: np.ndarray
) -> Iterator[tuple[int, int, float]]:
    """The pairs of entities that got one amount, under one number or within days; and how alike their names must be.

    `numbers` has a code for the numbers in each entity's name. Names that differ in those are different codes.
    """
    size = groups.codes(np.abs(amount), numbers[entity])
    rows = np.flatnonzero((entity >= 0) & (groups.total(size, groups.firsts(groups.codes(size, entity))) > 1))
    rows = rows[np.lexsort((entity[rows], day[rows]))]
    if not len(rows):
        return
    number = digits(document.take(rows)).codes
    for group, usable, reach, least in (
        (groups.codes(size[rows], number), number >= 0, np.inf, _ALIKE),
        (size[rows], amount[rows] % 1 > 0, _NEAR, _NEARLY_EQUAL),
    ):
        before = groups.neighbours(group)[0]
        one, other = entity[rows], entity[rows[before]]
        near = ~(day[rows] - day[rows[before]] > reach)
        tied = usable & (before >= 0) & near & (one != other)
        yield from ((a, b, least) for a, b in set(zip(one[tied].tolist(), other[tied].tolist(), strict=True)))


def _near(one: tuple[str, ...], other: tuple[str, ...], least: float) -> bool:
    """Mistyped, cut short, with a remark, or in another order."""
    shorter, longer = sorted(("".join(one), "".join(other)), key=len)
    if least == _ALIKE and len(shorter) >= _LEAST_START and shorter in longer:
        return True
    return sorted(one) == sorted(other) or OSA.normalized_similarity(shorter, longer) >= least
