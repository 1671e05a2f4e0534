"""What the commands do between their arguments and their text. Warnings go through the `warnings` module."""

import json
import os
import tomllib
import warnings
from pathlib import Path
from time import perf_counter

import psutil

from rulemine.bundled import bundled
from rulemine.commands.forecast import expected_seconds
from rulemine.data.dataset import Table
from rulemine.errors import RulemineError, listing
from rulemine.execution import Progress, default_jobs, executor
from rulemine.io.reading import locate
from rulemine.io.spreadsheet import write_csv
from rulemine.kinds.schema import scorers_schema
from rulemine.memory import check_memory, memory_needed
from rulemine.pipeline import read_job, run
from rulemine.report.terminal import summary_text
from rulemine.results.folder import FILES, check_writable, finish, replacing, replacing_file
from rulemine.results.record import Result, write_files
from rulemine.results.rule import Rule
from rulemine.spec.files import json_schema


def run_spec(
    spec: Path, out: Path, formats: str, *, jobs: int | None, scheduler: str | None, progress: Progress | None
) -> str:
    wanted = _formats(formats)
    check_writable(out)
    with executor(jobs, scheduler, progress) as workers:
        job = read_job(spec)
        for name in job.dataset.inputs:
            if (path := locate(job.folder, name).resolve()).parent == out.resolve() and path.name in FILES:
                raise RulemineError(f"--out {out} would overwrite the input {name}. Choose another folder.")
        if wanted:
            from rulemine.report.render import check_templates

            check_templates(job.spec, job.folder)
        result = run(job, workers)
    if progress:
        progress("Writing the results", 0, 1)
    with replacing(out) as staging:
        write_files(result, staging, out)
        written = _render(result, staging, wanted)
    _warn(result.summary["warnings"])
    return f"{summary_text(result)}\nResults: {out}" + "".join(f"\nReport: {out / name}" for name in written)


def render_again(folder: Path, formats: str) -> str:
    wanted, result = _formats(formats), Result.load(folder)
    if not wanted:
        raise RulemineError("--format none leaves nothing to render. Give html, pdf or html,pdf.")
    with replacing(folder, names=()) as staging:
        written = _render(result, staging, wanted)
    return "\n".join(f"Report: {folder / name}" for name in written)


def write_example(name: str, out: Path) -> Path:
    """Copy an example's spec and data into `out`, and return the spec's path. A file that was edited is kept."""
    specs = {path.stem: path for path in sorted(bundled("specs").glob("*.toml"))}
    if name not in specs:
        raise RulemineError(f"There is no example '{name}'; there are {listing(specs)}.")
    text = specs[name].read_text(encoding="utf-8")
    source = bundled("examples") / Path(tomllib.loads(text)["data"]["path"]).parent.name
    files = {out / "data" / file.name: file.read_bytes() for file in source.iterdir()}
    files[out / specs[name].name] = text.replace(f"../examples/{source.name}/", "data/").encode()
    check_writable(out)
    for path, content in files.items():
        if path.exists() and (not path.is_file() or path.read_bytes() != content):
            raise RulemineError(
                f"{path} differs from the example's file and would be overwritten. Choose another folder."
            )
    for path, content in files.items():
        with replacing_file(path) as staged:
            staged.write_bytes(content)
    return out / specs[name].name


def check_spec(spec: Path, jobs: int | None, started: float) -> str:
    job, jobs = read_job(spec), jobs or default_jobs()
    starting = perf_counter() - started
    check_memory(job.spec, job.setup, job.pool, jobs)
    dataset, body = job.dataset, job.dataset.body
    lines = [f"{spec} is valid: {len(dataset.ids):,} objects of kind {job.spec.data.kind}.", "", "Read"]
    lines += [f"  {label}: {text}" for label, text in dataset.understood.items()]
    if isinstance(body, Table):
        lines += [f"  column {c.name}: {c.type}{f' ({listing(c.levels, 5)})' * bool(c.levels)}" for c in body.columns]
    sections = {"Left out": dataset.left_out, "Preparation": job.setup.steps, "Null": [job.setup.null.description]}
    for title, items in (sections | {f"Pool of {len(job.pool):,} scorers": [s.name for s in job.pool]}).items():
        lines += ["", title, *(f"  {item}" for item in items)] if items else []
    memory = psutil.Process().memory_info().rss + memory_needed(job.spec, job.setup, job.pool, jobs)
    seconds = expected_seconds(job, jobs, starting)
    lines += ["", f"Expected time: about {seconds:.0f} s with --jobs {jobs}, without the reports"]
    _warn([*dataset.warnings, *job.setup.warnings, *job.setup.null.warnings])
    return "\n".join([*lines, f"Expected memory: about {memory / 1e9:.1f} GB"])


def apply_rule(rule: Path, data: Path, out: Path) -> str:
    folder = rule if os.path.isdir(rule) else rule.parent
    if os.path.realpath(out) in map(os.path.realpath, [rule, data, *(folder / name for name in FILES)]):
        raise RulemineError(f"--out {out} would overwrite an input or a file of the run. Choose another file.")
    finish(folder)
    table = Rule.load(rule).apply(data)
    with replacing_file(out) as staged:
        write_csv(table, staged)
    return f"{table['in_rule'].sum():,} of {len(table):,} rows meet the rule.\nResults: {out}"


def spec_schema() -> str:
    schema = json_schema()
    schema["$defs"]["ScorerSpec"] |= scorers_schema()
    return json.dumps(schema, indent=2)


def _formats(text: str) -> list[str]:
    formats = [part.strip().lower() for part in text.split(",")]
    if formats != ["none"] and not set(formats) <= {"html", "pdf"}:
        raise RulemineError(f"--format must be html, pdf, html,pdf or none, not '{text}'.")
    return [] if formats == ["none"] else formats


def _render(result: Result, staging: Path, formats: list[str]) -> list[str]:
    if not formats:
        return []
    from rulemine.report.render import write_reports  # matplotlib is slow to import

    return write_reports(result, staging, formats)


def _warn(messages: list[str]) -> None:
    for message in messages:
        warnings.warn(message, stacklevel=2)
