"""Which of a file's first lines holds the column names."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile

from rulemine.io import cells, marks
from rulemine.io.grid import AmbiguousFileError
from rulemine.io.names import fold

# Cells such as #12 and #N/A are values.
COMMENT = re.compile(r'\s*"?(#(?!\d|N/A|NAME\?|REF!)|!|```|sep=)')
_MOST_DETAILS = 12  # lines of export details that are as wide as the table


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


def transpose(records: Sequence[Record], width: int) -> list[list[str]]:
    return [[record.cells[i] for record in records if i < len(record.cells)] for i in range(width)]


def named_header(records: list[Record], expected: Collection[str]) -> int | None:
    wanted = set(map(fold, expected))
    if len(wanted) < 2:
        return None
    found = [i for i, record in enumerate(records) if wanted <= set(map(fold, record.cells))]
    # A comment may list the names too.
    return min(found, key=lambda i: records[i].comment, default=None)


def shaped_header(records: list[Record], label: str) -> int:
    """The first line that is about as wide as the table, unless one below it makes a better header."""
    rows = [record for record in records if not record.comment]
    if len(rows) < 2 or (records[-1].comment and len(records[-1].filled) > 1):  # ids such as #a1 are not comments
        rows = [record for record in records if not record.comment or len(record.filled) > 1] or records
        rows = rows[next((i for i, record in enumerate(rows) if not record.comment), 0) :]
    shape = _Shape(rows)
    header, *below = _below_details([record for record in rows if shape.spans(record)] or rows, shape)
    top = below[:_MOST_DETAILS]
    # Export details and group names hold fewer different cells than the names below them, or end in an empty line.
    for above, candidate, after in zip([header, *top], top, below[1:], strict=False):
        more = len(set(candidate.filled)) - len(set(header.filled))
        set_off = candidate.first > above.last + 1 and after.first == candidate.last + 1
        titled = len(header.filled) == 1 and shape.extent == 2
        if shape.all_names(candidate) and (more > 0 or titled or (set_off and candidate.cells != header.cells)):
            header = candidate
        elif len(candidate.filled) > 2 or len(header.filled) > 2 or (above is not header and not shape.any_name(above)):
            break
    position = records.index(header)
    judged = shape.judged(header)
    if not judged or shape.any_name(header) or _counts_up([cell for cell, _ in judged]):
        return position
    above = records[position - 1]
    if position and above.comment and shape.spans(above) and shape.all_names(above):
        return position - 1  # a header such as "#chrom"
    message = (
        f"{label}, line {header.first} holds values where the column names should be. If it is data, give the "
        f"{shape.extent} names in `column_names`. Else set `header_row` to the line that has them "
        f"(header_row = {header.first} if these are the names)."
    )
    if _rise([cell for cell, _ in judged]) and not shape.has_usual_text(header):
        raise AmbiguousFileError(message, "header_row", header.first)
    raise AmbiguousFileError(message, "column_names", [f"column {i + 1}" for i in range(shape.extent)])


def _below_details(records: list[Record], shape: "_Shape") -> list[Record]:
    """Without the pairs of a key and a value, such as balances, that stand above the names of three columns."""
    pairs = len(list(takewhile(lambda record: record.extent == 2, records[:_MOST_DETAILS])))
    rest = records[pairs:]
    return rest if pairs > 1 and len(rest) > 1 and shape.extent == 3 and shape.all_names(rest[0]) else records


class _Shape:
    """What the table looks like in the later half of the records, which is surely data."""

    def __init__(self, records: list[Record]) -> None:
        rows = records[len(records) // 2 :]
        self.width, self.extent = len(rows[-1].cells), max(row.extent for row in rows)
        self.columns = columns = transpose(rows, self.extent)
        self.used = sum(2 * sum(map(bool, column)) >= len(rows) for column in columns)
        self.numeric = [i for i, column in enumerate(columns) if cells.mostly_numbers(column[-10:])]
        self.repeated = {  # the categories of each column that has few
            i: {cell for cell, count in Counter(column).items() if count > 1} | set(columns[i])
            for i, column in enumerate(transpose(records, self.extent))
            if 2 * len(set(columns[i])) <= len(columns[i])
        }

    def one_short(self, record: Record) -> bool:
        """Whether the record is like R's header, which has no cell above the ids."""
        return bool(record.cells[0]) and record.extent == self.extent - 1 and len(record.cells) < self.width

    def spans(self, record: Record) -> bool:
        corner = self.one_short(record) or (not record.cells[0] and record.extent == self.extent)
        return 2 * (len(record.filled) + corner) > self.used

    def judged(self, record: Record) -> list[tuple[str, bool]]:
        """The record's telling cells, and whether each is a name: a word above numbers, or else a new category."""
        row = ["", *record.cells] if self.one_short(record) else record.cells
        found = {i: row[i] for i in self.numeric or self.repeated if i < len(row) and row[i]}
        if self.numeric:
            return [(cell, cells.is_word(cell) and not marks.is_bound(cell)) for cell in found.values()]
        return [(cell, cell not in self.repeated[i]) for i, cell in found.items()]

    def has_usual_text(self, record: Record) -> bool:
        """Whether a text cell is, but for its digits, like one further down: a date, a code or a category."""
        pairs = enumerate(zip(record.cells, self.columns, strict=False))
        return any(_masked(cell) in map(_masked, below) for i, (cell, below) in pairs if cell and i not in self.numeric)

    def any_name(self, record: Record) -> bool:
        return any(name for _, name in self.judged(record))

    def all_names(self, record: Record) -> bool:
        return self.any_name(record) and all(name for _, name in self.judged(record))


def _masked(cell: str) -> str:
    return re.sub(r"\d+", "0", cell)


def _rise(names: list[str]) -> bool:
    """Whether the cells are like times or doses, which may well be names."""
    values = [cells.number(name) for name in names]
    return len(values) > 1 and all(a is not None and b is not None and a < b for a, b in pairwise(values))


def _counts_up(names: list[str]) -> bool:
    """Whether numbers are like 0, 1, 2 or consecutive years, and so are names."""
    whole = all(name.isdecimal() and len(name) < 10 for name in names)
    return whole and len(names) > 1 and all(int(b) - int(a) == 1 for a, b in pairwise(names))
