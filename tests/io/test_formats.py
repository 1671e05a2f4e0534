"""One table, saved in every ordinary way, is read as the same cells."""

import gzip
import io
from datetime import date
from decimal import Decimal

import openpyxl
import pandas as pd
import pytest

from rulemine.errors import RulemineError

FRAME = pd.DataFrame(
    {
        "id": [f"{i:03d}" for i in range(12)],
        "größe": [1234.5, -0.25, None, 1e-7, 0.1234567890123456, 17.0] * 2,
        "count": [3, 1200, 0, 45] * 3,
        "city": ["Besançon", "New York, NY", "none", 'the "Hub"; MA'] * 3,
    }
)
EXPECTED = {
    name: {key: None if pd.isna(value) else value for key, value in zip(FRAME["id"], FRAME[name], strict=True)}
    for name in FRAME.columns[1:]
}


def text(**options):
    return FRAME.to_csv(**{"index": False, "lineterminator": "\n", **options})


def workbook(**sheets):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append([None if pd.isna(cell) else cell for cell in row])
    book.save(saved)
    return saved.getvalue()


CLEAN, ROWS = text(), [list(FRAME), *FRAME.to_numpy().tolist()]
HEADER, BODY = CLEAN.split("\n", 1)
SAVED = {
    "clean": CLEAN,
    "semicolons": text(sep=";"),
    "decimal commas": text(sep=";", decimal=","),
    "quoted decimal commas": text(decimal=","),
    "tabs": text(sep="\t"),
    "tabs with decimal commas": text(sep="\t", decimal=","),
    "bars": text(sep="|"),
    "spaces": text(sep=" ", na_rep="NA"),
    "all quoted": text(quoting=1),
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": text(sep="\t").encode("utf-16"),
    "cp1252": CLEAN.encode("cp1252"),
    "CRLF": text(lineterminator="\r\n"),
    "CR": text(lineterminator="\r"),
    "no last newline": CLEAN.rstrip(),
    "gzip": gzip.compress(CLEAN.encode()),
    "Parquet": FRAME.to_parquet(),
    "Parquet with an index": FRAME.set_index("id").to_parquet(),
    "DataFrame": FRAME,
    "DataFrame with an index": FRAME.set_index("id"),
    "DataFrame with nullable types": FRAME.convert_dtypes(),
    "DataFrame of objects": FRAME.astype(object),
    "DataFrame with categories": FRAME.astype({"city": "category"}),
    "title": "Claims, by city\n\n" + CLEAN,
    "padded title": "Claims;;;\n;;;\n" + text(sep=";", decimal=","),
    "export details": "Exported,2024-01-31\nBy,Ann\n" + CLEAN,
    "group names": ",sizes,sizes,place\n" + CLEAN,
    "comments": "# one, two, three, four\n!five\n" + CLEAN,
    "sep line": "sep=;\n" + text(sep=";"),
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n,,,\n"),
    "delimiter ends every line": CLEAN.replace("\n", ",\n"),
    "delimiter ends every row": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "empty first column": "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "R header": CLEAN.removeprefix("id,"),
    "R write.csv": '""' + CLEAN.removeprefix("id"),
    "spaces around names": " id , größe ,count,city \n" + BODY,
    "note below": CLEAN + "\nSource: our own records\n",
}


@pytest.mark.parametrize("form", SAVED)
def test_same_as_the_clean_file(read, cells, form):
    assert cells(read(SAVED[form])) == EXPECTED


@pytest.mark.parametrize("above", [[], [["Claims"], []]])
def test_workbook(read, cells, above):
    assert cells(read(workbook(Data=above + ROWS, Empty=[]))) == EXPECTED


def test_a_workbook_with_dates_errors_and_numbers_typed_as_text(read, cells):
    ids = [date(2024, 3, 1), 7, *"ABCDEFGHIJ"]
    dataset = read(workbook(Data=[["id", "x"], *zip(ids, [1.234, "2,5", "#DIV/0!"] * 4, strict=True)]))
    assert [cells(dataset)["x"][key] for key in ("2024-03-01", "7", "A")] == [1.234, 2.5, None]
    assert "dates: '2024-03-01'" in dataset.warnings[0]


def test_several_sheets_need_a_key(read):
    book = workbook(Notes=[["Read me"]], Data=ROWS)
    with pytest.raises(RulemineError, match=r"'Notes', 'Data'.*`sheet`"):
        read(book)
    with pytest.raises(RulemineError, match="Did you mean 'Data'"):
        read(book, sheet="Date")
    assert read(book, sheet="data").understood["sheet"] == "Data"


@pytest.mark.parametrize("word", ["µg", "°C", "£", "€", "Zürich", "β-actin", "馈患", "74 ℃ № 6"])
def test_utf8_is_never_read_as_cp1252(read, csv, word):
    assert set(read(csv(unit=[word, "x"] * 6)).body.columns[0].levels) == {word, "x"}


def test_another_encoding_is_stated(read, csv):
    assert "Łódź" in read(csv(city=["Łódź", "x"]).encode("cp1250"), encoding="cp1250").body.columns[0].levels
    without_mark = csv(x=[1, 2]).encode("utf-16-le")
    with pytest.raises(RulemineError, match="`encoding`"):
        read(without_mark)
    assert len(read(without_mark, encoding="utf-16-le").ids) == 12


@pytest.mark.parametrize(
    ("separator", "typed", "values"),
    [
        (";", ["1.234,5", "12"], [1234.5, 12]),
        (";", ["1\u00a0234,5", "\u22122"], [1234.5, -2]),
        (";", ["1.234.567", "1.234"], [1234567, 1234]),
        (";", ["1'234.5", "1.234"], [1234.5, 1.234]),
        (",", ['"1,234.5"', '"1,234"'], [1234.5, 1234]),
        (",", ["1.234", "12"], [1.234, 12]),
        ("\t", ["1.234", "12.345"], [1.234, 12.345]),
    ],
)
def test_notations_of_numbers(read, cells, csv, separator, typed, values):
    assert [cells(read(csv(separator, x=typed)))["x"][key] for key in ("r0", "r1")] == values


@pytest.mark.parametrize("row", [0, 299])
@pytest.mark.parametrize(("separator", "cell"), [(";", "1.234"), ("\t", "1.234"), ("\t", "1,234"), (",", '"1,234"')])
def test_a_decimal_or_a_thousand_needs_a_key(read, cells, csv, separator, cell, row):
    content = csv(separator, rows=300, x=[cell if i == row else i for i in range(300)])
    with pytest.raises(RulemineError, match=rf"line {row + 2}.*1.234.*Set decimal"):
        read(content)
    assert {cells(read(content, decimal=mark))["x"][f"r{row}"] for mark in ".,"} == {1.234, 1234}


def test_a_late_cell_of_another_column_settles_the_decimal_mark(read, cells, csv):
    found = cells(read(csv(";", rows=300, x=[*range(299), "1.234"], y=[*range(299), "0,5"])))
    assert (found["x"]["r299"], found["y"]["r299"]) == (1234, 0.5)


def test_a_stated_decimal_mark_leaves_real_numbers_alone(read, cells):
    frame = pd.DataFrame({"x": pd.Series([1.234, "2,5", Decimal("3.456")] * 4, dtype=object)})
    assert set(cells(read(frame, decimal=","))["x"].values()) == {1.234, 2.5, 3.456}


def test_columns_aligned_with_spaces(read, cells):
    found = cells(read("  id     x   y\n" + "".join(f"{f'r{i}':>4} {i * 9.5:5} {i % 3:3}  \n" for i in range(12))))
    assert (found["x"]["r11"], found["y"]["r11"]) == (104.5, 2)


def test_an_unusual_separator_is_stated(read, cells, csv):
    assert cells(read(csv(":", x=[1, 2]), separator=":"))["x"]["r1"] == 2


def test_a_table_of_text_under_export_details(read, cells, csv):
    clean = csv(colour=["red", "blue"], size=["S", "M"])
    assert cells(read("Exported,today\nBy,Ann\n" + clean)) == cells(read(clean))


@pytest.mark.parametrize("above", ["", "Scores\n", "Scores of May, 2024\n\n", "Rows,12\nBy,Ann\n\n"])
@pytest.mark.parametrize("corner", ["id,", ",", ""])
@pytest.mark.parametrize("column", [[1.5, 2.5], ["red", "blue"]])
def test_a_table_of_two_columns(read, cells, csv, above, corner, column):
    clean = csv(x=column)
    assert cells(read(above + corner + clean.removeprefix("id,"))) == cells(read(clean))


def test_a_single_column_with_decimal_commas(read, cells):
    assert set(cells(read("x\n" + "1,5\n2,25\n" * 6))["x"].values()) == {1.5, 2.25}


def test_rs_header_above_rows_that_end_in_a_delimiter(read, cells):
    assert cells(read(HEADER.removeprefix("id,") + "\n" + BODY.replace("\n", ",\n"))) == EXPECTED


def test_an_id_with_a_hash_is_no_comment(read, csv):
    content = csv(id=[f"#{i}" for i in range(12)], x=["", 1, 2]).replace("#5", "# checked up to here\n#5")
    dataset = read("Tickets\n" + content)
    assert len(dataset.ids) == 12
    assert "taken for comments: '8'" in dataset.warnings[0]


@pytest.mark.parametrize("column", [[1.5, 2.5], ["red", "blue"]])
def test_a_commented_header_is_a_header(read, csv, column):
    assert len(read("#" + csv(x=column), id="#id").ids) == 12


@pytest.mark.parametrize("column", [[1.5, 2.5], ["red", "blue"]])
def test_no_header(read, csv, column):
    with pytest.raises(RulemineError, match=r"line 1 holds values where the column names should be.*header_row"):
        read(csv(rows=13, x=column).split("\n", 1)[1])


def test_numbers_as_names_are_stated(read, csv):
    assert [c.name for c in read(csv(**{"15": [1, 2], "60": [3, 4]}), header_row=1).body.columns] == ["15", "60"]


@pytest.mark.parametrize("line", [1, 13])
def test_a_row_of_totals_is_left_out(read, csv, line):
    lines = csv(x=[1, 2]).splitlines()
    content = "\n".join([*lines[:line], "Total,18", *lines[line:]])
    for dataset in (read(content), read(pd.read_csv(io.StringIO(content)))):
        assert len(dataset.ids) == 12
        assert "holds totals" in dataset.warnings[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (HEADER, "header on line 1 but no rows"),
        (CLEAN + "012,1\n", "line 14 has 2 cells.*has 4"),
        (CLEAN + "012,1,5,2,Rome\n", "line 14 has 5 cells"),
        (CLEAN.replace("none", '"none', 1), "line 4 opens a quote"),
        (CLEAN.replace("city", "count"), r"line 1 repeats the column name 'count'.*columns 3, 4"),
        (gzip.compress(CLEAN.encode())[:-20], "incomplete gzip"),
        (FRAME.to_parquet()[:-20], "incomplete Parquet"),
        (workbook(Data=ROWS)[:-200], "cannot be read as a workbook"),
        (bytes(range(256)), "not a workbook, Parquet, or text"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_a_broken_file_is_refused_with_its_cause(read, content, message):
    with pytest.raises(RulemineError, match=message):
        read(content)


def test_short_lines_of_text_are_padded_with_a_warning(read, cells):
    dataset = read(CLEAN + "012,1,2\n")
    assert cells(dataset)["city"]["012"] is None
    assert "shorter than the header" in dataset.warnings[0]


def test_a_missing_file_names_its_neighbour(read, write):
    write(CLEAN, "claims.csv")
    with pytest.raises(RulemineError, match=r"no file 'claim\.csv'.*Did you mean 'claims\.csv'"):
        read(path="claim.csv")


def test_a_path_written_on_windows(read, write, tmp_path):
    (tmp_path / "in").mkdir()
    write(CLEAN, "in/claims.csv")
    assert len(read(path="in\\claims.csv").ids) == 12


def test_limits_are_checked_before_any_cell_is_parsed(read, monkeypatch):
    monkeypatch.setattr(pd, "read_csv", None)
    with pytest.raises(RulemineError, match=r"6,000 columns; the limit is 5,000.*transpose"):
        read(",".join(f"c{i}" for i in range(6_000)) + "\n" + ("1," * 5_999 + "1\n") * 12)
