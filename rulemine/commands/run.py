"""`rulemine run`."""

from pathlib import Path

from rulemine.commands.messages import warn
from rulemine.commands.report import render, report_formats
from rulemine.errors import RulemineError
from rulemine.execution import Progress, executor
from rulemine.pipeline import read_job, run
from rulemine.report.terminal import summary_text
from rulemine.results.folder import check_writable, files_of_run, replacing
from rulemine.spec.files import locate


def run_spec(
    spec: Path, out: Path, formats: str, *, jobs: int | None, scheduler: str | None, progress: Progress | None
) -> str:
    wanted = report_formats(formats)
    check_writable(out)
    with executor(jobs, scheduler, progress) as workers:
        job = read_job(spec)
        for name in job.dataset.inputs:
            if (path := locate(job.folder, name).resolve()).parent == out.resolve() and path.name in files_of_run(out):
                raise RulemineError(f"--out {out} would overwrite the input {name}. Choose another folder.")
        if wanted:
            from rulemine.report.render import check_templates

            check_templates(job.spec, job.folder)
        result = run(job, workers)
    if progress:
        progress("Writing the results", 0, 1)
    with replacing(out) as staging:
        result.write(staging, out)
        written = render(result, staging, wanted)
    warn(result.notes)
    return f"{summary_text(result)}\nResults: {out}" + "".join(f"\nReport: {out / name}" for name in written)
