"""Which rows and columns the tables of objects hold."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from rulemine.report.cells import LONG, TextTable, text_table
from rulemine.report.pieces import Column
from rulemine.report.wording import ALMOST_ALL, LONGEST_NAME, clipped
from rulemine.report.words import Words
from rulemine.results.sharing import shown_rows
from rulemine.rules.predicate import plain_predicates

NAMING = 2  # the first columns, rank and id, say which object a row is
_ANNOTATIONS = 5  # more would push the values far off the screen
_UNTESTED = 40  # columns that the rule does not test; each one more leaves room for fewer rows
_LONGEST_TOP_CELL = 60  # characters keep a row of page 1 to one line


def listed_first(words: Words) -> np.ndarray:
    """The positions in the ranking of the objects that the report may hold, with the list ahead of the others."""
    return shown_rows(words.result.spec, words.result.ranking, words.details.cited)


def names(words: Words, rows: pd.DataFrame) -> list[str]:
    """What to call each row: its first annotation, or else its id."""
    own = rows[next(iter(words.annotations.values()), "id")]
    return [id if pd.isna(name) or name == "" else str(name) for name, id in zip(own, rows["id"], strict=True)]


def top_table(words: Words, rows: pd.DataFrame) -> TextTable:
    """The raw values of a few of the portrayed objects, in the columns that fit across a page."""
    columns = [*_naming(words, rows), *_annotations(words, rows)[:1], *words.top_columns(rows)]
    if len(words.terms) > 1 and not words.explains_rows:
        columns.append(_lines(rows))
    return text_table(_titled(columns), len(rows), _LONGEST_TOP_CELL)


def object_columns(words: Words, rows: pd.DataFrame) -> tuple[list[Column], int]:
    """The columns of the table of objects, and how many more are left out."""
    tested = list(dict.fromkeys(p.source for p in plain_predicates(words.terms) if p.source.startswith("column:")))
    read = [column for block in words.hunches for member in block.members for column in member.facts.reads]
    tested = list(dict.fromkeys([*tested, *(column for column in read if column.startswith("column:"))]))
    own = words.columns(rows)
    annotations = [c for c in _annotations(words, rows) if not any(c.title == mine.title for mine in own)]
    untested = [column for column in own if column.source not in tested]
    left_out = {id(column) for column in untested[_UNTESTED:]}
    covered = {column.source for column in own}
    columns = [
        *_naming(words, rows),
        *annotations[:_ANNOTATIONS],
        *_verdicts(words, rows),
        *(column for column in own if id(column) not in left_out),
        *(_raw(words, rows, source) for source in tested if source not in covered),
        *([_lines(rows)] if len(words.terms) > 1 else []),
        *_trust(words, rows),
    ]
    return _titled(columns), len(left_out) + len(annotations[_ANNOTATIONS:])


def marks(words: Words, rows: pd.DataFrame, columns: Sequence[Column]) -> list[list[int]]:
    """For each row, the places of the cells that made it meet a line."""
    marked = np.zeros((len(rows), len(columns)), bool)
    sources = np.array([column.source for column in columns])
    for term in words.terms:
        met = np.all([p.holds(rows[p.source].to_numpy()) for p in term], axis=0)
        for test in plain_predicates([term]):
            marked |= np.outer(met & test.holds(rows[test.source].to_numpy()), sources == test.source)
    return [np.flatnonzero(row).tolist() for row in marked]


def confidence_varies(words: Words) -> bool:
    """One figure for the whole list says nothing about a row, though it would seem to."""
    return words.result.ranking["confidence"].round(2).nunique() > 1


def _naming(words: Words, rows: pd.DataFrame) -> list[Column]:
    meaning = f"is the place among all {words.count(words.summary.objects)}."
    return [Column("Rank", rows["rank"], meaning=meaning), Column(words.one.capitalize(), rows["id"], "text")]


def _annotations(words: Words, rows: pd.DataFrame) -> list[Column]:
    """On paper a long description after the first annotation gives way to the measurements."""
    columns = [Column(title, rows[column], "text", source=column) for title, column in words.annotations.items()]
    return columns[:1] + [replace(own, minor=own.values.astype(str).str.len().median() > LONG) for own in columns[1:]]


def _lines(rows: pd.DataFrame) -> Column:
    meaning = "are all the lines of the rule that it meets."
    return Column("Lines", rows["terms"].str.replace(";", ", "), "text", source="terms", meaning=meaning, minor=True)


def _raw(words: Words, rows: pd.DataFrame, source: str) -> Column:
    is_text = source in words.details.text_columns
    return Column(source.removeprefix("column:"), rows[source], "text" if is_text else "number", source=source)


def _verdicts(words: Words, rows: pd.DataFrame) -> list[Column]:
    if not words.details.review:
        return []
    verdicts = rows["label"].map({1: "confirmed", 0: "rejected"}).fillna("not yet")
    return [Column("Reviewed", verdicts, "text", choice=True)]


def _trust(words: Words, rows: pd.DataFrame) -> list[Column]:
    columns = []
    if confidence_varies(words):
        meaning = f"is the estimated share of {words.many} like it that chance does not explain"
        if not words.shows_shares:
            meaning += "; it does not say how likely anything is wrong"
        estimates = rows["confidence"].clip(upper=ALMOST_ALL)
        columns.append(Column("Confidence", estimates, "share", meaning=f"{meaning}.", minor=True))
    if rows["stability"].notna().any():
        meaning = "is how often it is on the list when the samples are drawn again."
        columns.append(Column("Stability", rows["stability"], "share", meaning=meaning, minor=True))
    return columns


def _titled(columns: Sequence[Column]) -> list[Column]:
    return [replace(column, title=clipped(column.title, LONGEST_NAME)) for column in columns]
