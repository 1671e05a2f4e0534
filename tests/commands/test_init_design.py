"""The `[design]` that `init` writes from a sample sheet."""

import tomllib

import pytest

from rulemine.commands.init.design import design_part
from rulemine.errors import RulemineError
from rulemine.io.reading import read_grid
from rulemine.kinds.experiments.model import build_design
from rulemine.kinds.experiments.sheet import read_sheet
from rulemine.spec.design import DesignSpec
from rulemine.spec.section import FileFormat

SAMPLES = [f"s{i}" for i in range(8)]
TREATED = ["drug"] * 4 + ["control"] * 4


def written_for(sheet):
    lines = design_part(read_grid(sheet, FileFormat()), SAMPLES).sections
    return tomllib.loads("\n".join(lines))["design"], "\n".join(lines)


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
    design, _ = written_for(write(csv(rows=8, sample=SAMPLES, age=[20, 31, 45, 45, 52, 60, 67, 71])))
    assert design["slope"] == "age"


@pytest.mark.parametrize(
    ("slip", "named"), [("drug.", "'drug.' has only one replicate"), ("", "no 'Treatment' on line 2")]
)
@pytest.mark.parametrize("other", ["batch", "sex"])
def test_a_slip_in_the_conditions_is_named_and_does_not_change_the_question(write, csv, slip, named, other):
    sheet = write(csv(rows=8, Run=SAMPLES, Treatment=[slip, *TREATED[1:]], **{other: list("xyxxxyyy")}))
    design, _ = written_for(sheet)
    assert design["condition"] == "Treatment"
    with pytest.raises(RulemineError, match=named):
        build_design(read_sheet(read_grid(sheet, FileFormat()), DesignSpec(**design), SAMPLES, "the data"), None)


def test_a_group_of_patients_is_a_condition(write, csv):
    design, _ = written_for(write(csv(rows=8, Run=SAMPLES, patient_group=TREATED, sex=list("mfmfffmm"))))
    assert design == {"sample": "Run", "condition": "patient_group"}


def test_batches_are_taken_for_conditions_only_with_a_doubt(write, csv):
    design, text = written_for(write(csv(rows=8, Run=SAMPLES, batch=list("xxxxyyyy"))))
    assert design["condition"] == "batch"
    assert "# Check this guess." in text


def test_one_unknown_sample_is_named_though_its_column_is_not(write, csv):
    sheet = read_grid(write(csv(rows=8, Run=[*SAMPLES[:-1], "s99"], condition=TREATED)), FileFormat())
    with pytest.raises(RulemineError, match="not columns of the data: 's99'"):
        read_sheet(sheet, DesignSpec(), SAMPLES, "the data")


def test_runs_of_one_sample_are_noticed(write, csv):
    sheet = csv(rows=8, sample=SAMPLES, condition=TREATED, BioReplicate=[1, 1, 2, 2] * 2, Injection=[1, 2] * 4)
    assert written_for(write(sheet))[0]["replicate"] == "BioReplicate"


@pytest.mark.parametrize(
    ("levels", "contrasts", "reference"),
    [
        (["liver", "brain", "heart"], [["brain", "heart"], ["brain", "liver"], ["heart", "liver"]], None),
        (["drugA", "control", "drugB"], None, "control"),
        (["24h", "0h", "6h"], None, "0h"),
    ],
    ids=["peers", "a control", "a series"],
)
def test_three_conditions_are_compared_each_with_each_unless_one_is_the_baseline(
    write, csv, levels, contrasts, reference
):
    sheet = read_grid(write(csv(rows=6, sample=SAMPLES[:6], condition=levels * 2)), FileFormat())
    part = design_part(sheet, SAMPLES)
    written = tomllib.loads("\n".join([*part.keys, *part.sections]))
    assert (written["design"].get("contrasts"), written.get("reference")) == (contrasts, reference)
