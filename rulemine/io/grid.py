"""Named columns of cells: what every file format is reduced to."""

import hashlib
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from rulemine.errors import RulemineError, listing
from rulemine.io import cells, marks
from rulemine.io.names import lower_is_better
from rulemine.io.remarks import remarks
from rulemine.limits import MAX_COLUMNS, MAX_ROWS
from rulemine.spec.section import Cell

ROW_NAMES = "(row names)"
_CODE = re.compile(r"^0\d|\d{16}|[A-Za-z]", re.MULTILINE)
_LARGEST_P_BOUND = 0.1  # that anybody writes after "<"
_ENOUGH_TO_JUDGE = 1_000  # cells, for a quick look at a column; reading it checks them all


class AmbiguousFileError(RulemineError):
    """The file can be read in several ways. The spec's `key` settles it, most likely with the value `guess`."""

    def __init__(self, message: str, key: str = "", guess: str | int | list[str] = "") -> None:
        super().__init__(message)
        self.key, self.guess = key, guess


@dataclass(frozen=True)
class Grid:
    """A file's rows. A column of plain numbers is held as float64, any other as the text that was typed."""

    label: str  # what messages call the file
    columns: dict[str, np.ndarray]
    lines: np.ndarray  # where each row is in the file, counted from 1
    reread: Callable[[str], np.ndarray]  # a float64 column's text
    unit: str = "line"
    row_names: str | None = None  # R's unnamed first column, or a DataFrame's index
    decimal: str | None = None  # None when neither the spec nor the file tells
    padded: bool = False  # whether the parser skipped spaces after separators
    understood: dict[str, str] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    sha256: str = ""
    sheet: "Grid | None" = None  # what the file itself says of its samples: a row for each, named in `row_names`
    annotating: tuple[str, ...] = ()  # the columns that are annotations unless the spec lists its own
    spent: frozenset[str] = frozenset()  # columns that the spec names, and that reshaping has used up
    typed_names: dict[str, str] = field(default_factory=dict)  # the header's own spelling, where it was cleaned
    categories: dict[str, tuple[str, ...]] = field(default_factory=dict)  # of a category dtype: its order, or nothing
    low_ends: frozenset[str] = frozenset()  # the columns whose lowest values the spec is after
    files: np.ndarray | None = None  # each row's file, where several are stacked
    batches: np.ndarray | None = None  # in `apply`, behind remembered rows: each row's batch, counted from 1
    added: frozenset[str] = frozenset()  # the columns that the file does not have: looked up, or a compound id
    _distinct: dict[str, tuple[np.ndarray, np.ndarray]] = field(default_factory=dict, init=False, repr=False)

    def __len__(self) -> int:
        return len(self.lines)

    def take(self, rows: np.ndarray | slice) -> Self:
        return replace(
            self,
            columns={name: column[rows] for name, column in self.columns.items()},
            lines=self.lines[rows],
            reread=lambda name: self.reread(name)[rows],
            files=None if self.files is None else self.files[rows],
            batches=None if self.batches is None else self.batches[rows],
        )

    @property
    def batch_numbers(self) -> np.ndarray:
        return np.ones(len(self), int) if self.batches is None else self.batches

    @property
    def current(self) -> np.ndarray:
        """Which rows are of the file in hand, and not remembered ones."""
        return self.batch_numbers == self.batch_numbers.max(initial=0)

    def digest(self) -> str:
        """A hash of the names and cells, for data that is not a file."""
        digest = hashlib.sha256(repr(list(self.columns)).encode())
        for column in self.columns.values():
            digest.update(pd.util.hash_array(column).tobytes())
        if self.sheet is not None:
            digest.update(self.sheet.digest().encode())
        return digest.hexdigest()

    def text(self, name: str) -> np.ndarray:
        """The cells exactly as typed."""
        column = self.columns[name]
        return column if column.dtype == object else self.reread(name)

    def distinct(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        """Each row's position among the different cells, and those cells as typed."""
        if name not in self._distinct:
            codes, typed = pd.factorize(self.text(name))
            self._distinct[name] = codes.astype(np.int32), typed
        return self._distinct[name]

    def trimmed(self, name: str) -> np.ndarray:
        """The cells without the space around them."""
        return np.array([cell.strip() for cell in self.text(name)], dtype=object)

    def as_typed(self, name: str) -> np.ndarray:
        """For a person to read: numbers, unless as numbers they would lose leading zeros or digits."""
        column = self.columns[name]
        if column.dtype == object or (np.nan_to_num(column) % 1).any():
            return column if column.dtype != object else self.trimmed(name)
        text = self.trimmed(name)
        return text if _CODE.search("\n".join(text)) else pd.array(column, dtype="Int64")  # type: ignore[return-value]

    def is_numeric(self, name: str) -> bool:
        """A quick look: whether the column seems to hold numbers."""
        column = self.columns[name]
        if column.dtype != object:
            return not np.isnan(column).all()
        return cells.mostly_numbers(column[:_ENOUGH_TO_JUDGE])

    def holds(self, name: str, values: Sequence[Cell]) -> np.ndarray:
        """Which rows hold one of the spec's `values`."""
        codes, distinct = self.distinct(name)
        hits = [any(cells.means(cell, value, self.decimal or ".") for value in values) for cell in distinct]
        return np.array(hits, dtype=bool)[codes]

    def parse(self, name: str, missing: Sequence[Cell] = ()) -> tuple[np.ndarray, np.ndarray]:
        """The column as numbers, with NaN for gaps and words; and which rows hold words."""
        values, words = self.columns[name], np.zeros(len(self), dtype=bool)
        if values.dtype == object:
            codes, distinct = self.distinct(name)
            unknown = [value.strip() for value in missing if isinstance(value, str)]
            typed = np.array(["" if cell.strip() in unknown else cell for cell in distinct], dtype=object)
            mark = self.decimal or self._mark_of(name, list(typed))
            parsed, is_word = _parse_cells(typed, mark, small_is_extreme=self._small_is_extreme(name, typed))
            values, words = parsed[codes], is_word[codes]
        return blank(values, missing, self.decimal or "."), words

    def numbers(self, name: str, missing: Sequence[Cell] = ()) -> np.ndarray:
        """A column that has to be numeric."""
        values, words = self.parse(name, missing)
        if words.any():
            raise self.stray(name, words)
        return values

    def remarks(self, names: Iterable[str], missing: Mapping[str, Sequence[Cell]]) -> list[str]:
        """Warnings about the marks and currencies in those of the columns that hold numbers."""
        typed = [name for name in names if self.columns[name].dtype == object and self.is_numeric(name)]
        low_ends = {name for name in typed if self._small_is_extreme(name, self.distinct(name)[1])}
        return remarks({name: self.columns[name] for name in typed}, missing, low_ends)

    def cell(self, name: str, row: int) -> str:
        """Where a cell is and what it holds, for a message."""
        label = self.label if self.files is None else self.files[row]
        return f"{label}, {self.unit} {self.lines[row]}: column '{name}' holds '{self.text(name)[row][:60]}'"

    def places(self, rows: np.ndarray, most: int = 5) -> str:
        """Where some rows are, for a message."""
        lines = self.lines[rows]
        more = f" and {len(lines) - most:,} more" if len(lines) > most else ""
        shown = list(map(str, lines[:most]))
        if self.files is not None:
            shown = [f"{line} of {file}" for line, file in zip(shown, self.files[rows], strict=False)]
        return f"{self.unit}{'s' if len(lines) > 1 else ''} {', '.join(shown)}{more}"

    def stray(self, name: str, words: np.ndarray, advice: str = "") -> RulemineError:
        """The error for words where numbers belong."""
        row, count = int(words.argmax()), int(words.sum())
        word = self.text(name)[row].strip()[:60]
        start = f"{self.cell(name, row)}, which is not a number" + (f" ({count:,} such cells)." if count > 1 else ".")
        if not cells.is_word(word):
            return RulemineError(
                f"{start} It has another decimal mark than the rest. Use one throughout, or set `decimal`.{advice}"
            )
        if row == 0 and sum(column.dtype == object and self.is_numeric(n) for n, column in self.columns.items()) > 1:
            advice += f" If that {self.unit} holds units or more names, remove it or list it in `drop`."
        return RulemineError(
            f'{start} Correct it, or if it means unknown, set missing = {{ "{name}" = ["{word}"] }}.{advice}'
        )

    def _small_is_extreme(self, name: str, distinct: np.ndarray) -> bool:
        """Whether <0.001 in this column is a best value, as among p-values, and not one too low to be measured."""
        if name in self.low_ends or lower_is_better(name):
            return True
        bounds = [marks.stands_for(cell, small_is_extreme=True) for cell in distinct if "<" in cell or "\u2264" in cell]
        if not any(bounds):
            return False
        limits, numbers = (_either_notation(some) for some in (bounds, distinct))
        return bool((limits <= _LARGEST_P_BOUND).all() and ((numbers >= 0) & (numbers <= 1)).all())

    def _mark_of(self, name: str, distinct: list[str]) -> str:
        if mark := cells.evident_mark(distinct):
            return mark
        # Outside a text file nothing suggests that a point could group thousands.
        doubtful = (cell for cell in distinct if cells.reads_both_ways(cell) and (self.unit == "line" or "," in cell))
        if (cell := next(doubtful, None)) is not None and cells.mostly_numbers(distinct[:_ENOUGH_TO_JUDGE]):
            raise AmbiguousFileError(
                f"{self.cell(name, int((self.columns[name] == cell).argmax()))}, which could be a decimal or a "
                'thousand. Set decimal = "." or decimal = "," to the decimal mark of the file.',
                "decimal",
                "," if self.understood.get("separator") in ("semicolon", "tab") else ".",
            )
        return "."


def _either_notation(typed: Iterable[str]) -> np.ndarray:
    values = np.array([cells.number(cell.replace(",", ".")) for cell in typed], float)
    return values[~np.isnan(values)]


def _parse_cells(typed: np.ndarray, mark: str, *, small_is_extreme: bool) -> tuple[np.ndarray, np.ndarray]:
    """The cells' values, and which are words."""
    values, words = np.full(len(typed), np.nan), np.zeros(len(typed), dtype=bool)
    plain = cells.are_plain(typed) if mark == "." else np.zeros(len(typed), dtype=bool)
    try:
        values[plain] = typed[plain].astype(float)
    except ValueError:  # pandas reads a few spellings that Python does not, such as "1e 5"
        plain[:] = False
    for position in np.flatnonzero(~plain):
        cell = typed[position]
        value = cells.number(cell, mark)
        if value is None and marks.is_mark(cell):
            value = cells.number(marks.stands_for(cell, small_is_extreme=small_is_extreme), mark)
        values[position], words[position] = np.nan if value is None else value, value is None
    return values, words


def blank(values: np.ndarray, missing: Sequence[Cell], mark: str = ".") -> np.ndarray:
    """The values with NaN in place of infinities and of the numbers among `missing`."""
    unknown = [cells.number(value, mark) if isinstance(value, str) else value for value in missing]
    gaps = ~np.isfinite(values) | np.isin(values, np.array(unknown, dtype=float))
    return np.where(gaps, np.nan, values) if gaps.any() else values


def check_size(label: str, *, rows: int = 0, columns: int = 0) -> None:
    if rows > MAX_ROWS:
        raise RulemineError(f"{label} has about {rows:,} rows; the limit is {MAX_ROWS:,}. Use a sample of its rows.")
    if columns > MAX_COLUMNS:
        raise AmbiguousFileError(
            f"{label} has {columns:,} columns; the limit is {MAX_COLUMNS:,}. Remove the columns that you do not "
            'need. If its rows are samples, layout = "samples_in_rows" transposes it.',
            "layout",
            "samples_in_rows",
        )


def check_names(names: Sequence[str], where: str) -> None:
    """Refuse repeated column names; unnamed columns are not counted."""
    positions: dict[str, list[str]] = {}
    for position, name in enumerate(names, 1):
        positions.setdefault(name, []).append(str(position))
    if repeated := [name for name, found in positions.items() if name and len(found) > 1]:
        raise RulemineError(
            f"{where} repeats the column name {listing(repeated)} ('{repeated[0]}' is in columns "
            f"{', '.join(positions[repeated[0]][:8])}). Give each column a name of its own."
        )
