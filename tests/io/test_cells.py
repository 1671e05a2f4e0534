"""Money, and the marks that stand for a gap or a limit."""

import pytest

from rulemine.errors import RulemineError
from rulemine.io.cells import number

MONEY = {
    ".": {
        **{"£1,234.50": 1234.5, "-£4.50": -4.5, "£-4.50": -4.5, "£(45.00)": -45, "($45.00)": -45, "(45)": -45},
        **{"45.00-": -45, "USD 12": 12, "12.50EUR": 12.5, "CHF 1'234.50": 1234.5, "₹12,34,567.00": 1234567},
        **{"Rs.12.50": 12.5, "$.50": 0.5, " $ -   ": 0, "US$ 3": 3, "$3 USD": 3, "1200円": 1200, "12.5%": 0.125},
    },
    ",": {
        "1\u00a0234,50\u00a0€": 1234.5,
        "-1.234,50 EUR": -1234.5,
        "R$ 1.234,50": 1234.5,
        "12,50 zł": 12.5,
        "kr. 7,00": 7,
    },
}


@pytest.mark.parametrize(("mark", "cell"), [(mark, cell) for mark in MONEY for cell in MONEY[mark]])
def test_an_amount_is_a_number(mark, cell):
    assert number(cell, mark) == MONEY[mark][cell]


@pytest.mark.parametrize(
    "cell", ["P432", "R12", "USD-1001", "ALL1", "Room 12", "12 kg", "65+", "(12", "1-2", "45.00 CR"]
)
def test_a_code_or_a_measure_is_no_amount(cell):
    assert number(cell) is None


@pytest.mark.parametrize(
    ("separator", "typed"),
    [(",", ['"£1,234.50"', "£(45.00)", "£7"]), (";", ["1 234,50 EUR", "45,00- EUR", "7 EUR"])],
)
def test_a_column_of_money_is_read_as_the_bare_numbers(read, cells, csv, separator, typed):
    dataset = read(csv(separator, x=typed))
    assert (cells(dataset), dataset.warnings) == (cells(read(csv(x=[1234.5, -45, 7]))), ())


def test_dollars_with_a_comma_are_thousands_but_a_point_may_be_either(read, cells, csv):
    assert cells(read(csv("\t", x=["$1,234", "$7"])))["x"]["r0"] == 1234
    with pytest.raises(RulemineError, match="Set decimal"):
        read(csv(";", x=["1.234 €", "7 €"]))


def test_mixed_currencies_get_a_warning(read, csv):
    assert "mixes '$', '€'" in read(csv(x=["$1.50", "€2.50"])).warnings[0]


@pytest.mark.parametrize("levels", [["TOP 10", "TOP 20"], ["<18", ">65", "unknown"], ["-", "ND"]])
def test_a_few_labels_stay_categories(read, csv, levels):
    assert read(csv(x=levels)).body.columns[0].levels == tuple(sorted(levels))


@pytest.mark.parametrize("mark", ["n.d.", "ND", "n.a.", "-", "–", "<LOD", "< 7.5", "BDL", "Filtered", "not detected"])
def test_a_mark_among_numbers_is_a_gap_and_is_counted(read, cells, csv, mark):
    dataset = read(csv(x=[mark, 1.5, 2]))
    assert cells(dataset) == cells(read(csv(x=["", 1.5, 2])))
    assert dataset.warnings == (f"4 cells among numbers were read as gaps: '{mark}'.",)
    assert read(csv(x=[mark, 1.5, 2]), missing={"x": [mark]}).warnings == ()


def test_an_extreme_value_keeps_its_bound(read, cells, csv):
    dataset = read(csv(dose=[">1000", 5], p_value=["<0.001", 0.5]))
    assert [column["r0"] for column in cells(dataset).values()] == [1000, 0.001]
    assert "12 cells among numbers were read as their bound" in dataset.warnings[0]


@pytest.mark.parametrize("column", [[f"~{i}" for i in range(12)], [f"{i}.5kg" for i in range(12)], [5]])
def test_a_column_of_numbers_is_never_left_out_in_silence(read, csv, column):
    assert "Column 'x' holds numbers but is not scored" in read(csv(x=column, y=[1, 2])).warnings[0]


def test_zeros_far_below_all_logarithms_are_gaps(read, cells, csv):
    keys = {"conditions": {"a": ["a*"], "b": ["b*"]}}

    def table(gap, low=20.5):
        return csv(a1=[gap, 21.5, low], a2=[20.1, 22.2], b1=[19.7, 23.1], b2=[24.4, gap, 18.3])

    dataset = read(table(0), **keys)
    assert cells(dataset) == cells(read(table(""), **keys))
    assert "The 8 zeros" in dataset.warnings[0]
    assert cells(read(table(0), missing={"*": []}, **keys))["a1"]["r0"] == 0
    assert cells(read(table(0, low=1.0), **keys))["a1"]["r0"] == 0
