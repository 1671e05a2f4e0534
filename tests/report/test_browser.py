import shutil

import pytest

from tests.report.pages import MARKUP, html_of, missing, result_of


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        missing("Chromium", "sudo apt install chromium")
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        missing("Playwright", "pip install playwright")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser, tmp_path):
    """Open a report offline. The test fails if the page logs anything or asks for another file."""
    context, faults, file = browser.new_context(offline=True), [], tmp_path / "report.html"

    def opened(name, width=1280):
        file.write_text(html_of(name), encoding="utf-8")
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda r: r.url == file.as_uri() or r.url.startswith("data:") or faults.append(r.url))
        page.goto(file.as_uri())
        return page

    yield opened
    context.close()
    assert faults == []


def column(page, place):
    return page.locator(f"#object-table td:nth-child({place})").all_text_contents()


def test_the_table_sorts_searches_and_pages(visit):
    page, ranking = visit("genes"), result_of("genes").ranking
    ranking = ranking.sort_values("in_rule", ascending=False, kind="stable")
    assert column(page, 2) == ranking["id"][:25].tolist()
    page.click("#next")
    assert column(page, 2) == ranking["id"][25:50].tolist()

    for ascending in (True, False):
        page.get_by_role("button", name="log2 change").click()
        assert column(page, 2) == ranking.sort_values("log2_change", ascending=ascending)["id"][:25].tolist()
    page.get_by_role("button", name="symbol").click()
    assert column(page, 3)[:12] == [f"G{i}" for i in range(12)]

    page.fill("#search", "g39")
    assert column(page, 3) == ["G39", *(f"G{i}" for i in range(390, 400))]
    page.fill("#search", "nothing like it")
    assert (column(page, 2), page.text_content("#status")) == ([], "No match")
    page.fill("#search", "")
    page.check("#listed-only")
    assert page.text_content("#status") == f"1 to 25 of {ranking['in_rule'].sum()}"


def test_markup_in_the_table_stays_text(visit):
    page = visit("markup")
    page.fill("#search", "&amp;o599")
    assert column(page, 2) == [f"{MARKUP}o599"]
    assert page.evaluate("window.broken") is None


@pytest.mark.parametrize("name", ["genes", "markup", "noise"])
def test_a_narrow_screen_shows_every_figure_without_scrolling_sideways(visit, name):
    page = visit(name, width=360)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
