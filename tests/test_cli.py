import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import jsonschema
import pandas as pd
import pytest

import rulemine
from rulemine.bundled import bundled
from tests import planted
from tests.planted import contents, result_of

SPECS = sorted(bundled("specs").glob("*.toml"))
GOOD = '[data]\nkind = "scores"\npath = "data.csv"\n'


@pytest.fixture
def here(tmp_path, monkeypatch):
    """A working folder with spec.toml, data.csv and an earlier result in out."""
    planted.scores().write(tmp_path)
    result_of("scores").save(tmp_path / "out")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_help_imports_nothing_heavy():
    ran = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "rulemine", "--help"], capture_output=True, text=True
    )
    imported = {line.split("|")[-1].strip().partition(".")[0] for line in ran.stderr.splitlines()}
    assert "Usage:" in ran.stdout
    assert "typer" in imported
    assert not imported & {"numpy", "pandas", "scipy", "numba", "sympy", "matplotlib", "pydantic", "jinja2", "rich"}


def test_version(cli):
    assert cli("--version").text == f"rulemine {rulemine.__version__}\n"


def test_results_go_to_standard_output_and_warnings_to_standard_error_on_any_terminal(here):
    Path("data.csv").write_text(Path("data.csv").read_text().replace("tool_", "töol_"), encoding="utf-8")
    Path("spec.toml").write_text(GOOD + "[null]\nsamples = 20\n")
    command = [sys.executable, "-m", "rulemine", "run", "spec.toml", "--out", "new", "--format", "none"]
    ran = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    summary = json.loads(Path("new/result.json").read_bytes())
    assert ran.returncode == 0
    assert ran.stdout.startswith(f"Verdict: {summary['verdict']}")
    assert summary["rule"]["text"] in ran.stdout
    printed = [f"Warning: {warning}".replace("ö", "\\xf6") for warning in summary["warnings"]]
    assert ran.stderr.splitlines() == printed != []


def test_quiet_prints_only_warnings(cli, here):
    outcome = cli("run", "spec.toml", "--out", "out", "--format", "none", "--quiet")
    assert outcome.text == ""
    assert outcome.warnings


def test_a_terminal_gets_a_progress_bar(cli, here, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    assert "Writing the results" in cli("run", "spec.toml", "--out", "out", "--format", "none").err


@pytest.mark.parametrize(
    ("spec", "named"),
    [
        ("[data", "spec.toml"),
        ("", "data"),
        ("version = 2\n" + GOOD, "version = 2"),
        (GOOD + "idd = 'id'", "idd"),
        (GOOD.replace("data.csv", "absent.csv"), "absent.csv"),
        (GOOD.replace("data.csv", "out"), "out"),
        (GOOD + "id = 'gene'", "gene"),
        (GOOD + "[rule]\nprecision = 90", "precision"),
        (GOOD + "[null]\nmethod = 'permutation'", "null.method"),
        (GOOD + "[null]\npath = 'absent.csv'", "absent.csv"),
        (GOOD + "[[scorers]]\nfamily = 'anova'", "scorers[1]"),
    ],
)
@pytest.mark.parametrize("command", [("run", "spec.toml", "--out", "out"), ("check", "spec.toml")])
def test_a_bad_spec_gets_one_message_and_leaves_earlier_results_whole(cli, here, command, spec, named):
    before = contents(here / "out")
    Path("spec.toml").write_text(spec)
    assert named in cli(*command).error
    assert contents(here / "out") == before


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("run absent.toml --out out", "absent.toml"),
        ("run data.csv --out out", "rulemine init"),
        ("run out --out out", "out"),
        ("run spec.toml --out out --format docx", "docx"),
        ("run spec.toml --out out --format none,pdf", "--format"),
        (f"run spec.toml --out {'x' * 300}", "Cannot write"),
        ("demo --out new --example iris", "'golub'"),
        ("init absent.csv", "absent.csv"),
        ("init data.csv --kind genes", "genes"),
        ("apply absent.json data.csv --out new.csv", "absent.json"),
        ("apply out/result.json data.csv --out new.csv", "result.json"),
        ("apply data.csv out/rule.json --out new.csv", "data.csv"),
        (f"apply {'x' * 300} data.csv --out new.csv", "too long"),
        ("apply out absent.csv --out new.csv", "absent.csv"),
        ("apply out data.csv --out data.csv", "overwrite"),
        ("apply out data.csv --out out/ranking.csv", "overwrite"),
        ("apply out data.csv --out out", "out"),
        ("apply out data.csv --out .", "not an ordinary file"),
        ("apply out data.csv --out data.csv/new.csv", "Cannot write"),
        ("explain out nobody", "nobody"),
        ("explain absent o1", "absent"),
        ("explain data.csv o1", "data.csv"),
        (f"explain {'x' * 300} o1", "too long"),
        ("evaluate out data.csv", "positive"),
        ("report .", "result.json"),
        ("report out --format none", "nothing to render"),
    ],
    ids=lambda text: text[:45],
)
def test_bad_arguments_get_one_message_and_change_nothing(cli, here, line, named):
    before = contents(here), contents(here / "out")
    assert named in cli(*line.split()).error
    assert (contents(here), contents(here / "out")) == before


@pytest.mark.parametrize("line", ["run spec.toml", "run spec.toml --out out --jobs 0", "walk", "plan --alpha x"])
def test_a_misused_command_shows_its_usage(cli, line):
    outcome = cli(*line.split())
    assert (outcome.status, outcome.out) == (2, "")
    assert outcome.err.startswith("Usage:")


def test_running_out_of_memory_is_one_message(cli, here, monkeypatch):
    monkeypatch.setattr("rulemine.commands.run.read_job", lambda spec: bytearray(2**60))
    assert "Out of memory" in cli("run", "spec.toml", "--out", "out").error


@pytest.mark.parametrize("spec", SPECS, ids=lambda path: path.stem)
def test_every_bundled_spec_runs_and_gives_a_rule(cli, tmp_path, spec):
    assert "Rule: " in cli("run", spec, "--out", tmp_path, "--format", "none").text
    ranking = pd.read_csv(tmp_path / "ranking.csv")
    if path := tomllib.loads(spec.read_text())["data"].get("path"):
        data = spec.parent / path
    else:  # a rule from several files takes one table, with a column for each
        data = (
            ranking.set_index("id").filter(regex="^column:").rename(columns=lambda name: name.removeprefix("column:"))
        )
    assert planted.members(rulemine.Rule.load(tmp_path).apply(data)) == planted.members(ranking)


def test_demo_writes_a_spec_that_runs_and_keeps_the_users_edits(cli, tmp_path):
    demo = ("demo", "--example", "golub_scores", "--out", tmp_path, "--format", "none")
    assert cli(*demo).text == cli(*demo).text
    spec = tmp_path / "golub_scores.toml"
    spec.write_text(edited := spec.read_text() + "[rule]\nprecision = 0.95\n")
    assert "would be overwritten" in cli(*demo).error
    assert spec.read_text() == edited


def test_the_schema_accepts_real_specs_and_refuses_slips(cli, tmp_path):
    schema = json.loads(cli("schema").text)
    jsonschema.Draft202012Validator.check_schema(schema)
    validator, specs = jsonschema.Draft202012Validator(schema), list(SPECS)
    for name in planted.KINDS:
        result_of(name).save(tmp_path / name)
        specs.append(tmp_path / name / "spec.resolved.toml")
    for spec in specs:
        validator.validate(tomllib.loads(spec.read_text()))
    assert validator.is_valid(tomllib.loads(GOOD + "[[scorers]]\nfamily = 'mine'\ndepth = 3"))
    for slip in ["idd = 1", "[[scorers]]\nfamily = 'knn'\ndistance = [2, 7]", "[[scorers]]\nfamily = 'sam'\nk = 1"]:
        assert not validator.is_valid(tomllib.loads(GOOD + slip))
