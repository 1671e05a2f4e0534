"""Jobs that are too large are refused before they start."""

import subprocess
import sys
import tracemalloc
from types import SimpleNamespace

import pytest

from benchmarks import simulate
from rulemine import RulemineError, memory
from rulemine.container import Container
from rulemine.execution import executor
from rulemine.limits import MAX_COLUMNS, MAX_ROWS
from rulemine.pipeline import mine_job, read_job
from tests import planted

# Runs each spec with 1 GB of address space to spare and 30 s of processor time in all.
UNDER_CAPS = """
import resource, sys, psutil
import rulemine.commands.run
from rulemine.cli import main

resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 10**9,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
for spec in sys.argv[1:]:
    sys.argv[1:] = ["run", spec, "--out", "out", "--format", "none", "--jobs", "2"]
    try:
        main()
    except SystemExit as stop:
        print(stop.code)
"""


def randoms(count):
    return [{"family": "random", "draw": list(range(1, count + 1))}]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a limit on address space")
def test_each_limit_is_a_refusal_under_a_cap_on_memory_and_time(tmp_path):
    every = list(range(1, 201))
    endless = {
        "family": "knn",
        "neighbors": every,
        "trim": [n / 400 for n in every],
        "features": {"random": 0.5, "count": 5000},
    }
    scores, wide = planted.scores(), ",".join(f"c{i}" for i in range(MAX_COLUMNS + 1))
    varied = {"family": "expression", "score": "speed * {a} + {b}", "a": every, "b": every[:20]}
    lengthy = {"family": "expression", "score": "speed + " * 100_000 + "1"}
    jobs = {
        "4,000 expressions; the limit is 500": (planted.claims().changed(scorers=[varied]), None),
        "at least": (planted.claims().changed(scorers=[varied | {"b": every}]), None),
        "characters; the limit is 10,000": (planted.claims().changed(scorers=[lengthy]), None),
        "the limit is 5,000. Shorten the lists": (planted.claims().changed(scorers=[endless]), None),
        "null.samples": (scores.changed(null={"samples": 10**9}), None),
        f"columns; the limit is {MAX_COLUMNS:,}": (scores, f"id,{wide}\n" + f"r{',1' * (MAX_COLUMNS + 1)}\n" * 20),
        f"rows; the limit is {MAX_ROWS:,}": (scores, "id,a\n" + "r,1\n" * (MAX_ROWS + 10_000)),
        "(ulimit -v) leaves": (scores.changed(scorers=randoms(5000), null={"samples": 10_000}), None),
    }
    specs = [case.write(tmp_path / str(number)) for number, (case, _) in enumerate(jobs.values())]
    for spec, (_, data) in zip(specs, jobs.values(), strict=True):
        if data:
            spec.with_name("data.csv").write_text(data)
    ran = subprocess.run([sys.executable, "-c", UNDER_CAPS, *specs], cwd=tmp_path, capture_output=True, text=True)
    assert ran.stdout.split() == ["2"] * len(jobs), ran.stderr
    for expected, message in zip(jobs, ran.stderr.splitlines(), strict=True):
        assert expected in message
    assert not (tmp_path / "out").exists()


def test_a_container_limit_refuses_mine_and_check_and_names_what_to_reduce(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(Container, "free_memory", lambda _: [2**60, 1])
    monkeypatch.setattr("rulemine.execution.Executor.map", None)  # no work may start
    case = planted.scores().changed(scorers=randoms(2000))
    with pytest.raises(
        RulemineError, match=r"container's limit.*--jobs \(now 4\), the scorers \(2,000\), the rows \(600\)"
    ):
        case.mine(jobs=4)
    assert "Reduce the scorers" in cli("check", case.write(tmp_path), "--jobs", 1).error


def test_a_machine_without_enough_memory_refuses(monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=10**6))
    monkeypatch.setattr("psutil.swap_memory", lambda: SimpleNamespace(free=0))
    with pytest.raises(RulemineError, match="this machine leaves"):
        planted.noise().mine()


@pytest.mark.parametrize("shape", ["many rows", "many scorers", "many columns"])
def test_the_estimate_is_within_a_factor_of_three_of_the_peak(shape):
    made, scorers = {
        "many rows": lambda: (simulate.genes(objects=20_000), []),
        "many scorers": lambda: (simulate.genes(3, objects=200), randoms(400)),
        "many columns": lambda: (simulate.planted_table(rows=2000), [{"family": "centroid"}]),
    }[shape]()
    job = read_job(
        {"data": made.data, "scorers": scorers, "null": {"samples": 5}, "rule": {"resamples": 0}}, made.frame
    )
    with executor(1) as workers:
        mine_job(job, workers)  # so that compiling is not measured
        tracemalloc.start()
        try:
            mine_job(job, workers)
            peak = tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()
    assert 1 / 3 < (memory.memory_needed(job, 1) - memory._CODE) / peak < 3
