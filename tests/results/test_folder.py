"""Whatever stops a run, the folder holds one whole run and the user's own files."""

import resource
import shutil
import subprocess
import sys

import pytest

from rulemine import Result, RulemineError
from rulemine.results.folder import Destination
from tests import planted
from tests.planted import contents, result_of

# Forks a writer for n = 0, 1, 2 and so on, and kills it at its n-th operation on the folder, until one gets through.
KILL_AT_EVERY_STEP = """
import itertools, os, shutil, signal, sys
from rulemine import Result

new = Result.load("new")
for step in itertools.count():
    folder = shutil.copytree("old", f"killed-{step:03}")
    if os.fork() == 0:
        seen = itertools.count()
        def kill(event, arguments):
            if arguments and folder in str(arguments[0]) and next(seen) == step:
                os.kill(os.getpid(), signal.SIGKILL)
        sys.addaudithook(kill)
        new.save(folder)
        os._exit(0)
    if not os.WIFSIGNALED(os.wait()[1]):
        break
"""
KILL_A_RUN = """
import os, signal, sys
from rulemine.cli import main

def kill(event, arguments):
    if event == "open" and "writing" in str(arguments[0]) and str(arguments[0]).endswith("rule.json"):
        os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(kill)
main()
"""


@pytest.fixture
def old(tmp_path):
    """An earlier run with rule.sql and reports, beside a file of the user's."""
    destination = Destination(tmp_path / "old")
    with destination.replacing() as staging:
        result_of("scores")._record.write(staging, destination)
        for name in ("report.html", "report.pdf"):
            (staging / name).write_text("earlier")
    (tmp_path / "old/notes.txt").write_text("earlier")
    return tmp_path / "old"


@pytest.fixture
def run(cli, tmp_path):
    return lambda out, *more: cli("run", planted.noise().write(tmp_path), "--out", out, "--format", "none", *more)


def names(folder):
    return sorted(path.name for path in folder.iterdir() if path.name != ".rulemine-lock")


def test_a_new_run_leaves_no_stale_file_and_touches_no_other(old, run):
    (old / "plots").mkdir()
    assert "no_signal" in run(old).text
    ours = ["details.json", "ranking.csv", "result.json", "rule.json", "scorers.csv", "spec.resolved.toml"]
    assert names(old) == sorted(
        [*ours, "queue.csv", "ranker.json", "history.json.gz", ".rulemine-files.json", "notes.txt", "plots"]
    )
    assert (old / "notes.txt").read_text() == "earlier"


@pytest.mark.parametrize("name", ["queue.csv", "ranking.csv", "result.json"])
def test_a_file_of_the_users_with_one_of_our_names_is_not_overwritten(tmp_path, run, name):
    (tmp_path / name).write_text("mine")
    assert name in run(tmp_path).error
    assert (tmp_path / name).read_text() == "mine"


def test_a_run_does_not_overwrite_its_own_input(cli, old):
    before, spec = contents(old), old.parent / "again.toml"
    spec.write_text('[data]\nkind = "scores"\npath = "old/ranking.csv"\ncolumns = ["scorer:*"]\n')
    assert "ranking.csv" in cli("run", spec, "--out", old, "--format", "none").error
    assert contents(old) == before


@pytest.mark.parametrize("out", ["notes.txt", "notes.txt/below"])
def test_a_file_is_no_folder_for_results(old, run, out):
    assert "not a folder" in run(old / out).error


def test_a_writer_killed_at_any_step_never_mixes_two_runs(tmp_path, old):
    planted.noise().mine().save(tmp_path / "new")
    before, after = contents(old), contents(tmp_path / "new") | {"notes.txt": b"earlier"}
    subprocess.run([sys.executable, "-c", KILL_AT_EVERY_STEP], cwd=tmp_path, check=True)
    outcomes = []
    for folder in sorted(tmp_path.glob("killed-*")):
        found = contents(folder)
        assert found.items() <= before.items() or found.items() <= after.items()
        assert found in (before, after) or "result.json" not in found
        outcomes.append(Result.load(folder).verdict == "no_signal")
        assert contents(folder) == (after if outcomes[-1] else before)
    assert outcomes == sorted(outcomes)
    assert min(outcomes.count(False), outcomes.count(True)) >= 10


def test_a_run_killed_while_it_writes_leaves_the_earlier_one_whole(tmp_path, old, run):
    before, arguments = contents(old), ["run", planted.noise().write(tmp_path), "--out", old, "--format", "none"]
    assert subprocess.run([sys.executable, "-c", KILL_A_RUN, *arguments], check=False).returncode == -9
    Result.load(old)
    assert contents(old) == before
    assert list(old.glob(".*/ranking.csv"))
    assert run(old).status == 0
    assert not list(old.glob(".rulemine-writ*"))


def test_a_full_disk_leaves_the_earlier_run_whole(old):
    result, before, listed = result_of("genes"), contents(old), names(old)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, limits[1]))
    try:
        with pytest.raises(RulemineError, match=f"Cannot write to {old}: File too large"):
            result.save(old)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (contents(old), names(old)) == (before, listed)


@pytest.mark.parametrize("command", ["run", "report"])
def test_a_failing_pdf_leaves_the_earlier_run_whole(cli, old, run, monkeypatch, command):
    class BrokenWeasyPrint:
        def __getattr__(self, name):
            raise AttributeError("no fonts")

    monkeypatch.setitem(sys.modules, "weasyprint", BrokenWeasyPrint())
    before, listed = contents(old), names(old)
    assert "PDF" in (run(old, "--format", "html,pdf") if command == "run" else cli("report", old)).error
    assert (contents(old), names(old)) == (before, listed)


def test_an_interrupt_leaves_the_earlier_run_whole(old, run, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("os.fsync", interrupt)
    before, listed = contents(old), names(old)
    assert run(old).status == 130
    assert (contents(old), names(old)) == (before, listed)


def test_a_result_folder_can_be_moved(cli, old, tmp_path):
    moved = shutil.move(old, tmp_path / "elsewhere")
    assert "Rank " in cli("explain", moved, "o1").text
