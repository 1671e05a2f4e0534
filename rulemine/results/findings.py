"""Which of the rows that `apply` flags are news: not those of an earlier month, and not those that were reviewed."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rulemine.data.dataset import Dataset, Table
from rulemine.io.names import find
from rulemine.results.later import Arrival
from rulemine.review.keys import Key, id_mark, parse_key
from rulemine.review.labels import Labels
from rulemine.review.matching import Finder

NEW, EARLIER, CLEARED, CONFIRMED = "new", "earlier", "cleared", "confirmed"  # in the column `finding`


@dataclass(frozen=True)
class Findings:
    """For each row of the file."""

    state: np.ndarray  # one of the four words, or None
    keys: np.ndarray  # by which a workbook's row is known; nothing for a row that is not flagged

    @property
    def new(self) -> np.ndarray:
        return np.flatnonzero(self.state == NEW)


def verdicts_by_key(workbooks: Iterable[Labels]) -> dict[str, bool]:
    """Of the rows that `apply` wrote. A later file has the last word."""
    return {
        str(key): positive
        for labels in filter(_is_workbook, workbooks)
        for key, positive in zip(map(parse_key, labels.text("key")), labels.positive.tolist(), strict=True)
        if key
    }


def findings_of(
    arrival: Arrival, flagged: np.ndarray, by_key: Mapping[str, bool], of_run: Iterable[Labels], given: Iterable[Labels]
) -> Findings:
    """Sort the flagged rows.

    Args:
        arrival: The rows.
        flagged: Which of them are findings.
        by_key: Verdicts from the workbooks of `apply`.
        of_run: The files of `[review]`. They speak of the run's rows, and never of a later one with the same id.
        given: Further files of verdicts, on these rows.
    """
    rows, identities = np.flatnonzero(flagged), arrival.keys()
    keys = np.full(len(flagged), "", object)
    keys[rows] = [str(Key(id_mark(identity))) for identity in identities[rows]]
    state = np.where(flagged, np.where(arrival.latest, NEW, EARLIER), None)  # type: ignore[call-overload]
    own = flagged & (arrival.first_batch == 0) if arrival.compared else flagged
    answers = {row: by_key[keys[row]] for row in rows.tolist() if keys[row] in by_key}
    for files, among in ((of_run, own), (given, flagged)):
        for labels in files:
            if not _is_workbook(labels):
                answers |= _matched(arrival, identities, np.flatnonzero(among), labels)
    for row, positive in answers.items():
        state[row] = CONFIRMED if positive else CLEARED
    return Findings(state, keys)


def _is_workbook(labels: Labels) -> bool:
    return all(find(name, labels.grid.columns) for name in ("in_rule", "key"))


def _matched(arrival: Arrival, identities: np.ndarray, rows: np.ndarray, labels: Labels) -> dict[int, bool]:
    """By id, where the cells that a worksheet shows are the row's too; without ids, by those cells alone."""
    grid, ids = arrival.own_rows().take(rows), arrival.batch.ids[rows]
    cells = {name: own if own.dtype != object else grid.trimmed(name) for name, own in grid.columns.items()}
    numbered = arrival.spec.id is None or not find(arrival.spec.id, (arrival.batch.grid or grid).columns)
    finder = Finder(Dataset(ids, cells, Table(()), arrival.spec, identities[rows] if numbered else None))
    found = finder.find_all(labels, [parse_key(text) for text in labels.text("key")])
    return {
        int(rows[place]): bool(labels.positive[line])
        for line, place in enumerate(found)
        if place is not None and (arrival.compared or finder.shows(labels, line, place))
    }


def workbook_sheets(table: pd.DataFrame, arrival: Arrival, found: Findings) -> dict[str, pd.DataFrame]:
    """The new findings, best first where they have scores, for a reviewer to fill in; and the rows that they cite."""
    rows = found.new
    if "score" in table:
        rows = rows[np.argsort(-table["score"].to_numpy()[rows], kind="stable")]
    sheet = table.iloc[rows].drop(columns="finding").assign(key=found.keys[rows])
    sheet = sheet.rename(columns=lambda name: f"{name} (data)" if name.casefold() in ("positive", "note") else name)
    for answer in ("note", "positive"):
        sheet.insert(list(sheet.columns).index("reason") + 1, answer, "")
    others = arrival.counterparts(rows)
    if others.empty:
        return {"Findings": sheet}
    others.insert(0, "finding", arrival.batch.ids[others.index], allow_duplicates=True)
    return {"Findings": sheet, "Counterparts": others}
