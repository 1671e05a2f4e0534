"""A reader's round through the table in the browsers that Playwright cannot drive as Debian builds them."""

import shutil
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.report.pages import html_of, missing, result_of


def program(*names, install):
    return next(filter(None, map(shutil.which, names)), None) or missing(names[0], install)


def firefox(webdriver, _):
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr", "firefox", install="sudo apt install firefox-esr")
    options.add_argument("--headless")
    driver = program("geckodriver", install="micromamba install -c conda-forge geckodriver")
    return webdriver.Firefox(options, webdriver.FirefoxService(driver))


def webkit(webdriver, stack):
    driver = program("WebKitWebDriver", install="sudo apt install webkit2gtk-driver")
    screen = [program("Xvfb", install="sudo apt install xvfb"), "-displayfd", "1", "-nolisten", "tcp"]
    server = stack.enter_context(subprocess.Popen(screen, stdout=subprocess.PIPE, text=True))
    stack.callback(server.terminate)
    stack.enter_context(pytest.MonkeyPatch.context()).setenv("DISPLAY", f":{server.stdout.readline().strip()}")
    options = webdriver.WebKitGTKOptions()
    options.binary_location = str(next(Path("/usr/lib").glob("*/webkit2gtk-*/MiniBrowser")))
    options.add_argument("--automation")
    return webdriver.WebKitGTK(options, webdriver.WebKitGTKService(driver))


@pytest.mark.parametrize("start", [firefox, webkit])
def test_a_reader_searches_filters_sorts_and_opens_a_row(start, tmp_path, monkeypatch):
    try:
        from selenium import webdriver
        from selenium.webdriver.support.wait import WebDriverWait
    except ImportError:
        missing("Selenium", "pip install selenium")
    monkeypatch.setattr("rulemine.report.objects._PLAIN_BYTES", 0)  # so that the browser must unpack the rows
    (file := tmp_path / "report.html").write_text(html_of.__wrapped__("hunches"), encoding="utf-8")
    ranking = result_of("hunches").ranking
    with ExitStack() as stack:
        browser = stack.enter_context(start(webdriver, stack))
        browser.get(file.as_uri())

        def one(selector):
            return WebDriverWait(browser, 60).until(lambda _: browser.find_element("css selector", selector))

        def ids():
            cells = browser.find_elements("css selector", ".tabulator-cell[tabulator-field='cells.1']")
            return [cell.get_attribute("textContent") for cell in cells]

        one(".controls:not([hidden])")
        assert ids() == ranking["id"][ranking["in_rule"] == 1][:25].tolist()
        one("#best").send_keys("7")
        one(".tabulator-col[tabulator-field='cells.0'] button").send_keys(" ")
        one(".tabulator-col[tabulator-field='cells.0'] button").send_keys(" ")
        assert ids() == ranking["id"][:7].tolist()[::-1]
        one("#search").send_keys(f"{ranking['id'][2]};")
        assert ids() == [ranking["id"][2]]
        one("#object-table summary").send_keys(" ")
        total = one(".waterfall tr:last-child td:last-child").get_attribute("textContent")
        assert float(total) == pytest.approx(ranking["score"][2], abs=0.03)
        assert browser.execute_script("return document.documentElement.scrollWidth <= innerWidth")
