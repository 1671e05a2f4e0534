"""`rulemine check`."""

from pathlib import Path
from time import perf_counter

import psutil

from rulemine.commands.forecast import expected_seconds
from rulemine.data.dataset import Table
from rulemine.errors import listing
from rulemine.execution import default_jobs
from rulemine.memory import check_memory, memory_needed
from rulemine.notes import tell
from rulemine.pipeline import read_job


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
