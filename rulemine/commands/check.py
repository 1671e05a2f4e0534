"""`rulemine check`."""

from pathlib import Path
from time import perf_counter

import numpy as np
import psutil

from rulemine.commands.forecast import expected_seconds
from rulemine.data.dataset import Table
from rulemine.errors import listing
from rulemine.execution import default_jobs
from rulemine.memory import check_memory, memory_needed
from rulemine.notes import tell
from rulemine.pipeline import read_job
from rulemine.results.outcome import Job
from rulemine.results.reasons import cited_cells
from rulemine.scorers.expression import Hunch

_SHOWN_ROWS = 3


def check_spec(spec: Path, jobs: int | None, started: float) -> str:
    job, jobs = read_job(spec), jobs or default_jobs()
    starting = perf_counter() - started
    check_memory(job, jobs)
    dataset, null = job.dataset, job.null
    lines = [f"{spec} is valid: {len(dataset.ids):,} objects of kind {job.spec.data.kind}.", "", "Read"]
    lines += [f"  {label}: {text}" for label, text in dataset.understood.items()]
    for column in dataset.body.columns if isinstance(dataset.body, Table) else ():
        levels = f" ({listing(column.levels, 5)})" if column.levels else ""
        lines.append(f"  column {column.name}: {column.type}{levels}")
    sections = {
        "Left out": dataset.left_out,
        "Preparation": job.setup.steps,
        "Null": [null.description],
        "Hunches": _hunches(job),
        f"Pool of {len(job.pool):,} scorers": [scorer.name for scorer in job.pool],
    }
    for title, items in sections.items():
        if items:
            lines += ["", title, *(f"  {item}" for item in items)]
    memory = psutil.Process().memory_info().rss + memory_needed(job, jobs)
    seconds = expected_seconds(job, jobs, starting)
    lines += ["", f"Expected time: about {seconds:.0f} s with --jobs {jobs}, without the reports"]
    tell(job.notes)
    return "\n".join([*lines, f"Expected memory: about {memory / 1e9:.1f} GB"])


def _hunches(job: Job) -> list[str]:
    """For each one, how often it fires, its gaps, and the rows that it puts first."""
    lines, cells = [], cited_cells(job.pool, job.view)
    for scorer in job.pool:
        if not isinstance(scorer.family, Hunch) or scorer.opposite:
            continue
        assert job.view.computed is not None
        values, flag = scorer.score(job.view), scorer.family.text in job.view.computed.flags
        known = np.flatnonzero(values > 0 if flag else ~np.isnan(values))
        if flag or not len(known):
            spread = f"true for {len(known):,} ({len(known) / len(values):.1%})"
        else:
            spread = "from {:.4g} to {:.4g}, median {:.4g}".format(*np.quantile(values[known], [0, 1, 0.5]))
        lines.append(f"{scorer.name}: {spread}; {np.isnan(values).sum():,} gaps")
        for row in known[np.argsort(-values[known], kind="stable")[:_SHOWN_ROWS]].tolist():
            value = "" if flag else f" gives {values[row]:.4g}"
            lines.append(f"  {job.dataset.ids[row]}: {', '.join(cells[f'scorer:{scorer.name}'](row))}{value}")
    return lines
