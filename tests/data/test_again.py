"""New rows for `apply` are read as the run's own were."""

import io

import numpy as np
import pandas as pd
import pytest

from rulemine.data.again import UNSEEN, load_again
from rulemine.errors import RulemineError

KEYS = {"id": "id", "categorical": ["code"], "missing": {"x": [-1]}}


@pytest.fixture
def content(csv):
    return csv(x=[1.234, -1, "", 20.5], city=["Köln", "New York", "NA"], late=["yes", "no"], code=["07", "12", ""])


@pytest.fixture
def again(read, write, content):
    """Read new data under a run on `content`."""

    def again(new, original=content, **keys):
        dataset = read(original, **KEYS | keys)
        source = new if isinstance(new, pd.DataFrame) else write(new, "new.csv")
        return load_again(dataset.spec, source, dataset.body.columns)

    return again


def matrix(rows):
    return np.array([column.values for column in rows.columns])


def test_the_original_gives_the_runs_values(read, again, content):
    dataset, rows = read(content, **KEYS), again(content)
    assert rows.ids.tolist() == [f"r{i}" for i in range(12)]
    np.testing.assert_array_equal(matrix(rows)[:, [int(key[1:]) for key in dataset.ids]], matrix(dataset.body))


FORMS = {
    "European": lambda text: ("Export\n\n" + text.replace(",", ";").replace(".", ",")).encode("cp1252"),
    "other names and words": lambda text: text.replace("city", "City ").replace("yes", "TRUE").replace("no", "FALSE"),
    "ones and zeros": lambda text: text.replace("yes", "1").replace("no", "0"),
    "accents apart": lambda text: text.replace("ö", "o\u0308"),
    "DataFrame": lambda text: pd.read_csv(io.StringIO(text)).iloc[:, ::-1],
    "saved by pandas": lambda text: pd.read_csv(io.StringIO(text)).to_csv(),
}


@pytest.mark.parametrize("form", FORMS)
def test_another_form_gives_the_same_values(again, content, form):
    rows = again(FORMS[form](content))
    np.testing.assert_array_equal(matrix(rows), matrix(again(content)))
    assert (rows.ids[3], rows.warnings) == ("r3", ())


@pytest.mark.parametrize("separator", [",", "\t"])
def test_a_row_alone_is_read_as_in_a_batch(again, content, separator):
    header, *lines = content.replace(",", separator).splitlines()
    alone = [matrix(again(f"{header}\n{line}\n")) for line in lines]
    np.testing.assert_array_equal(np.hstack(alone), matrix(again(content)))


def test_the_format_keys_of_the_original_do_not_bind_new_files(again, content):
    keys = {"separator": ";", "decimal": ",", "header_row": 3}
    np.testing.assert_array_equal(matrix(again(content, FORMS["European"](content), **keys)), matrix(again(content)))


def test_an_unseen_category_has_no_level_and_is_named(again, content):
    rows = again(content.replace("Köln", "Bonn", 1))
    assert rows.columns[0].values[0] == UNSEEN
    assert "'Bonn'" in rows.warnings[0]


def test_dropped_rows_keep_their_place(again, content):
    rows = again(content.replace("20.5", "void"), drop=[{"column": "x", "in": ["void"]}])
    assert np.flatnonzero(rows.dropped).tolist() == [3, 7, 11]


def test_faults_are_named(again, content):
    with pytest.raises(RulemineError, match="needs the column 'city'"):
        again(content.replace("city", "town"))
    with pytest.raises(RulemineError, match="line 5: column 'x' holds 'many'"):
        again(content.replace("20.5", "many"))
    assert "no column 'id'" in again(content.replace("id", "key")).warnings[0]
