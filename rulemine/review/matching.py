"""Which object a row of a worksheet means, after a spreadsheet has changed its id or the data was exported again."""

import re
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from rulemine.data.dataset import Dataset
from rulemine.io import cells
from rulemine.io.names import find, fold
from rulemine.io.spreadsheet import unguard
from rulemine.review.keys import Key, id_mark, sheet_name
from rulemine.review.labels import Labels

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})(?:ch|t|c)?"
# A gene such as MARCH1 or SEPT2, and the dates that it is turned into.
_DATES = [re.compile(form) for form in (rf"{_MONTH}-?(?P<day>\d\d?)", rf"(?P<day>\d\d?)-{_MONTH}(?:-\d+)?")]
_ISO_DATE = re.compile(r"\d{4}-(0[1-9]|1[0-2])-(\d\d)(?:00:00:00)?")
_NUMBER = re.compile(r"[-+]?\d{1,40}(?:[.,]\d{0,40})?(?:e[-+]?\d{1,3})?")
_SHOWN_ERROR = 1e-8  # a spreadsheet saves a number as its cell shows it, with nine digits or more
_KEPT_DIGITS = 15  # of a number in a spreadsheet


class Finder:
    def __init__(self, data: Dataset) -> None:
        self._data, self._ids = data, data.ids.tolist()
        self._exact = {name: position for position, name in enumerate(self._ids)}

    def find_all(self, labels: Labels, keys: Sequence[Key | None]) -> list[int | None]:
        """Each row's object; None if no object fits, or several do."""
        shown = self._shown(labels) if self._data.keys is not None else {}
        found = []
        for row, (name, key) in enumerate(zip(labels.ids, keys, strict=True)):
            position = self._by_id(name, key)
            if self._data.keys is not None and (position is None or self._data.keys[position] != self._ids[position]):
                keyed = self._by_mark.get(key.id_mark) if key else None
                own = {column: text[row] for column, text in shown.items()}
                position = self._by_content(own, name) if keyed is None else keyed
            found.append(position)
        return found

    def shows(self, labels: Labels, row: int, position: int) -> bool:
        """Whether the cells that a row of the file shows are this object's."""
        shown = self._shown(replace(labels, grid=labels.grid.take(slice(row, row + 1))))
        return all(_hold(self._cells[name][[position]], unguard(text[0]))[0] for name, text in shown.items())

    def _shown(self, labels: Labels) -> dict[str, np.ndarray]:
        """The file's cells in each column of the data that it has."""
        named = {name: find(sheet_name(name), labels.grid.columns) for name in self._cells}
        return {name: labels.grid.trimmed(own) for name, own in named.items() if own is not None}

    def _by_content(self, shown: Mapping[str, str], name: str) -> int | None:
        """The id only chooses among rows that hold these cells."""
        if not shown:
            return None
        rows = np.arange(len(self._ids))
        for column, cell in shown.items():
            rows = rows[_hold(self._cells[column][rows], unguard(cell))]
        if (own := self._exact.get(name)) in rows:
            return own
        alike = {key.partition("-")[0] for key in self._data.identities[rows]}
        return int(rows[0]) if len(alike) == 1 else None

    @cached_property
    def _cells(self) -> dict[str, np.ndarray]:
        return self._data.body.cells() | self._data.annotations

    def _by_id(self, name: str, key: Key | None) -> int | None:
        exact = self._exact.get(name, self._exact.get(unguard(name)))
        if exact is not None and (key is None or key.id_mark == id_mark(self._ids[exact])):
            return exact
        keyed = None if key is None else self._by_mark.get(key.id_mark)
        # A row that was copied and given another id by hand still has the old key, and then the id is what was meant.
        if keyed is not None and (exact is None or _meaning(self._ids[keyed]) == _meaning(name)):
            return keyed
        if exact is not None:
            return exact
        alike = self._by_meaning.get(_meaning(unguard(name)), [])
        return alike[0] if len(alike) == 1 else None

    @cached_property
    def _by_mark(self) -> dict[str, int]:
        return {id_mark(name): position for position, name in enumerate(self._data.identities)}

    @cached_property
    def _by_meaning(self) -> dict[Hashable, list[int]]:
        positions = defaultdict(list)
        for position, name in enumerate(self._ids):
            positions[_meaning(name)].append(position)
        return positions


def _hold(values: np.ndarray, cell: str) -> np.ndarray:
    """Which of the values a spreadsheet may have turned into this cell."""
    if values.dtype != object:
        number = cells.number(cell.replace(",", "."))
        return np.isclose(values, np.inf if number is None else number, rtol=_SHOWN_ERROR, atol=0, equal_nan=True)
    codes, distinct = pd.factorize(values)
    return np.array([*(_meaning(text) == _meaning(cell) for text in distinct), not cell])[codes]


@lru_cache(maxsize=100_000)
def _meaning(name: str) -> Hashable:
    """What a spreadsheet leaves of an id: a number's value, a day and a month, or the folded text."""
    text = fold(name)
    if _NUMBER.fullmatch(text):
        sign, digits, exponent = Decimal(text.replace(",", ".")).as_tuple()
        return Decimal((sign, digits[:_KEPT_DIGITS], int(exponent) + len(digits[_KEPT_DIGITS:])))
    if iso := _ISO_DATE.fullmatch(text):
        return _MONTHS[int(iso[1]) - 1], int(iso[2])
    for form in _DATES:
        if date := form.fullmatch(text):
            return date["month"], int(date["day"])
    return text
