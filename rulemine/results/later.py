"""A file for a saved rule, read with the run's lookups and behind the rows that were remembered since."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from rulemine.data.identity import content_hashes, content_keys, counts_rows, first_seen, own_columns
from rulemine.data.lookup import LookupTable
from rulemine.data.source import Later
from rulemine.data.stored import StoredData
from rulemine.errors import RulemineError, warn
from rulemine.io.grid import Grid
from rulemine.io.names import find
from rulemine.kinds.compared import ComparedBatch
from rulemine.kinds.contract import Batch, Recipe
from rulemine.results.folder import SPEC_FILE
from rulemine.results.memory import FILE, Memory
from rulemine.spec.data import DataSpec
from rulemine.spec.files import load_spec
from rulemine.spec.model import Spec
from rulemine.spec.paths import locate


@dataclass(frozen=True)
class Arrival:
    """The rows of the file in hand. Arrays are over those rows alone."""

    batch: Batch
    spec: DataSpec
    first_batch: np.ndarray  # in which each first came: 0 for the run, and one more than is remembered for a new row
    unseen: np.ndarray
    compared: ComparedBatch | None = (
        None  # what the recipe said of them and the remembered rows, if it knows the run's rows
    )
    fresh_lookups: Sequence[str] = ()  # the files that were read as they are today

    @property
    def latest(self) -> np.ndarray:
        """The rows that this file was the first to bring, also where it is given again."""
        return self.first_batch == self.first_batch[~self.batch.dropped].max(initial=0)

    def own_rows(self) -> Grid:
        assert self.batch.grid is not None
        return own_columns(self.spec, self.batch.grid)

    def keys(self) -> np.ndarray:
        """What a run on these rows would know each by, if it had no ids."""
        return content_keys(self.own_rows())

    def counterparts(self, rows: np.ndarray) -> pd.DataFrame:
        """The other rows that the reasons of these name, indexed by the row that names each."""
        if self.compared is None or self.compared.counterparts is None:
            return pd.DataFrame()
        before = len(self.compared.ids) - len(self.batch.ids)
        found = self.compared.counterparts(rows + before)
        return found.set_axis(found.index - before)

    def flagged(self, in_rule: np.ndarray, tested: Collection[str]) -> np.ndarray:
        """The rows that meet a rule over the `tested` columns, and those that its run could not foresee."""
        if self.compared is None or self.compared.unforeseen is None:
            return in_rule
        return in_rule | self.compared.unforeseen(tested)


def arrive(recipe: Recipe, data: StoredData, folder: Path | None, source: Path | pd.DataFrame) -> Arrival:
    """`folder` is the rule's, if it was saved."""
    spec, (lookups, fresh) = data.data, _lookups(data, folder)
    remembered = Memory.load(folder).batches if spec.kind == "table" else ()
    whole = recipe.load(Later(source, lookups, remembered))
    first = _first_batches(whole, spec)
    unseen = first > len(remembered)
    if remembered and not unseen.any() and (newest := first.max()) < len(remembered):
        # A month that is given again sees no later month, so it gets the answer that it had.
        whole = recipe.load(Later(source, lookups, remembered[:newest]))
    if whole.grid is not None and remembered:
        _check_columns(remembered, own_columns(spec, whole.grid))
    compared = whole if isinstance(whole, ComparedBatch) else None
    return Arrival(_in_hand(whole), spec, first, unseen, compared, fresh)


def spec_of_run(folder: Path | None) -> Spec | None:
    try:
        return load_spec(folder / SPEC_FILE)[0] if folder else None
    except RulemineError:  # a rule may be applied without its run
        return None


def _lookups(data: StoredData, folder: Path | None) -> tuple[list[LookupTable], list[str]]:
    """The tables, and the names of those that were read afresh. Any other is as the run read it."""
    tables, fresh = [], []
    spec = spec_of_run(folder) if data.lookup_rows else None
    stated = spec.data.lookups if spec else []
    for place, stored in enumerate(data.lookup_rows):
        table = stored.table()
        path = locate(folder, stated[place].path) if folder and place < len(stated) else None
        if path and path.is_file():
            table = table.from_file(path, stated[place])
            fresh.append(table.grid.label)
        else:
            warn(f"{table.grid.label} is out of reach, so its rows are looked up as they were at the time of the run.")
        tables.append(table)
    return tables, fresh


def _first_batches(whole: Batch, spec: DataSpec) -> np.ndarray:
    """Of the rows in hand. A rule that compares no rows does not know the run's."""
    grid = whole.grid
    if grid is None or (grid.batches is None and not isinstance(whole, ComparedBatch)):
        return np.ones(len(whole.ids), int)
    if isinstance(whole, ComparedBatch):
        return np.where(whole.dropped, 0, whole.first_batch)[grid.current]
    names = [name for name in own_columns(spec, grid).columns if not counts_rows(grid.take(grid.current), name)]
    with_ids = spec.id is not None and find(spec.id, grid.columns) is not None
    first = first_seen(content_hashes(grid, names), grid.batch_numbers, with_ids=with_ids)
    return grid.batch_numbers[first][grid.current]


def _check_columns(remembered: Sequence[Grid], own: Grid) -> None:
    for batch in remembered:
        if 2 * sum(find(name, own.columns) is not None for name in batch.columns) < len(batch.columns):
            raise RulemineError(
                f"{FILE} holds rows of {batch.label}, most of whose columns {own.label} lacks. If they are of other "
                "data, remove that file from the result folder."
            )


def _in_hand(whole: Batch) -> Batch:
    if whole.grid is None or whole.grid.batches is None:
        return whole
    rows, reasons = np.flatnonzero(whole.grid.current), whole.reasons
    own = reasons and (lambda positions: reasons(rows[positions]))
    grid = replace(whole.grid.take(rows), batches=None)
    return Batch(whole.ids[rows], whole.dropped[rows], whole.view.take(rows), whole.warnings, grid, own)
