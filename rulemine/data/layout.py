"""Where the table is in a text file: its separator and its header, judged from the first lines."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

from rulemine.data import cells
from rulemine.data.grid import ROW_NAMES, AmbiguousFileError, check_names, check_size
from rulemine.data.names import fold
from rulemine.errors import RulemineError
from rulemine.limits import MAX_COLUMNS
from rulemine.spec.model import FileFormat

# In order of preference, when two fit equally well.
SEPARATORS = {"\t": "tab", ";": "semicolon", ",": "comma", "|": "bar", " ": "space"}
COMMENT = re.compile(r'\s*"?(#(?!N/A)|!|```|sep=)')
_SAMPLE_ROWS = 100
_SAMPLE_CHARACTERS = 500_000

# MaxQuant writes cells longer than the default limit of 131,072 characters.
csv.field_size_limit(2**31 - 1)


@dataclass(frozen=True)
class Record:
    """One row of the file, which a quoted line break can spread over several lines."""

    first: int
    last: int
    cells: list[str]

    @property
    def comment(self) -> bool:
        return bool(COMMENT.match(self.cells[0]))

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @property
    def extent(self) -> int:
        """The number of cells up to the last one that is not empty."""
        return max(position for position, cell in enumerate(self.cells, 1) if cell)


@dataclass(frozen=True)
class Layout:
    separator: str
    header: Record
    names: list[str]  # "" for a column without a name
    sample: list[list[str]]  # each column's first cells


def find_layout(lines: list[str], stated: FileFormat, label: str, expected: Collection[str]) -> Layout:
    """A line that holds all the `expected` names is the header; without one, the shape of the lines decides."""
    start = (stated.header_row or 1) - 1
    separator = stated.separator or _separator(lines, start)
    records = _first_records(lines, start, separator, label)
    if not records:
        raise RulemineError(f"{label} is empty" + (f" from line {start + 1} on; check `header_row`." if start else "."))
    position = 0 if stated.header_row else _named_header(records, expected)
    if position is None:
        position = _shaped_header(records, label)
    header = records[position]
    body = [record for record in records[position + 1 :] if not record.comment or len(record.filled) > 1]
    names = _names(header, body, label)
    return Layout(separator, header, names, _transpose(body, len(names)))


def _separator(lines: list[str], start: int) -> str:
    """The one that splits most lines alike. The header counts, which tells a decimal comma from a separator."""
    if declared := re.match(r'"?sep=(.)', lines[0]):
        return declared[1]
    content = (line for line in islice(lines, start, None) if line.strip())
    head = list(islice((line for line in content if not COMMENT.match(line)), _SAMPLE_ROWS)) or lines[:_SAMPLE_ROWS]
    head = head[: 5 + _SAMPLE_CHARACTERS // max(1, *map(len, head))]

    def fit(separator: str) -> int:
        usable = [line.strip() for line in head if not re.search(r"\t|[,;] ", line)] if separator == " " else head
        widths = Counter(len(row) for row in csv.reader(usable, delimiter=separator, skipinitialspace=True))
        del widths[0], widths[1]
        # R's header is one cell short.
        return max((widths[width] + min(widths[width - 1], 1) for width in widths), default=0)

    best = max(SEPARATORS, key=fit)
    return best if best != " " or 2 * fit(best) > len(head) else "\t"


def _first_records(lines: list[str], start: int, separator: str, label: str) -> list[Record]:
    reader = csv.reader(
        (line + "\n" for line in islice(lines, start, None)), delimiter=separator, skipinitialspace=True
    )
    records, done, rows = [], start, 0
    for row in reader:
        record = Record(done + 1, start + reader.line_num, [cell.strip() for cell in row])
        done = record.last
        if any(record.cells):
            if record.extent > MAX_COLUMNS + 1:  # R's row names are not counted yet
                check_size(label, columns=record.extent)
            records.append(record)
            rows += not record.comment
        if rows > _SAMPLE_ROWS or len(records) > 50 * _SAMPLE_ROWS:
            break
    return records


def _transpose(records: Sequence[Record], width: int) -> list[list[str]]:
    return [[record.cells[i] for record in records if i < len(record.cells)] for i in range(width)]


def _named_header(records: list[Record], expected: Collection[str]) -> int | None:
    wanted = set(map(fold, expected))
    if len(wanted) < 2:
        return None
    found = [i for i, record in enumerate(records[:_SAMPLE_ROWS]) if wanted <= set(map(fold, record.cells))]
    # A comment may list the names too.
    return min(found, key=lambda i: records[i].comment, default=None)


def _shaped_header(records: list[Record], label: str) -> int:
    """The first line that is about as wide as the table, unless the next one makes a better header."""
    rows = [record for record in records if not record.comment]
    if len(rows) < 2 or (records[-1].comment and len(records[-1].filled) > 1):  # ids such as #1 are not comments
        rows = [record for record in records if not record.comment or len(record.filled) > 1] or records
        rows = rows[next((i for i, record in enumerate(rows) if not record.comment), 0) :]
    later = rows[len(rows) // 2 :]
    columns = _transpose(later, max(record.extent for record in later))
    used = sum(2 * sum(map(bool, column)) >= len(later) for column in columns)
    numeric = [i for i, column in enumerate(columns) if cells.mostly_numbers(column[-10:])]

    # Without numbers to go by, a name is a cell that a column of a few categories does not repeat.
    repetitive = {i: set(column) for i, column in enumerate(columns) if 3 * len(set(column)) <= len(column)}

    def judged(record: Record) -> list[tuple[str, bool]]:
        """The record's telling cells, and whether each could be a column's name."""
        shift = len(record.cells) == len(later[-1].cells) - 1  # R's header
        found = {i: record.cells[i - shift] for i in numeric or repetitive if 0 <= i - shift < len(record.cells)}
        return [(c, cells.is_word(c) if numeric else c not in repetitive[i]) for i, c in found.items() if c]

    def wordy(record: Record) -> bool:
        return bool(found := judged(record)) and all(name for _, name in found)

    def wide(record: Record) -> bool:
        return 2 * len(record.filled) > used or (record.cells[0] == "" and len(record.filled) == used - 1)

    wide_rows = [record for record in rows if wide(record)] or rows
    header = wide_rows[0]
    # Pass over export details and group names: they hold fewer different cells than the names below them.
    for candidate in wide_rows[1:]:
        if len(set(candidate.filled)) > len(set(header.filled)) and wordy(candidate):
            header = candidate
        elif len(candidate.filled) > 2 or len(header.filled) > 2 or used <= 2:
            break
    position = records.index(header)
    found = judged(header)
    if not found or any(name for _, name in found) or _counts_up([cell for cell, _ in found]):
        return position
    above = records[position - 1]
    # A header such as "#chrom", or R's above a single column.
    if position and wordy(above) and (wide(above) if above.comment else len(above.cells) == len(header.cells) - 1):
        return position - 1
    raise AmbiguousFileError(
        f"{label}, line {header.first} holds values where the column names should be. Add a line of names, "
        f"or set `header_row` to the line that has them (header_row = {header.first} if these are the names).",
        "header_row",
        header.first,
    )


def _counts_up(names: list[str]) -> bool:
    """Whether numbers are like 0, 1, 2 or consecutive years, and so are names."""
    whole = all(name.isdecimal() and len(name) < 10 for name in names)
    return whole and len(names) > 1 and all(int(b) - int(a) == 1 for a, b in pairwise(names))


def _names(header: Record, body: list[Record], label: str) -> list[str]:
    names = [cell.replace("\n", " ") for cell in header.cells[: header.extent]]
    overhang = [record for record in body if record.extent == len(names) + 1]
    longer = [record for record in body if len(record.cells) == len(header.cells) + 1]
    if names[0] and 2 * len(overhang) > len(body) and 2 * len(longer) > len(body):
        names.insert(0, "")
    elif body and len(overhang) == len(body) and len(header.cells) > len(names):
        raise RulemineError(
            f"{label}, line {header.first}: the last column has values but no name. Name it, or if the "
            "names belong one column further right, name the first column."
        )
    if names[0] in ("", "Unnamed: 0") and any(record.cells[0] for record in body):
        names[0] = ROW_NAMES
    check_size(label, columns=len(names))
    check_names(names, f"{label}, line {header.first}")
    return names
