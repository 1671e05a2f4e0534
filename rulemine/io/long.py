"""An experiment with one row for each object and sample, to a Grid with one column for each sample."""

from dataclasses import replace

import numpy as np
import pandas as pd

from rulemine.errors import RulemineError, listing
from rulemine.io.frames import read_frame
from rulemine.io.grid import Grid, check_size
from rulemine.io.names import matching, require
from rulemine.io.reshape import from_samples, kept_rows, per_group
from rulemine.spec.data import DataSpec


def widened(grid: Grid, spec: DataSpec) -> Grid:
    """A long table. The columns that have one value for each sample describe the samples."""
    sample = require(str(spec.sample_column), grid.columns, "data.sample_column", grid.label)
    value = require(str(spec.value_column), grid.columns, "data.value_column", grid.label)
    others = [name for name in grid.columns if name not in (sample, value, grid.row_names)]
    key = require(spec.id or next(iter(others), "id"), grid.columns, "data.id", grid.label)
    kept, spent = kept_rows(grid, spec, but=[key])
    grid = grid.take(kept) if spent else grid
    objects, ids = pd.factorize(grid.trimmed(key))
    samples, names = pd.factorize(grid.trimmed(sample))
    check_size(grid.label, columns=len(names))
    missing = [gap for pattern, gaps in spec.missing.items() if matching(pattern, [value]) for gap in gaps]
    numbers = grid.numbers(value, missing)
    values = np.full((len(names), len(ids)), np.nan)
    known = ~np.isnan(numbers)
    values[samples[known], objects[known]] = numbers[known]
    # A report of peptides repeats each protein's quantity, which is no conflict.
    if (conflicts := known & (values[samples, objects] != numbers)).any():
        row = int(conflicts.argmax())
        where = grid.places((samples == samples[row]) & (objects == objects[row]))
        raise RulemineError(
            f"{grid.label} has several values for '{ids[objects[row]]}' in sample '{names[samples[row]]}', on {where}. "
            "Set `id` and `sample_column` to columns that tell the rows apart, or keep one with `drop`."
        )
    described = per_group(grid, [name for name in others if name != key], samples)
    details = read_frame(pd.DataFrame({sample: names} | described), grid.label)
    wide = from_samples(grid.label, list(ids), list(values), details, spec.model_copy(update={"id": key, "drop": []}))
    annotations = [name for pattern in spec.annotations for name in matching(pattern, grid.columns)]
    first = np.unique(objects, return_index=True)[1]
    unused = [name for name in others if name not in (key, *described, *annotations) and grid.is_numeric(name)]
    notes = [f"Only '{value}' was read, and not the numbers in {listing(unused)}."] if unused else []
    return replace(
        wide,
        columns=wide.columns | {name: grid.trimmed(name)[first] for name in annotations},
        understood=grid.understood,
        warnings=(*grid.warnings, *grid.remarks([value], {value: missing}), *notes),
        sha256=grid.sha256,
        spent=spent | {value},
    )
