import io
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader

from rulemine import Result
from rulemine.io.spreadsheet import read_csv
from tests.report.pages import MARKUP, html_of, missing, rendered, result_of

FORMULA = '=HYPERLINK("x"), 2'
EXTRA = [f"Extra{place}" for place in range(24)]


@pytest.fixture(scope="module")
def context():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        missing("Chromium", "sudo apt install chromium")
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        missing("Playwright", "pip install playwright")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        yield browser.new_context(offline=True, permissions=["clipboard-read", "clipboard-write"])


@pytest.fixture
def visit(context, tmp_path):
    """Open a report offline. The test fails if the page logs anything or asks for another file."""
    page, faults, file = context.new_page(), [], tmp_path / "report.html"
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda r: r.url == file.as_uri() or r.url.startswith("data:") or faults.append(r.url))

    def opened(html, width=1280):
        file.write_text(html, encoding="utf-8")
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(file.as_uri())
        page.wait_for_selector(".controls:not([hidden])")
        return page

    yield opened
    page.close()
    assert faults == []


@pytest.fixture(scope="module")
def wide():
    """The claims with 24 more columns, a list of 120, and an id that looks like a formula."""
    record = result_of("claims")._record
    ranking = record.ranking.sort_values("in_rule", ascending=False, kind="stable", ignore_index=True)
    size = ranking["in_rule"].sum()
    ranking = pd.concat([ranking.iloc[np.arange(120) % size], ranking.iloc[size:]], ignore_index=True)
    places = np.arange(len(ranking))
    ranking = ranking.assign(rank=places + 1, id=[FORMULA, *(f"w{place}x" for place in places[1:])])
    ranking = ranking.assign(**{f"column:{name}": places + 1000.25 * (i + 1) for i, name in enumerate(EXTRA)})
    rule = record.summary.rule.model_copy(update={"size": 120})
    summary = record.summary.model_copy(update={"rule": rule, "objects": len(ranking)})
    return ranking, rendered(Result(replace(record, ranking=ranking, summary=summary)), "html").decode()


def column(page, place):
    return page.locator(f"#object-table .tabulator-cell[tabulator-field='cells.{place - 1}']").all_text_contents()


def copied(page):
    page.click("#copy")
    page.wait_for_function("document.getElementById('remark').textContent.startsWith('Copied')")
    return page.evaluate("navigator.clipboard.readText()").splitlines()


def test_the_table_sorts_searches_and_pages(visit):
    page, ranking = visit(html_of("genes")), result_of("genes").ranking
    ranking = ranking.sort_values("in_rule", ascending=False, kind="stable")
    assert column(page, 2) == ranking["id"][:25].tolist()
    page.get_by_role("button", name="Next Page").click()
    assert column(page, 2) == ranking["id"][25:50].tolist()

    for ascending in (True, False):
        page.get_by_role("button", name="log2 change").click()
        assert column(page, 2) == ranking.sort_values("log2_change", ascending=ascending)["id"][:25].tolist()
    page.get_by_role("button", name="symbol").press("Enter")
    assert column(page, 3)[:12] == [f"G{i}" for i in range(12)]

    page.fill("#search", "g39")
    assert column(page, 3) == ["G39", *(f"G{i}" for i in range(390, 400))]
    page.fill("#search", "G39, g7, G4000")
    assert (column(page, 3), page.text_content("#remark")) == (["G7", "G39"], "Not found: G4000.")
    page.fill("#search", "")
    page.evaluate("navigator.clipboard.writeText('o12\\r\\no3\\r\\n')")
    page.press("#search", "ControlOrMeta+v")
    assert column(page, 2) == ["o3", "o12"]
    page.fill("#search", f"{ranking['mean:a'].iloc[0]:.3f}")
    assert ranking["id"].iloc[0] in column(page, 2)
    page.fill("#search", "nothing like it")
    assert (column(page, 2), page.text_content("#status")) == ([], "No match")

    last = ranking["id"].iloc[-1]
    page.fill("#search", f"{last};")
    assert page.text_content("#object-table .why").startswith("Not scored: it has the same value")
    page.check("#listed-only")
    assert page.text_content("#remark").startswith(f"Found, but not on the list: {last}.")


def test_filters_select_what_is_copied_and_survive_back(visit):
    page, ranking = visit(html_of("genes")), result_of("genes").ranking
    link = page.locator("a[data-filter=best]").first
    size = int(link.text_content().split()[-1])
    link.click()
    assert size < ranking["in_rule"].sum()
    assert sorted(copied(page)) == sorted(ranking["id"][:size])

    page.click("#clear")
    page.check("#listed-only")
    page.get_by_label("Higher in").select_option("b")
    page.select_option("#range-column", label="Mean a")
    page.fill("#range-from", str(middle := ranking["mean:a"].median().round(1)))
    wanted = ranking["id"][(ranking["in_rule"] == 1) & (ranking["log2_change"] > 0) & (ranking["mean:a"] >= middle)]
    assert 0 < len(wanted) < 25
    assert copied(page) == wanted.tolist()

    page.goto("about:blank")
    page.go_back()
    page.wait_for_selector(".controls:not([hidden])")
    assert (page.is_checked("#listed-only"), page.input_value("#range-from")) == (True, str(middle))
    assert column(page, 2) == wanted.tolist()


def test_the_download_holds_all_filtered_rows_and_text_stays_text(visit, wide):
    ranking, html = wide
    page = visit(html)
    page.check("#listed-only")
    with page.expect_download() as download:
        page.click("#download")
    file = download.value.path()
    assert pd.read_csv(file)["Row"][0] == f"'{FORMULA}"
    saved = read_csv(file, ["Row", "Reason"])
    assert saved["Row"].tolist() == ranking["id"][:120].tolist()
    assert saved[EXTRA[-1]].tolist() == ranking[f"column:{EXTRA[-1]}"][:120].tolist()
    assert saved["Reason"].str.len().min() > 10


def test_a_line_selects_its_rows_and_marks_their_cells(visit):
    page, result = visit(html_of("two groups")), result_of("two groups")
    page.select_option("#line", "2")
    assert copied(page) == result.ranking["id"][result.ranking["terms"].str.contains("2")].tolist()
    titles, first = page.locator("#object-table .tabulator-col button").all_text_contents(), ".tabulator-row >> nth=0"
    marked = page.locator(first).locator(".met").evaluate_all("all => all.map(c => c.getAttribute('tabulator-field'))")
    sources = {f"column:{titles[int(field.removeprefix('cells.'))]}" for field in marked}
    assert sources >= {test["source"] for test in result.rule.terms[1]}


def test_one_field_takes_the_best_rows_and_a_short_file_says_what_was_searched(visit):
    page, ranking = visit(html_of("hunches")), result_of("hunches").ranking
    page.fill("#best", "50")
    assert page.text_content("#remark") == ""
    assert sorted(copied(page)) == sorted(ranking["id"][:50])
    page.click("#clear")
    page.select_option("#range-column", label="amount")
    page.fill("#range-from", "1000")
    assert "in this file were searched; ranking.csv has all 3,000" in page.text_content("#remark")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert "in this file were searched" in page.text_content("#on-paper")
    page.check("#listed-only")
    assert page.text_content("#remark") == ""


def test_a_row_opens_to_points_that_add_up_to_its_score(visit):
    page, row = visit(html_of("hunches")), result_of("hunches").ranking.iloc[0]
    page.locator("#object-table summary").first.press("Enter")
    page.wait_for_selector(".waterfall")
    steps = dict(
        zip(*(page.locator(f".waterfall {part}").all_text_contents() for part in ("b", "td:last-child")), strict=True)
    )
    assert float(steps["a round sum"]) == pytest.approx(row["points:round"], abs=0.006)
    assert float(steps.pop("Score")) == pytest.approx(row["score"], abs=0.03)
    assert sum(map(float, steps.values())) == pytest.approx(row["score"], abs=0.03)
    assert f"date {row['column:date']}" in page.locator(".waterfall small").all_text_contents()


def test_a_duplicate_shows_its_counterpart_as_a_link(visit):
    result = result_of("ledger")
    page, cited = visit(html_of("ledger")), result._record.details.cited
    listed = result.ranking[result.ranking["in_rule"] == 1]
    own = listed["id"][listed["points:duplicate"] > 0].iloc[0]
    page.fill("#search", f"{own};")
    page.locator("#object-table summary").first.click()
    page.wait_for_selector(".cited")
    assert page.locator(".cited a").all_text_contents() == [own, *cited[own]]
    page.locator(".cited a").nth(1).click()
    assert column(page, 2) == cited[own][:1]


def test_a_vendor_is_a_link_to_its_rows(visit):
    page, ranking = visit(html_of("ledger")), result_of("ledger").ranking
    link = page.locator("#money a").first
    link.click()
    own = ranking[(ranking["Vendor"] == link.text_content()) & (ranking["in_rule"] == 1)]
    assert column(page, 2)[: len(own)] == own["id"].tolist()
    assert set(column(page, 3)) == {link.text_content()}
    page.locator("#object-table summary").first.click()
    page.wait_for_selector(".waterfall")
    assert page.eval_on_selector(".tabulator-tableholder", "box => box.scrollHeight - box.clientHeight") <= 1


def test_variations_unfold(visit):
    page = visit(html_of("grid"))
    assert page.locator(".variation:visible").count() == 0
    page.locator(".fold input").press("Space")
    assert page.locator(".variation:visible").count() == 6


def test_a_browser_prints_the_whole_list_with_every_column(visit, wide):
    ranking, html = wide
    page, sizes = visit(html), []

    def note_size(text, matrix, text_matrix, font, size):
        if "w119x" in text:
            sizes.append(size * abs(text_matrix[0] * matrix[0]))

    sheets = [
        sheet.extract_text(visitor_text=note_size) for sheet in PdfReader(io.BytesIO(page.pdf(format="A4"))).pages
    ]
    assert "Keep in mind" in sheets[0]
    assert "Contents" in sheets[1]
    whole = " ".join(" ".join(sheets).split())
    assert "All 120 rows on the list are shown" in whole
    assert all(id in whole for id in ranking["id"][1:120])
    assert "w120x" not in whole
    assert all(name in whole for name in EXTRA)
    assert f"{ranking[f'column:{EXTRA[-1]}'][119]:,.0f}" in whole
    assert all("Rank" in text for text in sheets if any(id in text for id in ranking["id"][10:120]))
    assert min(sizes) >= 8

    page.fill("#range-to", "7")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert "All 7 rows that pass the filters (Rank to 7) are shown" in page.text_content("#on-paper")


def test_on_a_phone_the_ids_and_the_contents_stay_in_view(visit, wide):
    page = visit(wide[1], width=390)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    box = page.locator(".overflows:has(#object-table)")
    box.evaluate("box => { box.scrollIntoView(); box.querySelector('.tabulator-tableholder').scrollLeft = 900 }")
    for part in (".tabulator-cell[tabulator-field='cells.1']", "#object-table .why", "nav"):
        place = page.locator(part).first.bounding_box()
        assert 0 <= place["x"] < place["x"] + place["width"] <= 390
        assert 0 <= place["y"] < 800


def test_markup_stays_text_and_fits_a_narrow_screen(visit):
    page = visit(html_of("markup"), width=360)
    page.fill("#search", "&amp;o599")
    assert column(page, 2) == [f"{MARKUP}o599"]
    page.locator("#object-table summary").first.click()
    page.wait_for_selector(".waterfall")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.evaluate("window.broken") is None
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
