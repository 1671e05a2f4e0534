"""AnnData to a Grid: the variables are the objects, `obs` is the sample sheet and `var` holds annotations."""

import hashlib
import re
import warnings
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy import sparse

from rulemine.errors import RulemineError, listing, suggest
from rulemine.io.frames import as_cells, read_frame
from rulemine.io.grid import ROW_NAMES, Grid, check_size
from rulemine.io.names import find, matching, require
from rulemine.io.reading import HDF5
from rulemine.io.reshape import from_samples, kept_rows, per_group
from rulemine.limits import MAX_COLUMNS, MAX_DENSE_CELLS
from rulemine.spec.data import DataSpec

if TYPE_CHECKING:
    from anndata import AnnData

_BARCODE = re.compile(r"[ACGT]{12}")
_MANY_SAMPLES = 100  # above this, a matrix of mostly zeros is single cells: bulk samples detect most genes
_LARGEST_LOG = 20  # of a million counts, in log2
_SUM_THEM = 'Set sum_by to the column of obs that names each cell\'s sample, as in sum_by = ["donor"].'


def is_anndata(source: object) -> bool:
    """Whether this is an AnnData object, or the path of an HDF5 file."""
    if not isinstance(source, Path):
        return all(hasattr(source, part) for part in ("obs", "var", "layers"))
    if not source.is_file():
        return False
    try:
        with source.open("rb") as file:
            return file.read(len(HDF5)) == HDF5
    except OSError:  # the ordinary reader names the cause
        return False


def open_h5ad(path: Path) -> "AnnData":
    try:
        import anndata
    except ImportError:
        raise RulemineError(
            f"{path.name} is AnnData, which needs the anndata extra: run pip install anndata."
        ) from None
    try:
        with warnings.catch_warnings(action="ignore"):  # of old encodings and repeated names, which we check ourselves
            return anndata.read_h5ad(path)
    except Exception as error:  # h5py and anndata have no common class of errors
        raise RulemineError(f"{path.name} is an HDF5 file, but cannot be read as AnnData: {error}") from None


def read_anndata(source: "Path | AnnData", spec: DataSpec, label: str = "the AnnData object") -> Grid:
    data, label = (open_h5ad(source), source.name) if isinstance(source, Path) else (source, label)
    if spec.layout or spec.sample_details:
        raise RulemineError(f"{label} has its own layout. Remove `layout` and `sample_details`.")
    matrix, var = layer_of(data, spec.layer, label)
    if spec.kind != "conditions":
        check_size(label, rows=matrix.shape[0], columns=matrix.shape[1])
        grid = read_frame(pd.DataFrame(_dense(matrix), data.obs.index, var.index), label)
    else:
        grid = _with_annotations(_experiment(matrix, observations(data.obs, label), var, spec), var, spec)
    understood = {"format": "AnnData", "layer": spec.layer or "X", **grid.understood}
    return replace(grid, understood=understood, sha256=_digest(source, grid))


def observations(obs: pd.DataFrame, label: str) -> Grid:
    """`obs`, with its index as the first column."""
    index = obs.index.name if obs.index.name and obs.index.name not in obs else ROW_NAMES
    return read_frame(obs.reset_index(names=index), label)


def layer_of(data: "AnnData", layer: str | None, label: str) -> tuple[np.ndarray | sparse.csr_array, pd.DataFrame]:
    """The values, and the `var` that goes with them."""
    layers = [*filter(None, data.layers), *(["raw"] if data.raw is not None else [])]
    if layer is not None and layer not in (*layers, "X"):
        known = listing(["X", *layers])
        raise RulemineError(f"{label} has no layer '{layer}', only {known}.{suggest(layer, layers)}")
    if layer is not None and layer in data.layers:
        matrix, var = data.layers[layer], data.var
    else:
        matrix, var = (data.raw.X, data.raw.var) if layer == "raw" else (data.X, data.var)
    if matrix is None:
        raise RulemineError(f"{label} has no X. Set `layer` to one of {listing(layers) or 'its layers'}.")
    matrix = matrix.to_memory() if hasattr(matrix, "to_memory") else matrix  # a sparse matrix left on disk
    return sparse.csr_array(matrix) if sparse.issparse(matrix) else np.asarray(matrix), var


def are_cells(matrix: np.ndarray | sparse.csr_array, names: np.ndarray) -> bool:
    """Whether the observations seem to be single cells and not samples."""
    if all(_BARCODE.search(name) for name in names[:_MANY_SAMPLES]):
        return True
    return len(names) > _MANY_SAMPLES and 2 * (matrix != 0).sum() < matrix.shape[0] * matrix.shape[1]


def are_counts(matrix: np.ndarray | sparse.csr_array) -> bool:
    first = matrix[:_MANY_SAMPLES]
    first = first if isinstance(first, np.ndarray) else first.data
    return bool((first >= 0).all() and (first % 1 == 0).all())


def _experiment(matrix: np.ndarray | sparse.csr_array, obs: Grid, var: pd.DataFrame, spec: DataSpec) -> Grid:
    label, index, ids = obs.label, next(iter(obs.columns)), list(var.index.astype(str))
    kept, spent = kept_rows(obs, spec)
    if spent:
        matrix, obs = matrix[kept], obs.take(kept)
    understood = {}
    if spec.sum_by:
        if spec.values == "log" or not _may_be_summed(matrix):
            raise RulemineError(
                f'`sum_by` adds up counts, not logarithms. Set values = "counts", and `layer` to the counts of {label}.'
            )
        understood["summed"] = f"{len(obs):,} cells by {listing(spec.sum_by)}"
        matrix, obs = _summed(matrix, obs, spec.sum_by)
        index = next(iter(obs.columns))
    elif len(obs) > MAX_COLUMNS:
        raise RulemineError(f"{label} has {len(obs):,} observations; the limit is {MAX_COLUMNS:,} samples. {_SUM_THEM}")
    elif are_cells(matrix, obs.text(index)):
        raise RulemineError(
            f"The {len(obs):,} observations of {label} look like single cells. Cells of one sample are no replicates, "
            f"and taken as such they give a false list. {_SUM_THEM} If each is a sample, name a column that has a "
            "value for each."
        )
    plain = spec.model_copy(update={"id": None, "drop": [], "sample_column": index})
    grid = from_samples(label, ids, list(_dense(matrix)), obs, plain)
    return replace(grid, understood=understood, spent=spent)


def _may_be_summed(matrix: np.ndarray | sparse.csr_array) -> bool:
    """Estimated counts have fractions too, but unlike logarithms they reach large values."""
    return matrix.min() >= 0 and (are_counts(matrix) or matrix.max() > _LARGEST_LOG)


def _summed(matrix: np.ndarray | sparse.csr_array, obs: Grid, by: list[str]) -> tuple[np.ndarray, Grid]:
    """The sums over the cells of each sample, and what the cells of a sample have in common."""
    names = [require(name, obs.columns, "data.sum_by", f"the obs of {obs.label}") for name in by]
    keys = [obs.trimmed(name) for name in names]
    for name, key in zip(names, keys, strict=True):
        if not all(key):
            raise RulemineError(
                f"{obs.label}: {(key == '').sum():,} cells have no '{name}'. "
                f'Set drop = [{{ column = "{name}", in = [""] }}] to leave them out.'
            )
    groups, samples = pd.MultiIndex.from_arrays(keys).factorize()
    if len(samples) > MAX_COLUMNS:
        raise RulemineError(f"sum_by gives {len(samples):,} samples; the limit is {MAX_COLUMNS:,}. {_SUM_THEM}")
    members = sparse.csr_array((np.ones(len(obs)), (groups, np.arange(len(obs)))))
    details = {"_".join(names): ["_".join(sample) for sample in samples]} | per_group(
        obs, list(obs.columns)[1:], groups
    )
    return _dense(members @ matrix), read_frame(pd.DataFrame(details), obs.label)


def _dense(matrix: np.ndarray | sparse.csr_array) -> np.ndarray:
    rows, columns = matrix.shape
    if rows * columns > MAX_DENSE_CELLS:
        raise RulemineError(
            f"The AnnData matrix has {rows:,} × {columns:,} cells; the limit is {MAX_DENSE_CELLS:,}. Sum its cells "
            "with sum_by, or keep fewer observations or variables."
        )
    return np.asarray(matrix if isinstance(matrix, np.ndarray) else matrix.toarray(), dtype=float)


def _with_annotations(grid: Grid, var: pd.DataFrame, spec: DataSpec) -> Grid:
    """Add the columns of `var` that hold text, or that the spec names."""
    columns = {str(name): column for name, column in var.items() if name not in grid.columns}
    asked = [*spec.annotations, *(rule.column for rule in spec.drop), *filter(None, [spec.id])]
    named = {name for pattern in asked for name in matching(pattern, columns)}
    text = [name for name, column in columns.items() if column.dtype.kind not in "iufb"]
    added = {name: as_cells(column, ".") for name, column in columns.items() if name in named or name in text}
    if spec.id and spec.id == var.index.name and not find(spec.id, added):
        added[spec.id] = grid.columns[ROW_NAMES]
    annotating = tuple(name for name in text if name != spec.id)
    return replace(grid, columns=grid.columns | added, annotating=annotating)


def _digest(source: "Path | AnnData", grid: Grid) -> str:
    if not isinstance(source, Path):
        return grid.digest()
    with source.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
