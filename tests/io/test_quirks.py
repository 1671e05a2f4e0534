"""What particular programs write, and files that would take all the memory."""

import gzip
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from rulemine.commands.init.starter import starter_spec
from rulemine.data.again import load_again
from rulemine.errors import RulemineError
from rulemine.spec.files import load_spec
from tests.reading import load_dataset


def saved(book):
    book.save(content := io.BytesIO())
    return content.getvalue()


def book_of(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


ROWS = [["id", "office", "x"], *([f"r{i}", "Leeds" if i < 6 else "York", i] for i in range(12))]


def test_rs_escaped_quotes_and_a_path_that_ends_in_a_backslash(read):
    parts = [r'"5\" pipe"', r'"size 3\""', r'"C:\parts\"']
    content = '"part" "x"\n' + "".join(f'"r{i}" {parts[i % 3]} {i}\n' for i in range(12))
    assert set(read(content).body.columns[0].levels) == {'5" pipe', 'size 3"', "C:\\parts\\"}


def test_merged_cells_hold_their_value_but_a_title_is_not_spread(read, cells):
    book = book_of([["Payments"], *ROWS])
    for block in ("A1:C1", "B3:B8", "B9:B14"):
        book.active.merge_cells(block)
    assert cells(read(saved(book))) == cells(read(saved(book_of(ROWS))))


def test_init_takes_the_fullest_sheet(write):
    book = book_of(ROWS)
    book.create_sheet("About", 0).append(["Field", "Meaning"])
    assert 'sheet = "Sheet"' in starter_spec([write(saved(book))])


@pytest.mark.parametrize("save", [lambda frame: frame, pd.DataFrame.to_parquet], ids=["DataFrame", "Parquet"])
def test_a_category_dtype_keeps_its_order_and_its_codes(read, save):
    size = pd.Categorical(["S", "L", "M"] * 4, ["S", "M", "L"], ordered=True)
    dataset = read(save(pd.DataFrame({"size": size, "code": pd.Categorical([10, 20] * 6)})))
    found = [(column.type, column.levels) for column in dataset.body.columns]
    assert found == [("categorical", ("10", "20")), ("ordered", ("S", "M", "L"))]


def test_single_precision_reads_as_it_is_shown(read, cells):
    assert set(cells(read(pd.DataFrame({"x": np.float32([0.7, 1234.56] * 6)})))["x"].values()) == {0.7, 1234.56}


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_carriage_return_in_quotes_is_kept(read, cells, line_end):
    frame = pd.DataFrame({"id": [f"r\r{i}" for i in range(12)], "c": ["a\rb", "a\r\nb", "a\nb"] * 4, "x": range(12)})
    assert cells(read(frame.to_csv(index=False, quoting=1, lineterminator=line_end))) == cells(read(frame))


@pytest.mark.parametrize("name", ['5" pipe, "new" size', 'the "net"\ncost of it', '"a" "b" "c"'])
def test_quoted_names_with_spaces_and_quotes(read, name):
    frame = pd.DataFrame({"id": [f"r {i}" for i in range(12)], name: [f'a "b" {name}', "c d"] * 6, "x": range(12)})
    assert len(read(frame.to_csv(index=False)).body.columns) == 2


def test_commas_in_a_preamble_and_in_every_row_of_a_semicolon_file(read, cells, csv):
    table = csv(";", payee=["Bau, Bonn", "Tank, Kiel"], x=["-1,50", "2,25"])
    assert cells(read("Account;7440\nOpening, 02.01.;80,37\nClosing, 10.04.;25,40\n\n" + table)) == cells(read(table))


@pytest.mark.parametrize("above", ["", "Statement\n\n"])
def test_a_file_without_a_header(write, cells, above):
    rows = "".join(f"{day:02}/01/2024,-£{day}.50,{'CARD' if day % 2 else 'CASH'}\n" for day in range(1, 13))
    dataset = load_dataset(*load_spec(write(starter_spec([write(above + rows)]), "spec.toml")))
    assert dataset.spec.column_names == ["date", "amount", "column 3"]
    assert list(cells(dataset)["amount"].items()).count(("1", -1.5)) == 1
    for later in (rows, "date,amount,column 3\n" + rows):
        assert len(load_again(dataset.spec, write(later), dataset.body.columns).ids) == 12


def test_the_wrong_number_of_names_is_refused(read):
    with pytest.raises(RulemineError, match=r"column_names has 2 names.*has 3 cells"):
        read("1,2,3\n" * 12, column_names=["a", "b"])


def test_an_r_object_is_refused_with_a_way_to_export_it(read):
    with pytest.raises(RulemineError, match=r"R object.*write\.csv"):
        read(gzip.compress(b"X\n\0\0\0\3\0\4\3\1"))


def test_a_gzip_file_that_expands_without_end(read, csv, monkeypatch):
    monkeypatch.setattr("rulemine.io.reading.UNPACKED_FREELY", 50)
    with pytest.raises(RulemineError, match="the limit is 100 times its own size"):
        read(gzip.compress(b"1" * 2_000_000))
    assert len(read(gzip.compress(csv(x=[1, 2]).encode())).ids) == 12


def test_a_cell_far_from_the_table(read):
    book = book_of(ROWS)
    book.create_sheet("Far")["XFD3000"] = "x"
    with pytest.raises(RulemineError, match="'Far' reaches to XFD3000"):
        read(saved(book))
    assert len(read(saved(book), sheet="Sheet").ids) == 12


def test_one_row_too_many(read):
    with pytest.raises(RulemineError, match="20,000,001 rows; the limit is 20,000,000"):
        read(b"x\n" + b"1\n" * 20_000_001)


@pytest.mark.parametrize(
    "value", ["[" * 2000 + "]" * 2000, "[" * 50 + "]" * 50, "9" * 5000, "0x" + "f" * 5000], ids=len
)
def test_a_spec_with_endless_brackets_or_digits(write, value):
    with pytest.raises(RulemineError, match=r"nested more than|too many digits"):
        load_spec(write(f'seed = {value}\n[data]\nkind = "table"\n', "spec.toml"))
