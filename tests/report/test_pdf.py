import base64
import io
import re
import sys
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

from PIL import Image
from pypdf import PdfReader

from rulemine import Result, mine
from rulemine.bundled import bundled
from rulemine.report.pdf import INSTALL_PANGO, to_pdf
from tests.report.pages import need_pango, page_of, pdf_of, rendered, result_of


def squeezed(text):
    return "".join(text.replace("ﬁ", "fi").replace("ﬀ", "ff").replace("ﬂ", "fl").split())


def test_the_summary_fills_one_sheet_and_the_pages_are_numbered():
    texts, page = [squeezed(page.extract_text()) for page in pdf_of("claims").pages], page_of("claims")
    for part in (page.one("h1"), page.one(".headline"), page.one(".cautions").all("li")[-1]):
        assert squeezed(part.text) in texts[0]
    assert texts[1].startswith("Contents")
    assert all(f"Page{place}of{len(texts)}" in text for place, text in enumerate(texts, 1))


def test_bookmarks_lead_to_the_parts_of_the_html():
    pdf, page = pdf_of("claims"), page_of("claims")
    marks = [mark for mark in pdf.outline if not isinstance(mark, list)]
    headings = [heading.text for heading in page.all("h1") + page.all("h2")]
    assert [mark.title for mark in marks] == [own for own in headings if own != "The rule, line by line"]
    for mark in marks:
        assert squeezed(mark.title) in squeezed(pdf.pages[pdf.get_destination_page_number(mark)].extract_text())


def test_the_pdf_prints_the_whole_list_and_says_so():
    ranking, text = (
        result_of("claims").ranking,
        squeezed("".join(page.extract_text() for page in pdf_of("claims").pages)),
    )
    listed = ranking[ranking["in_rule"] == 1]
    assert squeezed(f"The whole list is shown: {len(listed)} rows") in text
    assert all(f"{row.rank}{row.id}" in text for row in listed.itertuples())


def test_a_long_summary_shrinks_until_it_fits():
    need_pango()

    def html(scale, summary_only):
        block = f"<div style='height: {60 * scale}mm; break-inside: avoid'>text</div>"
        return "<style>@page { size: 100mm; margin: 0 } body { margin: 0 }</style>" + 2 * block

    assert len(PdfReader(io.BytesIO(to_pdf(html))).pages) == 1


def test_nothing_is_loaded_from_disk_or_network(tmp_path):
    need_pango()
    picture, style, requests = tmp_path / "picture.png", tmp_path / "style.css", []
    Image.new("RGB", (7, 7)).save(picture)
    style.write_text("body::after { content: 'FROM DISK' }")

    class Recorder(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Recorder) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        html = (
            f'<link rel="stylesheet" href="{style.as_uri()}"><link rel="attachment" href="{style.as_uri()}">'
            f'<img src="{picture.as_uri()}"><img src="http://127.0.0.1:{server.server_port}/logo.png">own text'
        )
        inline = f'<img src="data:image/png;base64,{base64.b64encode(picture.read_bytes()).decode()}">'
        pdf = PdfReader(io.BytesIO(to_pdf(lambda **_: html + inline)))
        server.shutdown()
    assert pdf.pages[0].extract_text().strip() == "own text"
    assert (len(pdf.pages[0].images), dict(pdf.attachments), requests) == (1, {}, [])


def test_without_pango_the_html_is_written_with_one_message(cli, tmp_path, monkeypatch):
    (tmp_path / "weasyprint.py").write_text("print('a banner'); raise OSError('cannot load library libpango')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "weasyprint", raising=False)
    result_of("noise").save(out := tmp_path / "out")
    outcome = cli("report", out, "--format", "pdf")
    [message] = [text for text in outcome.warnings if "deprecated" not in text]
    assert INSTALL_PANGO in message
    assert outcome.text == f"Report: {out / 'report.html'}\n"
    assert [file.name for file in out.glob("report.*")] == ["report.html"]


def test_the_demo_is_short_and_keeps_its_ids_whole():
    need_pango()
    record = mine(bundled("specs") / "golub.toml")._record
    ids = [f"YAL{place:03}C-A_W-{place % 7}B" for place in range(len(record.ranking))]
    pdf = PdfReader(io.BytesIO(rendered(Result(replace(record, ranking=record.ranking.assign(id=ids))), "pdf")))
    text = "\n".join(page.extract_text() for page in pdf.pages)
    assert len(pdf.pages) <= 8
    assert text.count("YAL") == len(re.findall(r"YAL\d{3}C-A_W-\dB", text.replace("Y AL", "YAL"))) > 50
    assert "Meets line" not in text
    assert "further columns" not in text
