"""Results of every kind and verdict, and their reports as the tests read them."""

import base64
import gzip
import io
import json
import os
import re
import tempfile
import tomllib
from dataclasses import dataclass, field, replace
from functools import cache
from html.parser import HTMLParser
from pathlib import Path

import pandas as pd
import pytest
from pypdf import PdfReader

from benchmarks import simulate
from rulemine import Result, mine
from rulemine.bundled import bundled
from rulemine.report.pdf import INSTALL_PANGO
from rulemine.report.render import write_reports
from rulemine.results.summary import Summary
from tests import planted

MARKUP = '</script><img src="x.png" onerror="window.broken=1">{{ 7*7 }}$\\frac{$&amp;'


def missing(tool: str, command: str) -> None:
    reason = f"{tool} is not installed: {command}"
    (pytest.fail if os.environ.get("RULEMINE_REQUIRE_TOOLS") else pytest.skip)(reason)


def need_pango() -> None:
    try:
        import weasyprint  # noqa: F401
    except OSError:
        missing("Pango", INSTALL_PANGO)


@dataclass
class Element:
    tag: str
    attributes: dict[str, str | None] = field(default_factory=dict)
    children: list["Element | str"] = field(default_factory=list)

    def all(self, name: str) -> list["Element"]:
        """The descendants that match `tag`, `.class`, `#id` or `*`."""
        found = []
        for child in self.children:
            if isinstance(child, Element):
                classes = (child.attributes.get("class") or "").split()
                own = {"*", child.tag, f"#{child.attributes.get('id')}", *(f".{c}" for c in classes)}
                if name in own:
                    found.append(child)
                found += child.all(name)
        return found

    def one(self, name: str) -> "Element":
        [element] = self.all(name)
        return element

    @property
    def raw(self) -> str:
        return "".join(child if isinstance(child, str) else child.raw for child in self.children)

    @property
    def text(self) -> str:
        return " ".join(self.raw.split())

    @property
    def rows(self) -> list[list[str]]:
        return [cells for row in self.all("tr") if (cells := [cell.text for cell in row.all("td")])]


class _Parser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.open = [Element("")]

    def handle_starttag(self, tag, attrs):
        self.open[-1].children.append(element := Element(tag, dict(attrs)))
        if tag not in ("meta", "link", "img", "input", "wbr"):
            self.open.append(element)

    def handle_endtag(self, tag):
        assert self.open.pop().tag == tag

    def handle_data(self, data):
        self.open[-1].children.append(data)


def parse(html: str) -> Element:
    parser = _Parser()
    parser.feed(html)
    return parser.open[0]


def rendered(result: Result, form: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        [name] = write_reports(result._record, Path(folder), [form])
        return Path(folder, name).read_bytes()


def with_report(result: Result, **keys: object) -> Result:
    """As if the spec's [report] had these keys."""
    spec = result._record.spec
    return Result(replace(result._record, spec=spec.model_copy(update={"report": spec.report.model_copy(update=keys)})))


def with_summary(result: Result, **keys: object) -> Result:
    """As if result.json had these keys."""
    return Result(replace(result._record, summary=Summary.model_validate(result.summary | keys)))


def _marked_up() -> Result:
    case = planted.scores()
    frame = case.frame.assign(id=MARKUP + case.frame["id"], note="\x01" + MARKUP + "w" * 150)
    frame = frame.rename(columns={f"tool_{i}": f"{MARKUP}{i}" for i in (1, 2, 3)})
    report = {"author": MARKUP, "notes": MARKUP, "noun": ["<i>one", "<i>many"]}
    return replace(case, frame=frame).changed(title=MARKUP, data={"annotations": ["note"]}, report=report).mine()


def _doses() -> Result:
    """Five conditions of counts."""
    frame = planted.genes().frame.drop(columns="symbol").dropna().set_index("id")
    frame = (2**frame).round().astype(int)
    conditions = {f"dose {i}": list(frame.columns[2 * i : 2 * i + 2]) for i in range(5)}
    data = {"kind": "conditions", "id": "id", "conditions": conditions, "values": "counts"}
    scorers = [{"family": "anova"}, {"family": "sam"}]
    return planted.Case(frame.reset_index(), {"data": data, "scorers": scorers, "null": {"samples": 20}}).mine()


def _of_ranking() -> Result:
    """A table's result relabelled, since no small table is sure to fall between a rule and no rule."""
    result = planted.result_of("claims")
    changes = {"verdict": "best_effort", "positives": dict.fromkeys(result.summary["positives"])}
    return with_summary(result, **changes, rule=result.summary["rule"] | {"basis": "ranking"})


def _noise_table() -> Result:
    """Every combination of values once, so that no group is more common than another."""
    frame = pd.MultiIndex.from_product([range(6), range(5), list("abcd")], names=list("xyz")).to_frame(False)
    return planted.Case(frame, {"data": {"kind": "table"}, "scorers": [{"family": "tail"}]}).mine()


def _expenses(**changes: object) -> Result:
    spec = tomllib.loads(bundled("specs").joinpath("expenses.toml").read_text())
    frame = pd.read_csv(bundled("examples") / "expenses" / "expenses.csv", dtype=str)
    del spec["data"]["path"]
    return planted.Case(frame, spec).changed(null={"samples": 20}, **changes).mine()


def reviewed(answers: list[str]) -> Result:
    """The expenses, with these verdicts on the first rows of their list. As a random sample, they leave it as it is."""
    ranking = result_of("hunches").ranking
    ids = ranking["id"][ranking["in_rule"] == 1].head(len(answers))
    with tempfile.TemporaryDirectory() as folder:
        sheet = Path(folder, "seen.csv")
        pd.DataFrame({"id": ids, "positive": answers[: len(ids)], "drawn": "random"}).to_csv(sheet, index=False)
        return _expenses(review={"files": [str(sheet)]})


_OWN = {
    "hunches": _expenses,
    "ledger": lambda: mine(bundled("specs") / "payments.toml"),
    "grid": lambda: (
        planted.genes().changed(scorers=[{"family": "relief", "distance": [0, 1, 2], "neighbors": [1, 3]}]).mine()
    ),
    "markup": _marked_up,
    "doses": _doses,
    "two groups": lambda: simulate.planted_table(rows=3000).mine(null={"samples": 20}),
    "of ranking": _of_ranking,
    "too strict": lambda: planted.genes().changed(rule={"precision": 0.999}, selection={"method": "paper"}).mine(),
    "noise": lambda: planted.noise().mine(),
    "noise table": _noise_table,
}


@cache
def result_of(name: str) -> Result:
    return _OWN[name]() if name in _OWN else planted.result_of(name)


@cache
def html_of(name: str) -> str:
    return rendered(result_of(name), "html").decode()


def page_of(name: str) -> Element:
    return parse(html_of(name))


@cache
def pdf_of(name: str) -> PdfReader:
    need_pango()
    return PdfReader(io.BytesIO(rendered(result_of(name), "pdf")))


def embedded(page: Element) -> pd.DataFrame:
    """The rows that the page holds for its script, by the columns' titles."""
    data, frames = json.loads(page.one("#object-data").raw), []
    for chunk in data["chunks"]:
        own = json.loads(gzip.decompress(base64.b64decode(chunk))) if isinstance(chunk, str) else chunk
        frame = pd.DataFrame(dict(zip([column["title"] for column in data["columns"]], own["cells"], strict=True)))
        frames.append(frame.assign(id=own["cells"][1], listed=frame.index < len(own["marks"])))
    return pd.concat(frames, ignore_index=True)


def counts(text: str) -> list[int]:
    return [int(found.replace(",", "")) for found in re.findall(r"\d[\d,]*", text)]
