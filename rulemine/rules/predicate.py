"""A rule in the data's own names and units: a disjunction of conjunctions of predicates."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal, localcontext
from functools import reduce
from typing import Any, Literal

import numpy as np
import pandas as pd

Op = Literal[">=", "<=", "in", "missing"]


@dataclass(frozen=True)
class Predicate:
    """A test on `source`, a column of ranking.csv. A gap meets only `missing`. `top` objects of the data meet it."""

    source: str
    op: Op
    value: Any = None  # a number, or for `in` a tuple of categories
    top: int = 0

    @property
    def name(self) -> str:
        """The scorer's or column's own name."""
        return self.source.partition(":")[2]

    def holds(self, values: np.ndarray) -> np.ndarray:
        if self.op == "missing":
            return pd.isna(values)
        if self.op == "in":
            return pd.Series(values, dtype=object).isin(self.value).to_numpy()
        return values >= self.value if self.op == ">=" else values <= self.value

    def implies(self, other: "Predicate") -> bool:
        if (self.source, self.op) != (other.source, other.op):
            return False
        if self.op == "in":
            return set(self.value) <= set(other.value)
        return self.op == "missing" or bool(other.holds(np.array(self.value)))

    def __str__(self) -> str:
        if self.op == "missing":
            return f"{self.name} is missing"
        value = f"{{{', '.join(self.value)}}}" if self.op == "in" else number_text(self.value)
        return f"{self.name} {self.op} {value}"


Terms = Sequence[Sequence[Predicate]]


def number_text(value: float) -> str:
    return repr(float(value)).removesuffix(".0")


def formula(terms: Terms) -> str:
    parts = [" AND ".join(map(str, term)) for term in terms]
    return " OR ".join(
        f"({part})" if len(terms) > 1 < len(term) else part for part, term in zip(parts, terms, strict=True)
    )


def term_masks(terms: Terms, columns: Mapping[str, np.ndarray], objects: int) -> np.ndarray:
    """`[term, object]`: who meets each conjunction."""
    masks = [reduce(np.logical_and, (p.holds(columns[p.source]) for p in term)) for term in terms]
    return np.array(masks, bool).reshape(len(terms), objects)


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
    with localcontext(prec=800):
        low, high = Decimal(repr(float(out))), Decimal(repr(float(kept)))
        for exponent in range(max(low.adjusted(), high.adjusted()), -400, -1):
            unit = Decimal(1).scaleb(exponent)
            near = (float(((low + high) / 2).quantize(unit, way)) for way in (ROUND_FLOOR, ROUND_CEILING))
            if fitting := [value for value in near if out < value <= kept]:
                return min(fitting, key=lambda value: abs(value - out / 2 - kept / 2))
    return kept
