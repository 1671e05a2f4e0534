"""How long a job will take on this machine, from a rehearsal: the real pipeline on fewer rows and null samples."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import cycle, islice
from math import prod
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
from numba.core.event import TimingListener, install_listener

from rulemine.execution import Executor, Task, default_jobs, executor
from rulemine.inference.classes import samples_and_rows
from rulemine.io.spreadsheet import write_csv
from rulemine.kinds.hunches import HunchNull
from rulemine.nulls.survey import STAGE
from rulemine.pipeline import mine_job
from rulemine.results.outcome import Job

_ROWS = (2_000, 10_000)  # rehearsed, for the largest pools and for ordinary ones
_SCORES = 500_000  # rows times scorers in a rehearsal, which keeps it to a few seconds
_TASKS = 3  # of each stage: one to warm up, and two to time
_PASSES = 3  # of one stage. A null is refitted about so often in a run, but never settles on repeated samples
_LOADING_SECONDS = 0.7  # for the kernels that were compiled earlier
_GROWTH = 0.8  # the rest grows as this power of the rows, because a part of it is done on samples
_THREAD_GAIN = 0.5  # of each further thread, relative to the first


@dataclass
class Rehearsal:
    """Does the first tasks of each stage, repeats their results for the others, and keeps the account."""

    tasks: int | None = _TASKS
    compiling: TimingListener = field(default_factory=TimingListener)
    spent: float = 0.0
    stages: dict[str, float] = field(default_factory=lambda: defaultdict(float))  # seconds in full, on one thread
    passes: Counter[str] = field(default_factory=Counter)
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
        self.passes[stage] += done == 1
        self.stages[stage] += self._each * (self.passes[stage] <= _PASSES)


def expected_seconds(job: Job, jobs: int, starting: float = 0.0) -> float:
    """The time of a run without reports, given the seconds that `starting` up and reading the job took."""
    supplied = job.spec.null.path is not None  # such samples have a size of their own, and are rehearsed in full
    small = job if supplied else _fewer_rows(job, int(np.clip(_SCORES // len(job.pool), *_ROWS)))
    rehearsal = Rehearsal(None if supplied else _TASKS)
    with executor(1), install_listener("numba:compiler_lock", rehearsal.compiling):
        start = rehearsal.clock()
        ranking = mine_job(small, Executor(rehearsal.results, progress=rehearsal.progress)).ranking
        serial = rehearsal.clock() - start - rehearsal.spent
    start, written = perf_counter(), ranking.head(_ROWS[0])
    write_csv(written, Path(os.devnull))
    writing = (perf_counter() - start) * job.setup.view.size / len(written)

    growth = (job.setup.view.size / small.setup.view.size) ** _GROWTH
    survey = rehearsal.stages.pop(STAGE, 0) * _surveyed(job) / _surveyed(small)
    drawn = prod(samples_and_rows(job.null, job.view.size)) / prod(samples_and_rows(small.null, small.view.size))
    threads = 1 + _THREAD_GAIN * (min(jobs, default_jobs()) - 1)
    parallel = (survey + drawn * sum(rehearsal.stages.values())) / threads
    return starting + _LOADING_SECONDS + growth * serial + parallel + writing


def _surveyed(job: Job) -> int:
    return min(job.view.size, job.null.survey_rows or job.view.size)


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
    setup = job.kind.set_up(job.spec, dataset, job.folder)
    if isinstance(job.null, HunchNull) and job.view.computed:
        computed = job.view.computed.take(rows)
        null = HunchNull.around(setup.null, job.null.hunches, computed.cells, job.spec.seed)
        setup = replace(setup, view=replace(setup.view, computed=computed), null=null, resample=None)
    return replace(job, dataset=dataset, setup=setup, verdicts=None)
