"""A file of any accepted format to a Grid. The format is told from the first bytes, not from the name."""

import gzip
import hashlib
import io
import zlib
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from rulemine.errors import RulemineError
from rulemine.io.delimited import read_delimited
from rulemine.io.frames import read_frame
from rulemine.io.grid import Grid, check_size
from rulemine.io.label_rows import without_declared_labels
from rulemine.io.lines import text_lines
from rulemine.io.totals import without_totals
from rulemine.io.workbook import read_sheet
from rulemine.limits import MAX_EXPANSION, UNPACKED_FREELY
from rulemine.spec.section import FileFormat
from rulemine.spec.text import read_bytes

HDF5 = b"\x89HDF"
_GZIP = b"\x1f\x8b"
_CHUNK = 2**22  # bytes; smaller ones make unpacking several times slower
_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_R_OBJECT = (b"X\n\0\0\0", b"RDX2\n", b"RDX3\n")
_OTHER_PACKING = (b"BZh", b"\xfd7zXZ")  # which R also uses


@dataclass(frozen=True)
class Opened:
    """A file with its format taken off, before anything is asked of its rows and columns."""

    label: str
    content: list[str] | pd.DataFrame
    stated: FileFormat  # how lines are to be read
    understood: dict[str, str]
    sha256: str
    unit: str = "line"

    def describing(self, grid: Grid) -> Grid:
        """The grid, with what is known of its file."""
        of_text = {key: text for key, text in grid.understood.items() if self.unit == "line" or key == "header line"}
        return replace(grid, understood=self.understood | of_text, sha256=self.sha256)


def read_grid(path: Path, stated: FileFormat, expected: Collection[str] = (), *, any_sheet: bool = False) -> Grid:
    """Read a file whose header should hold the `expected` names. With `any_sheet` they also pick the sheet."""
    opened = open_file(path, stated, expected if any_sheet else ())
    if isinstance(opened.content, pd.DataFrame):
        grid = read_frame(opened.content, opened.label, stated.decimal)
    else:
        grid = replace(read_delimited(opened.content, opened.stated, opened.label, expected), unit=opened.unit)
        grid = without_declared_labels(grid, opened.content)
    return opened.describing(without_totals(grid))


def grid_of_frame(frame: pd.DataFrame, stated: FileFormat) -> Grid:
    """A DataFrame given in place of a file."""
    return without_totals(read_frame(frame, "the DataFrame", stated.decimal))


def open_file(path: Path, stated: FileFormat, sheet_with: Collection[str] = ()) -> Opened:
    """Of several sheets, the one with the columns `sheet_with` is taken."""
    label = path.name
    raw = read_bytes(path, label)
    sha256 = hashlib.sha256(raw).hexdigest()
    if raw.startswith(_GZIP):
        raw = _unpacked(raw, label)
    if raw.startswith(_R_OBJECT) or (raw.startswith(_OTHER_PACKING) and path.suffix.lower().startswith(".rd")):
        raise RulemineError(
            f"{label} is an R object. Export its table in R, as in write.csv(readRDS(file), 'data.csv'); for a "
            "SummarizedExperiment or DESeqDataSet write assay(x), and colData(x) as the sample sheet."
        )
    if raw.startswith(HDF5):
        raise RulemineError(f"{label} is an HDF5 file. Only data.path may be one, as AnnData and not gzipped.")
    if raw.startswith(b"PAR1") and b"\0" in raw:
        return Opened(label, _read_parquet(raw, label), stated, {"format": "Parquet"}, sha256, "row")
    if raw.startswith(_WORKBOOK):
        sheet = read_sheet(raw, stated, label, sheet_with)
        stated = stated.model_copy(update={"separator": ",", "decimal": sheet.decimal})
        return Opened(label, sheet.lines, stated, {"format": "workbook", "sheet": sheet.name}, sha256, "row")
    lines, encoding = text_lines(raw, stated.encoding, label)
    return Opened(label, lines, stated, {"format": f"text, {encoding}"}, sha256)


def _unpacked(raw: bytes, label: str) -> bytes:
    most = max(UNPACKED_FREELY, MAX_EXPANSION * len(raw))
    chunks, size = [], 0
    try:
        with gzip.open(io.BytesIO(raw)) as file:
            while size <= most and (chunk := file.read(_CHUNK)):
                size += len(chunk)
                if size <= UNPACKED_FREELY:  # the rest is only measured, until it is known to end
                    chunks.append(chunk)
    except (OSError, EOFError, zlib.error) as error:
        raise RulemineError(f"{label} is a damaged or incomplete gzip file: {error}.") from None
    if size > most:
        raise RulemineError(
            f"{label} unpacks to more than {most:,} bytes; the limit is {MAX_EXPANSION} times its own size. "
            "If it really is that large, unpack it first."
        )
    return b"".join(chunks) if size <= UNPACKED_FREELY else gzip.decompress(raw)


def _read_parquet(raw: bytes, label: str) -> pd.DataFrame:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise RulemineError(f"{label} is Parquet, which needs the parquet extra: run pip install pyarrow.") from None
    try:
        shape = pyarrow.parquet.read_metadata(io.BytesIO(raw))
        check_size(label, rows=shape.num_rows)
        frame = pd.read_parquet(io.BytesIO(raw), dtype_backend="numpy_nullable")
        described = (shape.schema.to_arrow_schema().pandas_metadata or {}).get("columns", [])
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise RulemineError(f"{label} is a damaged or incomplete Parquet file: {error}") from None
    for column in described:  # Arrow restores only categories that are text
        name = column["name"]
        if column["pandas_type"] == "categorical" and name in frame and frame[name].dtype != "category":
            frame[name] = pd.Categorical(frame[name], ordered=column["metadata"]["ordered"])
    return frame
