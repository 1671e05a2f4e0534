"""Small files, and the Dataset that each is read into."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rulemine.kinds.experiments.measurements import Measurements
from rulemine.kinds.registry import kind_named
from rulemine.spec.files import load_spec


def load_dataset(spec, folder, frame=None):
    return kind_named(spec.data.kind, ledger=spec.ledger is not None).read(spec, folder, frame)


@pytest.fixture
def write(tmp_path):
    def write(content, name="data.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write


@pytest.fixture
def read(write, tmp_path):
    """Load text, bytes, a path or a DataFrame under the given `[data]` keys; the kind follows from them."""

    def read(content=None, **keys):
        keys.setdefault("kind", "conditions" if {"conditions", "samples"} & set(keys) else "table")
        frame = content if isinstance(content, pd.DataFrame) else None
        if frame is None and content is not None:
            keys["path"] = content if isinstance(content, Path) else write(content)
        return load_dataset(load_spec({"data": keys})[0], tmp_path, frame)

    return read


@pytest.fixture(scope="session")
def cells():
    """A Dataset as {column: {id: value}}, in the Dataset's order, with None for a gap."""

    def cells(dataset):
        body = dataset.body
        if isinstance(body, Measurements):
            columns = [(name, values, ()) for name, values in zip(body.samples, body.values, strict=True)]
        else:
            columns = [(column.name, column.values, column.levels) for column in body.columns]
        return {
            name: {
                key: None if np.isnan(value) else levels[int(value)] if levels else value
                for key, value in zip(dataset.ids, values.tolist(), strict=True)
            }
            for name, values, levels in columns
        }

    return cells


@pytest.fixture
def csv():
    """CSV text from columns given as keywords. Short ones repeat to 12 rows; the ids are r0, r1 and so on."""

    def csv(separator=",", rows=12, **columns):
        columns = {"id": [f"r{i}" for i in range(rows)]} | columns
        body = [[str(column[i % len(column)]) for column in columns.values()] for i in range(rows)]
        return "".join(separator.join(row) + "\n" for row in [list(columns), *body])

    return csv
