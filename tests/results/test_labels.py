"""Labels for `evaluate`."""

import pytest

from rulemine.errors import RulemineError
from rulemine.review.labels import load_truth


@pytest.mark.parametrize(
    "content",
    [
        "id,positive\n007,1\nNA,0\nc,\n",
        "Checked in May\n\nPositive;ID;by\r\n1,0;007;Ann\r\n0,0;NA;Ann\r\nNA;c;Bo\r\n",
        "id\tpositive\n007\tYes\nNA\tFALSE\n007\ty\n".encode("utf-16"),
        '"positive"\n"007" 1\n"NA" 0\n',
    ],
)
def test_labels_in_any_ordinary_form(write, content):
    assert load_truth(write(content)) == {"007": True, "NA": False}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,positive\na,1\nb,2\n", "line 3: column 'positive' holds '2'"),
        ("id,positive\na,1\na,0\n", "'a' both labels, on lines 2, 3"),
        ("id,label\na,1\n", "needs the column 'positive'"),
        ("id,positive\na,\n", "no labels"),
    ],
)
def test_faults_are_named(write, content, message):
    with pytest.raises(RulemineError, match=message):
        load_truth(write(content))
