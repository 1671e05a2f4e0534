from dataclasses import replace

from tests.planted import noise, result_of
from tests.report.pages import MARKUP, counts, parse


def test_the_view_shows_the_rule_and_the_top_of_the_ranking():
    result = result_of("genes")
    view = parse(result._repr_html_())
    assert counts(view.one("b").text)[:2] == [result.ranking["in_rule"].sum(), len(result.ranking)]
    assert len(view.one("ol").all("li")) == len(result.rule.terms)
    assert [row[0] for row in view.one("table").rows] == result.ranking["id"][:10].tolist()


def test_markup_stays_text_and_no_signal_shows_no_rule():
    case = noise().changed(title=MARKUP)
    view = parse(replace(case, frame=case.frame.assign(id="<img>" + case.frame["id"])).mine()._repr_html_())
    assert view.one("h4").text == MARKUP
    assert view.one("table").rows[0][0].startswith("<img>")
    assert view.all("img") + view.all("ol") == []
