import base64
import random
import re
from dataclasses import replace
from xml.etree import ElementTree

import pandas as pd
import pytest

from rulemine import Result
from rulemine.report import advice, objects
from rulemine.report.kinds.lookup import words_for
from rulemine.report.wording import LONGEST_NAME, clipped
from rulemine.results.details import ReviewDetails
from tests.planted import claims, genes
from tests.report.pages import MARKUP, counts, embedded, html_of, page_of, parse, rendered, result_of, with_summary

WITH_RULE = ["genes", "claims", "claims by scorers", "scores", "two groups", "hunches"]
EVERY = [*WITH_RULE, "doses", "of ranking", "too strict", "noise", "noise table"]


def saved_ranking(name, folder):
    result_of(name).save(folder)
    return pd.read_csv(folder / "ranking.csv", dtype={"id": str, "terms": str}).fillna({"terms": ""})


@pytest.mark.parametrize("name", WITH_RULE)
def test_counts_equal_those_of_the_csv(name, tmp_path):
    ranking, page = saved_ranking(name, tmp_path), page_of(name)
    listed, met = (
        ranking[ranking["in_rule"] == 1],
        ranking["terms"].str.get_dummies(";").drop(columns="", errors="ignore"),
    )
    assert counts(page.one(".headline").text)[:2] == [len(listed), len(ranking)]
    assert [counts(cell.text)[0] for cell in page.all(".count")] == [met[str(i + 1)].sum() for i in range(met.shape[1])]
    for place, line in enumerate(page.all(".line"), 1):
        size, only = met[str(place)].sum(), (ranking["terms"] == str(place)).sum()
        last_test = [row for row in line.all("tr") if not row.all(".vote")][-1]
        figures = [counts(cell.text)[0] for cell in last_test.all(".number")]
        assert figures[-2:] == [size, only] if met.shape[1] > 1 else figures[-1] == size
    top = [row[1] for row in page.one("#top-table").rows if len(row) > 1]
    assert top in (listed["id"].head(5).tolist(), listed["id"].head(10).tolist())
    rows = embedded(page)
    shown = ranking[ranking["id"].isin(rows["id"])]
    assert {r.id: (r.listed, r.Rank) for r in rows.itertuples()} == {
        r.id: (r.in_rule, r.rank) for r in shown.itertuples()
    }
    assert (shown["in_rule"].sum(), len(shown) >= min(len(ranking), len(listed) + 200)) == (len(listed), True)


def test_the_top_table_holds_the_files_own_values():
    table, frame = page_of("genes").one("#top-table"), genes().frame.set_index("id")
    for _, id, symbol, mean_a, mean_b, *_ in (row for row in table.rows if len(row) > 1):
        assert symbol == frame.loc[id, "symbol"]
        means = [frame.loc[id].filter(regex=f"^{condition}_").mean() for condition in "ab"]
        assert [float(mean_a), float(mean_b)] == pytest.approx(means, abs=0.006)

    table, frame = page_of("claims").one("#top-table"), claims().frame.set_index("id")
    shown = pd.DataFrame([row for row in table.rows if len(row) > 1], columns=[th.text for th in table.all("th")])
    shown = shown.set_index("Row")
    numeric = [name for name in shown if name in frame.select_dtypes("number") and name != "age"]
    assert numeric
    for name in numeric:
        values = pd.to_numeric(shown[name], errors="coerce").tolist()
        assert values == pytest.approx(frame.loc[shown.index, name].tolist(), rel=5e-3, nan_ok=True)


@pytest.mark.parametrize("name", EVERY)
def test_nothing_before_the_method_needs_statistics(name):
    page = page_of(name)
    parts = [part.text for id in ("#summary", "#rule", "#lengths", "#objects", "#data") for part in page.all(id)]
    codes = [code for code in result_of(name).scorers["name"] if "(" in code or code in ("anova", "empirical_bayes")]
    assert len(parts) >= 3
    for text in parts:
        assert not re.search(r"[Ͱ-Ͽ]|copula|scorer:|column:|\bnan\b|\bNone\b", text)
        assert [code for code in codes if code in text] == []


@pytest.mark.parametrize("name", [*EVERY, "markup"])
def test_the_page_is_self_contained_and_every_figure_is_explained(name):
    page = page_of(name)
    addresses = [e.attributes[key] for e in page.all("*") for key in ("src", "href") if key in e.attributes]
    assert {address for address in addresses if not address.startswith("data:")} == {
        f"#{section.attributes['id']}" for section in page.all("section")
    }
    assert not any(re.search(r"url\(|@import", style.raw) for style in page.all("style"))
    figures = page.all("figure")
    assert len(figures) >= 3
    assert all(section.all("figcaption") for section in page.all("section") if section.all("figure"))
    for figure in figures:
        svg = ElementTree.fromstring(base64.b64decode(figure.one("img").attributes["src"].partition(",")[2]))
        texts = svg.findall(".//{*}text")
        assert any(" " in (text.text or "") for text in texts)  # an axis's name
        assert not svg.findall(".//{*}script") + svg.findall(".//{*}img")


def test_markup_stays_text():
    page = page_of("markup")
    assert page.one("title").text == page.one("h1").text == page.one(".notes").text == MARKUP
    assert MARKUP in page.one(".byline").text
    assert clipped(f"{MARKUP}1", LONGEST_NAME) in [title.text for title in page.one("#top-table").all("th")]
    assert embedded(page)["id"][0] == result_of("markup").ranking["id"][0]
    assert (len(page.all("script")), page.all("i")) == (3, [])
    assert not any("onerror" in element.attributes for element in page.all("*"))


def test_a_table_report_shows_nothing_that_reads_as_a_share_of_frauds():
    text = page_of("claims").one("#summary").text
    assert "more unusual than chance" in text
    assert "Nobody has checked this list." in text
    assert not re.search(r"%|target|precision", text)
    assert "no more frequent than chance predicts stays invisible" in text
    assert all(sentence in text for sentence in result_of("claims")._record.details.left_out)


def test_a_description_of_the_ranking_claims_nothing_about_chance():
    text = page_of("of ranking").one("#summary").text
    assert "it is not shown to beat chance" in text
    assert "Chance alone would give" not in text
    assert "beyond chance" not in text


def test_a_very_uncertain_precision_gets_a_warning():
    result = result_of("genes")
    rule = result.summary["rule"] | {"precision": {"estimate": 0.95, "low": 0.2, "high": 1.0}}
    doubtful = words_for(with_summary(result, rule=rule)._record)
    assert "most of the list could be chance" in advice.warnings(doubtful)[0]
    assert "could be chance" not in page_of("genes").text


def test_a_missed_target_is_stated_with_what_to_try():
    page = page_of("too strict")
    assert result_of("too strict").verdict == "best_effort"
    assert re.search(r"\d% was asked for", page.one("#summary").text)
    assert re.search(r"precision >?\d.*What to try", page.one("#analyst").text)
    assert "What to try" not in page.one("#summary").text


@pytest.mark.parametrize("name", ["noise", "noise table"])
def test_no_signal_says_why_and_presents_no_finding(name):
    page = page_of(name)
    assert result_of(name).verdict == "no_signal"
    for phrase in ("Why there is no rule", "For the analyst", "these are not findings", "does not prove"):
        assert phrase in page.one("#summary").text
    assert page.all("#rule") + page.all("#lengths") + page.all("#plan") == []


def test_the_papers_selection_is_named():
    assert "Algorithm 1" in page_of("too strict").one("#scorers").text
    assert "Algorithm 1" not in page_of("genes").one("#scorers").text


def long_ranking(copies, **columns):
    record = result_of("genes")._record
    ranking = pd.concat([record.ranking] * copies, ignore_index=True)
    ranking = ranking.assign(id=[f"g{i}" for i in ranking.index], in_rule=(ranking.index >= len(ranking) - 50) * 1)
    return Result(replace(record, ranking=ranking.assign(**columns)))


def test_a_long_ranking_is_cut_to_size_and_keeps_the_list():
    result = long_ranking(30, symbol=lambda own: [random.Random(i).randbytes(250).hex() for i in own.index])
    html = rendered(result, "html")
    rows = embedded(parse(html.decode()))
    assert len(html) < 5e6
    assert (50 < len(rows) < len(result.ranking), rows["listed"].sum()) == (True, 50)


def test_sixty_thousand_genes_are_all_in_the_page():
    result = long_ranking(-(-60_000 // len(result_of("genes").ranking)))
    html = rendered(result, "html")
    rows = embedded(parse(html.decode())).set_index("id")
    assert len(html) < 5e6
    changes = result.ranking.set_index("id")["log2_change"]
    assert rows["log2 change"][changes.index].tolist() == pytest.approx(changes.tolist(), abs=1e-3, nan_ok=True)


def test_saved_files_give_the_same_report(cli, tmp_path):
    result_of("claims").save(tmp_path)
    assert "report.html" in cli("report", tmp_path, "--format", "html").text
    assert (tmp_path / "report.html").read_text(encoding="utf-8") == html_of("claims")
    assert Result.load(tmp_path).verdict == result_of("claims").verdict


def test_each_named_share_is_the_one_meant():
    result = result_of("genes")
    precision, size = result.summary["rule"]["precision"]["estimate"], result.summary["rule"]["size"]
    text = page_of("genes").all(".measure")[0].text
    assert counts(text)[0] == pytest.approx(100 * precision, abs=1)
    assert counts(text)[-2:] == [pytest.approx(precision * size, abs=1), size]
    assert text.index("precision") < text.index("Chance alone")


def test_a_confidence_that_is_the_same_for_all_is_not_shown():
    record = result_of("genes")._record

    def titles(ranking):
        return [c.title for c in objects.object_table(words_for(replace(record, ranking=ranking)))["all_columns"]]

    assert "Confidence" in titles(record.ranking)
    assert "Confidence" not in titles(record.ranking.assign(confidence=0.97))


def test_a_vote_is_worded_with_its_tests():
    [[vote]] = result_of("scores").rule.terms
    page = page_of("scores")
    assert f"at least {vote['value']:g} of {len(vote['tests'])} tests hold" in page.one("#summary").one(".rule").text
    assert len(page.all(".vote")) == len(vote["tests"])


def test_a_reviewed_list_claims_what_reviewers_would_confirm():
    result = result_of("claims")
    rule = result.summary["rule"] | {"basis": "labels", "recall": None}
    record = with_summary(result, rule=rule | {"precision": {"estimate": 0.6, "low": 0.45, "high": 0.75}})._record
    tally = {"reviewed": 20, "confirmed": 12}
    review = ReviewDetails.of(
        **dict.fromkeys(["overall", "on_list", "at_random"], tally),
        rounds=[tally | {"file": "round1.csv"}],
        lines=[tally | {"precision": None}] * len(record.terms),
        learnt="nothing",
        ranks_before=[2, 9],
        ranks_after=[1, 2],
        guiding=0,
    )
    details = record.details.model_copy(update={"review": review})
    record = replace(record, details=details, ranking=record.ranking.assign(label=1.0))
    page = parse(rendered(Result(record), "html").decode())
    text = page.one("#summary").text
    assert "60% of the list would probably be confirmed" in text
    assert "confirmed 12 of 20 rows drawn at random" in text
    assert not re.search("Nobody has checked|Chance alone|recall", text)
    assert ["All", "20", "12"] in page.one("#review").rows
