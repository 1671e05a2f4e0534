"""Verdicts and comparisons follow a row's id or content, wherever the row stands in the file."""

import pandas as pd
import pytest

import rulemine
from tests import planted


def without_ids(frame):
    data = {key: value for key, value in planted.claims().spec["data"].items() if key != "id"}
    spec = planted.claims().spec | {"data": data | {"annotations": ["name"]}}
    return planted.Case(frame.rename(columns={"id": "name"}), spec)


@pytest.fixture(scope="module")
def first():
    return without_ids(planted.claims().frame).mine()


def exported_again():
    return planted.claims().frame.sample(frac=1, random_state=1).reset_index(drop=True)


def filled(first, path, keep=None):
    sheet = first.worksheet().assign(positive=["yes", "no"] * 12 + ["yes"])
    sheet[keep or sheet.columns].to_csv(path, index=False)
    return dict(zip(sheet["name"], sheet["positive"] == "yes", strict=True))


def labels(result):
    reviewed = result.ranking.dropna(subset="label")
    return dict(zip(reviewed["name"], reviewed["label"] == 1, strict=True))


@pytest.mark.parametrize("keep", [None, ["id", "positive", "key"], ["id", "positive", "dose", "torque", "speed"]])
def test_verdicts_follow_their_rows(first, tmp_path, keep):
    given = filled(first, tmp_path / "sheet.csv", keep)
    assert labels(without_ids(exported_again()).changed(review={"files": [tmp_path / "sheet.csv"]}).mine()) == given


def test_a_verdict_whose_row_is_gone_is_reported(first, tmp_path):
    given = filled(first, tmp_path / "sheet.csv")
    gone = next(iter(given))
    case = without_ids(exported_again().query("id != @gone").reset_index(drop=True))
    result = case.changed(review={"files": [tmp_path / "sheet.csv"]}).mine()
    assert labels(result) == {name: answer for name, answer in given.items() if name != gone}
    assert any("fit no object" in warning for warning in result.summary["warnings"])


def test_bare_row_numbers_are_refused(first, tmp_path):
    filled(first, tmp_path / "sheet.csv", ["id", "positive"])
    with pytest.raises(rulemine.RulemineError, match="no ids of its own"):
        without_ids(exported_again()).changed(review={"files": [tmp_path / "sheet.csv"]}).mine()


def test_compare_follows_the_rows(first):
    comparison = first.compare(without_ids(exported_again()).mine())
    assert (comparison.entered, comparison.left, comparison.new_objects) == ([], [], [])


def test_row_numbers_that_a_program_wrote_are_no_ids(tmp_path):
    def run(frame, name):
        spec = without_ids(frame).write(tmp_path / name)
        pd.read_csv(spec.parent / "data.csv").to_csv(spec.parent / "data.csv")
        return rulemine.mine(spec)

    assert run(planted.claims().frame, "one").compare(run(exported_again(), "two")).entered == []


def test_a_verdict_on_a_repeated_id_stays_with_its_row(tmp_path):
    frame = planted.claims().frame.assign(name=lambda f: f["id"], id=lambda f: "d" + (f.index % 40).astype(str))
    case = planted.Case(frame, planted.claims().spec).changed(data={"duplicates": "keep", "annotations": ["name"]})
    given = filled(case.mine(), tmp_path / "sheet.csv")
    fewer = frame[frame["name"].isin(given) | (frame.index % 3 > 0)].reset_index(drop=True)
    assert labels(planted.Case(fewer, case.spec).changed(review={"files": [tmp_path / "sheet.csv"]}).mine()) == given
