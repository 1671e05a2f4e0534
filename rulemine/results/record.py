"""The record of a run, and its files."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import pandas as pd

from rulemine.errors import RulemineError, listing
from rulemine.io.spreadsheet import read_csv, write_csv
from rulemine.io.stored import checking, read_stored
from rulemine.kinds.registry import kind_named
from rulemine.notes import Note
from rulemine.results import details as details_file
from rulemine.results import ranker as ranker_file
from rulemine.results import summary as summary_file
from rulemine.results.details import Details
from rulemine.results.folder import SPEC_FILE, Destination, reading
from rulemine.results.migration import with_notes
from rulemine.results.rule import Rule
from rulemine.results.sharing import HISTORY_FILE, Parted, history_bytes
from rulemine.results.summary import Summary
from rulemine.rules.predicate import Predicate
from rulemine.spec.files import dump_spec, load_spec
from rulemine.spec.model import Spec
from rulemine.spec.paths import locate, relative, with_paths, written_paths

KEY = "content_key"  # the column that identifies rows whose ids only give their position
_RANKING_COLUMNS = ("id", "rank", "score", "in_rule", "terms", "confidence", "stability")
_SCORER_TEXT, _SCORER_NUMBERS = ("name", "family", "reason"), ("selected", "weight", "overcorrelation")
_TABLE_NUMBERS = {"queue.csv": ("turn",)}
_EDITED = Note(
    "rule_edited",
    "The rule in rule.json was edited after the run. Only `apply` and `sql` use the edited rule: what is said here is "
    "about the run's own.",
)


@dataclass(frozen=True, eq=False)
class Record:
    summary: Summary
    ranking: pd.DataFrame
    scorers: pd.DataFrame
    rule: Rule
    details: Details
    spec: Spec
    folder: Path  # that the spec's paths are relative to
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)  # further CSV files, by name
    ranker: Parted | None = None  # the content of ranker.json, which only `score_rows` needs to understand

    @property
    def terms(self) -> list[list[Predicate]]:
        """The rule as the run found it."""
        return [[p.predicate() for p in term] for term in self.summary.rule.terms] if self.summary.rule else []

    @property
    def edits(self) -> list[Note]:
        """What to say if the stored rule is no longer the run's."""
        return [] if self.rule._predicates() == self.terms else [_EDITED]

    @property
    def notes(self) -> list[Note]:
        return [*self.edits, *self.details.notes]

    @property
    def identities(self) -> pd.Series:
        """What tells each object of the ranking from the others, in this run and in any other."""
        return self.ranking[KEY if KEY in self.ranking else "id"]

    @property
    def inputs(self) -> list[Path]:
        return [locate(self.folder, path) for path in written_paths(self.spec)]

    def write(self, staging: Path, destination: Destination) -> None:
        """Write the files into `staging`, with paths that will hold from the destination."""
        for name, table in {"ranking.csv": self.ranking, "scorers.csv": self.scorers, **self.tables}.items():
            write_csv(table, staging / name)
        moved = with_paths(self.spec, lambda path: relative(locate(self.folder, path), destination.folder))
        texts = {
            "result.json": json.dumps(self.summary.content(), indent=2, ensure_ascii=False, allow_nan=False) + "\n",
            "details.json": json.dumps(self.details.content(), allow_nan=False) + "\n",
            "rule.json": self.rule.to_json(),
            ranker_file.FILE: json.dumps(self.ranker.public, allow_nan=False) + "\n" if self.ranker else None,
            "rule.sql": self.rule.sql,
            # A folder's own spec may be run again. It is then an input, and still describes the run.
            SPEC_FILE: None if destination.holds_input(SPEC_FILE) else dump_spec(moved),
        }
        for name, text in texts.items():
            if text is not None:
                (staging / name).write_text(text, encoding="utf-8", newline="\n")
        if history := history_bytes([self.rule._parted(), *filter(None, [self.ranker])]):
            (staging / HISTORY_FILE).write_bytes(history)

    @classmethod
    def load(cls, folder: Path) -> Self:
        with reading(folder):
            return cls._read(folder.absolute())

    @classmethod
    def _read(cls, folder: Path) -> Self:
        with checking(folder / "result.json"):
            summary = Summary.model_validate(read_stored(folder / "result.json", summary_file.FORMAT))
        spec, spec_folder = load_spec(folder / "spec.resolved.toml")
        scorers = _read_table(folder / "scorers.csv", _SCORER_TEXT, _SCORER_NUMBERS)
        details = _read_details(folder / "details.json", spec, summary, scorers)
        if abs(scorers["weight"].sum() - 1) > 1e-3 or len(scorers) != len(details.reasons):
            raise _damaged(folder / "scorers.csv", "its rows or weights are not those of the run")
        ranking = _read_ranking(folder / "ranking.csv", summary, details, scorers)
        tables = {
            name: _read_table(folder / name, text, _TABLE_NUMBERS.get(name, ()))
            for name, text in details.tables.items()
        }
        path = folder / ranker_file.FILE
        ranker = None
        if path.name in details.files and path.is_file():
            ranker = Parted.found(read_stored(path, ranker_file.FORMAT), folder)
        return cls(summary, ranking, scorers, Rule.load(folder), details, spec, spec_folder, tables, ranker)


def _read_details(path: Path, spec: Spec, summary: Summary, scorers: pd.DataFrame) -> Details:
    content = with_notes(read_stored(path, details_file.FORMAT), summary.warnings, scorers["reason"].fillna(""))
    with checking(path, within=("portrait",)):
        picture = kind_named(summary.kind, ledger=spec.ledger is not None).picture
        portrait = picture.model_validate(content.get("portrait"))
    with checking(path):
        return Details.model_validate({**content, "portrait": portrait})


def _read_ranking(path: Path, summary: Summary, details: Details, scorers: pd.DataFrame) -> pd.DataFrame:
    predicates = [predicate for term in summary.rule.terms for predicate in term] if summary.rule else []
    tested = [test.source for predicate in predicates for test in (predicate, *predicate.tests)]
    weighted = [f"scorer:{name}" for name in scorers["name"][scorers["weight"] > 0]]
    needed = [*_RANKING_COLUMNS, *tested, *weighted, *details.portrait.ranking_columns()]
    if details.review:
        needed.append("label")
    ranking = _read_table(path, details.text_columns, [name for name in needed if name not in details.text_columns])
    if len(ranking) != summary.objects or ranking["in_rule"].sum() != (summary.rule.size if summary.rule else 0):
        raise _damaged(path, "it does not match result.json")
    if details.review:
        ranking["label"] = ranking["label"].astype("Int64")
    return ranking.sort_values("rank", ignore_index=True)  # it may have been sorted in a spreadsheet


def _read_table(path: Path, text: Iterable[str], numbers: Iterable[str]) -> pd.DataFrame:
    """One of our CSV files, which must have these columns."""
    try:
        table = read_csv(path, list(text))
    except (OSError, ValueError) as error:
        raise _damaged(path, str(error)) from None
    if absent := [name for name in (*text, *numbers) if name not in table]:
        raise _damaged(path, f"it lacks the column {listing(absent)}")
    if spoilt := [name for name in numbers if not pd.api.types.is_numeric_dtype(table[name])]:
        raise _damaged(path, f"the column {listing(spoilt)} holds text")
    return table


def _damaged(path: Path, reason: str) -> RulemineError:
    return RulemineError(f"{path} is incomplete or was edited: {reason}. Run the spec again.")
