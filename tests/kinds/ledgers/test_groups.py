"""The quick ways to group rows, against plain ones."""

import numpy as np
import pandas as pd
import pytest

from rulemine.kinds.ledgers import groups


@pytest.mark.parametrize(("rows", "values"), [(0, 1), (1, 1), (200, 3), (200, 150)])
def test_groups_are_numbered_as_they_first_occur(rows, values):
    rng = np.random.default_rng(0)
    keys = [*rng.integers(-1, values, (2, rows)), rng.choice([np.nan, 0.5, 2.0], rows)]
    for used in (keys[:1], keys[2:], keys):
        seen = {}
        expected = [seen.setdefault(str(row), len(seen)) for row in zip(*used, strict=True)]
        assert groups.codes(*used).tolist() == expected
    assert groups.firsts(keys[0]).tolist() == (~pd.Series(keys[0]).duplicated()).tolist()


@pytest.mark.parametrize("reach", [0, 3, 100])
def test_a_window_holds_the_near_rows_of_its_own_group(reach):
    rng = np.random.default_rng(0)
    group, day = rng.integers(5, size=100), rng.integers(-20, 20, 100).astype(float)
    near = (group[:, None] == group) & (np.abs(day[:, None] - day) <= reach)
    windows = groups.Windows.of(group, day, reach)
    np.testing.assert_array_equal(windows.size, near.sum(1))
    np.testing.assert_array_equal(windows.total(day), near @ day)
