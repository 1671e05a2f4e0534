"""A first spec from a look at the data, for `rulemine init`."""

import json
import os
import re
from pathlib import Path

import numpy as np

from rulemine.data import rows
from rulemine.data.columns import numeric_column
from rulemine.data.grid import ROW_NAMES, Grid
from rulemine.data.measurements import likely_scale
from rulemine.data.names import find, fold, matching, natural
from rulemine.data.reading import SeveralSheetsError, read_grid
from rulemine.errors import RulemineError, listing, suggest
from rulemine.spec.model import DataSpec, FileFormat

_KINDS = ("conditions", "table", "scores")
_MAXQUANT_FLAGS = ("Reverse", "Potential contaminant", "Contaminant", "Only identified by site")
_MAXQUANT_SAMPLES = ("LFQ intensity ", "Reporter intensity corrected ", "Intensity ", "iBAQ ")
_GENE_ID = re.compile(r"gene|protein|probe|transcript|ensembl|entrez|id_ref|^feature$|^symbol$", re.IGNORECASE)
_GENE_DETAILS = {"chr", "start", "end", "strand", "length", "width"}
_LABEL = re.compile(r"symbol|gene.?name|description|protein.?name", re.IGNORECASE)
_CONTROL = re.compile(r"(control|ctl|ctrl|wt|wild.?type|untreated|normal|mock|vehicle|dmso|healthy)\b", re.IGNORECASE)
_P_VALUE = re.compile(r"(?<![a-z])([pq][-_. ]?val|padj|fdr|rank|p$)", re.IGNORECASE)
_SCORE = re.compile(rf"score|{_P_VALUE.pattern}", re.IGNORECASE)
_ID = re.compile(r"(?i:(^|[-_. ])id)$|[a-z]I[Dd]$")
_FOOTER = """
[rule]
precision = 0.9  # the share of the rule's objects that should be real
recall = 0.9  # the share of the real objects that the rule should find
"""


def starter_spec(path: Path, kind: str | None = None) -> str:
    """A short commented spec for the file at `path`; the kind is guessed unless given."""
    if kind is not None and kind not in _KINDS:
        raise RulemineError(f"The kind must be one of {listing(_KINDS)}, not '{kind}'.{suggest(kind, _KINDS)}")
    grid, stated = _look(Path(path))
    first = rows.id_column(DataSpec(kind="scores"), grid)
    samples = _sample_columns(grid, first)
    kind = kind or _guess_kind(grid, first, samples)
    key = _table_id(grid) if kind == "table" else first or _id_by_name(grid)

    lines = [
        "# Paths are relative to this file. `rulemine check` shows how the data are read.",
        "version = 1",
        "",
        "[data]",
        f"kind = {_toml(kind)}  # or {', '.join(_toml(other) for other in _KINDS if other != kind)}",
        f"path = {_toml(os.fspath(path))}",
        *stated,
    ]
    if key is None:
        lines.append('# id = "name"  # the column that names the rows; without it they are numbered')
    elif key != ROW_NAMES:
        lines.append(f"id = {_toml(key)}")
    if key is not None and not rows.is_key(grid, key):
        lines.append('duplicates = "keep"  # some ids are repeated or empty')
    if kind == "conditions":
        lines += _conditions(grid, key, [name for name in samples if name != key])
    else:
        lines += _columns(grid, kind, [name for name in grid.columns if name not in (key, grid.row_names)])
    return "\n".join([*lines, _FOOTER])


def _look(path: Path) -> tuple[Grid, list[str]]:
    """The file, and the line that picks a sheet. Without a spec, the user has nowhere else to pick one."""
    try:
        return read_grid(path, FileFormat()), []
    except SeveralSheetsError as fault:
        line = f"sheet = {_toml(fault.sheets[0])}  # the workbook also has {_toml(fault.sheets[1:])}"
        return read_grid(path, FileFormat(sheet=fault.sheets[0])), [line]


def _toml(value: object) -> str:
    """JSON's strings and arrays are TOML's too."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _toml(name)


def _id_by_name(grid: Grid) -> str | None:
    first = next(iter(grid.columns))
    return first if _ID.search(first) or _GENE_ID.search(first) else None


def _table_id(grid: Grid) -> str | None:
    first = next(iter(grid.columns))
    named = [name for name in grid.columns if _ID.search(name) or (name == first and not grid.is_numeric(name))]
    return rows.id_column(DataSpec(kind="table"), grid) or next((n for n in named if rows.is_key(grid, n)), None)


def _sample_columns(grid: Grid, key: str | None) -> list[str]:
    numeric = [n for n in grid.columns if n not in (key, grid.row_names) and grid.is_numeric(n)]
    for prefix in _MAXQUANT_SAMPLES:
        if family := [name for name in numeric if name.startswith(prefix) and name != "iBAQ peptides"]:
            return family
    return [name for name in numeric if fold(name) not in _GENE_DETAILS and name != _id_by_name(grid)]


def _values(grid: Grid, names: list[str]) -> np.ndarray:
    return np.array([grid.take(slice(20_000)).parse(name)[0] for name in names])


def _guess_kind(grid: Grid, key: str | None, samples: list[str]) -> str:
    if len(samples) > 1 and all(_SCORE.search(name) for name in samples) and key is not None:
        return "scores"
    if len(samples) < 4:
        return "table"
    if _GENE_ID.search(key or next(iter(grid.columns))) or (key == "Name" and "Description" in grid.columns):
        return "conditions"
    if key is None:
        return "table"
    # Samples measure the same thing: they come in named groups, or rise and fall together on one scale.
    with np.errstate(all="ignore"):
        values = np.nan_to_num(np.arcsinh(_values(grid, samples[:50])))
        spread = values.std(axis=1)
        alike = spread.max() < 2 * spread.min()
        together = alike and np.ptp(values.mean(axis=1)) < spread.min() and np.corrcoef(values).min() > 0.5
    return "conditions" if together or (alike and _groups(samples)) else "table"


def _groups(samples: list[str]) -> dict[str, list[str]]:
    """The samples by the start of their names, if that gives two or more groups with replicates."""
    shared = re.sub(r"[^-_./\\ ]*$", "", os.path.commonprefix(samples))
    for stem in (r"(.+?)[-_. ]*(?:rep|r(?<![a-z]r))?[-_. ]*\d+(?:\.\D*)?$", r"([^-_. ]+)[-_. ]"):
        groups: dict[str, list[str]] = {}
        for sample in samples:
            found = re.match(stem, sample.removeprefix(shared), re.IGNORECASE)
            groups.setdefault(found[1] if found else sample, []).append(sample)
        if len(groups) > 1 and min(map(len, groups.values())) > 1:
            return {name: groups[name] for name in sorted(groups, key=lambda n: (not _CONTROL.match(n), natural(n)))}
    return {}


def _patterns(group: list[str], columns: list[str]) -> list[str]:
    """One glob if it matches just these columns, or else their names."""
    prefix = os.path.commonprefix(group)
    globs = (f"{start}*" for start in (prefix.rstrip("0123456789"), prefix))
    return next(([glob] for glob in globs if matching(glob, columns) == group), group)


def _conditions(grid: Grid, key: str | None, samples: list[str]) -> list[str]:
    lines = []
    text = [name for name in grid.columns if name not in (key, grid.row_names) and not grid.is_numeric(name)]
    if labels := sorted(filter(_LABEL.search, text), key=lambda name: not re.search("(?i)gene|symbol", name)):
        lines.append(f"annotations = {_toml(labels[:3])}  # carried to the outputs; the first labels the rows")
    drops = [(flag, ["+"]) for name in _MAXQUANT_FLAGS if (flag := find(name, grid.columns))]
    if key is not None and (summaries := [name for name in grid.text(key) if name.startswith("__")]):
        drops.append((key, summaries))  # HTSeq's __no_feature and the like
    if drops:
        lines += ["drop = [", *(f"    {{ column = {_toml(c)}, in = {_toml(v)} }}," for c, v in drops), "]"]
    maxquant = bool(samples) and samples[0].startswith(_MAXQUANT_SAMPLES)
    scale = likely_scale(_values(grid, samples))
    scale = "intensity" if maxquant and scale == "counts" else scale
    lines.append(f'values = "{scale}"  # "log", "counts", or "intensity" (unlogged, 0 is missing)')

    lines += ["", "# Each condition's columns, as names or globs. The first condition is the reference."]
    if groups := _groups(samples):
        columns = [name for name in grid.columns if name != key]
        lines += ["# These were guessed from the column names; check them.", "[data.conditions]"]
        return lines + [f"{_key(name)} = {_toml(_patterns(group, columns))}" for name, group in groups.items()]
    lines += [f"# Fill these in from {_toml(samples[:40])}{' and more' * (len(samples) > 40)}.", "[data.conditions]"]
    return [*lines, "control = []", "treated = []"]


def _columns(grid: Grid, kind: str, names: list[str]) -> list[str]:
    lines, numeric, mixed = [], [], []
    for name in names:
        try:
            if numeric_column(grid, name, ()):
                numeric.append(name)
        except RulemineError as fault:
            mixed.append(name)
            lines.append(f"# {_toml(str(fault))[1:-1]}".replace('\\"', '"'))
    if mixed:
        lines.append(f"exclude = {_toml(mixed)}  # remove a name once its column is settled")
    else:
        lines.append("# exclude = []  # columns not to use, such as labels known afterwards")
    example = _key(numeric[0] if numeric else "column")
    if kind == "scores":
        return [*lines, f"ascending = {_toml(list(filter(_P_VALUE.search, numeric)))}  # scores where lower is better"]
    return [
        *lines,
        f"# missing = {{ {example} = [-1] }}  # values that mean unknown",
        f'# suspect = {{ {example} = "high" }}  # what you know: "high", "low" or a list of categories',
    ]
