"""Ids, gaps and dropped rows."""

import pandas as pd
import pytest

from rulemine.errors import RulemineError

ODD_IDS = ["NA", "nan", "007", "7", "2310009E13", "1234567890123456", "1234567890123457", "null", "#1", "=A1", "1.10"]


@pytest.mark.parametrize("ids", [ODD_IDS, [f"{i:03d}" for i in range(12)], [str(10**17 + i) for i in range(12)]])
def test_ids_are_kept_as_typed(read, cells, csv, ids):
    assert cells(read(csv(rows=len(ids), id=ids, x=range(12))))["x"] == dict(zip(ids, range(12), strict=False))


def test_long_whole_ids_of_a_dataframe_keep_every_digit(read):
    ids = [10**17 + i for i in range(12)]
    assert set(read(pd.DataFrame({"id": ids, "x": [1, 2] * 6})).ids) == set(map(str, ids))


def test_ids_that_excel_made_into_dates_are_kept_and_listed(read, csv):
    dataset = read(csv(id=["1-Mar", "2-Sep", *"ABCDEFGHIJ"], x=[1, 2]))
    assert {"1-Mar", "2-Sep"} < set(dataset.ids)
    assert "dates: '1-Mar', '2-Sep'" in dataset.warnings[0]


def test_a_read_counters_summaries_are_pointed_out(read, csv):
    assert "'__no_feature'" in read(csv(id=[*"ABCDEFGHIJK", "__no_feature"], x=[1, 2])).warnings[0]


def test_repeated_ids_are_named_with_their_lines_and_can_be_kept(read, cells, csv):
    content = "# note\n" + csv(id=[*"ABCDEFGHIJ", "A", "A#2"], x=range(12))
    with pytest.raises(RulemineError, match=r"'A' on lines 3, 13.*duplicates = \"keep\""):
        read(content)
    kept = cells(read(content, duplicates="keep"))["x"]
    assert ({kept["A"], kept["A#3"]}, kept["A#2"]) == ({0, 10}, 11)


def test_a_row_of_units_is_refused_and_the_advice_works(read, cells, csv):
    content = csv(x=[1, 2]).replace("\n", "\n,kg\n", 1)
    with pytest.raises(RulemineError, match=r"line 2.*units.*drop"):
        read(content)
    assert cells(read(content, drop=[{"column": "id", "in": [""]}])) == cells(read(csv(x=[1, 2])))


def test_rows_without_an_id_column_are_numbered(read, cells):
    assert cells(read("x\n" + "5\n6\n" * 6))["x"] == {str(i + 1): 5 + i % 2 for i in range(12)}


@pytest.mark.parametrize("gap", ["", " ", "NA", "NaN", "NAN", "#N/A", "#DIV/0!", "null", "inf", "-Inf", "?", "1e999"])
def test_gaps_are_missing_and_counted(read, cells, csv, gap):
    dataset = read(csv(x=[gap, 1.5, 2]))
    assert cells(dataset)["x"] == {f"r{i}": [None, 1.5, 2][i % 3] for i in range(12)}
    assert dataset.understood["missing values"] == "4 of 12"


def test_none_is_a_category_and_na_is_not(read, csv):
    assert read(csv(claims=["none", "None", "some", "NA"])).body.columns[0].levels == ("None", "none", "some")


def test_missing_names_numbers_and_words(read, cells, csv):
    found = cells(read(csv(age=[0, "0.0", "-", 30, 40], job=["?", "a", "b"]), missing={"Age": [0, "-"], "j*": ["?"]}))
    assert [found["age"][f"r{i}"] for i in range(4)] == [None, None, None, 30]
    assert set(found["job"].values()) == {None, "a", "b"}


def test_drop_comes_before_anything_else(read, csv):
    content = csv(flag=[""], x=[1, 2]) + "r0,+,broken\nr99,,-1\n"
    dataset = read(content, drop=[{"column": "flag", "in": ["+"]}, {"column": "x", "in": [-1]}])
    assert (len(dataset.ids), dataset.dropped) == (12, 2)


def test_drop_warns_of_another_spelling(read, csv):
    dataset = read(csv(state=["Void", "ok"]), drop=[{"column": "state", "in": ["void"]}])
    assert dataset.dropped == 0
    assert "'Void'" in dataset.warnings[0]


def test_too_few_rows_after_drop(read, csv):
    with pytest.raises(RulemineError, match="6 rows after `drop` left out 6"):
        read(csv(x=[1, 2]), drop=[{"column": "x", "in": [1]}])
