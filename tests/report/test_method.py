"""The parts that show the method, and the words for each state of review."""

import re

import pandas as pd
import pytest

from tests import planted
from tests.report.pages import counts, page_of, parse, rendered, result_of, reviewed


def scorer_rows(page):
    table = page.one("#scorer-table")
    titles = [heading.text for heading in table.all("th")]
    return {row.all("b")[0].text: dict(zip(titles, row.all("td"), strict=True)) for row in table.all(".block")}


def test_a_hunch_is_shown_in_its_own_words_with_the_rows_that_it_fires_on():
    result, rows = result_of("hunches"), scorer_rows(page_of("hunches"))
    assert set(rows) == {"a round sum", "paid at night", "paid on a weekend", "large for its category"}
    weekend = pd.to_datetime(result.ranking["column:date"]).dt.dayofweek >= 5
    own = rows["paid on a weekend"]
    assert counts(own["Fires on"].text)[0] == weekend.sum()
    assert counts(own["On the list"].text) == [result.ranking["in_rule"][weekend].sum()]
    assert sum(counts(row["Weight"].text)[0] for row in rows.values()) == pytest.approx(100, abs=2)


@pytest.mark.parametrize("name", ["genes", "claims by scorers", "grid"])
def test_every_scorer_of_the_csv_is_a_block_or_one_of_its_variations(name):
    bodies = page_of(name).one("#scorer-table").all("tbody")
    assert sum(len(body.all(".variation")) or 1 for body in bodies) == len(result_of(name).scorers)


def test_a_grid_of_variations_has_a_heat_map_of_their_agreement():
    cells, scorers = page_of("grid").one(".heat").rows, result_of("grid").scorers.set_index("name")
    assert (len(cells), len(cells[0])) == (2, 3)
    own = scorers["overcorrelation"]["relief(distance=2, neighbors=3)"]
    assert float(cells[1][2]) == pytest.approx(100 * own, abs=0.06)
    assert page_of("hunches").all(".heat") == []


def test_the_rule_is_set_beside_one_test_alone():
    result, text = result_of("hunches"), page_of("hunches").one("#plan").text
    alone = result._record.details.finding.grid[0].measured
    assert f"would be wrong {round(10 * (1 - alone.precision))} times in 10" in text
    assert "nothing says what is real" in text
    assert "As searched" not in text


def test_a_pool_that_sees_nothing_does_not_blame_the_data():
    result = planted.genes().changed(scorers=[{"family": "random", "draw": [1, 2]}]).mine()
    page = parse(rendered(result, "html").decode())
    assert page.one(".headline").text.endswith("these scorers see no group that stands out from chance.")
    assert 'family = "default"' in page.one("#analyst").text
    assert not re.search("[Mm]ore samples|few samples", page.one("#summary").text + page.one("#analyst").text)


@pytest.mark.parametrize(("answers", "badge"), [(["yes"] * 99, "Fully reviewed"), (["no"] * 30, "mostly rejected")])
def test_page_one_says_what_reviewers_found(answers, badge):
    result = reviewed(answers)
    page, seen = parse(rendered(result, "html").decode()), result._record.details.review.on_list
    assert badge in page.one(".byline").text
    assert f"reviewers confirmed {seen.confirmed} of" in page.one(".headline").text
    assert not re.search("Nobody has checked|Too little|only a review", page.one("#summary").text)
    assert ("would probably" in page.one("#summary").text) == (seen.reviewed < result.summary["rule"]["size"])
    round_sums = result.ranking[(result.ranking["scorer:round"] > 0) & result.ranking["label"].notna()]["label"]
    assert scorer_rows(page)["a round sum"]["Confirmed"].text == f"{round_sums.sum()} of {len(round_sums)}"
