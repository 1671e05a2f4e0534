"""A rule is written in the oldest format that can hold its `data`."""

import pytest

from rulemine.data.stored import data_format
from rulemine.spec.data import DataSpec

FILE = {"name": "a", "path": "a.csv", "column": "p"}


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"kind": "table", "id": "x", "header_row": 2, "categorical": ["y"], "annotation_file": "names.csv"}, 1),
        ({"kind": "table", "column_names": ["x"]}, 2),
        ({"kind": "conditions", "samples": "samples.csv"}, 1),
        ({"kind": "conditions", "samples": "samples.csv", "layout": "samples_in_rows"}, 2),
        ({"kind": "conditions"}, 2),
        ({"kind": "scores", "files": [FILE]}, 1),
        ({"kind": "scores", "files": [FILE | {"sign": "change"}]}, 2),
    ],
)
def test_a_key_that_the_first_format_lacks_raises_the_format(keys, expected):
    assert data_format(DataSpec.model_validate(keys)) == expected
