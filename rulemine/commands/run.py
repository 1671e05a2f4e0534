"""`rulemine run`."""

from pathlib import Path

from rulemine.commands.report import render, report_formats
from rulemine.execution import Progress, executor
from rulemine.notes import tell
from rulemine.pipeline import mine_job, read_job
from rulemine.report.terminal import summary_text
from rulemine.results.folder import ALWAYS_WRITTEN, SPEC_FILE, Destination, is_among
from rulemine.spec.files import load_spec
from rulemine.spec.paths import locate, written_paths


def run_spec(
    spec: Path,
    out: Path,
    formats: str,
    *,
    jobs: int | None,
    scheduler: str | None,
    force: bool,
    progress: Progress | None,
) -> str:
    wanted = report_formats(formats)
    stated, folder = load_spec(spec)
    destination = Destination(out, [spec, *(locate(folder, path) for path in written_paths(stated))], force)
    names = [*ALWAYS_WRITTEN, *(f"report.{suffix}" for suffix in wanted)]
    destination.check(name for name in names if name != SPEC_FILE or not is_among(out / name, [spec]))
    with executor(jobs, scheduler, progress) as workers:
        job = read_job(spec)
        if wanted:
            from rulemine.report.render import check_templates

            check_templates(job.spec, job.folder)
        result = mine_job(job, workers)
    if progress:
        progress("Writing the results", 0, 1)
    with destination.replacing() as staging:
        result.write(staging, destination)
        written = render(result, staging, wanted)
    tell(result.notes)
    return f"{summary_text(result)}\nResults: {out}" + "".join(f"\nReport: {out / name}" for name in written)
