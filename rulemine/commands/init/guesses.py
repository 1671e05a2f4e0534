"""What a file seems to hold, judged from its column names and values. Only `rulemine init` acts on a guess."""

import re

import numpy as np

from rulemine.commands.init.samples import FEWEST_SAMPLES, Samples, described_samples, first_values, sample_groups
from rulemine.data import rows
from rulemine.data.columns import is_date
from rulemine.io.grid import Grid
from rulemine.io.names import ID_NAME, P_VALUE_NAME
from rulemine.spec.data import DataSpec

GENE_ID = re.compile(
    r"gene(?!r)|protein|probe|transcript|ensembl|entrez|id_ref|^(feature|symbol|accession|compound|metabolite)$",
    re.IGNORECASE,
)
_REFERENCE = re.compile(r"ref(erence)?|key", re.IGNORECASE)
_SCORE = re.compile(rf"score|{P_VALUE_NAME.pattern}", re.IGNORECASE)
_COMPARED_COLUMNS = 50  # enough to see whether the columns are alike


def object_id(grid: Grid) -> str | None:
    """The column that names genes, proteins or scored objects. Some programs put flags in front of it."""
    first = rows.id_column(DataSpec(kind="scores"), grid)
    if first is not None and 2 * len(set(grid.text(first))) > len(grid):
        return first
    named = (name for name in grid.columns if GENE_ID.search(name) and not grid.is_numeric(name))
    return next((name for name in named if rows.is_key(grid, name)), None) or first or _numeric_id(grid)


def _numeric_id(grid: Grid) -> str | None:
    first = next(iter(grid.columns))
    named = ID_NAME.search(first) or GENE_ID.search(first)
    return first if named and all(cell.isdecimal() for cell in grid.trimmed(first)) else None


def table_id(grid: Grid) -> str | None:
    """A column that is named as an id, or else the first text, if each row has a value of its own."""
    named = [name for name in grid.columns if ID_NAME.search(name) or _REFERENCE.fullmatch(name)]
    text = [name for name in grid.columns if not grid.is_numeric(name) and not is_date(str(grid.columns[name][0]))]
    unique = (name for name in (*named, *text[:1]) if rows.is_key(grid, name))
    return rows.id_column(DataSpec(kind="table"), grid) or next(unique, None)


def likely_kind(grid: Grid, key: str | None, samples: Samples) -> str:
    columns = list(samples.names)
    if key is None:
        return "table"
    if len(columns) > 1 and all(_SCORE.search(name) for name in columns):
        return "scores"
    if len(columns) < FEWEST_SAMPLES:
        return "table"
    if GENE_ID.search(key) or (key == "Name" and "Description" in grid.columns):
        return "conditions"
    # Samples measure the same thing: they come in named groups, or rise and fall together on one scale.
    with np.errstate(all="ignore"):
        values = np.nan_to_num(np.arcsinh(first_values(grid, columns[:_COMPARED_COLUMNS])))
        spread = values.std(axis=1)
        alike = spread.max() < 2 * spread.min()
        together = alike and np.ptp(values.mean(axis=1)) < spread.min() and np.corrcoef(values).min() > 0.5
    return "conditions" if together or (alike and (sample_groups(samples) or described_samples(grid))) else "table"
