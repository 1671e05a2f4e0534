"""A text file's bytes to its lines."""

import re

from rulemine.errors import RulemineError
from rulemine.io.grid import check_size
from rulemine.spec.text import decode

# Stands for a carriage return inside quotes until the cells are parsed. Unicode reserves it for such use.
CARRIAGE_RETURN = "\ufdd0"
QUOTED = re.compile(r'(?<![^,;\t| \r\n])"[^"]*+(?:""[^"]*+)*+"(?![^,;\t| \r\n])')


def text_lines(raw: bytes, encoding: str | None, label: str) -> tuple[list[str], str]:
    """The lines, and the name of the encoding."""
    check_size(label, rows=raw.count(b"\n") - raw.endswith(b"\n"))
    decoded = decode(raw, encoding)
    if decoded is None or "\0" in decoded[0]:
        raise RulemineError(
            f"{label} is not a workbook, Parquet, or text in {encoding or 'UTF-8, UTF-16 or cp1252'}"
            f"{': it holds NUL characters' if decoded else ''}. "
            'If it is text in another encoding, set `encoding`, such as "cp1250" or "utf-16-le".'
        )
    text, found = decoded
    if "\r" in text and '"' in text and any(line.count('"') % 2 for line in text.split("\r")):
        text = QUOTED.sub(lambda cell: cell[0].replace("\r", CARRIAGE_RETURN), text)
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), found.replace("utf_", "UTF-")


def with_doubled_quotes(line: str, separator: str) -> str:
    """R's write.table writes a quote in a cell as \\". In a line that is well formed as it is, \\ ends a path."""
    if '\\"' not in line or _well_formed(line, separator):
        return line
    doubled = line.replace('\\"', '""')
    return doubled if _well_formed(doubled, separator) else line


def _well_formed(line: str, separator: str) -> bool:
    mark = re.escape(separator)
    cell = f' *+"(?:[^"]|"")*+"|[^"{mark}]*+'
    return bool(re.fullmatch(f"(?:{cell})(?:{mark}(?:{cell}))*+", line))
