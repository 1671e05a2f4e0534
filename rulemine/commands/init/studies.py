"""The spec for studies' tables of results, as DESeq2, edgeR, limma, Seurat, scanpy and MAGeCK write them."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rulemine.commands.init.lines import Part, comment, toml
from rulemine.commands.init.look import look_at
from rulemine.data.identity import counts_rows
from rulemine.errors import RulemineError
from rulemine.io import cells
from rulemine.io.grid import Grid
from rulemine.io.names import lower_is_better
from rulemine.kinds.studies.files import id_candidates, read_id_list, stacked, stacking_column, where
from rulemine.kinds.studies.ids import possible_keys
from rulemine.kinds.studies.joining import JOINED, join_files
from rulemine.kinds.studies.orientation import other_way_round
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
    _Tool("scanpy", "pvals", "sign", "logfoldchanges"),
    _Tool("MAGeCK", "pos|score", "down", "neg|score"),
)
_SUFFIXES = (".gz", ".csv", ".tsv", ".txt", ".tab", ".xlsx", ".xls", ".parquet", ".gene_summary")
_EFFECT = re.compile(r"(?i)log[-_. ]?2?[-_. ]?(fc|fold|ratio)|(?<![a-z])(lfc|beta|effect|estimate)(?![a-z])")
_ERROR = re.compile(r"(?i)(lfc|logfc|beta|effect)?[-_. ]?(se|std?[-_. ]?err(or)?|standard[-_. ]?error)")
_LOW = re.compile(r"(?i)(ci|conf)[-_. ]?(95)?[-_. ]?(l|lb|lo|low|lower|left)|lower([-_. ]?ci)?")
_HIGH = re.compile(r"(?i)(ci|conf)[-_. ]?(95)?[-_. ]?(r|u|ub|hi|high|upper|right)|upper([-_. ]?ci)?")
_ADJUSTED = re.compile(r"(?i)adj|fdr|(?<![a-z])q|rank")
_NEARLY = 0.8  # of the best join's matches, with which a likelier column of ids is taken instead
_VOTES: list[tuple[Any, Any]] = [(1, -1), ("yes", "no")]


class _File(NamedTuple):
    path: Path
    grid: Grid
    stated: dict[str, Any] | None  # the keys that it took to read a table; None for a list of ids


class _Entry(NamedTuple):
    keys: dict[str, Any]
    remark: str
    ascending: bool = False


def studies_part(paths: Sequence[Path], folder: Path = Path()) -> Part:
    """The keys of `[data]` for one file a study."""
    files = dict(zip(_names(paths), map(_looked_at, paths), strict=True))
    ids = _id_columns([file.grid for file in files.values()])
    entries = {name: _entry(file, key) for (name, file), key in zip(files.items(), ids, strict=True)}
    ascending = [name for name, entry in entries.items() if entry.ascending]
    turned = _reversed([{"name": n, "path": str(files[n].path), **e.keys} for n, e in entries.items()], ascending)
    lines = ["files = ["]
    for name, entry in entries.items():
        keys = {"name": name, "path": relative(files[name].path, folder), **entry.keys}
        lines.append(f"    {toml(keys | ({'reversed': True} if name in turned else {}))},  {comment(entry.remark)}")
    lines.append("]")
    if turned:
        lines.append("# Check this guess. What goes up in the studies with reversed = true goes down in the others.")
    if ascending:
        lines.append(f"ascending = {toml(ascending)}  # lower is better in their `column`")
    if any("sign" in entry.keys for entry in entries.values()):
        lines.append("# Studies must agree on the side, so every comparison has to be the same way round.")
    lines.append("# universe = 20000  # if the files hold only top lists: how many objects could have been listed")
    return Part(lines)


def results_part(grid: Grid) -> Part | None:
    """The keys of `[data]` for one tool's table of results, or for a table of votes; None for any other table."""
    tool = _tool(grid)
    if tool is None or tool.side_key != "sign":
        return _votes_part(grid)
    for key in id_candidates(grid):
        if group := stacking_column(grid, key):
            raise RulemineError(
                f'{stacked(grid, group)} To combine them, set kind = "scores" and give each its own entry in '
                f'data.files, with id = "{key}" and {where(grid, group)}.'
            )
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


def _votes_part(grid: Grid) -> Part | None:
    """Beside the ids, every column says 1 and -1, or yes and no, and most abstain at times."""
    first, *others = grid.columns.values()
    columns, gaps = others if len(pd.unique(first)) == len(grid) else [first, *others], set(map(str.lower, cells.GAPS))
    said = []
    for column in columns:
        if len(distinct := pd.unique(column)) > len(gaps):
            return None
        said.append({cells.as_text(cell).strip().lower() for cell in distinct})
    for yes, no in _VOTES if 2 * sum(bool(own & gaps) for own in said) > max(len(said), 2) else ():
        if set().union(*said) - gaps == {str(yes), str(no)}:
            return Part([f"votes = {toml({'yes': [yes], 'no': [no]})}  # each column votes; a gap abstains"])
    return None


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


def _looked_at(path: Path) -> _File:
    if (listed := read_id_list(path, FileFormat(), None)) is not None:
        return _File(path, listed, None)
    look = look_at(path)
    return _File(path, look.grid, look.stated.model_dump(exclude_defaults=True))


def _id_columns(grids: Sequence[Grid]) -> list[str]:
    """For each file, the column by which the most files meet."""
    keys = [{name: possible_keys([own for own in g.trimmed(name) if own]) for name in _candidates(g)} for g in grids]
    joins = []
    for anchor in (own for columns in keys for own in columns.values()):
        shares = [{n: len(own & anchor) / max(min(len(own), len(anchor)), 1) for n, own in c.items()} for c in keys]
        chosen = [next(name for name in own if own[name] >= _NEARLY * max(own.values())) for own in shares]
        met = [own[name] for own, name in zip(shares, chosen, strict=True)]
        chosen = [name if share >= JOINED else next(iter(c)) for name, share, c in zip(chosen, met, keys, strict=True)]
        joins.append((sum(share >= JOINED for share in met), sum(met), chosen))
    files, matches, _ = max(joins)
    return next(chosen for count, total, chosen in joins if count == files and total >= _NEARLY * matches)


def _candidates(grid: Grid) -> list[str]:
    """Numbers without a name may be codes, unless they only count the rows."""
    found = id_candidates(grid) or [name for name in grid.columns if not grid.is_numeric(name)][:1]
    if not found and (len(grid.columns) == 1 or (grid.row_names and not counts_rows(grid, grid.row_names))):
        found = [grid.row_names or next(iter(grid.columns))]
    if not found:
        raise RulemineError(f"{grid.label} has no evident column of ids, so it cannot be joined to the other files.")
    return found


def _entry(file: _File, key: str) -> _Entry:
    grid, as_list = file.grid, "ids, taken as best first; for a set in no order, add ranked = false"
    if file.stated is None:
        return _Entry({}, as_list)
    keys = file.stated | ({} if key == grid.row_names and not grid.is_numeric(key) else {"id": key})
    numeric = [name for name in grid.columns if name not in (key, grid.row_names) and grid.is_numeric(name)]
    if not numeric:
        return _Entry(keys, as_list)
    if tool := _tool(grid):
        keys |= {"column": tool.column, tool.side_key: tool.side_column}
        remark = tool.name
    else:
        p_values = sorted(filter(lower_is_better, numeric), key=lambda name: bool(_ADJUSTED.search(name)))
        signs = [name for name in numeric if SIGNED_NAME.search(name) or _EFFECT.search(name)]
        signs = sorted(
            (name for name in signs if not _ERROR.fullmatch(name)), key=lambda name: not _EFFECT.search(name)
        )
        keys |= {"column": (p_values or signs or numeric)[0]} | ({"sign": signs[0]} if signs else {})
        remark = "a guess; check the column"
    if _EFFECT.search(keys.get("sign", "")) and (error := _error_key(numeric)):
        keys |= {"effect": keys["sign"], **error}
        if keys["column"] == keys["effect"]:  # the effect over its error is the better score
            del keys["column"], keys["sign"]
    if group := stacking_column(grid, key):
        remark = f"Settle this before a run. {stacked(grid, group)} Choose one, as with {where(grid, group)}"
    return _Entry(keys, remark, tool is not None or lower_is_better(keys.get("column", "")))


def _error_key(numeric: list[str]) -> dict[str, Any]:
    """How the table gives an effect's error. limma's t is the effect over it."""
    error, low, high = (next(filter(pattern.fullmatch, numeric), None) for pattern in (_ERROR, _LOW, _HIGH))
    if error:
        return {"error": error}
    if low and high:
        return {"interval": [low, high]}
    return {"statistic": "t"} if "t" in numeric else {}


def _reversed(entries: list[dict[str, Any]], ascending: list[str]) -> list[str]:
    """The studies that seem to compare the other way round. A run says what is wrong with files that do not join."""
    signed = [entry for entry in entries if entry.keys() & {"sign", "down", "effect"}]
    names = [entry["name"] for entry in signed]
    if len(signed) < 2:
        return []
    try:
        spec = DataSpec.model_validate({"kind": "scores", "files": signed, "ascending": [*set(ascending) & set(names)]})
        grid = join_files(spec, Path()).grid
        scores = np.array([grid.numbers(name.strip()) for name in names])
    except RulemineError:
        return []
    return np.array(names)[other_way_round(scores)].tolist()
