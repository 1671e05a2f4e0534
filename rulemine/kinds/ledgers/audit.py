"""Every test on every row, and the points that each row earns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from rulemine.kinds.ledgers.book import Book
from rulemine.kinds.ledgers.catalogue import AuditTest
from rulemine.kinds.ledgers.checks.reading import Reading, money, times

# Failing far more often than chance allows adds at most this to a test's rarity. Without a cap, one absurd ratio
# would outweigh all other evidence and any sum of money.
_MOST_BONUS = 2.0
_CONVINCING = 5.0  # evidence levels off towards this: among rows that are plainly odd, the money decides
_ENOUGH_HINTS = 3  # one hint is common and two happen; three at once count as much as a direct test
_WHOLE_HINT = 1.0  # the rarity of a test that a tenth of the rows fail; a commoner one is only part of a hint
# Points for ten times the money. At 1 the ranking is little more than a sort by amount, and finds fewer wrong prices.
_MONEY_WEIGHT = 0.4
_WORTH_A_MENTION = 0.25  # weighted points; a hint that a third of the ledger fails has fewer
_MOST_MENTIONED = 4
_LARGE = 10  # times the median payment. A rule may list a row for its size alone


@dataclass(frozen=True)
class Audit:
    """The arrays are `[test, row]`, in the book's order."""

    book: Book
    tests: Sequence[AuditTest]
    readings: Sequence[Reading | None]  # each for the rows that could take the test; None if none could
    taken: np.ndarray  # a row's position in the test's reading, or -1
    values: np.ndarray
    rarity: np.ndarray  # minus the log10 of the share of known rows that fail at least as badly
    surprise: np.ndarray
    earned: np.ndarray  # weighted points, before all but the strongest test of each topic are passed over
    stake: np.ndarray  # [row]

    @classmethod
    def of(cls, book: Book, tests: Sequence[AuditTest]) -> Self:
        shape = (len(tests), len(book))
        taken, values = np.full(shape, -1, np.int32), np.full(shape, np.nan)
        rarity, surprise = np.zeros(shape, np.float32), np.zeros(shape, np.float32)
        stake, readings = np.abs(book.amount), list[Reading | None]()
        parts: dict[tuple[bool, bytes], Book] = {}  # tests of the same rows share the work of grouping them
        for index, test in enumerate(tests):
            by_line = test.compares_sizes and {"line", "quantity"} <= book.roles  # a unit price is a line's own
            whole = replace(book, amount=book.line_amount) if by_line else book
            able = np.logical_and.reduce([whole.amount > 0, *map(book.has, test.row_needs(book.roles))])
            if not able.any():
                readings.append(None)
                continue
            if (key := (by_line, np.packbits(able).tobytes())) not in parts:
                parts[key] = whole.take(np.flatnonzero(able))
            reading = test.read(parts[key])
            readings.append(reading)
            taken[index, able], values[index, able] = np.arange(able.sum()), reading.value
            rarity[index, able] = _rarity(reading.strength, book.known[able])
            if reading.surprise is not None:
                surprise[index, able] = reading.surprise
            if reading.stake is not None:
                strongest = (rarity[index] > 0) & (rarity[index] >= rarity.max(0))
                stake[strongest] = reading.stake[taken[index, strongest]]
        earned = _weights(tests, rarity) * (rarity + np.clip(surprise - rarity, 0, _MOST_BONUS))
        return cls(book, tests, readings, taken, values, rarity, surprise, earned, stake)

    def by_topic(self) -> list[np.ndarray]:
        """The positions of the tests of each topic."""
        topics = np.array([test.topic for test in self.tests])
        return [np.flatnonzero(topics == topic) for topic in dict.fromkeys(topics)]

    def points(self) -> np.ndarray:
        """`[test, row]`: the points that count. A row's sum is its evidence."""
        counted, rows = np.zeros_like(self.earned), np.arange(len(self.book))
        for members in self.by_topic():
            strongest = members[self.earned[members].argmax(0)]
            counted[strongest, rows] = self.earned[strongest, rows]
        evidence = np.maximum(counted.sum(0), np.finfo(np.float32).tiny)
        return counted * (_CONVINCING * np.tanh(evidence / _CONVINCING) / evidence)

    def money_points(self, evidence: np.ndarray) -> np.ndarray:
        """What the money adds to the evidence or takes from it. Money is no evidence, so it at most doubles it."""
        with np.errstate(divide="ignore"):
            points = _MONEY_WEIGHT * np.log10(np.nan_to_num(self.stake) / self.book.usual_amount)
        return np.clip(points, -evidence, evidence)

    def size_odds(self) -> np.ndarray:
        """One in how many rows is as far from the usual size, by the tests' points; NaN for a row that passes."""
        earned = self.earned[[test.compares_sizes for test in self.tests]].max(0).astype(float)
        return np.where(earned > 0, np.round(10**earned), np.nan)

    def reason(self, row: int) -> str:
        """The evidence against a row, strongest first."""
        book, amount = self.book, self.book.total[row]
        clauses = [reading.sentence(place) for reading, place, _ in self._mentioned(row)]
        if not clauses and book.first_line[row] != book.ids[row]:
            return f"A line of the document that is tested at {book.headings.id} {book.first_line[row]}."
        if not clauses and not amount > 0:
            return "Not tested: the amount is missing." if np.isnan(amount) else "Not tested: a credit or a zero."
        if clauses and book.credits[row]:
            clauses.append("a credit of the same amount exists")
        if not clauses and (size := amount / book.usual_amount[row]) >= _LARGE:
            clauses.append(f"fails no test, but is {times(size)} times the ledger's median payment")
        start = f"{'Document total' if 'line' in book.roles else 'Amount'} {money(amount)} {book.currency[row]}"
        return f"{start.rstrip()}: {'; '.join(clauses) or 'fails no test'}."

    @cached_property
    def repeats(self) -> tuple[np.ndarray, np.ndarray]:
        """The rows that fail as duplicates, and those that they repeat."""
        for test, reading, rows in zip(self.tests, self.readings, self.tested, strict=True):
            if test.name == "duplicate" and reading and reading.cites:
                failed = np.flatnonzero(reading.strength > 0)
                return rows[failed], rows[np.array([reading.cites(row)[0] for row in failed.tolist()], np.int64)]
        return np.empty(0, int), np.empty(0, int)

    def cited(self, row: int) -> list[int]:
        """The other rows that a row's reason names."""
        found = [self.tested[index][r.cites(place)] for r, place, index in self._mentioned(row) if r.cites]
        return [int(other) for others in found for other in others]

    def _mentioned(self, row: int) -> list[tuple[Reading, int, int]]:
        """The readings that are worth a mention, each with the row's place in it and the test's position."""
        order = np.argsort(-self.earned[:, row], kind="stable")[:_MOST_MENTIONED]
        least = min(_WORTH_A_MENTION, self.earned[order[0], row])
        return [
            (reading, self.taken[index, row], index)
            for index in order
            if (reading := self.readings[index]) and self.earned[index, row] >= least > 0
        ]

    @cached_property
    def tested(self) -> list[np.ndarray]:
        """For each test, the rows that could take it."""
        return [np.flatnonzero(places >= 0) for places in self.taken]


def _weights(tests: Sequence[AuditTest], rarity: np.ndarray) -> np.ndarray:
    """`[test, row]`: a direct test counts in full, and a hint by how many topics give a hint on that row."""
    hinted: dict[str, np.ndarray] = {}
    for test, row in zip(tests, rarity, strict=True):
        if not test.direct:
            hinted[test.topic] = np.maximum(hinted.get(test.topic, 0), np.minimum(row / _WHOLE_HINT, 1))
    together = np.clip(sum(hinted.values(), np.zeros(rarity.shape[1], np.float32)), 1, _ENOUGH_HINTS) / _ENOUGH_HINTS
    return np.array([np.ones_like(together) if test.direct else together for test in tests])


def _rarity(strength: np.ndarray, known: np.ndarray) -> np.ndarray:
    """A test that much of the ledger fails is its custom, so no row gets more than its rank among the known ones."""
    failed = strength > 0
    ordered = np.sort(strength[known & failed])
    as_strong = len(ordered) - np.searchsorted(ordered, strength[failed])
    rarity = np.zeros(len(strength))
    rarity[failed] = np.minimum(strength[failed], np.log10(max(known.sum(), 1) / np.maximum(as_strong, 1)))
    return rarity
