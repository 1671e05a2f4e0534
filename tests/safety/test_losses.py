"""No command destroys a file that it did not write, or that somebody has changed since."""

import subprocess
import sys
import threading
import time

import openpyxl
import pandas as pd
import pytest

import rulemine
from tests import planted
from tests.planted import contents, result_of

KILL_A_REVIEW = """
import os, signal, sys
from rulemine.cli import main

def kill(event, arguments):
    if event == "os.rename" and str(arguments[1]).endswith("sheet.csv"):
        os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(kill)
main()
"""


@pytest.fixture
def out(tmp_path):
    planted.claims().write(tmp_path)
    result_of("claims").save(tmp_path / "out")
    return tmp_path / "out"


@pytest.fixture
def run_again(cli, out):
    spec = planted.noise().write(out.parent / "noise")
    return lambda *more: cli("run", spec, "--out", out, "--format", "none", *more)


@pytest.fixture
def apply(cli, out):
    return lambda target, *more: cli("apply", out, out.parent / "data.csv", "--out", out.parent / target, *more)


@pytest.mark.parametrize("name", ["spec.toml", "sheet.xlsx", "sheet.csv", "ledger.csv", "annotated.csv"])
def test_apply_keeps_a_file_that_is_not_plainly_its_own(cli, out, apply, name):
    path = out.parent / name
    if name.startswith("sheet"):
        assert cli("review", out, "--out", path).text
    elif name == "ledger.csv":
        path.write_text("id,amount\na,1\n")
    elif name == "annotated.csv":
        assert apply(name).text
        pd.read_csv(path).assign(checked_by="me").to_csv(path, index=False)
    before = path.read_bytes()
    assert "overwritten" in apply(name).error
    assert path.read_bytes() == before
    assert apply(name, "--force").text
    assert path.read_bytes() != before


@pytest.mark.parametrize("name", ["flags.csv", "flags.xlsx"])
def test_apply_replaces_its_own_output(apply, name):
    assert apply(name, "--scores").text
    assert apply(name).text


def test_apply_writes_a_workbook_under_that_name_with_reasons_and_the_rows_own_cells(out, apply):
    assert apply("flags.xlsx").text
    header, *rows = openpyxl.load_workbook(out.parent / "flags.xlsx").active.values
    found, data = pd.DataFrame(rows, columns=header), planted.claims().frame
    assert list(header) == ["id", "in_rule", "terms", "reason", "positive", "note", *data.columns[1:], "key"]
    assert planted.members(found) == planted.members(result_of("claims").ranking)
    assert found["reason"].notna().all()
    assert found["speed"].tolist() == data["speed"][data.iloc[:, 0].isin(found["id"])].tolist()


@pytest.mark.parametrize("name", ["data.csv", "out/rule.json", "out/report.html"])
def test_not_even_force_overwrites_an_input_of_apply(apply, name):
    assert "an input or a file of the run" in apply(name, "--force").error


@pytest.mark.parametrize("name", ["report.pdf", "rule.sql"])
def test_a_file_of_the_users_outlives_a_run_that_does_not_write_it(out, run_again, name):
    (out / name).write_text("signed")
    assert "no_signal" in run_again().text
    assert (out / name).read_text() == "signed"


@pytest.mark.parametrize("name", ["ranking.csv", "rule.json", "spec.resolved.toml"])
def test_an_edited_file_is_replaced_only_by_force(out, run_again, name):
    with (out / name).open("a") as file:
        file.write("\n")
    before = contents(out)
    assert name in run_again().error
    with pytest.raises(rulemine.RulemineError, match=name):
        result_of("scores").save(out)
    assert contents(out) == before
    result_of("scores").save(out, force=True)
    assert rulemine.Result.load(out).summary["kind"] == "scores"


def test_report_keeps_an_edited_report(cli, out):
    (out / "report.html").write_text("annotated")
    assert "report.html" in cli("report", out, "--format", "html").error
    assert cli("report", out, "--format", "html", "--force").text
    assert cli("report", out, "--format", "html").text


@pytest.mark.parametrize("force", [False, True])
def test_verdicts_kept_under_a_results_name_are_never_written_to(out, force):
    (out / "queue.csv").write_text("id,positive\nc1,yes\nc700,no\n")
    result = planted.claims().changed(review={"files": [out / "queue.csv"]}).mine()
    with pytest.raises(rulemine.RulemineError, match=r"the input 'queue\.csv'"):
        result.save(out, force=force)
    assert (out / "queue.csv").read_text().startswith("id,positive")


def test_a_second_writer_waits_for_the_first(out, monkeypatch):
    first_is_writing, events, write_csv = threading.Event(), [], rulemine.results.record.write_csv

    def slowly(table, path):
        events.append(threading.current_thread().name)
        if not first_is_writing.is_set():
            first_is_writing.set()
            time.sleep(0.5)
        write_csv(table, path)

    first, second = result_of("genes"), result_of("scores")
    monkeypatch.setattr(rulemine.results.record, "write_csv", slowly)
    thread = threading.Thread(target=first.save, args=[out], name="first")
    thread.start()
    first_is_writing.wait()
    second.save(out)
    thread.join()
    assert events == sorted(events, key=lambda name: name != "first")
    assert rulemine.Result.load(out).summary == second.summary


def test_a_worksheet_is_whole_or_absent(cli, out):
    sheet = out.parent / "sheet.csv"
    assert subprocess.run([sys.executable, "-c", KILL_A_REVIEW, "review", out, "--out", sheet]).returncode == -9
    assert not sheet.exists()
    assert cli("review", out, "--out", sheet).text


def test_init_never_overwrites(cli, out):
    assert "overwritten" in cli("init", out.parent / "data.csv", "--out", out.parent / "spec.toml").error
