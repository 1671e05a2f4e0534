"""The result of a run, and its files."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import pandas as pd

from rulemine.errors import RulemineError
from rulemine.io.reading import locate
from rulemine.io.spreadsheet import read_csv, write_csv
from rulemine.results.folder import finish, replacing
from rulemine.results.rule import Rule
from rulemine.results.stored import read_stored
from rulemine.spec.files import dump_spec, load_spec, spec_as_dict
from rulemine.spec.model import Spec

FORMAT = 1


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """`summary`, `ranking` and `scorers` hold what result.json, ranking.csv and scorers.csv do."""

    summary: dict[str, Any]
    ranking: pd.DataFrame
    scorers: pd.DataFrame
    _rule: Rule
    _details: dict[str, Any]
    _spec: Spec
    _folder: Path  # that the spec's paths are relative to

    @property
    def verdict(self) -> str:
        """`targets_met`, `best_effort` or `no_signal`."""
        return self.summary["verdict"]

    @property
    def rule(self) -> Rule | None:
        """None when nothing was found."""
        return self._rule if self._rule.terms else None

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the result files, without reports, in place of any earlier run's."""
        with replacing(Path(folder)) as staging:
            write_files(self, staging, Path(folder))

    @classmethod
    def load(cls, folder: str | os.PathLike[str]) -> Self:
        """Read a saved result."""
        folder = Path(folder).absolute()
        finish(folder)
        summary = read_stored(folder / "result.json", FORMAT, ("verdict", "rule"))
        details = read_stored(folder / "details.json", FORMAT, ("text_columns",))
        try:
            ranking = read_csv(folder / "ranking.csv", details["text_columns"])
            ranking = ranking.sort_values("rank", ignore_index=True)  # it may have been sorted in a spreadsheet
            scorers = read_csv(folder / "scorers.csv", ["name", "family", "reason"])
            if (len(ranking), ranking["in_rule"].sum()) != (summary["objects"], (summary["rule"] or {}).get("size", 0)):
                raise ValueError("ranking.csv does not match result.json")
            if abs(scorers["weight"].sum() - 1) > 1e-3:
                raise ValueError("the weights in scorers.csv do not sum to 1")
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise RulemineError(
                f"The result in {folder} is incomplete or was edited ({error}). Run the spec again."
            ) from None
        return cls(summary, ranking, scorers, Rule.load(folder), details, *load_spec(folder / "spec.resolved.toml"))

    def __repr__(self) -> str:
        return f"<Result {self.verdict}: {self.rule or 'no rule'}>"

    def _repr_html_(self) -> str:
        from rulemine.report.notebook import notebook_html  # it imports this module

        return notebook_html(self)


def write_files(result: Result, staging: Path, destination: Path) -> None:
    write_csv(result.ranking, staging / "ranking.csv")
    write_csv(result.scorers, staging / "scorers.csv")
    texts = {
        "result.json": json.dumps(result.summary, indent=2, ensure_ascii=False, allow_nan=False) + "\n",
        "details.json": json.dumps(result._details, allow_nan=False) + "\n",
        "rule.json": result._rule.to_json(),
        "rule.sql": result._rule.sql,
        "spec.resolved.toml": dump_spec(_moved(result._spec, result._folder, destination)),
    }
    for name, text in texts.items():
        if text is not None:
            (staging / name).write_text(text, encoding="utf-8", newline="\n")


def _moved(spec: Spec, origin: Path, destination: Path) -> Spec:
    """The spec with its paths made relative to another folder, so that it runs from there."""
    content = spec_as_dict(spec)
    places = [
        (content["data"], "path"),
        (content["data"], "samples"),
        (content["null"], "path"),
        (content["report"], "templates"),
    ]
    for section, key in [*places, *((file, "path") for file in content["data"].get("files", []))]:
        if key in section:
            path = locate(origin, section[key]).resolve()
            same_drive = path.drive == destination.resolve().drive
            section[key] = Path(os.path.relpath(path, destination.resolve()) if same_drive else path).as_posix()
    return Spec.model_validate(content)
