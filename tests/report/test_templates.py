import pytest

from rulemine.errors import RulemineError
from rulemine.report.render import check_templates
from tests.report.pages import page_of, parse, rendered, result_of, with_report


def test_own_templates_override_ours_and_can_include_them(tmp_path):
    (tmp_path / "summary.html.j2").write_text('<p id="own">{{ author }}</p>{% include "rulemine/summary.html.j2" %}')
    (tmp_path / "custom.css").write_text(":root { --accent: teal }")
    result = with_report(result_of("noise"), templates=str(tmp_path), author="<Ann>")
    page = parse(rendered(result, "html").decode())
    assert page.one("#own").text == "<Ann>"
    assert page.one(".headline").text == page_of("noise").one(".headline").text
    assert page.one("#data").text == page_of("noise").one("#data").text
    assert page.all("style")[-1].text.endswith("--accent: teal }")


def test_the_report_keys_set_the_words():
    notes = "First line. " + "More. " * 100 + "The end."
    result = with_report(result_of("noise"), author="Ann", notes=notes, noun=["locus", "loci"])
    page = parse(rendered(result, "html").decode())
    assert "Among 100 loci" in page.one(".headline").text
    assert page.one(".byline").text.endswith("Ann")
    assert "First line." in page.one("#summary").text
    assert notes in page.one("#data").text


def test_a_faulty_template_is_refused_by_name_before_the_run(tmp_path):
    (tmp_path / "data.html.j2").write_text("fine\n{% if %}")
    with pytest.raises(RulemineError, match=r"'data\.html\.j2'.*line 2"):
        check_templates(with_report(result_of("noise"), templates=".")._record.spec, tmp_path)
    with pytest.raises(RulemineError, match="there is no folder 'absent'"):
        check_templates(with_report(result_of("noise"), templates="absent")._record.spec, tmp_path)


def test_a_template_that_names_an_unknown_value_gets_a_plain_error(tmp_path):
    (tmp_path / "report.html.j2").write_text("{{ titel }}")
    with pytest.raises(RulemineError, match="'titel' is undefined"):
        rendered(with_report(result_of("noise"), templates=str(tmp_path)), "html")
