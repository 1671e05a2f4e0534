"""Classes that a sample of a long table's rows does not show."""

import numpy as np
import pandas as pd
import pytest

import rulemine
from rulemine.kinds.tables import null

ROWS, CLASS = 60_000, 30


def mined(columns, shift, correlation=0.0):
    rng = np.random.default_rng(0)
    values = np.sqrt(1 - correlation) * rng.normal(size=(ROWS, 8)) + np.sqrt(correlation) * rng.normal(size=(ROWS, 1))
    values[:CLASS, :columns] += shift
    frame = pd.DataFrame(values.round(4)).add_prefix("x").assign(id=[f"r{row}" for row in range(ROWS)])
    found = rulemine.mine({"data": {"kind": "table", "id": "id"}, "null": {"samples": 20}}, data=frame)
    return found.ranking["id"][found.ranking["in_rule"] == 1].str[1:].astype(int)


@pytest.fixture(autouse=True)
def small_sample(monkeypatch):
    """As little of the class as 20,000 rows hold of one in a million."""
    monkeypatch.setattr(null, "_TESTED_ROWS", 2_000)


@pytest.mark.parametrize(("columns", "shift"), [(3, 4.0), (8, 2.5)])
def test_a_few_dozen_rows_are_listed(columns, shift):
    listed = mined(columns, shift)
    assert (listed < CLASS).sum() >= 0.6 * max(CLASS, len(listed))


def test_long_noise_gives_no_rule():
    assert mined(0, 0, correlation=0.3).empty
