"""How long a job will take on this machine, from a rehearsal: the real pipeline on fewer rows and null samples."""

import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import cycle, islice
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
from numba.core.event import TimingListener, install_listener

from rulemine.execution import Executor, Task, default_jobs, executor
from rulemine.io.spreadsheet import write_csv
from rulemine.pipeline import run
from rulemine.results.job import Job

SURVEY = "Scoring null samples"  # the stage whose work is proportional to the surveyed rows

_ROWS = (2_000, 10_000)  # rehearsed, for the largest pools and for ordinary ones
_SCORES = 500_000  # rows times scorers in a rehearsal, which keeps it to a few seconds
_TASKS = 3  # of each stage: one to warm up, and two to time
_LOADING_SECONDS = 0.7  # for the kernels that were compiled earlier
_GROWTH = 0.8  # the other stages grow as this power of the rows, because their null samples stop growing
_THREAD_GAIN = 0.5  # of each further thread, relative to the first


@dataclass
class Rehearsal:
    """Does the first tasks of each stage, repeats their results for the others, and keeps the account."""

    tasks: int | None = _TASKS
    compiling: TimingListener = field(default_factory=TimingListener)
    spent: float = 0.0
    stages: dict[str, float] = field(default_factory=lambda: defaultdict(float))  # seconds in full, on one thread
    _each: float = 0.0

    def clock(self) -> float:
        """It stands still while kernels compile, which happens once per install."""
        return perf_counter() - (self.compiling.duration if self.compiling.done else 0)

    def results(self, task: Task[Any], shared: Any, count: int) -> Iterator[Any]:
        results, marks = [], [self.clock()]
        for index in range(count)[: self.tasks]:
            results.append(task(shared, index))
            marks.append(self.clock())
        self.spent += marks[-1] - marks[0]
        self._each = float(np.diff(marks)[-2:].mean())  # the first task is slowed by cold caches
        return islice(cycle(results), count)

    def progress(self, stage: str, done: int, count: int) -> None:
        self.stages[stage] += self._each


def expected_seconds(job: Job, jobs: int, starting: float = 0.0) -> float:
    """The time of a run without reports, given the seconds that `starting` up and reading the job took."""
    supplied = job.spec.null.path is not None  # such samples have a size of their own, and are rehearsed in full
    small = job if supplied else _fewer_rows(job, int(np.clip(_SCORES // len(job.pool), *_ROWS)))
    rehearsal = Rehearsal(None if supplied else _TASKS)
    with executor(1), install_listener("numba:compiler_lock", rehearsal.compiling):
        start = rehearsal.clock()
        ranking = run(small, Executor(rehearsal.results, progress=rehearsal.progress)).ranking
        serial = rehearsal.clock() - start - rehearsal.spent
    start, written = perf_counter(), ranking.head(_ROWS[0])
    write_csv(written, Path(os.devnull))
    writing = (perf_counter() - start) * job.setup.view.size / len(written)

    growth = (job.setup.view.size / small.setup.view.size) ** _GROWTH
    survey = (
        rehearsal.stages.pop(SURVEY, 0)
        * job.setup.engine.surveyed(job.setup.view.size)
        / small.setup.engine.surveyed(small.setup.view.size)
    )
    threads = 1 + _THREAD_GAIN * (min(jobs, default_jobs()) - 1)
    parallel = (survey + growth * sum(rehearsal.stages.values())) / threads
    return starting + _LOADING_SECONDS + growth * serial + parallel + writing


def _fewer_rows(job: Job, count: int) -> Job:
    """The first rows, which are a random sample, and each column's extremes, so that none is empty or constant."""
    dataset, body = job.dataset, job.dataset.body
    if len(dataset.ids) <= count:
        return job
    rows = np.union1d(
        np.arange(count), [find(values) for values in body.content for find in (np.nanargmin, np.nanargmax)]
    )
    annotations = {name: text[rows] for name, text in dataset.annotations.items()}
    dataset = replace(dataset, ids=dataset.ids[rows], keys=None, annotations=annotations, body=body.take(rows))
    return replace(job, dataset=dataset, setup=job.kind.set_up(job.spec, dataset, job.folder))
