"""The memory that a job will need, the memory that there is, and the refusal when they do not fit."""

import sys

import psutil

from rulemine.container import Container
from rulemine.errors import RulemineError
from rulemine.inference.classes import samples_and_rows
from rulemine.results.outcome import Job

_COLUMN_TESTS = 8  # bytes for each drawn cell, while a null is fitted
_CODE = 60e6  # compiled kernels, and libraries that are imported late


def check_memory(job: Job, jobs: int) -> None:
    """Refuse a job that would run out of memory."""
    (available, source), needed = memory_available(), memory_needed(job, jobs)
    if needed <= available:
        return
    fewer_jobs = f"--jobs (now {jobs}), " if memory_needed(job, 1) < 0.9 * needed else ""
    raise RulemineError(
        f"This job needs about {needed / 1e9:.1f} GB more memory, and {source} leaves {available / 1e9:.1f} GB. "
        f"Reduce {fewer_jobs}the scorers ({len(job.pool):,}), the rows ({job.view.size:,}), the columns "
        f"({len(job.view.names):,}) or null.samples ({job.null.count:,})."
    )


def memory_needed(job: Job, jobs: int) -> float:
    """Bytes at the peak, beyond the data that is already read. The factors are bytes per cell, as measured."""
    null, objects, features, scorers = job.null, job.view.size, len(job.view.names), len(job.pool)
    surveyed = min(objects, null.survey_rows or objects)
    per_job = surveyed * (12 * scorers + 16 * features) + 24 * scorers**2
    survey = min(jobs, null.count) * per_job + 450 * null.count * scorers
    samples, rows = samples_and_rows(null, objects)
    kept = min(scorers, 24) if null.exact and job.spec.selection.method == "calibrated" else scorers
    ranking = objects * (500 + 24 * kept + 12 * features) + 12 * samples * rows * null.fits
    return (
        _CODE
        + 4 * scorers * objects
        + max(survey, ranking, _COLUMN_TESTS * features * min(null.drawn_rows or 0, null.count * objects * 10))
    )


def memory_available() -> tuple[float, str]:
    """The bytes that this process can still take, and the tightest limit on them."""
    own = psutil.Process().memory_info()
    room = [(psutil.virtual_memory().available + psutil.swap_memory().free, "this machine")]
    room += [(free, "the container's limit") for free in Container().free_memory()]
    if sys.platform != "win32":
        import resource

        if (limit := resource.getrlimit(resource.RLIMIT_AS)[0]) != resource.RLIM_INFINITY:
            room.append((limit - own.vms, "the limit on address space (ulimit -v)"))
    available, source = min(room)
    return max(available, 0), source
