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

ISO, SERIAL, UNIX = "ISO8601", "serial", "unix"
_FORMATS = (
    ISO,
    *(
        f"{first}{mark}{second}{mark}{year}"
        for first, second in (("%d", "%m"), ("%m", "%d"), ("%d", "%b"), ("%d", "%B"), ("%b", "%d"), ("%B", "%d"))
        for mark in ("/", ".", "-", " ", "")
        for year in ("%Y", "%y")
    ),
    *(f"{year}{mark}{month}{mark}%d" for year, month in (("%y", "%m"), ("%Y", "%b")) for mark in ("/", ".", "-", "")),
    "%d. %m. %Y",
    "%Y年%m月%d日",
    SERIAL,
    UNIX,
)
# The time of day with its zone, the day of the week, the "rd" of 3rd, the "t" of Sept, and commas.
_NOT_THE_DAY = re.compile(
    r"(?i:[T :]+(?:at )?\d\d?:\d\d[\d:.,]*(?: ?[ap]\.?m\.?)?)"
    r" ?(?:[A-Z]{1,5}\b)? ?(?:[-+]\d\d(?::?\d\d)?)?(?: ?[(\[].*)?"
    r"|(?i:\b(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b|(?<=\d)(?:st|nd|rd|th)\b|(?<=sep)t\b)"
    r"|(?<=[A-Za-z])\.(?= )|,(?= )"
)
_NOT_THE_DAY_FORMAT = re.compile(r"[T :]+%[HIX](?:[:., ]?%[MSfp])*(?: ?(?:%[zZ]|Z|UTC|GMT))*|%[aA]|,(?= )")
_EARLIEST = -135_000  # days since 1970, in the year 1600. An earlier date is a short year taken for a whole one
# A spreadsheet counts days from the last but one of 1899. Numbers outside 1954 to 2119 are something else.
_SERIAL_1970, _SERIALS = 25_569, (20_000, 80_000)
_UNIX_SECONDS = (3e8, 5e9)  # 1979 to 2128
_MORE_YEARS = 2  # a reading of 24-01-03 that spreads the dates over this many times the years is the wrong one
_CLOCK = r"[T ](\d\d?):(\d\d)(?::(\d\d))?(?: ?([AaPp])[Mm])?"
_DAY = 86_400  # seconds
_TRIED_ON = 200  # different dates, before a format is tried on all


class Dates(NamedTuple):
    day: np.ndarray  # since 1970, with NaN for a gap
    format: str


def read_dates(grid: Grid, name: str, missing: Sequence[Cell], date_format: str | None) -> Dates:
    """The calendar days as written, whatever their time or zone. Stacked files may each have their own format.

    ISO dates are read even where another format is given: workbooks and DataFrames hand over their dates that way.
    """
    try:
        return _of_one_format(grid, name, missing, date_format)
    except RulemineError as fault:
        if grid.files is None or isinstance(fault, AmbiguousFileError):
            raise
    day, formats, file = np.empty(len(grid)), set(), pd.factorize(grid.files)[0]
    for rows in (file == number for number in range(file.max() + 1)):
        day[rows], form = _of_one_format(grid.take(rows), name, missing, date_format)
        formats.add(form)
    return Dates(day, date_format or (formats.pop() if len(formats := formats - {ISO}) == 1 else ISO))


def _of_one_format(grid: Grid, name: str, missing: Sequence[Cell], date_format: str | None) -> Dates:
    column = text_column(grid, name, missing)
    places, distinct = pd.factorize(np.array([_without(_NOT_THE_DAY, level) for level in column.levels], object))
    texts = pd.Index(distinct, dtype=object)
    codes = np.r_[places, -1][np.nan_to_num(column.values, nan=-1).astype(int)]
    formats = (_without(_NOT_THE_DAY_FORMAT, date_format), ISO) if date_format else _FORMATS
    faults = {form: int(np.isnan(_days(texts[:_TRIED_ON], form)).sum()) for form in formats}
    readings = {form: _days(texts, form) for form in formats if faults[form] == min(faults.values())}
    best, *others = sorted(readings, key=lambda form: np.isnan(readings[form]).sum())
    if np.isnan(days := readings[best]).any():
        row = int(np.isin(codes, np.flatnonzero(np.isnan(days))).argmax())
        like = "" if np.isnan(days).all() and not date_format else f" of the form {date_format or best}"
        raise RulemineError(
            f"{grid.cell(name, row)}, which is not a date{like}. Correct it, list it in `missing`, or give "
            'its format, such as "%d/%m/%Y", in ledger.date_format or data.dates.'
        )
    if not date_format:
        best, *others = _likeliest({form: days for form, days in readings.items() if not np.isnan(days).any()})
        for other in others:
            if (differs := np.flatnonzero(readings[other] != readings[best])).size:
                raise AmbiguousFileError(
                    f"{grid.cell(name, int(np.isin(codes, differs).argmax()))}, and no date tells the day from the "
                    f'month or the year. Set ledger.date_format = "{best}" or "{other}".',
                    "date_format",
                    best,
                )
    return Dates(np.r_[readings[best], np.nan][codes], best)


def _likeliest(readings: dict[str, np.ndarray]) -> list[str]:
    """The formats that fit every date. Taking days for years scatters a ledger over decades."""
    if ISO in readings:
        return [ISO]
    years = {form: len(np.unique(days.astype("M8[D]").astype("M8[Y]"))) for form, days in readings.items()}
    return [form for form in readings if years[form] <= _MORE_YEARS * min(years.values())]


def _without(pattern: re.Pattern[str], text: str) -> str:
    return " ".join(pattern.sub(lambda found: " " if ":" in found[0] else "", text).split())


def _days(texts: pd.Index, date_format: str) -> np.ndarray:
    if date_format in (SERIAL, UNIX):
        numbers = pd.to_numeric(texts.str.replace(",", ".").to_numpy(), errors="coerce").astype(float)
        if date_format == UNIX:
            numbers = np.where(numbers > _UNIX_SECONDS[1], numbers / 1000, numbers)
        low, high = _SERIALS if date_format == SERIAL else _UNIX_SECONDS
        days = numbers - _SERIAL_1970 if date_format == SERIAL else numbers / _DAY
        return np.where((numbers >= low) & (numbers <= high), np.floor(days), np.nan)
    if re.fullmatch("(%[dmyY]){3}", date_format):  # without marks, only the width tells where a number ends
        width = 8 if "%Y" in date_format else 6
        zero_lost = (texts.str.len() == width - 1) & ("%Y" in date_format)
        texts = texts.where(~zero_lost, "0" + texts)
        texts = texts.where(texts.str.len() == width, "")
    try:
        parsed = pd.to_datetime(texts, format=date_format, errors="coerce", utc=True).tz_localize(None)
    except (ValueError, re.error) as error:
        raise RulemineError(f"The date_format '{date_format}' cannot be used: {error}.") from None
    days = np.where(parsed.isna(), np.nan, parsed.to_numpy().astype("M8[D]").astype(float))
    return np.where(days >= _EARLIEST, days, np.nan)


def read_moments(grid: Grid, name: str, missing: Sequence[Cell], date_format: str) -> np.ndarray:
    """Seconds since 1970 by the clock as written, with NaN for a gap."""
    seconds = _DAY * read_dates(grid, name, missing, date_format).day
    column = text_column(grid, name, missing)
    clocks = pd.Series(column.levels, dtype=object).str.extract(_CLOCK)
    hours, minutes, rest = clocks[[0, 1, 2]].astype(float).fillna(0).to_numpy().T
    half = clocks[3].fillna("").astype(str).str.lower().to_numpy()
    hours = np.where(half == "", hours, hours % 12 + 12 * (half == "p"))
    return seconds + np.r_[3600 * hours + 60 * minutes + rest, 0][np.nan_to_num(column.values, nan=-1).astype(int)]
