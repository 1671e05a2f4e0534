"""What a file seems to hold, judged from its column names and values. Only `rulemine init` acts on a guess."""

import re
from itertools import takewhile

import numpy as np

from rulemine.data import rows
from rulemine.io.grid import Grid
from rulemine.io.names import ID_NAME, P_VALUE_NAME, fold, matching, natural
from rulemine.spec.data import DataSpec

MAXQUANT_SAMPLES = ("LFQ intensity ", "Reporter intensity corrected ", "Intensity ", "iBAQ ")
_GENE_ID = re.compile(r"gene(?!r)|protein|probe|transcript|ensembl|entrez|id_ref|^feature$|^symbol$", re.IGNORECASE)
_GENE_DETAILS = {"chr", "start", "end", "strand", "length", "width"}
_CONTROL = re.compile(r"(control|ctl|ctrl|wt|wild.?type|untreated|normal|mock|vehicle|dmso|healthy)\b", re.IGNORECASE)
_SCORE = re.compile(rf"score|{P_VALUE_NAME.pattern}", re.IGNORECASE)


def id_by_name(grid: Grid) -> str | None:
    first = next(iter(grid.columns))
    named = ID_NAME.search(first) or _GENE_ID.search(first)
    return first if named and all(cell.isdecimal() for cell in grid.trimmed(first)) else None


def table_id(grid: Grid) -> str | None:
    first = next(iter(grid.columns))
    named = [name for name in grid.columns if ID_NAME.search(name) or (name == first and not grid.is_numeric(name))]
    return rows.id_column(DataSpec(kind="table"), grid) or next((n for n in named if rows.is_key(grid, n)), None)


def sample_columns(grid: Grid, key: str | None) -> list[str]:
    numeric = [n for n in grid.columns if n not in (key, grid.row_names) and grid.is_numeric(n)]
    for prefix in MAXQUANT_SAMPLES:
        if family := [name for name in numeric if name.startswith(prefix) and name != "iBAQ peptides"]:
            return family
    return [name for name in numeric if fold(name) not in _GENE_DETAILS and name != id_by_name(grid)]


def first_values(grid: Grid, names: list[str]) -> np.ndarray:
    return np.array([grid.take(slice(20_000)).parse(name)[0] for name in names])


def likely_kind(grid: Grid, key: str | None, samples: list[str]) -> str:
    if len(samples) > 1 and all(_SCORE.search(name) for name in samples) and key is not None:
        return "scores"
    if len(samples) < 4:
        return "table"
    key = key or id_by_name(grid)
    if key is None:
        return "table"
    if _GENE_ID.search(key) or (key == "Name" and "Description" in grid.columns):
        return "conditions"
    # Samples measure the same thing: they come in named groups, or rise and fall together on one scale.
    with np.errstate(all="ignore"):
        values = np.nan_to_num(np.arcsinh(first_values(grid, samples[:50])))
        spread = values.std(axis=1)
        alike = spread.max() < 2 * spread.min()
        together = alike and np.ptp(values.mean(axis=1)) < spread.min() and np.corrcoef(values).min() > 0.5
    return "conditions" if together or (alike and sample_groups(samples)) else "table"


def _common_start(names: list[str]) -> str:
    return "".join(same[0] for same in takewhile(lambda letters: len(set(letters)) == 1, zip(*names, strict=False)))


def sample_groups(samples: list[str]) -> dict[str, list[str]]:
    """The samples by the start of their names, if that gives two or more groups with replicates."""
    shared = re.sub(r"[^-_./\\ ]*$", "", _common_start(samples))
    for stem in (r"(.+?)[-_. ]*(?:rep|r(?<![a-z]r))?[-_. ]*\d+(?:\.\D*)?$", r"([^-_. ]+)[-_. ]"):
        groups: dict[str, list[str]] = {}
        for sample in samples:
            found = re.match(stem, sample.removeprefix(shared), re.IGNORECASE)
            groups.setdefault(found[1] if found else sample, []).append(sample)
        if len(groups) > 1 and min(map(len, groups.values())) > 1:
            return {name: groups[name] for name in sorted(groups, key=lambda n: (not _CONTROL.match(n), natural(n)))}
    return {}


def short_patterns(group: list[str], columns: list[str]) -> list[str]:
    """One glob if it matches just these columns, or else their names."""
    prefix = _common_start(group)
    globs = (f"{start}*" for start in (prefix.rstrip("0123456789"), prefix))
    return next(([glob] for glob in globs if matching(glob, columns) == group), group)
