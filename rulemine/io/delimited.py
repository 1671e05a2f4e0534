"""Delimited text to a Grid.

`csv` checks the shape of every row, which pandas would pad or shift in silence; pandas then parses the cells.
"""

import csv
import io
import re
import warnings
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

import numpy as np
import pandas as pd

from rulemine.errors import RulemineError, listing
from rulemine.io import cells
from rulemine.io.grid import ROW_NAMES, Grid, check_size
from rulemine.io.header import COMMENT
from rulemine.io.label_rows import groups_above
from rulemine.io.layout import SEPARATORS, Layout, find_layout, typed_names
from rulemine.io.lines import CARRIAGE_RETURN, with_doubled_quotes
from rulemine.spec.section import FileFormat

_GAPS = sorted(cells.GAPS | cells.NUMERIC_GAPS - {"."})
_CELLS_TO_JUDGE = 25  # of each column; a wrong guess costs only a second parse
# Before 3.1 pandas rounds the last digit of some numbers unless told not to; since then it deprecates the telling.
_PANDAS = tuple(map(int, pd.__version__.split(".")[:2]))
EXACT_FLOATS: dict[str, Any] = {} if _PANDAS >= (3, 1) else {"float_precision": "round_trip"}


@dataclass(frozen=True)
class _Body:
    """The rows below the header, under a header of positions."""

    content: bytes
    separator: str
    skip_spaces: bool

    def parse(self, numeric: Sequence[int], text: Sequence[int], decimal: str | None = None) -> dict[int, np.ndarray]:
        """Columns by position. A `numeric` one stays text if it holds a word, or fractions and no mark is known."""
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)
            frame = pd.read_csv(
                io.BytesIO(self.content),
                sep=self.separator,
                skipinitialspace=self.skip_spaces,
                skip_blank_lines=False,
                index_col=False,
                usecols=[f"c{i}" for i in (*numeric, *text)],
                dtype={f"c{i}": object for i in text},
                keep_default_na=False,
                na_values={f"c{i}": _GAPS for i in numeric},
                decimal=decimal or ".",
                **EXACT_FLOATS,
            )
        parsed = {i: frame[f"c{i}"].to_numpy(dtype=object, na_value="") for i in text}
        if CARRIAGE_RETURN.encode() in self.content:
            parsed = {i: np.array([cell.replace(CARRIAGE_RETURN, "\r") for cell in parsed[i]], object) for i in text}
        pure = "iuf" if decimal else "iu"
        parsed |= {i: frame[f"c{i}"].to_numpy(dtype=float) for i in numeric if frame[f"c{i}"].dtype.kind in pure}
        if impure := [i for i in numeric if i not in parsed]:
            parsed |= self.parse([], impure)
        return parsed


def read_delimited(lines: list[str], stated: FileFormat, label: str, expected: Collection[str]) -> Grid:
    layout = find_layout(lines, stated, label, expected)
    separator, names = layout.separator, layout.names
    lines = [with_doubled_quotes(line, separator) if "\\" in line else line for line in lines]
    numeric = {i for i, column in enumerate(layout.sample) if cells.mostly_numbers(column[:_CELLS_TO_JUDGE])}
    head = "\n".join(lines[layout.header.first - 1 :][:1000])
    skip_spaces = separator == " " or f'{separator} "' in head or f"{separator} " in lines[layout.header.first - 1]
    body, numbers, notes = _rows(lines, layout, numeric, skip_spaces, label)

    decimal = _decimal(layout, numeric, stated.decimal, body)
    named = [i for i, name in enumerate(names) if name]
    fast = [i for i in named if i in numeric or all(map(cells.is_gap, layout.sample[i]))]
    try:
        parsed = body.parse(fast, sorted(set(named) - set(fast)), decimal)
    except (ValueError, OverflowError) as error:
        raise RulemineError(f"{label} cannot be read as a table; look for a stray quote. {error}".strip()) from None
    if len(parsed[named[0]]) != len(numbers):
        raise RulemineError(f"{label} cannot be read as a table; look for a stray quote, or set `separator`.")
    if decimal is None:
        undecided = [i for i in fast if parsed[i].dtype == object]
        decimal = _late_decimal([pd.unique(parsed[i]) for i in undecided], separator)
        parsed |= body.parse(undecided, [], decimal) if undecided and decimal else {}

    return Grid(
        label,
        {names[i]: parsed[i] for i in named},
        numbers,
        reread=lambda name: body.parse([], [names.index(name)])[names.index(name)],
        row_names=ROW_NAMES if names[0] == ROW_NAMES else None,
        decimal=decimal,
        padded=skip_spaces and separator != " ",
        understood={
            "separator": SEPARATORS.get(separator, separator),
            "decimal mark": {",": "comma", ".": "point", None: "judged for each column"}[decimal],
            "header line": str(layout.header.first) if layout.header.first <= layout.header.last else "none",
        },
        warnings=notes,
        sheet=groups_above(layout, numeric, label),
        typed_names=typed_names(lines, layout),
    )


def _decimal(layout: Layout, numeric: set[int], stated: str | None, body: _Body) -> str | None:
    """The decimal mark, if the spec or the first rows tell."""
    if layout.separator == "," and body.content.find(b'"', body.content.index(b"\n")) < 0:
        return "."  # no cell can hold a comma
    return stated or cells.evident_mark(cell for i in numeric for cell in layout.sample[i])


def _late_decimal(columns: list[np.ndarray], separator: str) -> str | None:
    """The decimal mark that the whole file shows. Without any sign of one it is the point, unless that is in doubt."""

    def in_doubt(column: np.ndarray) -> bool:
        # 1.234 may be a thousand among semicolons, which go with decimal commas, and beside bare whole numbers.
        both = list(filter(cells.reads_both_ways, column))
        odd = separator == ";" or (separator != "," and any(map(str.isdigit, column)))
        return bool(both) and (odd or any("," in cell for cell in both))

    return cells.evident_mark(chain(*columns)) or (None if any(map(in_doubt, columns)) else ".")


def _rows(
    lines: list[str], layout: Layout, numeric: set[int], skip_spaces: bool, label: str
) -> tuple[_Body, np.ndarray, tuple[str, ...]]:
    """The rows that hold data, their line numbers, and warnings about what else there was."""
    separator, width, start = layout.separator, len(layout.names), layout.header.last
    unnamed = [i for i, name in enumerate(layout.names) if not name]
    unread = islice(lines, start, None)
    footer = _footer(lines, layout)
    kept, numbers, padded, comments, repeats = [], [], [], [], []
    header = lines[start - 1] if start >= layout.header.first and numeric else None
    nameless: set[int] = set()
    done, widest = start, width
    plain_count = None if unnamed or skip_spaces else width - 1  # of separators, in a line that needs no closer look
    for line in unread:
        first = done = done + 1
        if first > footer:
            break
        if line == header:  # at each page of a report, or where files were joined
            repeats.append(first)
            continue
        if line.count(separator) == plain_count and '"' not in line and line[:1].isalnum():
            kept.append(line)
            numbers.append(first)
            continue
        reader = csv.reader(chain([line], unread), delimiter=separator, skipinitialspace=skip_spaces)
        row = next(reader)
        done += reader.line_num - 1
        if len(row) != width or unnamed or first != done or not row[0].strip() or row[0][0] in "#!`":
            filled = [i for i, cell in enumerate(row) if cell.strip()]
            alone = filled == [0] and (row[0][0] != "#" or " " in row[0].strip())
            if not filled or (COMMENT.match(row[0]) and width > 1 and (alone or len(row) < width)):
                if filled:
                    comments.append(first)
                continue
            swallowed = first != done and any(cell.count(separator) >= max(width - 1, 2) for cell in row)
            if swallowed and separator != " " and _reads_as_row(lines[first], layout):
                raise RulemineError(f'{label}, line {first} opens a quote (") that it does not close.')
            # Some programs omit empty cells at the end of a row; among numbers that could hide a shift.
            short = len(row) < width and (separator == " " or any(i >= len(row) for i in numeric))
            if short or filled[-1] >= max(width, len(layout.header.cells)):
                raise RulemineError(
                    f"{label}, line {first} has {len(row)} cells, but the header on line {layout.header.first} "
                    f"has {width}. Correct the line, or set `separator` or `header_row` if either was misread."
                )
            nameless.update(i + 1 for i in filled if i >= width or i in unnamed)
            widest = max(widest, len(row))
            if len(row) < width:
                padded.append(first)
        kept.append(lines[first - 1] if first == done else "\n".join(lines[first - 1 : done]))
        numbers.append(first)
    check_size(label, rows=len(numbers))
    if not numbers:
        is_geo = lines[0].startswith("!Series")
        geo = " GEO keeps sequencing counts in a series' supplementary files." if is_geo else ""
        raise RulemineError(f"{label} has a header on line {layout.header.first} but no rows.{geo}")

    notes = [f"{label}: columns without a name were not read: {listing(sorted(nameless))}."] if nameless else []
    if among := [number for number in comments if numbers[0] < number < numbers[-1]]:
        notes.append(f"{label}: lines among the rows were taken for comments: {listing(among)}.")
    if repeats:
        notes.append(f"{label}: lines that repeat the header were left out: {listing(repeats)}.")
    if padded:
        notes.append(f"{label}: lines shorter than the header were read as ending in empty cells: {listing(padded)}.")
    if any(line.strip(f' "{separator}') and not COMMENT.match(line) for line in lines[footer:]):
        notes.append(f"{label}: the text below line {footer} was taken for a note and not read.")
    positions = separator.join(f'"c{i}"' for i in range(widest))
    body = _Body("\n".join([positions, *kept, ""]).encode(), separator, skip_spaces)
    return body, np.array(numbers), tuple(notes)


def _reads_as_row(line: str, layout: Layout) -> bool:
    return line.count(layout.separator) >= len(layout.names) - 1


def _footer(lines: list[str], layout: Layout) -> int:
    """The last line above the notes that close the file: lone sentences, set off by an empty line."""
    end = len(lines)
    if len(layout.names) == 1 or layout.separator == " ":
        return end
    for number in range(len(lines), layout.header.last + 1, -1):
        line = lines[number - 1].rstrip(f" {layout.separator}")
        if not line:
            end = number - 1
        elif layout.separator in re.sub(r'"[^"]*"', "", line) or line.count('"') % 2 or " " not in line:
            break
    return end
