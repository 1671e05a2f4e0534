"""The commands, specs and links that the docs show."""

import re
import shlex
import tomllib
from pathlib import Path

import pytest

import rulemine
from rulemine.spec.files import load_spec

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", sorted(ROOT.glob("docs/tutorial-*.md")), ids=lambda page: page.stem)
def test_a_tutorial_runs_as_written(page, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, text in blocks(page):
        if language == "python":
            exec(text, names)
        if language == "toml":
            Path(text.split()[1]).write_text(text, encoding="utf-8")
        for line in text.splitlines() if language == "sh" else []:
            command, _, target = line.partition(" > ")
            program, *arguments = shlex.split(command)
            if program == "cd":
                monkeypatch.chdir(*arguments)
                continue
            output = cli(*arguments).text
            if target:
                Path(target).write_text(output, encoding="utf-8")
            assert "Verdict: no_signal" not in output or "first" in arguments
    assert Path("results/report.html").exists()


def test_the_readmes_spec_gives_the_readmes_rule(monkeypatch):
    monkeypatch.chdir(ROOT)
    (_, spec), (_, rule), *_ = blocks(ROOT / "README.md")
    assert rulemine.mine(tomllib.loads(spec)).rule.text == rule.strip()


def test_every_spec_in_the_docs_is_valid():
    specs = [tomllib.loads(text) for page in PAGES for language, text in blocks(page) if language == "toml"]
    specs = [spec for spec in specs if "project" not in spec]
    assert len(specs) > 8
    for spec in specs:
        load_spec({"data": {"kind": "table", "path": "data.csv"}} | spec)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
