"""Experiments that are not saved with one column for each sample, and the keys that turn them into that."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from rulemine.commands.init import guesses
from rulemine.commands.init.lines import comment, toml
from rulemine.commands.init.look import Look, TooWideError, look_at
from rulemine.commands.init.samples import FEWEST_SAMPLES, Samples, preferred_quantity, sample_groups
from rulemine.commands.init.studies import results_part
from rulemine.data.source import read_source
from rulemine.errors import RulemineError
from rulemine.io import anndata
from rulemine.io.grid import Grid
from rulemine.io.label_rows import without_labels
from rulemine.io.reshape import per_group
from rulemine.kinds.experiments.sheet import group_columns
from rulemine.spec.data import DataSpec
from rulemine.spec.section import FileFormat

_CLASS = r"class|group|label|condition|treatment|genotype"
_ABOUT_SAMPLES = re.compile(
    rf"{_CLASS}|age|sex|gender|batch|plate|time(.?point)?|day|dose|weight|bmi|rin|(run|injection).?order|status"
    r"|(sample|subject|patient|donor|animal|mouse|run)?[ _.]?(id|no)?|rep(licate)?",
    re.IGNORECASE,
)
_SAMPLE = re.compile(r"sample|run\b|file|replicate|library", re.IGNORECASE)
_OF_CELLS = ("sample", "orig.ident", "donor", "patient", "subject", "individual", "mouse", "replicate", "library")
_MANY_COLUMNS = 20  # of numbers; a table with fewer is not taken for genes, however few its rows
_LEAST_FILLED = 0.3  # of the pairs of object and sample; proteins are often missing, but not that often


def look_at_any_layout(path: Path, kind: str | None, sheet: Grid | None) -> tuple[Look, bool]:
    """The file with a row for each object, and whether it was reshaped, which only an experiment is."""
    if anndata.is_anndata(path) and kind in (None, "conditions"):
        return _anndata(path), True
    if anndata.is_anndata(path):
        return Look(read_source(DataSpec(kind="table"), path), FileFormat(), []), False
    try:
        look = look_at(path)
    except TooWideError as fault:
        if kind not in (None, "conditions"):
            raise
        return _transposed(path, fault.stated, fault.lines), True
    if kind not in (None, "conditions") or (kind is None and results_part(look.grid)):
        return look, False
    if keys := _long_keys(look.grid, asked=kind is not None):
        remark = f"There is one row for each '{keys['id']}' and '{keys['sample_column']}'."
        return _reread(path, look.stated, [*look.lines, comment(remark)], {"layout": "long", **keys}), True
    if _has_samples_in_rows(look.grid, sheet, asked=kind is not None):
        return _transposed(path, look.stated, look.lines), True
    return look, False


def with_label_rows(look: Look) -> Look:
    """An experiment's rows of labels, as words or under a name such as Class."""
    grid = look.grid
    titles = grid.trimmed(guesses.object_id(grid) or next(iter(grid.columns)))
    named = [title for title in titles[:1] if re.fullmatch(_CLASS, title, re.IGNORECASE)]
    try:
        labelled = without_labels(grid, named)
    except RulemineError:
        return look
    details = [title for title in titles[: len(grid) - len(labelled)] if title]
    lines = [f"sample_details = {toml(details)}  # rows that describe the samples and are not data"] if details else []
    return Look(labelled, look.stated, [*look.lines, *lines])


def _reread(path: Path, stated: FileFormat, lines: list[str], keys: dict[str, object]) -> Look:
    spec = DataSpec.model_validate({"kind": "conditions", **dict(stated), **keys})
    written = [f"{key} = {toml(value)}" for key, value in keys.items() if key != "id"]
    return Look(read_source(spec, path), stated, [*lines, *written])


def _transposed(path: Path, stated: FileFormat, lines: list[str]) -> Look:
    lines = [*lines, "# The samples seem to be in rows. To rank the rows instead, run `rulemine init --kind table`."]
    keys: dict[str, object] = {"layout": "samples_in_rows"}
    look = _reread(path, stated, lines, keys)
    if details := list(filter(_ABOUT_SAMPLES.fullmatch, look.grid.text(str(look.grid.row_names)))):
        return _reread(path, stated, lines, keys | {"sample_details": details})
    return look


def _has_samples_in_rows(grid: Grid, sheet: Grid | None, *, asked: bool) -> bool:
    """Whether the rows, and not the columns, come in groups, in a table that is wider than it is long."""
    numeric = [name for name in grid.columns if grid.is_numeric(name)]
    first = next(iter(grid.columns))
    names = grid.trimmed(first)
    if sheet is not None:
        return any(2 * np.isin(names, sheet.trimmed(column)).sum() > len(names) for column in sheet.columns)
    wide = len(numeric) > max(len(grid), _MANY_COLUMNS)
    if len(grid) < FEWEST_SAMPLES or not (wide or asked) or (guesses.GENE_ID.search(first) and first not in numeric):
        return False
    if len(numeric) <= len(grid) and sample_groups(Samples({name: name for name in numeric})):
        return False
    described = [name for name in grid.columns if name not in numeric or _ABOUT_SAMPLES.fullmatch(name)]
    sizes = (
        pd.Series(grid.trimmed(name)).value_counts() for name in described if wide or re.search(_CLASS, name, re.I)
    )
    in_groups = any(len(size) > 1 and size.min() > 1 for size in sizes)
    return in_groups or (wide and bool(_SAMPLE.search(first) or sample_groups(Samples({n: n for n in names}))))


def _long_keys(grid: Grid, *, asked: bool) -> dict[str, object] | None:
    """The columns of a table in which most objects have a row in each of several samples."""
    text = [name for name in grid.columns if not grid.is_numeric(name) or _SAMPLE.search(name)]
    genes = [name for name in text if guesses.GENE_ID.search(name)]
    numeric = [name for name in grid.columns if name not in text and name != grid.row_names]
    value = preferred_quantity(numeric)
    # Sales by shop and month have this shape too, so the names have to point to an experiment.
    if not numeric or not (genes or asked or (value and any(map(_SAMPLE.search, text)))):
        return None
    codes = {name: pd.factorize(grid.columns[name], use_na_sentinel=False)[0] for name in text}
    counts = {name: int(codes[name].max()) + 1 for name in text}
    samples = sorted(text, key=lambda name: (not _SAMPLE.search(name), -counts[name]))
    for key in genes or sorted((name for name in text if not _SAMPLE.search(name)), key=lambda name: -counts[name]):
        for sample in (name for name in samples if name not in (key, *genes) and counts[name] >= FEWEST_SAMPLES):
            if not (genes or asked or _SAMPLE.search(sample)):
                continue
            pairs = pd.factorize(codes[key].astype(np.int64) * counts[sample] + codes[sample])[0]
            filled = pairs.max() + 1
            if filled < max(2, _LEAST_FILLED * counts[sample]) * counts[key]:
                continue
            # A report of peptides repeats its proteins' quantities, beside others that differ.
            usable = numeric if filled == len(grid) else list(per_group(grid, numeric, pairs))
            usable = [name for name in usable if not per_group(grid, [name], codes[key])]
            usable = [name for name in usable if not per_group(grid, [name], codes[sample])]
            if column := preferred_quantity(usable) or (usable[-1] if usable and (genes or asked) else None):
                return {"id": key, "sample_column": sample, "value_column": column}
    return None


def _anndata(path: Path) -> Look:
    data = anndata.open_h5ad(path)
    obs, lines = anndata.observations(data.obs, path.name), []
    layer = next((name for name in data.layers if name and "count" in name.lower()), None)
    matrix, _ = anndata.layer_of(data, layer, path.name)
    index = next(iter(obs.columns))
    spec = DataSpec(kind="conditions", layer=layer)
    if anndata.are_cells(matrix, obs.text(index)):
        by = _samples_of_cells(obs, index)
        if by and anndata.are_counts(matrix):
            spec = spec.model_copy(update={"sum_by": by, "values": "counts"})
            lines.append("# Cells are no replicates, so they are summed by sample. Check these columns of obs.")
            lines.append(
                '# To compare one type of cell, list the others: drop = [{ column = "cell_type", in = [...] }]'
            )
        else:
            lines.append('# sum_by = ["sample"]  # cells are no replicates: sum their raw counts by sample')
    keys = spec.model_dump(include={"layer", "sum_by"}, exclude_none=True)
    lines += [f"{key} = {toml(value)}" for key, value in keys.items()]
    return Look(anndata.read_anndata(data, spec, path.name), FileFormat(), lines)


def _samples_of_cells(obs: Grid, index: str) -> list[str]:
    """The column that names a cell's donor, and that of its condition if a donor has several."""
    sample = next((name for hint in _OF_CELLS for name in obs.columns if hint in name.lower() and name != index), None)
    if sample is None:
        return []
    conditions = [name for name in group_columns(obs, index) if re.search(r"condition|treat|stim", name, re.I)]
    settled = per_group(obs, conditions, pd.factorize(obs.text(sample))[0])
    return [sample, *[name for name in conditions if name not in settled][:1]]
