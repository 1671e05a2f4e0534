"""Numbers and names in plain words, the same in every output."""

import math
from collections.abc import Sequence
from typing import Any

import pandas as pd

ALMOST_ALL = 0.999  # the most that an estimated share is shown as
GROUPED = 10_000  # from here on thousands are set apart, so a year stays 1994
LONGEST_NAME = 60  # characters of a column's name; more would crowd out what is said of it

_LARGEST_WHOLE = 1e12  # beyond it an exponent reads better
_LEAST_FOLD = 0.015  # in log2; less would be written 1-fold
_FOLD_UNITS = ((0.5, 100), (4, 10), (math.inf, 1))  # below each log2: 1.25-fold, 2.5-fold and 25-fold
_LARGEST_FOLD = 20  # in log2; beyond it the values are hardly logarithms


def number(value: Any, digits: int = 4) -> str:
    """A cell for reading: text as it is, whole numbers in full, and a dash for a gap."""
    if pd.isna(value) or value == "":
        return "–"
    if isinstance(value, str):
        return value
    if abs(value) < _LARGEST_WHOLE and (value == round(value) or abs(value) >= 10 ** (digits - 1)):
        return f"{round(value):,}" if abs(value) >= GROUPED else str(round(value))
    return f"{value:.{digits}g}"


def percent(share: float | None) -> str:
    """Only none and all are 0% and 100%."""
    if share is None or math.isnan(share):
        return "–"
    if 0 < share <= 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def fold(log2: float) -> str:
    """Rounded down, so that "at least" stays true; empty for a change too small or too large to put that way."""
    if not _LEAST_FOLD <= log2 <= _LARGEST_FOLD:
        return ""
    unit = next(unit for below, unit in _FOLD_UNITS if log2 < below)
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
