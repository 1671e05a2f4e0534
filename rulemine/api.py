"""`mine`, and the result that it returns."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import pandas as pd

from rulemine.errors import warn
from rulemine.execution import executor
from rulemine.pipeline import mine_job, read_job
from rulemine.report.notebook import notebook_html
from rulemine.results.compare import Comparison, compare
from rulemine.results.folder import Destination
from rulemine.results.record import Record
from rulemine.results.rule import Rule
from rulemine.results.scoring import score_rows
from rulemine.results.sheets import write_worksheet
from rulemine.results.worksheet import draw_worksheet
from rulemine.spec.files import SpecSource


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """A finished run. Get one from `mine` or `Result.load`; a notebook shows it as a summary.

    Example:
        >>> result = rulemine.Result.load("results")
        >>> result.ranking.query("in_rule == 1")["id"]
    """

    _record: Record

    @cached_property
    def summary(self) -> dict[str, Any]:
        """What result.json holds, the warnings included."""
        return self._record.summary.content()

    @property
    def ranking(self) -> pd.DataFrame:
        """What ranking.csv holds: every object, best first."""
        return self._record.ranking

    @property
    def scorers(self) -> pd.DataFrame:
        """What scorers.csv holds: every scorer of the pool, with its weight."""
        return self._record.scorers

    @property
    def verdict(self) -> str:
        """`targets_met`, `best_effort` or `no_signal`."""
        return self._record.summary.verdict

    @property
    def rule(self) -> Rule | None:
        """None when nothing was found."""
        return self._record.rule if self._record.rule.terms else None

    def save(self, folder: str | os.PathLike[str], *, force: bool = False) -> None:
        """Write the result files, without reports.

        Args:
            folder: It is made if need be. The files of an earlier run in it are replaced.
            force: Also replace a file that somebody made or edited. An input of the run is never replaced.

        Raises:
            RulemineError: The folder cannot be written to, or a file in it would be lost.
        """
        destination = Destination(Path(folder), self._record.inputs, force)
        with destination.replacing() as staging:
            self._record.write(staging, destination)

    @classmethod
    def load(cls, folder: str | os.PathLike[str]) -> Self:
        """Read a saved result.

        Args:
            folder: Written by `save` or by `rulemine run`, in this release or an earlier one.

        Raises:
            RulemineError: A file is absent, damaged or from a newer release. The message names it.
        """
        return cls(Record.load(Path(folder)))

    def worksheet(
        self, path: str | os.PathLike[str] | None = None, *, size: int = 25, random: bool = False
    ) -> pd.DataFrame:
        """The next objects to review. Fill in `positive`, and name the file in the spec's `[review] files`.

        Args:
            path: An .xlsx or .csv file to write them to.
            size: How many.
            random: Draw them at random from the list, to measure its precision, instead of for what they can teach.

        Raises:
            RulemineError: The file exists, or nothing is left to review.
        """
        sheet, notes = draw_worksheet(self._record, size, random)
        if path is not None:
            write_worksheet(sheet, Path(path))
        warn(*(note.text for note in notes))
        return sheet

    def score(self, data: str | os.PathLike[str] | pd.DataFrame) -> pd.DataFrame:
        """Rank new rows on this run's scale. It warns when they differ clearly from the run's data.

        Args:
            data: A file or a DataFrame with all the columns that the run used.

        Returns:
            What `Rule.apply` gives, and `score`, `rank` (the place that the row would take in this run) and `reason`.

        Raises:
            RulemineError: The data cannot be read or lacks a column, or the result is from the first release.
        """
        return score_rows(self._record, Path(data) if isinstance(data, str | os.PathLike) else data).table

    def compare(self, later: "Result") -> Comparison:
        """What changed from this run to a `later` one: the ids that `entered`, `left` and `stayed`, and why."""
        return compare(self._record, later._record)

    def __repr__(self) -> str:
        return f"<Result {self.verdict}: {self.rule or 'no rule'}>"

    def _repr_html_(self) -> str:
        return notebook_html(self._record)


def mine(
    spec: SpecSource, data: pd.DataFrame | None = None, *, jobs: int | None = None, scheduler: str | None = None
) -> Result:
    """Run a spec.

    Args:
        spec: The path of a TOML file, or the same as a mapping, whose paths are relative to the working folder.
        data: A DataFrame or an AnnData object, which stands in for the spec's `data.path`.
        jobs: The number of threads; by default one per core. The result does not depend on it.
        scheduler: The address of a Dask scheduler, to score the null samples on its cluster.

    Raises:
        RulemineError: A fault in the spec or the data, or too little memory. The message says what to change.

    Example:
        >>> result = rulemine.mine({"data": {"kind": "table", "id": "claim"}}, claims)
        >>> print(result.verdict, result.rule)
    """
    with executor(jobs, scheduler) as workers:
        return Result(mine_job(read_job(spec, data), workers))
