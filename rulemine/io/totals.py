"""Rows that sum up other rows: totals, subtotals, means and balances."""

import re
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from rulemine.errors import listing
from rulemine.io.grid import AmbiguousFileError, Grid

_TOTAL = (
    r"(?:grand ?|sub-? ?|sous-)?(?:totals?|totale|totaal)|sum|(?:zwischen|gesamt|end)?summe|gesamt|(?:gesamt)?ergebnis"
)
# "Total", "Total for Leeds", "Leeds Total:"
_LABEL = re.compile(
    rf"\s*(?:(?:{_TOTAL})\b[\s:-]*(?:(?:for|of)\s)?(.*?)|(.*?)[\s:-]+(?:{_TOTAL}))[\s:]*", re.IGNORECASE
)
_CENTRE = re.compile(r"\s*(average|mean|(median))[\s:]*", re.IGNORECASE)
_BALANCE = re.compile(
    r"\s*((opening|closing|beginning|ending) balance|(balance )?(brought|carried) forward"
    r"|(anfangs|end)saldo)[\s:]*",
    re.IGNORECASE,
)
_HINT = re.compile(r"tota|sum|gesamt|ergebnis|average|me(di)?an|balance|forward|saldo")  # quick to search for
_ROUNDING = 1e-3  # a total is often computed before its parts are rounded
_MOST_LEVELS = 4  # of subtotals within subtotals


def without_totals(grid: Grid) -> Grid:
    """Leave out the rows that are labelled as totals and add up, and summaries at either end, with a warning."""
    labels = _labels(grid)
    if not labels or len(grid) < 3:
        return grid
    table = _Table(grid)
    totals = table.totals({row: label for row, label in labels.items() if _LABEL.fullmatch(label)})
    # A supplier may be called Total, but its rows are as full as any other.
    sparse = {row for row in labels if table.is_sparse(row)}
    ordinary = np.setdiff1d(np.arange(len(grid)), list(sparse | totals))
    if not len(ordinary):
        return grid
    outside = {row for row in sparse if not ordinary[0] < row < ordinary[-1]}
    categories = {labels[row] for row in labels.keys() - outside - totals}
    for row in outside:
        if labels[row] not in categories and table.summarises(row, labels[row], ordinary):
            totals.add(row)

    notes = list(grid.warnings)
    if gone := sorted(totals):
        verbs = "holds totals and was" if len(gone) == 1 else "hold totals or subtotals and were"
        names = listing(labels[row].strip() for row in gone)
        notes.append(f"{grid.label}, {grid.places(np.array(gone))} {verbs} left out: {names}.")
    if doubtful := sorted(row for row in sparse - totals if not _CENTRE.fullmatch(labels[row])):
        notes.append(
            f"{grid.label}, {grid.places(np.array(doubtful))}: {listing(labels[row].strip() for row in doubtful)} may "
            "be subtotals or balances, but are not the sum of other rows and were kept. If so, list them in `drop`."
        )
    kept = grid.take(np.setdiff1d(np.arange(len(grid)), gone)) if gone else grid
    return replace(kept, warnings=tuple(notes))


def _labels(grid: Grid) -> dict[int, str]:
    """The rows with a cell that calls them a total or a summary, and that cell."""
    found: dict[int, str] = {}
    for name, column in grid.columns.items():
        if column.dtype != object or not _HINT.search("\n".join(distinct := grid.distinct(name)[1]).lower()):
            continue
        hinted = (cell for cell in distinct if _HINT.search(cell.lower()))
        named = [cell for cell in hinted if any(form.fullmatch(cell) for form in (_LABEL, _CENTRE, _BALANCE))]
        found |= {int(row): column[row] for row in np.flatnonzero(pd.Index(column, dtype=object).isin(named))}
    return found


class _Table:
    """The sums of a grid's rows, and how full each is."""

    def __init__(self, grid: Grid) -> None:
        numeric = [name for name in grid.columns if grid.is_numeric(name)]
        self.text = [column for name, column in grid.columns.items() if name not in numeric and column.dtype == object]
        self.values = np.array([_numbers(grid, name) for name in numeric]).reshape(len(numeric), len(grid)).T
        filled = [column != "" if column.dtype == object else ~np.isnan(column) for column in grid.columns.values()]
        self.filled = np.array(filled)[np.mean(filled, axis=1) > 0.5]  # of the columns that most rows fill

    def is_sparse(self, row: int) -> bool:
        return not self.filled[:, row].all()

    def summarises(self, row: int, label: str, others: np.ndarray) -> bool:
        """Whether the row is a balance, or each of its numbers is the others' mean or median, as its label says."""
        centre = _CENTRE.fullmatch(label)
        if centre is None:
            return bool(_BALANCE.fullmatch(label))
        filled = ~np.isnan(self.values[row])
        parts = pd.DataFrame(self.values[others][:, filled])
        expected = (parts.median() if centre[2] else parts.mean()).to_numpy()
        own = self.values[row, filled]
        rounded = np.array([expected.round(digits) for digits in (1, 2)])
        return bool(filled.any() and (np.isclose(expected, own, rtol=_ROUNDING) | (rounded == own).any(0)).all())

    def totals(self, labels: dict[int, str]) -> set[int]:
        """The labelled rows that are the sum of the rows above, of those below, or of the group that they name."""
        rows, count = sorted(labels), len(self.values)
        parts = np.nan_to_num(self.values)
        # Of the labelled rows only a full one in the middle can be a part of another's sum.
        parts[[row for row in rows if self.is_sparse(row) or row in (0, count - 1)]] = 0
        found: list[int] = []
        with np.errstate(all="ignore"):
            above = np.vstack([np.zeros(parts.shape[1]), np.cumsum(parts, axis=0)])
            counted_twice = np.zeros((1, parts.shape[1]))  # the full subtotals that were found, summed up to each
            for row, following in pairwise([*rows, count]):
                starts = np.array([0, *(total + 1 for total in found)])
                sums = [*(above[row] - above[starts] - (counted_twice[-1] - counted_twice))]
                if not self.is_sparse(row):  # among many candidates a full row would find its sum by chance
                    sums = [sums[0], *sums[-_MOST_LEVELS:]]
                sums += [above[following] - above[row + 1], above[-1] - above[row + 1]]
                if self._is_among(row, sums) or (self.is_sparse(row) and self._sums_group(row, labels[row], parts)):
                    found.append(row)
                    counted_twice = np.vstack([counted_twice, counted_twice[-1] + parts[row]])
        return set(found)

    def _is_among(self, row: int, sums: list[np.ndarray]) -> bool:
        """One column that adds up is enough in a sparse row or at either end. Elsewhere all have to."""
        own = self.values[row]
        equal = np.isclose(np.array(sums), own, rtol=_ROUNDING)
        if self.is_sparse(row) or row in (0, len(self.values) - 1):
            return bool((equal & (own != 0)).any())
        return len(own) > 1 and bool(own.any()) and bool(equal.all(axis=1).any())

    def _sums_group(self, row: int, label: str, parts: np.ndarray) -> bool:
        """A sorted file has its subtotals anywhere."""
        named = _LABEL.fullmatch(label)
        group = named and (named[1] or named[2])
        sums = [parts[column == group].sum(axis=0) for column in self.text] if group else [parts.sum(axis=0)]
        return bool(sums) and self._is_among(row, sums)


def _numbers(grid: Grid, name: str) -> np.ndarray:
    try:
        return grid.parse(name)[0]
    except AmbiguousFileError:  # it is raised again if the column is used
        return np.full(len(grid), np.nan)
