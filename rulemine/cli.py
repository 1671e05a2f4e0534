"""Arguments in, text out. Each command imports what it needs, so that `--help` is instant."""

import atexit
import gc
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from time import perf_counter
from typing import Annotated

import typer
from typer import Argument, Option

from rulemine.errors import RulemineError, printable
from rulemine.version import __version__

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)

SpecFile = Annotated[Path, Argument(metavar="SPEC", help="The TOML spec.")]
ResultFolder = Annotated[Path, Argument(metavar="DIR", help="The folder of a finished run.")]
DataFile = Annotated[Path, Argument(metavar="DATA", help="A data file.")]
OutFolder = Annotated[Path, Option(metavar="DIR", help="The folder for the results.")]
Formats = Annotated[str, Option("--format", help="html, pdf, html,pdf or none.")]
Jobs = Annotated[int | None, Option(min=1, help="Threads; by default one per core.")]
Quiet = Annotated[bool, Option("--quiet", help="Print only warnings and errors.")]
Force = Annotated[bool, Option("--force", help="Replace a file that you made or edited; never an input.")]


def _show(text: object) -> None:
    print(printable(str(text)))


def _print_version(asked: bool) -> None:
    if asked:
        print(f"rulemine {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[bool, Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    """Find a class of interest in unlabelled data and describe it by a short rule."""


@app.command()
def run(
    spec: SpecFile,
    out: OutFolder,
    formats: Formats = "html,pdf",
    jobs: Jobs = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="A Dask scheduler for the null samples.")] = None,
    quiet: Quiet = False,
    force: Force = False,
) -> None:
    """Run a spec, and write the results and reports."""
    from rulemine.commands.run import run_spec

    with _progress_bar(shown=not quiet and sys.stderr.isatty()) as progress:
        summary = run_spec(spec, out, formats, jobs=jobs, scheduler=scheduler, force=force, progress=progress)
    if not quiet:
        _show(summary)


@app.command()
def demo(
    out: OutFolder,
    example: Annotated[str, Option(help="Such as golub, treatment, cell_types, studies or payments.")] = "golub",
    formats: Formats = "html,pdf",
    jobs: Jobs = None,
    quiet: Quiet = False,
    force: Force = False,
) -> None:
    """Write a real example with its spec, and run it."""
    from rulemine.commands.demo import write_example

    run(write_example(example, out, force=force), out, formats, jobs, None, quiet, force)


@app.command()
def init(
    data: Annotated[
        list[Path], Argument(metavar="DATA...", help="A data file; a table's files; or each study's results.")
    ],
    kind: Annotated[str | None, Option(help="conditions, table or scores.")] = None,
    samples: Annotated[Path | None, Option(metavar="SHEET", help="An experiment's sample sheet.")] = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="Write a new file, with paths relative to it.")] = None,
) -> None:
    """Print a commented spec from a look at the data."""
    from rulemine.commands.init.starter import starter_spec
    from rulemine.results.folder import writing_file

    content = printable(starter_spec(data, kind, samples, out.parent if out else Path())).encode()
    if out is None:
        sys.stdout.buffer.write(content)  # TOML is UTF-8 whatever the terminal is
        return
    with writing_file(out) as staged:
        staged.write_bytes(content)


@app.command()
def check(spec: SpecFile, jobs: Jobs = None) -> None:
    """Validate a spec and its data; show what was read, the pool and the expected time."""
    started = perf_counter()
    from rulemine.commands.check import check_spec

    _show(check_spec(spec, jobs, started))


@app.command()
def apply(
    rule: Annotated[Path, Argument(metavar="RULE", help="A rule.json.")],
    data: DataFile,
    out: Annotated[Path, Option(metavar="FILE", help="The .csv or .xlsx file to write.")],
    scores: Annotated[bool, Option("--scores", help="Add score, rank and reason, on the run's scale.")] = False,
    exit_code: Annotated[bool, Option("--exit-code", help="Exit with 1 if there is a new finding.")] = False,
    remember: Annotated[bool, Option("--remember", help="Keep the rows, to compare later ones with.")] = False,
    reviewed: Annotated[
        list[Path] | None, Option(metavar="FILE", help="A filled workbook, whose rows are no news. Repeatable.")
    ] = None,
    force: Force = False,
) -> None:
    """Apply a saved rule to new rows."""
    from rulemine.commands.apply import apply_rule

    found = apply_rule(rule, data, out, scores=scores, force=force, remember=remember, reviewed=reviewed or ())
    _show(found.text)
    if exit_code and found.rows:
        raise typer.Exit(1)


@app.command()
def sql(
    rule: Annotated[Path, Argument(metavar="RULE", help="A rule.json.")],
    dialect: Annotated[str, Option(help="sqlite, duckdb, postgres, mysql, tsql, bigquery, snowflake or spark.")],
    table: Annotated[str, Option(help="What the table is called, for a rule that needs a whole query.")] = "data",
) -> None:
    """Print a saved rule as a condition for one database."""
    from rulemine.commands.sql import sql_text

    _show(sql_text(rule, dialect, table))


@app.command()
def review(
    folder: ResultFolder,
    out: Annotated[Path, Option(metavar="FILE", help="The .xlsx or .csv file to write.")],
    size: Annotated[int, Option(min=1, help="How many objects.")] = 25,
    random: Annotated[bool, Option("--random", help="Draw at random from the list, to measure its precision.")] = False,
) -> None:
    """Write the next objects to review as a worksheet."""
    from rulemine.commands.review import write_next

    _show(write_next(folder, out, size, random))


@app.command()
def compare(first: ResultFolder, second: ResultFolder) -> None:
    """Show what entered and left the list between two runs, and what else changed."""
    from rulemine.api import Result

    _show(Result.load(first).compare(Result.load(second)))


@app.command(context_settings={"ignore_unknown_options": True})  # an id may start with a dash
def explain(folder: ResultFolder, name: Annotated[str, Argument(metavar="ID", help="An object's id.")]) -> None:
    """Say why an object is in the rule or not."""
    from rulemine.commands.explain import explain
    from rulemine.results.record import Record

    _show(explain(Record.load(folder), name))


@app.command()
def evaluate(
    folder: ResultFolder, truth: Annotated[Path, Argument(metavar="TRUTH", help="Columns id and positive.")]
) -> None:
    """Judge a finished run against labels known afterwards."""
    from rulemine.commands.evaluate import evaluate
    from rulemine.results.record import Record
    from rulemine.review.labels import load_truth

    _show(evaluate(Record.load(folder), load_truth(truth)))


@app.command()
def report(folder: ResultFolder, formats: Formats = "html,pdf", force: Force = False) -> None:
    """Render the reports again from the saved results."""
    from rulemine.commands.report import render_again

    _show(render_again(folder, formats, force=force))


@app.command()
def plan(
    alpha: Annotated[float, Option(help="Negatives per positive.")],
    eps_x: Annotated[
        float, Option("--eps-x", "--epsilon-x", help="The share of negatives that one scorer lets through.")
    ],
    eps_y: Annotated[float, Option("--eps-y", "--epsilon-y", help="The share of positives that one scorer misses.")],
    precision: Annotated[float, Option(help="The target precision.")] = 0.9,
    recall: Annotated[float, Option(help="The target recall.")] = 0.9,
    objects: Annotated[int, Option(min=2, max=100_000, help="The number of objects, for the overlap curve.")] = 1000,
) -> None:
    """The theory alone: the order k and the number of conjunctions N that the targets need."""
    from rulemine.commands.plan import plan_text

    _show(plan_text(alpha, eps_x, eps_y, precision, recall, objects))


@app.command()
def schema() -> None:
    """Print the JSON Schema of the spec, for editors."""
    from rulemine.commands.schema import spec_schema

    _show(spec_schema())


@contextmanager
def _progress_bar(*, shown: bool) -> Iterator[Callable[[str, int, int], None] | None]:
    if not shown:
        yield None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Reading the data", total=None)
        yield lambda stage, done, total: bar.update(task, description=stage, completed=done, total=total)


def main() -> None:
    # Searching the imported libraries for garbage, as they load and at exit, would add a sixth to a short run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    if not sys.stdout.isatty():  # what goes into a file is UTF-8, like all our files
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    warnings.formatwarning = lambda message, *_: f"Warning: {printable(str(message))}\n"
    try:
        app()
    except (RulemineError, MemoryError) as error:
        reason = error if isinstance(error, RulemineError) else "Out of memory. Use fewer scorers, rows or --jobs."
        print(f"Error: {reason}", file=sys.stderr)
        sys.exit(2)
