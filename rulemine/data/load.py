"""A spec's data, read into a Dataset."""

import hashlib
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np
import pandas as pd

from rulemine.data.dataset import Column, Dataset, Measurements, Table
from rulemine.spec.model import DataSpec


def load_dataset(spec: DataSpec, folder: Path, frame: pd.DataFrame | None = None) -> Dataset:
    """Read the data that `spec` describes; `frame` stands in for `spec.path`."""
    inputs = {}
    if frame is None:
        assert spec.path is not None
        frame = pd.read_csv(folder / spec.path, float_precision="round_trip", dtype={spec.id or "id": str})
        inputs[spec.path] = hashlib.sha256((folder / spec.path).read_bytes()).hexdigest()
    key = spec.id or ("id" if spec.kind == "table" else frame.columns[0])
    ids = frame[key].astype(str) if key in frame else pd.Series(np.arange(1, len(frame) + 1)).astype(str)
    rest = frame[sorted(set(frame.columns) - {key, *spec.annotations})]
    order = np.lexsort((ids.to_numpy(dtype=str), pd.util.hash_pandas_object(rest, index=False).to_numpy()))
    body = _measurements(spec, folder, rest) if spec.kind == "conditions" else _table(spec, rest)
    annotations = {name: frame[name].fillna("").astype(str).to_numpy(dtype=object)[order] for name in spec.annotations}
    return Dataset(ids.to_numpy(dtype=object)[order], annotations, body.take(order), inputs=inputs)


def _measurements(spec: DataSpec, folder: Path, frame: pd.DataFrame) -> Measurements:
    def assign(groups: dict[str, list[str]]) -> dict[str, str]:
        return {c: name for name, globs in groups.items() for c in frame if any(fnmatchcase(str(c), g) for g in globs)}  # type: ignore[misc]

    condition, block = assign(spec.conditions or {}), assign(spec.blocks or {})
    if spec.samples:
        sheet = pd.read_csv(folder / spec.samples, dtype=str).set_index("sample")
        condition = {str(k): v for k, v in sheet["condition"].items()}
        block = {str(k): v for k, v in sheet["block"].items()} if "block" in sheet else {}
    samples = sorted(condition)
    reference = spec.reference or next(iter(condition.values()))
    names = (reference, *sorted(set(condition.values()) - {reference}))
    blocks = tuple(sorted(set(block.values())))
    values = frame[samples].to_numpy(dtype=float).T.copy()
    if spec.values == "intensity":
        values[values <= 0] = np.nan
    labels = np.array([names.index(condition[s]) for s in samples])
    codes = np.array([blocks.index(block[s]) for s in samples]) if block else None
    return Measurements(values, tuple(samples), names, labels, codes, blocks, spec.values)


def _table(spec: DataSpec, frame: pd.DataFrame) -> Table:
    columns = []
    for name in frame.columns:
        if frame[name].nunique() < 2 or name in spec.exclude or name not in (spec.columns or [name]):
            continue
        if pd.api.types.is_numeric_dtype(frame[name]):
            side = ("low" if name in spec.ascending else "high") if spec.kind == "scores" else None
            columns.append(Column(name, "numeric", frame[name].to_numpy(dtype=float), suspect=side))
        else:
            codes, levels = pd.factorize(frame[name], sort=True)
            columns.append(Column(name, "categorical", np.where(codes < 0, np.nan, codes), tuple(levels)))
    return Table(tuple(columns))
