"""Time and peak memory, beside peers. Linux only; samr needs `apt install r-cran-samr`."""

import sys
import tomllib
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import tomli_w
from threadpoolctl import threadpool_limits

from benchmarks.simulate import genes
from benchmarks.timing import by_stage, fastest, process, run, run_jobs, table, written
from rulemine.stats.bitsets import pack, pair_counts, top_cuts
from rulemine.stats.overlap import overlap_grid

SAMR = """
suppressMessages(library(samr))
folder <- commandArgs(TRUE)[1]
sheet <- read.csv(file.path(folder, "samples.csv"))
x <- as.matrix(read.csv(file.path(folder, "data.csv"), row.names = 1, check.names = FALSE))[, sheet$sample]
input <- list(x = x, y = as.integer(factor(sheet$condition)), logged2 = TRUE)
table <- samr.compute.delta.table(samr(input, resp.type = "Two class unpaired", nperms = 100))
"""


def against_samr(folder: Path, data: Path | None) -> str:
    if data is None:
        return "not measured: it needs --data"
    real = (data / "conditions" / "hgu95_latin").absolute()
    files = {"kind": "conditions", "path": str(real / "data.csv"), "samples": str(real / "samples.csv")}
    (folder / "spec.toml").write_text(tomli_w.dumps({"data": files}))
    (folder / "samr.R").write_text(SAMR)
    ours, theirs = run(folder / "spec.toml", 3), process("Rscript", folder / "samr.R", real, repeats=3)
    by_stage("hgu95_latin", folder / "spec.toml")
    return f"{ours.seconds:.1f} s against samr's {theirs.seconds:.1f} s (target: faster)"


def against_product(*_: Any) -> str:
    scores = np.random.default_rng(0).normal(size=(100, 20_000)).astype(np.float32)
    cuts = top_cuts(scores, overlap_grid(20_000))
    masks = [scores >= cut[:, None] for cut in cuts.T]
    bitsets, sets = list(map(pack, masks)), [mask.astype(np.float32) for mask in masks]
    with threadpool_limits(1):
        ours, theirs = (
            fastest(lambda: [pair_counts(b) for b in bitsets], 9),
            fastest(lambda: [s @ s.T for s in sets], 9),
        )
    return f"{1000 * ours:.2f} ms, {theirs / ours:.0f} times faster than a matrix product (target: 20)"


def against_pyod(folder: Path, _: Any) -> str:
    spec = written(table(10_000), folder)
    ours = run(spec, 3)
    theirs = process(sys.executable, "-m", "benchmarks.processes", "pyod", folder / "data.csv", repeats=3)
    by_stage("A table of 10,000 x 20", spec)
    return f"{ours.seconds:.1f} s, {ours.seconds / theirs.seconds:.2f} times PyOD's {theirs.seconds:.1f} s (target: 2)"


def tenfold(folder: Path, _: Any) -> str:
    ratios = []
    for name, make in {"genes": lambda n: genes(10, objects=n), "rows": table}.items():
        small, large = (by_stage(f"{n:,} {name}", written(make(n), folder)) for n in (20_000, 200_000))
        time_ratio, memory_ratio = large.seconds / small.seconds, large.gigabytes / small.gigabytes
        ratios.append(f"{name}: {time_ratio:.1f} times the time and {memory_ratio:.1f} times the memory")
    return f"{'; '.join(ratios)} (targets: 12 and 10)"


def against(peer: str, spec: Path, given: Path) -> str:
    ours, theirs = run(spec, 2), process(sys.executable, "-m", "benchmarks.processes", peer, given, repeats=2)
    memory = by_stage(peer, spec).gigabytes
    return f"{ours.seconds:.1f} s in {memory:.1f} GB, {ours.seconds / theirs.seconds:.1f} times {theirs.seconds:.1f} s"


def million_rows(folder: Path, _: Any) -> str:
    spec = written(table(1_000_000), folder)
    return f"{against('forest', spec, folder / 'data.csv')} (targets: 2 GB, 3 times)"


def million_hunches(folder: Path, data: Path | None) -> str:
    """The journal's rows drawn again, with 125 times the vendors and most amounts moved."""
    if data is None:
        return "not measured: it needs --data"
    rng, rows = np.random.default_rng(0), 1_000_000
    journal = pd.read_csv(data / "ledgers/journal/data.csv.gz").sample(rows, replace=True, random_state=0)
    journal["id"], journal["vendor"] = np.arange(rows), journal["vendor"] + rng.integers(125, size=rows).astype(str)
    journal["amount"] = (journal["amount"] * np.where(rng.random(rows) < 0.9, rng.lognormal(0, 0.1, rows), 1)).round(2)
    journal.to_csv(folder / "data.csv", index=False)
    spec = tomllib.loads((data / "hunches/journal.toml").read_text(encoding="utf-8"))
    (folder / "spec.toml").write_text(tomli_w.dumps(spec | {"data": spec["data"] | {"path": "data.csv"}}))
    return f"{against('surprises', folder / 'spec.toml', folder / 'spec.toml')} (target: 2 times)"


def first_run(folder: Path, _: Any) -> str:
    empty_cache = ["env", f"NUMBA_CACHE_DIR={folder / 'cache'}"]
    command = [*empty_cache, sys.executable, "-m", "rulemine", "demo", "--out", folder / "demo", "--format", "none"]
    first, second = process(*command).seconds, process(*command).seconds
    return f"{first:.1f} s with no kernel compiled, {first / second:.1f} times the second run (target: 2)"


def help_text(*_: Any) -> str:
    return f"{process(sys.executable, '-m', 'rulemine', '--help', repeats=5).seconds:.2f} s (target: 0.3 s)"


if __name__ == "__main__":
    run_jobs(
        __doc__,
        [against_samr, against_product, against_pyod, tenfold, million_rows, million_hunches, first_run, help_text],
    )
