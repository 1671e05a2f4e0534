"""The `[design]` that `init` writes from a sample sheet."""

import tomllib

import pytest

from rulemine.commands.init.design import design_part
from rulemine.io.reading import read_grid
from rulemine.spec.section import FileFormat

SAMPLES = [f"s{i}" for i in range(8)]
TREATED = ["drug"] * 4 + ["control"] * 4


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"Treatment": TREATED, "sex": list("mfmfffmm"), "replicate": [1, 2, 3, 4] * 2}, {}),
        ({"Treatment": TREATED, "cell": list("abcd") * 2}, {"block": "cell"}),
        ({"Treatment": TREATED, "patient": list("aabbccdd")}, {"block": "patient"}),
        ({"Treatment": TREATED, "Batch": list("xyxxxyyy")}, {"adjust": ["Batch"]}),
        ({"Treatment": TREATED, "batch": [1, 2, 3, 1, 2, 3, 1, 2]}, {"block": "batch"}),
        ({"Treatment": TREATED, "batch": list("xxxxyyyy")}, {}),
    ],
    ids=["plain", "pairs by their layout", "subjects", "batches", "numbered batches", "confounded"],
)
def test_the_conditions_pairs_and_batches_are_noticed(write, csv, columns, expected):
    sheet = read_grid(write(csv(rows=8, Run=SAMPLES, **columns)), FileFormat())
    part = design_part(sheet, SAMPLES)
    written = tomllib.loads("\n".join([*part.keys, *part.sections]))
    assert written == {"reference": "control", "design": {"sample": "Run", "condition": "Treatment", **expected}}
    assert any("confounded" in line for line in part.sections) == ("batch" in columns and not expected)


def test_a_number_without_groups_is_a_slope(write, csv):
    sheet = read_grid(write(csv(rows=8, sample=SAMPLES, age=[20, 31, 45, 45, 52, 60, 67, 71])), FileFormat())
    assert tomllib.loads("\n".join(design_part(sheet, SAMPLES).sections))["design"]["slope"] == "age"
