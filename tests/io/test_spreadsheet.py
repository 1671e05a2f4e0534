import csv

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulemine.io.spreadsheet import read_csv, write_csv
from tests import planted

FORMULAS = ["=1+1", "+A1", "-A1", "@SUM(A1)", "'=1+1", '=HYPERLINK("x","y")']
texts = st.text("=+-@'\",;\t\r\n 1.eé", min_size=1, max_size=5) | st.sampled_from(["NA", "nan", "007", "1e5", "-3"])


def cells(path):
    with path.open(newline="", encoding="utf-8") as file:
        return [cell for row in csv.reader(file) for cell in row]


def is_formula(cell):
    try:
        float(cell)
    except ValueError:
        return cell.strip()[:1] in tuple("=+-@") and any(character.isalnum() for character in cell)
    return False


@given(st.lists(texts, min_size=1, max_size=4), texts, st.floats(allow_infinity=False))
def test_any_text_stays_text_and_comes_back_as_it_was(tmp_path_factory, ids, name, number):
    path, frame = tmp_path_factory.getbasetemp() / "text.csv", pd.DataFrame({"id": ids, name: ids[::-1], "x": number})
    write_csv(frame, path)
    assert not any(map(is_formula, cells(path)))
    pd.testing.assert_frame_equal(read_csv(path, ["id", name]), frame, check_exact=True)


def test_ordinary_text_and_numbers_are_written_as_pandas_writes_them(tmp_path):
    frame = pd.DataFrame({"id": ["-3", "O'Neill", 'a "b", c'], "n": [1, -2, 3], "x": [-1.5e-7, float("nan"), 2.0]})
    frame["note"] = ["", None, "x"]
    write_csv(frame, tmp_path / "plain.csv")
    assert (tmp_path / "plain.csv").read_text() == frame.to_csv(index=False)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    case, folder = planted.scores(), tmp_path_factory.mktemp("formulas")
    case.frame.loc[: len(FORMULAS) - 1, "id"] = FORMULAS
    case.frame["=note"] = "=cmd"
    case.changed(data={"annotations": ["=note"]}).mine().save(folder / "out")
    case.write(folder)
    return folder


def test_no_cell_of_a_run_is_a_formula_and_apply_writes_the_same_ids(cli, folder):
    assert cli("apply", folder / "out", folder / "data.csv", "--out", folder / "new.csv").status == 0
    files = [folder / "out/ranking.csv", folder / "new.csv"]
    assert not any(is_formula(cell) for file in files for cell in cells(file))
    ranked, applied = (planted.members(pd.read_csv(file)) for file in files)
    assert ranked == applied
    assert all({"'=1+1", "''=1+1"} <= set(cells(file)) for file in files)


@pytest.mark.parametrize("name", FORMULAS)
def test_explain_knows_an_id_that_looks_like_a_formula(cli, folder, name):
    assert cli("explain", folder / "out", name).text.startswith(f"{name} is ")


def test_explain_knows_it_as_copied_from_the_ranking(cli, folder):
    assert cli("explain", folder / "out", "'+A1").text.startswith("+A1 is ")


@pytest.mark.parametrize("source", ["data.csv", "out/ranking.csv"])
def test_evaluate_knows_the_ids_as_the_data_or_the_ranking_has_them(cli, folder, source):
    labels = pd.read_csv(folder / source)[["id"]].query("id.str.contains('1\\\\+1') == False")
    labels.assign(positive=labels.index % 2).to_csv(folder / "truth.csv", index=False)
    assert "Matched 598 " in cli("evaluate", folder / "out", folder / "truth.csv").text
