"""A rule in the data's own names and units: a disjunction of conjunctions of predicates."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal, localcontext
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

Op = Literal[">=", "<=", "in", "missing"]

_DIGITS = 800  # the mean of any two floats is exact with this many
_LOWEST_EXPONENT = -400  # below that of the smallest float


@dataclass(frozen=True)
class Predicate:
    """A test on `source`, a column of ranking.csv. A gap meets only `missing`. `top` objects of the data meet it.

    A vote is a predicate with `tests`. Its source, such as "votes:1", counts how many of them hold.
    """

    source: str
    op: Op
    value: Any = None  # a number, or for `in` a tuple of categories
    top: int = 0
    tests: tuple["Predicate", ...] = ()
    says: str = ""  # of a hunch: the user's words
    flag: bool = False  # and whether it is true or false

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        """From what `as_dict` gives."""
        value = tuple(stored["value"]) if isinstance(stored.get("value"), list) else stored.get("value")
        tests = tuple(map(cls.from_dict, stored.get("tests", ())))
        return cls(
            stored["source"],
            stored["op"],
            value,
            stored.get("top", 0),
            tests,
            stored.get("says", ""),
            stored.get("flag", False),
        )

    def as_dict(self) -> dict[str, Any]:
        """As result.json and rule.json hold it. Only a vote has the key `tests`."""
        value = list(self.value) if self.op == "in" else self.value
        stored = {"source": self.source, "op": self.op, "value": value, "top": self.top}
        if self.tests:
            stored["tests"] = [test.as_dict() for test in self.tests]
        return stored | {"says": self.says, "flag": self.flag} if self.says else stored

    @property
    def name(self) -> str:
        """The scorer's or column's own name."""
        return self.source.partition(":")[2]

    @property
    def is_plain_flag(self) -> bool:
        return self.flag and self.op == ">=" and 0 < self.value <= 1

    def votes(self, columns: Mapping[str, np.ndarray]) -> np.ndarray:
        """For each object, how many of the tests hold."""
        return np.sum([test.holds(columns[test.source]) for test in self.tests], axis=0)

    def selects(self, columns: Mapping[str, np.ndarray]) -> np.ndarray:
        """Who meets it, given the values of each source. Votes that are not among them are counted here."""
        return self.holds(self.votes(columns) if self.tests and self.source not in columns else columns[self.source])

    def holds(self, values: np.ndarray) -> np.ndarray:
        if self.op == "missing":
            return pd.isna(values)
        if self.op == "in":
            return pd.Series(values, dtype=object).isin(self.value).to_numpy()
        return values >= self.value if self.op == ">=" else values <= self.value

    def implies(self, other: "Predicate") -> bool:
        if (self.source, self.op, self.tests) != (other.source, other.op, other.tests):
            return False
        if self.op == "in":
            return set(self.value) <= set(other.value)
        return self.op == "missing" or bool(other.holds(np.array(self.value)))

    def __str__(self) -> str:
        if self.tests:
            return f"at least {number_text(self.value)} of ({', '.join(map(str, self.tests))})"
        if self.says:
            return self.says if self.is_plain_flag else f"{self.says} ({self.op} {number_text(self.value)})"
        if self.op == "missing":
            return f"{self.name} is missing"
        value = f"{{{', '.join(self.value)}}}" if self.op == "in" else number_text(self.value)
        return f"{self.name} {self.op} {value}"


Terms = Sequence[Sequence[Predicate]]


def plain_predicates(terms: Terms) -> Iterator[Predicate]:
    """Every test on a column or a scorer, also those within votes."""
    for term in terms:
        for predicate in term:
            yield from predicate.tests or (predicate,)


def number_text(value: float) -> str:
    return repr(float(value)).removesuffix(".0")


def formula(terms: Terms) -> str:
    parts = []
    for term in terms:
        conjunction = " AND ".join(map(str, term))
        parts.append(f"({conjunction})" if len(terms) > 1 and len(term) > 1 else conjunction)
    return " OR ".join(parts)


def term_masks(terms: Terms, columns: Mapping[str, np.ndarray], objects: int) -> np.ndarray:
    """`[term, object]`: who meets each conjunction."""
    masks = [np.all([predicate.selects(columns) for predicate in term], axis=0) for term in terms]
    return np.array(masks, bool).reshape(len(terms), objects)


def with_votes(terms: Terms, columns: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The columns, and one for each vote with its count."""
    return {**columns, **{p.source: p.votes(columns) for term in terms for p in term if p.tests}}


def term_labels(masks: np.ndarray) -> np.ndarray:
    """For each object the numbers of the conjunctions that it meets, such as "1;3"."""
    labels = np.full(masks.shape[1], "", object)
    for number, mask in enumerate(masks, 1):
        labels[mask] = [f"{label};{number}" if label else str(number) for label in labels[mask]]
    return labels


def shortest_between(out: float, kept: float) -> float:
    """The number with the fewest digits that is above `out` and at most `kept`; of those, the most central."""
    if out < 0 <= kept:
        return 0.0
    with localcontext(prec=_DIGITS):
        low, high = Decimal(repr(float(out))), Decimal(repr(float(kept)))
        for exponent in range(max(low.adjusted(), high.adjusted()), _LOWEST_EXPONENT, -1):
            unit = Decimal(1).scaleb(exponent)
            near = (float(((low + high) / 2).quantize(unit, way)) for way in (ROUND_FLOOR, ROUND_CEILING))
            if fitting := [value for value in near if out < value <= kept]:
                return min(fitting, key=lambda value: abs(value - out / 2 - kept / 2))
    return kept
