"""A column of dates, read with one format."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from rulemine.data.columns import text_column
from rulemine.errors import RulemineError
from rulemine.io.grid import AmbiguousFileError, Grid
from rulemine.spec.section import Cell

ISO = "ISO8601"
_FORMATS = (
    ISO,
    *(
        f"{first}{mark}{second}{mark}{year}"
        for first, second in (("%d", "%m"), ("%m", "%d"), ("%d", "%b"), ("%d", "%B"))
        for mark in "/.- "
        for year in ("%Y", "%y")
    ),
    "%b %d, %Y",
    "%B %d, %Y",
)
_TIME_OF_DAY = re.compile(r"[T ]+\d\d?:\d\d.*")
_TIME_FORMAT = re.compile(r"[T ]+%[HIX].*")
_CLOCK = r"[T ](\d\d?):(\d\d)(?::(\d\d))?(?: ?([AaPp])[Mm])?"
_DAY = 86_400  # seconds
_TRIED_ON = 200  # different dates, before a format is tried on all


class Dates(NamedTuple):
    day: np.ndarray  # since 1970, with NaN for a gap
    format: str


def read_dates(grid: Grid, name: str, missing: Sequence[Cell], date_format: str | None) -> Dates:
    """The calendar days as written, whatever their time or zone.

    ISO dates are read even where another format is given: workbooks and DataFrames hand over their dates that way.
    """
    column = text_column(grid, name, missing)
    texts = pd.Index([_TIME_OF_DAY.sub("", level) for level in column.levels], dtype=object)
    codes = np.nan_to_num(column.values, nan=-1).astype(int)
    formats = (_TIME_FORMAT.sub("", date_format), ISO) if date_format else _FORMATS
    faults = {form: int(np.isnan(_days(texts[:_TRIED_ON], form)).sum()) for form in formats}
    readings = {form: _days(texts, form) for form in formats if faults[form] == min(faults.values())}
    best, *others = sorted(readings, key=lambda form: np.isnan(readings[form]).sum())
    days = readings[best]
    if np.isnan(days).any():
        row = int(np.isin(codes, np.flatnonzero(np.isnan(days))).argmax())
        like = "" if np.isnan(days).all() and not date_format else f" of the form {date_format or best}"
        raise RulemineError(
            f"{grid.cell(name, row)}, which is not a date{like}. Correct it, list it in `missing`, or give "
            'its format, such as "%d/%m/%Y", in ledger.date_format or data.dates.'
        )
    for other in [] if date_format else others:
        if not np.isnan(readings[other]).any() and (differs := np.flatnonzero(readings[other] != days)).size:
            raise AmbiguousFileError(
                f"{grid.cell(name, int(np.isin(codes, differs).argmax()))}, and no date tells the day from the month. "
                f'Set ledger.date_format = "{best}" or "{other}".',
                "date_format",
                best,
            )
    return Dates(np.r_[days, np.nan][codes], best)


def _days(texts: pd.Index, date_format: str) -> np.ndarray:
    try:
        parsed = pd.to_datetime(texts, format=date_format, errors="coerce", utc=True).tz_localize(None)
    except (ValueError, re.error) as error:
        raise RulemineError(f"The date format '{date_format}' cannot be used: {error}.") from None
    return np.where(parsed.isna(), np.nan, parsed.to_numpy().astype("M8[D]").astype(float))


def read_moments(grid: Grid, name: str, missing: Sequence[Cell], date_format: str) -> np.ndarray:
    """Seconds since 1970 by the clock as written, with NaN for a gap."""
    seconds = _DAY * read_dates(grid, name, missing, date_format).day
    column = text_column(grid, name, missing)
    clocks = pd.Series(column.levels, dtype=object).str.extract(_CLOCK)
    hours, minutes, rest = clocks[[0, 1, 2]].astype(float).fillna(0).to_numpy().T
    half = clocks[3].fillna("").astype(str).str.lower().to_numpy()
    hours = np.where(half == "", hours, hours % 12 + 12 * (half == "p"))
    return seconds + np.r_[3600 * hours + 60 * minutes + rest, 0][np.nan_to_num(column.values, nan=-1).astype(int)]
