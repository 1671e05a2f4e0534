"""The hunches that `init` offers."""

import re
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rulemine
from tests.ledgers import background

RNG = np.random.default_rng(0)
JOURNAL = background().assign(
    **{"Posted By": RNG.choice(["U1", "U2", "U3"], 600), "Account": RNG.choice([4100, 6200, 7300], 600)},
    Time=[f"{hour:02}:15:00" for hour in RNG.integers(5, 20, 600)],
)
TABLES = {
    "a journal": JOURNAL,
    "day first, with the time": JOURNAL.assign(Date=JOURNAL.Date.dt.strftime("%d/%m/%Y ") + JOURNAL.Time),
    "serial dates": JOURNAL.assign(Date=(JOURNAL.Date - pd.Timestamp("1899-12-30")).dt.days),
    "measures": pd.DataFrame(RNG.normal(size=(200, 3)), columns=["width", "order", 'size "in" {cm}']),
    "words": pd.DataFrame({"it's": RNG.choice(list("abc"), 200), "group by": RNG.choice(list("xyz"), 200)}),
    "gaps and dates": pd.DataFrame(
        {
            "Opened": JOURNAL.Date.dt.strftime("%d.%m.%Y"),
            "Weight": ["lost", *RNG.normal(70, 9, 599).round(1)],
            "Ward": RNG.choice(["A", "B", ""], 600),
        }
    ),
}


def uncommented(cli, table):
    table.to_csv("data.csv", index=False)
    start, first, rest = cli("init", "data.csv", "--kind", "table").text.partition("# [[scorers]]")
    Path("spec.toml").write_text(start + re.sub(r"(?m)^# ?", "", first + rest), encoding="utf-8")
    return tomllib.loads(Path("spec.toml").read_text(encoding="utf-8"))["scorers"]


@pytest.mark.parametrize("name", TABLES)
def test_uncommented_they_run(cli, name):
    hunches = {block["name"] for block in uncommented(cli, TABLES[name]) if "name" in block}
    scorers = rulemine.mine("spec.toml", jobs=1).scorers
    assert len(hunches) >= 2
    assert hunches <= set(scorers["name"][scorers.coverage > 0.5])


@pytest.mark.parametrize("name", ["a journal", "day first, with the time"])
def test_a_ledger_gets_who_posted_it_when_and_to_which_account_beside_its_tests(cli, name):
    default, *hunches = uncommented(cli, TABLES[name])
    assert default == {"family": "default"}
    scores = " ".join(block["score"] for block in hunches)
    assert all(part in scores for part in ('"Posted By", "Account"', "hour(", 'isodow("Date")'))
