"""What holds for any small table."""

import csv
import io
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from rulemine.commands.init.starter import starter_spec
from rulemine.errors import RulemineError
from rulemine.spec.files import load_spec
from tests.reading import load_dataset

seeded = settings(
    max_examples=100, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
pytestmark = pytest.mark.filterwarnings("error")

NAMES = ["id", "a", "b", "c", "d"]
PIECES = [*',,,;;\t\t  \n\n\n""#!|.-\r', *NAMES, "1", "2.5", "1,234", "NA", "é", "Total", "1e400", "sep=", "yes", "²"]
CELLS = [["1", "-2.5", "0", "1e3", "", "NA"], ["1.234", "7", "0.5"], ["x", "y z", "a,b", 'q"', ""], ["yes", "no", ""]]
names = st.sampled_from([*NAMES, "*", "A", "e"])
values = st.lists(st.sampled_from([0, 1, 2.5, True, "x", "", "NA"]), max_size=3)
anywhere = {
    "id": names,
    "annotations": st.lists(names, max_size=2),
    "missing": st.dictionaries(names, values, max_size=1),
    "drop": st.lists(st.fixed_dictionaries({"column": names, "in": values}), max_size=1),
    "duplicates": st.just("keep"),
    "decimal": st.sampled_from(".,"),
    "header_row": st.integers(1, 2),
}
of_tables = {
    "exclude": st.lists(names, max_size=1),
    "categorical": st.lists(names, max_size=1),
    "suspect": st.dictionaries(names, st.just("high") | values, max_size=1),
    "levels": st.dictionaries(names, values, max_size=1),
    "derived": st.fixed_dictionaries({"e": st.fixed_dictionaries({"ratio": st.tuples(names, names)})}),
}
conditions = st.just({"one": ["a", "b"], "two": ["c", "d"]})
keys = (
    st.fixed_dictionaries({"kind": st.just("table")}, optional=anywhere | of_tables)
    | st.fixed_dictionaries({"kind": st.just("scores")}, optional=anywhere)
    | st.fixed_dictionaries({"kind": st.just("conditions"), "conditions": conditions}, optional=anywhere)
)


@st.composite
def tables(draw, pools=CELLS):
    """Rows under a header. The first two rows differ in every column, so that none is left out."""
    chosen, rng = [draw(st.sampled_from(pools)) for _ in NAMES[1:]], draw(st.randoms(use_true_random=True))
    return [NAMES] + [[f"r{i}", *(pool[i] if i < 2 else rng.choice(pool) for pool in chosen)] for i in range(14)]


def saved(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


@st.composite
def damaged(draw):
    text = saved(draw(tables()), draw(st.sampled_from(",;\t ")))
    for _ in range(draw(st.integers(0, 3))):
        at = draw(st.integers(0, len(text)))
        text = text[:at] + draw(st.sampled_from(PIECES)) + text[at + draw(st.integers(0, 8)) :]
    return text


files = damaged() | st.lists(st.sampled_from(PIECES), max_size=40).map("".join) | st.binary(max_size=40)


@settings(seeded, max_examples=300)
@given(files, keys)
def test_any_file_and_keys_give_a_dataset_or_our_error(read, cells, content, keys):
    with suppress(RulemineError):
        dataset = read(content, **keys)
        assert {len(column) for column in cells(dataset).values()} == {len(dataset.ids)}


@seeded
@given(files)
def test_init_gives_a_spec_that_fits_the_file_or_our_error(write, content):
    try:
        text = starter_spec([write(content)], "table")
    except RulemineError:
        return
    spec, folder = load_spec(write(text, "spec.toml"))
    try:
        outcome = f"{len(load_dataset(spec, folder).ids)} objects"
    except RulemineError as fault:
        outcome = str(fault)
    fits = any(words in outcome for words in (" objects", "too little data", "no column left to score"))
    assert fits or f"# Settle this before a run. {outcome[:20]}" in text


@seeded
@given(tables(), st.sampled_from(",;\t|"))
def test_cells_are_read_as_written(read, cells, rows, separator):
    def meaning(cell):
        return None if cell in ("", "NA") else float(cell) if cell[-1].isdigit() else cell

    expected = {name: {row[0]: meaning(row[i]) for row in rows[1:]} for i, name in enumerate(NAMES) if i}
    assert cells(read(saved(rows, separator), decimal=".")) == expected


@settings(seeded, max_examples=50)
@given(st.data(), st.booleans(), st.booleans(), st.permutations(range(1, 15)), st.permutations(range(5)))
def test_row_and_column_order_do_not_change_the_dataset(read, cells, data, genes, repeats, row_order, column_order):
    rows = data.draw(tables(CELLS[:2] if genes else CELLS))
    rows = [[row[0][:2] if repeats else row[0], *row[1:]] for row in rows]
    keys = {"duplicates": "keep"} | (
        {"values": "log", "conditions": {"one": ["[ab]"], "two": ["[cd]"]}} if genes else {}
    )
    first = read(saved(rows), **keys)
    second = read(saved([[rows[i][j] for j in column_order] for i in (0, *row_order)]), **keys)
    assert repr(cells(first)) == repr(cells(second))
    assert (first.understood, first.warnings, first.left_out) == (second.understood, second.warnings, second.left_out)
