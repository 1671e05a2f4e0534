"""The keys of an experiment's first spec."""

import re
from dataclasses import replace

import pandas as pd

from rulemine.commands.init.design import contrast_lines, design_part
from rulemine.commands.init.lines import Part, toml, toml_key
from rulemine.commands.init.samples import (
    Samples,
    described_samples,
    first_values,
    on_one_scale,
    sample_groups,
    shared_glob,
    short_patterns,
)
from rulemine.commands.init.table import missing_lines, words_for_gaps
from rulemine.data import rows
from rulemine.errors import RulemineError
from rulemine.io.cells import truth
from rulemine.io.grid import Grid
from rulemine.io.names import find
from rulemine.kinds.experiments.matching import match_samples
from rulemine.kinds.experiments.measurements import likely_scale
from rulemine.kinds.experiments.sheet import sample_column
from rulemine.spec.design import DesignSpec

_FLAGS = ("Reverse", "Decoy", "Potential contaminant", "Contaminant", "Only identified by site")
_NO_PROTEIN = re.compile(r"(REV__|CON__|rev_|contam_|Cont_|cRAP[-_]|DECOY_|#DECOY#|#CONTAM#)")
_LABEL = re.compile(r"symbol|gene.?name|description|protein.?name|^(pg\.)?genes?$", re.IGNORECASE)
_MOST_LABELS = 3  # more would crowd the report's table
_MOST_SHOWN = 40  # names in a comment


def experiment_part(grid: Grid, key: str | None, samples: Samples, sheet: tuple[str, Grid] | None) -> Part:
    """The design comes from the `sheet`, else from what the file says of its samples, else from their names."""
    if sheet is None and not described_samples(grid):
        samples = on_one_scale(grid, samples)
    columns = list(samples.names)
    words = sorted({word for name in columns for word in words_for_gaps(grid, name)})
    lines = [*_annotations(grid, key), *_drops(grid, key), *missing_lines({"*": words} if words else {})]
    scale = likely_scale(first_values(grid, columns))
    if scale != "log" and samples.scale is not None:
        scale = samples.scale
    lines.append(f'values = "{scale}"  # "log", "counts", or "intensity" (unlogged, 0 is missing)')
    free = [name for name in grid.columns if name not in (key, grid.row_names)]
    if sheet is not None:
        path, listed = sheet
        return Part([*lines, f"samples = {toml(path)}"]) + design_part(listed, *_of_one_quantity(listed, columns, free))
    if grid.sheet is not None and described_samples(grid):
        return Part(lines) + design_part(_without_rival(grid.sheet), free)
    return Part(lines, _conditions(samples, free))


def _of_one_quantity(sheet: Grid, preferred: list[str], columns: list[str]) -> tuple[list[str], str | None]:
    """The columns that a sheet's samples are sought among, and a glob for them if a name would fit several."""
    glob = shared_glob(preferred, columns)
    if glob is not None and not _names_samples(sheet, columns) and _names_samples(sheet, preferred):
        return preferred, glob
    return columns, None


def _names_samples(sheet: Grid, columns: list[str]) -> bool:
    try:
        match_samples(list(dict.fromkeys(sheet.trimmed(sample_column(sheet, DesignSpec(), columns)))), columns, "", "")
    except RulemineError:
        return False
    return True


def _without_rival(sheet: Grid) -> Grid:
    """A file's own sheet has named the samples already, whatever a column called 'sample' holds."""
    rival = find("sample", sheet.columns)
    return replace(
        sheet, columns={n: cells for n, cells in sheet.columns.items() if n != rival or n == sheet.row_names}
    )


def _annotations(grid: Grid, key: str | None) -> list[str]:
    text = [name for name in grid.columns if name not in (key, grid.row_names) and not grid.is_numeric(name)]
    labels = sorted(filter(_LABEL.search, text), key=lambda name: not re.search("(?i)gene|symbol", name))
    if not labels:
        return []
    return [f"annotations = {toml(labels[:_MOST_LABELS])}  # carried to the outputs; the first labels the rows"]


def _drops(grid: Grid, key: str | None) -> list[str]:
    """Decoys and contaminants, by their flags or else by their names, and a read counter's summaries."""
    drops = {}
    for flag in filter(
        None, (find(name, grid.columns) or find(name.replace(" ", "."), grid.columns) for name in _FLAGS)
    ):
        drops[flag] = [cell for cell in pd.unique(grid.trimmed(flag)) if truth(cell)] or ["+"]
    if key is not None:
        ids = pd.unique(grid.trimmed(key))
        unwanted = [name for name in ids if name in rows.COUNTER_SUMMARIES or (not drops and _NO_PROTEIN.match(name))]
        if unwanted:
            drops[key] = unwanted
    rules = [f"    {toml({'column': column, 'in': values})}," for column, values in drops.items()]
    return ["drop = [", *rules, "]"] if rules else []


def _conditions(samples: Samples, columns: list[str]) -> list[str]:
    lines = ["", "# Each condition's columns, as names or globs. The first condition is the reference."]
    if groups := sample_groups(samples):
        lines += ["# These were guessed from the column names; check them.", "[data.conditions]"]
        lines += [f"{toml_key(name)} = {toml(short_patterns(group, columns))}" for name, group in groups.items()]
        contrasts = contrast_lines(list(groups))
        return [*lines, "", "[design]", *contrasts] if contrasts else lines
    names = list(samples.names)
    more = " and more" if len(names) > _MOST_SHOWN else ""
    lines.append(f"# Fill these in from {toml(names[:_MOST_SHOWN])}{more}, or run `rulemine init --samples SHEET`.")
    return [*lines, "[data.conditions]", "control = []", "treated = []"]
