"""The columns of kinds `table` and `scores`, and the keys that describe them."""

from pathlib import Path

import pytest

from rulemine.errors import RulemineError
from rulemine.spec.files import load_spec
from tests.reading import load_dataset


def by_name(dataset, field):
    return {column.name: getattr(column, field) for column in dataset.body.columns}


def test_types(read, csv):
    content = csv(n=[1, 2.5], c=["a", "b"], b=["Yes", "No", ""], t=["TRUE", "FALSE"], o=["L", "S"], z=["007", "7"])
    dataset = read(content, levels={"o": ["S", "M", "L"]}, categorical=["z"])
    types = {"n": "numeric", "c": "categorical", "b": "boolean", "t": "boolean", "o": "ordered", "z": "categorical"}
    assert by_name(dataset, "type") == types
    assert [by_name(dataset, "levels")[name] for name in "boz"] == [("No", "Yes"), ("S", "M", "L"), ("007", "7")]


@pytest.mark.parametrize(
    ("column", "message"),
    [
        ([*range(11), "oops"], r"line 13: column 'x' holds 'oops'.*missing = "),
        (["oops", *[0, 1] * 6], "line 2: column 'x' holds 'oops'"),
        (["w", "w", "w", 1, "w", 2], "line 2: column 'x' holds 'w'"),
        ([f"{i}.5 kg" for i in range(12)], "unit or a symbol"),
        (['"0,5"', 2.5, 3.5], "another decimal mark"),
    ],
)
def test_a_word_among_numbers_never_makes_categories(read, csv, column, message):
    with pytest.raises(RulemineError, match=message):
        read(csv(x=column))


def test_a_word_far_down_a_numeric_column(read, csv):
    with pytest.raises(RulemineError, match="line 3001: column 'x' holds 'True'"):
        read(csv(rows=3000, x=[*range(2999), "True"]))


def test_ranges_typed_as_text_are_categories(read, csv):
    assert by_name(read(csv(x=["none", "1", "2 to 4", "more than 4"])), "type") == {"x": "categorical"}


@pytest.mark.parametrize("date", ["2024-01-{:02d}", "{:02d}.01.2024", "1/{}/2024", "{} Jan 2024"])
def test_useless_columns_are_left_out_and_named(read, csv, date):
    dataset = read(
        csv(x=[1, 2], same=[5], empty=[""], name="abcdefghijkl", day=[date.format(i + 1) for i in range(12)])
    )
    assert list(by_name(dataset, "type")) == ["x"]
    assert dataset.left_out == (
        "Columns of dates were left out: 'day'.",
        "Constant columns were left out: 'same'.",
        "Empty columns were left out: 'empty'.",
        "Text columns with about one value per row were left out: 'name'.",
    )


def test_doubtful_columns_are_pointed_out(read, csv):
    warnings = read(csv(rows=30, claim=range(500, 530), city=["Rome", "rome", "Oslo"])).warnings
    assert "'Rome', 'rome'" in warnings[0]
    assert "'claim' holds numbers but is not scored" in warnings[1]


def test_columns_exclude_and_annotations(read, csv):
    content = csv(a1=[1, 2], a2=[1, 3], a3=["01", "04"], b=["oops", 5, 6])
    dataset = read(content, columns=["a*"], exclude=["A2"], annotations=["a3"])
    assert list(by_name(dataset, "type")) == ["a1"]
    assert dict(zip(dataset.ids, dataset.annotations["a3"], strict=True))["r1"] == "04"


def test_suspect(read, csv):
    suspect = {"age": "low", "*": "high", "fault": ["policy holder"], "flag": [1]}
    content = csv(age=[1, 2], x=[3, 4], fault=["Policy Holder", "Other"], make="ab", late="yn", flag=[0, 1], k="a")
    dataset = read(content, suspect=suspect)
    sides = {"age": "low", "x": "high", "fault": ("Policy Holder",), "make": None, "late": ("y",), "flag": "high"}
    assert by_name(dataset, "suspect") == sides
    assert not dataset.warnings


def test_suspect_of_a_column_not_in_use_warns(read, csv):
    assert "'y'" in read(csv(x=[1, 2], y=[1, 2]), exclude=["y"], suspect={"y": "high"}).warnings[0]


@pytest.mark.parametrize("name", ["breast_cancer", "golub", "golub_scores"])
def test_the_bundled_specs_are_read_without_a_warning(name):
    spec, folder = load_spec(Path(__file__).parents[3] / "specs" / f"{name}.toml")
    assert load_dataset(spec, folder).warnings == ()


def test_derived_columns_have_gaps_where_undefined(read, cells, csv):
    derived = {"p": {"product": ["a", "b"]}, "q": {"ratio": ["a", "b"]}, "d": {"difference": ["p", "a"]}}
    found = cells(read(csv(a=[6, 8, -1, 9], b=[2, 0, 5, 1]), derived=derived, missing={"a": [-1]}, exclude=["b"]))
    rows = [[found[name][f"r{i}"] for name in "pqd"] for i in range(3)]
    assert rows == [[12, 3, 6], [0, None, -8], [None, None, None]]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"id": "idd"}, "data.id .*Did you mean 'id'"),
        ({"columns": ["agee"]}, "data.columns .*Did you mean 'age'"),
        ({"exclude": ["agee"]}, "data.exclude .*Did you mean 'age'"),
        ({"annotations": ["agee"]}, "data.annotations .*Did you mean 'age'"),
        ({"missing": {"agee": [0]}}, "data.missing .*Did you mean 'age'"),
        ({"suspect": {"agee": "low"}}, "data.suspect .*Did you mean 'age'"),
        ({"suspect": {"size": "high"}}, "has no order"),
        ({"suspect": {"size": ["smal"]}}, "Did you mean 'small'"),
        ({"suspect": {"age": [1]}}, "the column is numeric"),
        ({"levels": {"size": ["small"]}}, "holds 'large', which data.levels does not list"),
        ({"derived": {"age": {"ratio": ["age", "age"]}}}, "has the name of a column"),
        ({"derived": {"d": {"ratio": ["age", "size"]}}}, "holds 'small', which is not a number"),
        ({"derived": {"d": {"ratio": ["age", "d"]}}}, "defined before it"),
        ({"exclude": ["*"]}, "no column left to score"),
    ],
)
def test_keys_that_do_not_fit_the_file(read, csv, keys, message):
    with pytest.raises(RulemineError, match=message):
        read(csv(age=[1, 2, 3], size=["small", "large"]), **keys)


def test_scores_are_high_unless_ascending(read, csv):
    content = csv(t=[1, 2], p_value=[0.1, 0.2], minus_log_p=[1, 2], tool="ab")
    dataset = read(content, kind="scores", ascending=["p_value"])
    assert by_name(dataset, "suspect") == {"t": "high", "p_value": "low", "minus_log_p": "high"}
    assert not dataset.warnings
    assert by_name(read(content, kind="scores"), "suspect")["p_value"] == "low"


def test_score_files_are_outer_joined_by_id(read, write, cells):
    write("gene,P.Value,symbol\n" + "".join(f"{i:03d},0.{i + 1},S{i}\n" for i in range(8)), "a.csv")
    write("stat\n" + "".join(f"{i:03d};{i},5\n" for i in range(12, 5, -1)), "b.csv")
    files = [
        {"name": "limma", "path": "a.csv", "id": "gene", "column": "P.Value"},
        {"name": "sam", "path": "b.csv", "column": "stat"},
    ]
    dataset = read(kind="scores", files=files, ascending=["limma"], annotations=["symbol"])
    found = cells(dataset)
    assert [(found["limma"][i], found["sam"][i]) for i in ("000", "007", "012")] == [
        (0.1, None),
        (0.8, 7.5),
        (None, 12.5),
    ]
    assert by_name(dataset, "suspect") == {"limma": "low", "sam": "high"}
    assert dict(zip(dataset.ids, dataset.annotations["symbol"], strict=True))["007"] == "S7"
    assert set(dataset.inputs) == {"a.csv", "b.csv"}


def test_score_files_without_a_common_id(read, write, csv):
    write(csv(s=[1, 2]), "a.csv")
    write(csv(id="abcdefghijkl", s=[1, 2]), "b.csv")
    with pytest.raises(RulemineError, match="no id in common"):
        read(kind="scores", files=[{"name": name, "path": f"{name}.csv", "column": "s"} for name in "ab"])
