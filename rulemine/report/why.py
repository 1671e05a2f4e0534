"""Why each object is on the list or off it."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from rulemine.report.wording import clipped, number
from rulemine.report.words import Words
from rulemine.rules.nearest import nearest_lines, places
from rulemine.rules.predicate import Predicate, number_text

_LONGEST = 600  # characters of the run's own sentence; a longer one quotes very long names, which ours shortens
_LONGEST_VALUE = 40  # characters of a category; its own column has it whole
_NEAR_CUT = 1e-3  # four digits could round a value that is this close, relatively, to the other side


class Why(NamedTuple):
    """A sentence as the pieces around an object's own values. Many objects share pieces, which keeps the page small."""

    pieces: tuple[str, ...]
    values: Sequence[str]

    def __str__(self) -> str:
        return "".join(piece + value for piece, value in zip(self.pieces, [*self.values, ""], strict=True))


def reasons(words: Words, positions: np.ndarray) -> list[Why]:
    """For the rows at these positions of the ranking: the run's own sentence, or else one made from the rule."""
    ranking, own = words.result.ranking, words.own_column("reason")
    stored = [""] * len(positions) if own is None else own.iloc[positions].fillna("").tolist()
    if not words.terms:
        return [_whole(clipped(text, _LONGEST)) for text in stored]
    columns = {p.source: ranking[p.source].to_numpy() for term in words.terms for p in term}
    nearest = nearest_lines(words.terms, columns)[positions]

    @cache
    def pieces(line: int, holding: tuple[bool, ...]) -> tuple[str, ...]:
        return _pieces(words, line, holding)

    made: dict[int, Why] = {}
    for line, term in enumerate(words.terms):
        rows = np.flatnonzero(nearest == line)
        holds = zip(*(p.holds(columns[p.source][positions[rows]]).tolist() for p in term), strict=True)
        values = zip(*(own_values(p, columns[p.source], positions[rows]) for p in term), strict=True)
        for row, holding, texts in zip(rows.tolist(), holds, values, strict=True):
            made[row] = Why(pieces(line, holding), [texts[test] for test in _telling(holding)])
    return [_whole(text) if 0 < len(text) <= _LONGEST else made[row] for row, text in enumerate(stored)]


def own_values(predicate: Predicate, column: np.ndarray, positions: np.ndarray) -> list[str]:
    """What the objects at these positions have to set against the test."""
    values = column[positions].tolist()
    if predicate.source.startswith("scorer:"):
        own = places(predicate, column)[positions].tolist()
        return ["no score" if pd.isna(v) else f"place {place:,}" for v, place in zip(values, own, strict=True)]
    return [_value(predicate, value) for value in values]


def _value(predicate: Predicate, value: str | float) -> str:
    if pd.isna(value):
        return "empty"
    if isinstance(value, str):
        return f"“{clipped(value, _LONGEST_VALUE)}”"
    if predicate.op in (">=", "<=") and abs(value - predicate.value) <= _NEAR_CUT * abs(value):
        return number_text(value)
    return number(value)


def _whole(text: str) -> Why:
    return Why(("", ""), [text])


def _telling(holding: Sequence[bool]) -> list[int]:
    """All tests of a line that is met, and otherwise those that fail."""
    return [test for test, holds in enumerate(holding) if all(holding) or not holds]


def _pieces(words: Words, line: int, holding: Sequence[bool]) -> tuple[str, ...]:
    opening = f"Meets line {line + 1}:" if all(holding) else f"Not on the list; it misses line {line + 1}, which needs:"
    first, *others = [words.brief_test(words.terms[line][test]) for test in _telling(holding)]
    return (f"{opening} {first} (here ", *(f"), and {text} (here " for text in others), ").")
