"""Where the table is in a text file: its separator and its header, judged from the first lines."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from itertools import dropwhile, islice

from rulemine.errors import RulemineError
from rulemine.io import cells
from rulemine.io.grid import ROW_NAMES, check_names, check_size
from rulemine.io.header import COMMENT, Record, named_header, shaped_header, transpose
from rulemine.io.lines import CARRIAGE_RETURN, QUOTED, with_doubled_quotes
from rulemine.limits import MAX_COLUMNS
from rulemine.spec.section import FileFormat

# In order of preference, when two fit equally well.
SEPARATORS = {"\t": "tab", ";": "semicolon", ",": "comma", "|": "bar", " ": "space"}
_SAMPLE_ROWS = 100  # several times the longest preamble, so that most of them are data
_SAMPLE_CHARACTERS = 500_000  # fewer rows will do when they are long

# MaxQuant writes cells longer than the default limit of 131,072 characters.
csv.field_size_limit(2**31 - 1)


@dataclass(frozen=True)
class Layout:
    separator: str
    header: Record
    names: list[str]  # "" for a column without a name
    sample: list[list[str]]  # each column's first cells
    above: Record | None = None  # the line directly above the header


def find_layout(lines: list[str], stated: FileFormat, label: str, expected: Collection[str]) -> Layout:
    """A line that holds all the `expected` names is the header; without one, the shape of the lines decides."""
    start = (stated.header_row or 1) - 1
    separator = stated.separator or find_separator(lines, start)
    records = _first_records(lines, start, separator, label)
    if not records:
        raise RulemineError(f"{label} is empty" + (f" from line {start + 1} on; check `header_row`." if start else "."))
    if stated.column_names:
        return _without_header(records, stated.column_names, separator, label)
    position = 0 if stated.header_row else named_header(records, expected)
    if position is None:
        position = shaped_header(records, label)
    header = records[position]
    body = [record for record in records[position + 1 :] if not record.comment or len(record.filled) > 1]
    names = _names(header, body, label)
    above = next((record for record in records[:position] if record.last + 1 == header.first), None)
    return Layout(separator, header, names, transpose(body, len(names)), above)


def _without_header(records: list[Record], names: list[str], separator: str, label: str) -> Layout:
    """The header is put in front of the first line that is as wide. A later file may have it there already."""
    check_names(names, "data.column_names")
    rows = [record for record in records if record.extent <= len(names) <= len(record.cells) and not record.comment]
    rows = list(dropwhile(lambda record: 2 * len(record.filled) <= len(names), rows))
    if not rows or max(record.extent for record in records[len(records) // 2 :]) > len(names):
        raise RulemineError(
            f"data.column_names has {len(names)} names, but {label}, line {records[-1].first} has "
            f"{len(records[-1].cells)} cells."
        )
    if named_header(rows[:1], names) is not None:
        return Layout(separator, rows[0], _names(rows[0], rows[1:], label), transpose(rows[1:], len(names)))
    return Layout(separator, Record(rows[0].first, rows[0].first - 1, names), names, transpose(rows, len(names)))


def typed_names(lines: list[str], layout: Layout) -> dict[str, str]:
    """The names that lost spaces or line breaks, as a database would get them."""
    header = "\n".join(lines[layout.header.first - 1 : layout.header.last])
    typed = next(csv.reader(io.StringIO(header), delimiter=layout.separator), [])
    by_words = {tuple(cell.split()): cell for cell in (cell.replace(CARRIAGE_RETURN, "\r") for cell in typed)}
    found = {name: by_words.get(tuple(name.split()), name) for name in layout.names if name}
    return {name: cell for name, cell in found.items() if cell != name and cell not in layout.names}


def find_separator(lines: list[str], start: int) -> str:
    """The one that splits most lines alike. The header counts, which tells a decimal comma from a separator."""
    if declared := re.match(r'"?sep=(.)', lines[0]):
        return declared[1]
    content = (line for line in islice(lines, start, None) if line.strip())
    head = list(islice((line for line in content if not COMMENT.match(line)), _SAMPLE_ROWS)) or lines[:_SAMPLE_ROWS]
    head = head[: 5 + _SAMPLE_CHARACTERS // max(1, *map(len, head))]
    bare = _unquoted(head)
    if "," not in head[0] and head[1:] and all(cells.number(line, ",") is not None for line in head[1:]):
        return "\t"  # a single column, whose commas are decimal marks

    def fit(separator: str) -> int:
        usable = [line.strip() for line in bare if not re.search(r"\t|[,;] ", line)] if separator == " " else bare
        lengths = [len(row) for row in csv.reader(usable, delimiter=separator, skipinitialspace=True)]
        # Whatever stands above a line without the separator is a preamble, and may fit by chance.
        unsplit = [i for i, length in enumerate(lengths[: len(lengths) // 2]) if length == 1]
        widths = Counter(lengths[max(unsplit, default=0) :])
        del widths[0], widths[1]
        # R's header is one cell short.
        return max((widths[width] + min(widths[width - 1], 1) for width in widths), default=0)

    best = max(SEPARATORS, key=fit)
    return best if best != " " or 2 * fit(best) > len(bare) else "\t"


def _unquoted(lines: list[str]) -> list[str]:
    """The lines with a letter in place of each quoted cell, which may span several."""
    text = QUOTED.sub("q", "\n".join(line.replace('\\"', "") if line.count('"') % 2 else line for line in lines))
    return [re.sub(r'"[^"]*"', "q", line) for line in text.split("\n")]


def _first_records(lines: list[str], start: int, separator: str, label: str) -> list[Record]:
    ended = (with_doubled_quotes(line, separator) + "\n" for line in islice(lines, start, None))
    reader = csv.reader(ended, delimiter=separator, skipinitialspace=True)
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
    names = [re.sub(f"{CARRIAGE_RETURN}\n?|\n", " ", cell).strip() for cell in header.cells[: header.extent]]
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
