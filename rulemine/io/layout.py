"""Where the table is in a text file: its separator and its header, judged from the first lines."""

import csv
import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice

from rulemine.errors import RulemineError
from rulemine.io import cells
from rulemine.io.grid import ROW_NAMES, check_names, check_size
from rulemine.io.header import COMMENT, Record, named_header, shaped_header, transpose
from rulemine.limits import MAX_COLUMNS
from rulemine.spec.section import FileFormat

# In order of preference, when two fit equally well.
SEPARATORS = {"\t": "tab", ";": "semicolon", ",": "comma", "|": "bar", " ": "space"}
_SAMPLE_ROWS = 100
_SAMPLE_CHARACTERS = 500_000

# MaxQuant writes cells longer than the default limit of 131,072 characters.
csv.field_size_limit(2**31 - 1)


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
    position = 0 if stated.header_row else named_header(records, expected)
    if position is None:
        position = shaped_header(records, label)
    header = records[position]
    body = [record for record in records[position + 1 :] if not record.comment or len(record.filled) > 1]
    names = _names(header, body, label)
    return Layout(separator, header, names, transpose(body, len(names)))


def _separator(lines: list[str], start: int) -> str:
    """The one that splits most lines alike. The header counts, which tells a decimal comma from a separator."""
    if declared := re.match(r'"?sep=(.)', lines[0]):
        return declared[1]
    content = (line for line in islice(lines, start, None) if line.strip())
    head = list(islice((line for line in content if not COMMENT.match(line)), _SAMPLE_ROWS)) or lines[:_SAMPLE_ROWS]
    head = head[: 5 + _SAMPLE_CHARACTERS // max(1, *map(len, head))]
    bare = [re.sub(r'"[^"]*"', "q", line) for line in head]
    if "," not in head[0] and head[1:] and all(cells.number(line, ",") is not None for line in head[1:]):
        return "\t"  # a single column, whose commas are decimal marks

    def fit(separator: str) -> int:
        usable = [line.strip() for line in bare if not re.search(r"\t|[,;] ", line)] if separator == " " else bare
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


def _names(header: Record, body: list[Record], label: str) -> list[str]:
    names = [cell.replace("\n", " ") for cell in header.cells[: header.extent]]
    overhang = [record for record in body if record.extent == len(names) + 1]
    longer = [record for record in body if len(record.cells) > len(header.cells)]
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
