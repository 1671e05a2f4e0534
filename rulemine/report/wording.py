"""Numbers, nouns and predicates in plain words, the same in every output."""

import math
from collections.abc import Sequence
from typing import Any

import pandas as pd

from rulemine.results.record import Record
from rulemine.rules.predicate import Predicate, number_text

ALMOST_ALL = 0.999  # the most that an estimated share is shown as

_NOUNS = {"conditions": ("row", "rows"), "table": ("row", "rows"), "scores": ("object", "objects")}
_LARGEST_FOLD = 20  # in log2; beyond it the values are hardly logarithms


def number(value: Any, digits: int = 4) -> str:
    """A cell for reading: text as it is, whole numbers in full, and a dash for a gap."""
    if pd.isna(value) or value == "":
        return "–"
    if isinstance(value, str):
        return value
    if abs(value) < 1e12 and (value == round(value) or abs(value) >= 10 ** (digits - 1)):
        return f"{round(value):,}" if abs(value) >= 10_000 else str(round(value))
    return f"{value:.{digits}g}"


def percent(share: float | None) -> str:
    """Only none and all are 0% and 100%."""
    if share is None or math.isnan(share):
        return "–"
    return "<1%" if 0 < share <= 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def fold(log2: float) -> str:
    """Rounded down, so that "at least" stays true; empty for a change too small or too large to put that way."""
    if not 0.015 <= log2 <= _LARGEST_FOLD:
        return ""
    unit = 100 if log2 < 0.5 else 10 if log2 < 4 else 1
    return f"{math.floor(2**log2 * unit + 1e-9) / unit:,.10g}-fold"


def joined(parts: Sequence[str], last: str = "and", most: int | None = None) -> str:
    if most is not None and len(parts) > most + 1:
        parts = [*parts[:most], f"{len(parts) - most:,} others"]
    return f"{', '.join(parts[:-1])} {last} {parts[-1]}" if len(parts) > 1 else "".join(parts)


def counted(count: float, one: str, many: str | None = None) -> str:
    return f"{round(count):,} {one if round(count) == 1 else many or one + 's'}"


def clipped(text: str, most: int) -> str:
    """Prose loses its end. A name loses its middle, since long names often differ only at the end."""
    if len(text) <= most:
        return text
    tail = 0 if " " in text and "=" not in text and not text[-1].isdigit() else most // 4
    return f"{text[: most - 1 - tail].rstrip()}…{text[len(text) - tail :]}"


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


class Words:
    """One result's objects and rule in the reader's terms: a conjunction is a line, and a predicate a test."""

    def __init__(self, result: Record) -> None:
        self.result = result
        self.summary, self.details = result.summary.model_dump(mode="json"), result.details.model_dump(mode="json")
        self.kind, self.rule = result.summary.kind, self.summary["rule"]
        self.one, self.many = result.spec.report.noun or _NOUNS[self.kind]
        self.terms = result.terms
        self.portrait = self.details["portrait"]
        self.conditions = [condition["name"] for condition in self.portrait.get("conditions", [])]
        self.of_ranking = bool(self.rule) and self.rule["basis"] == "ranking"

    def count(self, count: float) -> str:
        return counted(count, self.one, self.many)

    @property
    def between(self) -> str:
        return joined(self.conditions) if len(self.conditions) <= 3 else f"the {len(self.conditions)} conditions"

    @property
    def annotations(self) -> dict[str, str]:
        """Each annotation's name, to its column in the ranking."""
        ranking = self.result.ranking
        own = [name for name in self.details["text_columns"] if name not in ("id", "terms")]
        found = {name.removeprefix("annotation:"): name for name in own if not name.startswith("column:")}
        return {name: column for name, column in found.items() if column in ranking}

    def line(self, term: Sequence[Predicate]) -> str:
        return ", and ".join(map(self.test, term))

    def test(self, predicate: Predicate) -> str:
        if predicate.source.startswith("scorer:"):
            return self._scorer_test(predicate)
        name, value = self.quantity(predicate), predicate.value
        if predicate.op == "missing":
            return f"{name} is not recorded"
        if predicate.op == "in":
            return f"{name} is {joined([f'“{level}”' for level in value], 'or')}"
        rising = predicate.op == ">="
        size = fold(value if rising else -value) if self.conditions else ""
        change = f" (a {'rise' if rising else 'fall'} of at least {size})" if size else ""
        return f"{name} is at {'least' if rising else 'most'} {number_text(value)}{change}"

    def quantity(self, predicate: Predicate) -> str:
        """What a column predicate tests."""
        if not self.conditions:
            return predicate.name
        return f"the log2 change from {self.conditions[0]} to {predicate.name.partition(':')[2] or self.conditions[1]}"

    def description(self, scorer: str) -> str:
        """Completes "the genes that ..."."""
        return self.details["descriptions"].get(scorer, "score highest")

    def _scorer_test(self, predicate: Predicate) -> str:
        among = f"among the {predicate.top:,} {self.many}" if predicate.top > 1 else f"first among the {self.many}"
        text = f"{among} that {self.description(predicate.name)}"
        if predicate.name.partition("(")[0] == "mean_diff" and "opposite" not in predicate.name and predicate.value > 0:
            text += f" (at least {fold(predicate.value) or number_text(predicate.value)})"
        return text

    def changes(self, line: int) -> str:
        """How far the objects of a line moved, for measurements under conditions."""
        if not self.conditions:
            return ""
        changes, (_, other, *more) = self.portrait["changes"][line], self.conditions
        parts = [] if more else [f"Higher in {other}: {changes['up']:,}; lower: {changes['down']:,}."]
        if gaps := changes["unmeasured"]:
            parts.append(f"With values in one condition only: {gaps:,}.")
        if least := fold(changes["least"] or 0):
            typical, where = fold(changes["typical"]), " from their lowest condition to their highest" * bool(more)
            half = f", and half of them at least {typical}" if typical not in ("", least) else ""
            parts.append(f"{'The others' if gaps else 'All'} change at least {least}{where}{half}.")
        return " ".join(parts)
