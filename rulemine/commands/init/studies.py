"""The spec for studies' tables of results, as DESeq2, edgeR, limma, Seurat and MAGeCK write them."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from rulemine.commands.init.lines import Part, comment, toml
from rulemine.commands.init.look import look_at
from rulemine.data import rows
from rulemine.errors import RulemineError
from rulemine.io.grid import Grid
from rulemine.io.names import find, lower_is_better
from rulemine.kinds.studies.files import read_id_list
from rulemine.kinds.studies.reading import SIGNED_NAME
from rulemine.spec.data import DataSpec
from rulemine.spec.paths import relative
from rulemine.spec.section import FileFormat


class _Tool(NamedTuple):
    name: str
    column: str  # lower is better in each. Plain p-values have fewer ties than adjusted ones
    side_key: str
    side_column: str


_TOOLS = (
    _Tool("DESeq2", "pvalue", "sign", "log2FoldChange"),
    _Tool("edgeR", "PValue", "sign", "logFC"),
    _Tool("limma", "P.Value", "sign", "logFC"),
    _Tool("Seurat", "p_val", "sign", "avg_log2FC"),
    _Tool("MAGeCK", "pos|score", "down", "neg|score"),
)
_SUFFIXES = (".gz", ".csv", ".tsv", ".txt", ".tab", ".xlsx", ".xls", ".parquet", ".gene_summary")


class _Entry(NamedTuple):
    keys: dict[str, object]
    remark: str
    ascending: bool = False
    repeats: bool = False  # whether ids are repeated or empty


def studies_part(paths: Sequence[Path], folder: Path = Path()) -> Part:
    """The keys of `[data]` for one file a study."""
    entries = {name: (path, _entry(path)) for name, path in zip(_names(paths), paths, strict=True)}
    lines = ["files = ["]
    for name, (path, entry) in entries.items():
        lines.append(
            f"    {toml({'name': name, 'path': relative(path, folder), **entry.keys})},  {comment(entry.remark)}"
        )
    lines.append("]")
    if ascending := [name for name, (_, entry) in entries.items() if entry.ascending]:
        lines.append(f"ascending = {toml(ascending)}  # lower is better in their `column`")
    if any(entry.repeats for _, entry in entries.values()):
        lines.append('duplicates = "keep"  # some ids are repeated or empty')
    if any("sign" in entry.keys for _, entry in entries.values()):
        lines.append("# Studies must agree on the side, so every comparison has to be the same way round.")
    lines.append("# universe = 20000  # if the files hold only top lists: how many objects could have been listed")
    return Part(lines)


def results_part(grid: Grid) -> Part | None:
    """The keys of `[data]` for one tool's table of results; None for any other table."""
    tool = _tool(grid)
    if tool is None or tool.side_key != "sign":
        return None
    signed = [name for name in grid.columns if grid.is_numeric(name) and SIGNED_NAME.search(name)]
    signed = [name for name in signed if (grid.parse(name)[0] < 0).any()] or [tool.side_column]
    return Part(
        [
            f"# This looks like a table from {tool.name}. Its columns come from one test, so they count as one expert.",
            "# To combine studies, give `rulemine init` one such table for each.",
            f"columns = {toml([*signed, tool.column])}",
            f"signed = {toml(signed)}  # both what goes up and what goes down is of interest",
            f"ascending = {toml([tool.column])}  # scores where lower is better",
        ]
    )


def _tool(grid: Grid) -> _Tool | None:
    return next((t for t in _TOOLS if t.column in grid.columns and t.side_column in grid.columns), None)


def _names(paths: Sequence[Path]) -> list[str]:
    """The files' own names, or where those repeat, with their folders'."""
    stems = []
    for path in paths:
        stem = path.name
        for suffix in _SUFFIXES:
            stem = stem.removesuffix(suffix)
        stems.append(stem or path.name)
    names = [
        f"{path.absolute().parent.name}_{stem}" if stems.count(stem) > 1 else stem
        for path, stem in zip(paths, stems, strict=True)
    ]
    return [f"{name}_{place}" if names.count(name) > 1 else name for place, name in enumerate(names, 1)]


def _entry(path: Path) -> _Entry:
    as_list = "ids, taken as best first; for a set in no order, add ranked = false"
    if read_id_list(path, FileFormat(), None) is not None:
        return _Entry({}, as_list)
    look = look_at(path)
    grid = look.grid
    key = rows.id_column(DataSpec(kind="scores"), grid) or find("id", grid.columns)
    key = key or next((name for name in grid.columns if not grid.is_numeric(name)), None)
    if key is None:
        raise RulemineError(f"{grid.label} has no evident column of ids, so it cannot be joined to the other files.")
    keys: dict[str, object] = look.stated.model_dump(exclude_defaults=True)
    if key != grid.row_names:
        keys["id"] = key
    repeats = not rows.is_key(grid, key)
    if tool := _tool(grid):
        return _Entry(keys | {"column": tool.column, tool.side_key: tool.side_column}, tool.name, True, repeats)

    numeric = [name for name in grid.columns if name != key and grid.is_numeric(name)]
    if not numeric:
        return _Entry(keys, as_list)
    column = next(filter(lower_is_better, numeric), numeric[0])
    keys["column"] = column
    if sign := next((name for name in numeric if SIGNED_NAME.search(name) or name.endswith("|beta")), None):
        keys["sign"] = sign
    return _Entry(keys, "a guess; check the column", lower_is_better(column), repeats)
