"""A file or an object, in any layout, to a Grid with one row for each object."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from rulemine.data.lookup import LookupTable
from rulemine.data.rows import id_column
from rulemine.errors import RulemineError, listing
from rulemine.io.anndata import is_anndata, read_anndata
from rulemine.io.grid import Grid
from rulemine.io.label_rows import without_labels
from rulemine.io.long import widened
from rulemine.io.names import find, matching
from rulemine.io.reading import grid_of_frame, open_file, read_grid
from rulemine.io.transposed import transposed_frame, transposed_text
from rulemine.spec.data import DataSpec
from rulemine.spec.section import FileFormat


@dataclass(frozen=True)
class Later:
    """Rows for a saved rule, with what goes with them."""

    rows: Path | pd.DataFrame
    lookups: Sequence[LookupTable] = ()
    remembered: Sequence[Grid] = ()  # the batches that came since the run


Source = Path | pd.DataFrame | Grid | Later


def read_source(spec: DataSpec, source: Path | pd.DataFrame | Grid, expected: Collection[str] = ()) -> Grid:
    """`source` may also be an AnnData object. With a column for each sample, the header holds the `expected` names."""
    if isinstance(source, Grid):
        return source
    if is_anndata(source):
        return read_anndata(source, spec)
    if spec.layer or spec.sum_by:
        raise RulemineError("data.layer and data.sum_by apply to AnnData only.")
    if spec.layout == "samples_in_rows":
        return _transposed(spec, source)
    if spec.layout == "long":
        expected = [str(spec.sample_column), str(spec.value_column)]
    grid = read_grid(source, spec, expected) if isinstance(source, Path) else grid_of_frame(source, spec)
    if spec.layout == "long":
        return widened(grid, spec)
    if spec.kind != "conditions":
        return grid
    labelled = without_labels(grid, spec.sample_details or ())
    # A spec may have been leaving those rows out itself.
    tested = [(name, rule.values) for rule in spec.drop if (name := find(rule.column, grid.columns))]
    top = grid.take(slice(len(grid) - len(labelled)))
    if len(top) and tested and np.any([top.holds(name, values) for name, values in tested], axis=0).all():
        return replace(grid, sheet=labelled.sheet)
    return labelled


def _transposed(spec: DataSpec, source: Path | pd.DataFrame) -> Grid:
    if not isinstance(source, Path):
        grid = transposed_frame(source, spec, "the DataFrame")
        return replace(grid, understood={"format": "DataFrame"}, sha256=grid.digest())
    opened = open_file(source, spec)
    if isinstance(opened.content, pd.DataFrame):
        return opened.describing(transposed_frame(opened.content, spec, opened.label))
    return opened.describing(transposed_text(opened.content, opened.stated, spec, opened.label))


def with_annotation_file(grid: Grid, spec: DataSpec, path: Path) -> tuple[Grid, str]:
    """The grid with the annotations of another file, and that file's hash. The column with most ids joins them."""
    key = id_column(spec, grid, taken=spec.annotations)
    if key is None:
        raise RulemineError(f"data.annotation_file is joined by id, but {grid.label} has no evident ids. Set `id`.")
    other, ids = read_grid(path, FileFormat(encoding=spec.encoding)), pd.Index(grid.trimmed(key), dtype=object)
    shared = {name: int(ids.isin(other.trimmed(name)).sum()) for name in other.columns}
    link = find(key, other.columns) or max(shared, key=shared.__getitem__)
    if not shared[link]:
        raise RulemineError(
            f"{other.label} has none of the ids of {grid.label}, such as {listing(ids[:3])}. "
            f"Its column '{link}' starts with {listing(other.trimmed(link)[:3])}."
        )
    new = [name for name in other.columns if name not in (link, other.row_names) and name not in grid.columns]
    wanted = [name for pattern in spec.annotations for name in matching(pattern, new)] if spec.annotations else new
    table = pd.DataFrame({name: other.trimmed(name) for name in wanted}, index=other.trimmed(link), dtype=object)
    added = {name: _one_per_id(table[name]).reindex(ids, fill_value="").to_numpy(dtype=object) for name in wanted}
    notes = list(other.warnings)
    if absent := len(ids) - shared[link]:
        notes.append(f"{other.label} has no annotations for {absent:,} of the {len(ids):,} ids.")
    grid = replace(grid, columns=grid.columns | added, annotating=tuple(added), warnings=(*grid.warnings, *notes))
    return grid, other.sha256


def _one_per_id(cells: pd.Series) -> pd.Series:
    """An id may have several symbols, on several lines."""
    cells = cells[cells != ""]
    repeated = cells.index.duplicated(keep=False)
    joined = cells[repeated].groupby(level=0).agg(lambda several: "; ".join(sorted(set(several))))
    return pd.concat([cells[~repeated], joined]) if repeated.any() else cells
