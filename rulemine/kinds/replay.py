"""The recipe of a run with expressions: it computes them on later rows, whose windows also see the run's own."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals
from pydantic import ConfigDict

from rulemine.data.again import dropped_again, grid_again
from rulemine.data.dataset import Dataset
from rulemine.data.derived import operands_of
from rulemine.data.evaluate import Values, database, with_column
from rulemine.data.expression import Expression
from rulemine.data.fields import Field, as_categories, field_of, read_field
from rulemine.data.identity import content_hashes, first_seen, own_columns
from rulemine.data.source import Source
from rulemine.data.spelling import respell_missing
from rulemine.data.stored import StoredData
from rulemine.data.view import Computed
from rulemine.io.grid import Grid
from rulemine.io.names import find
from rulemine.io.stored import Content, Exact, Stored
from rulemine.kinds.compared import ComparedBatch
from rulemine.kinds.contract import Batch, Recipe, Setup
from rulemine.kinds.hunches import Hunches, HunchNull
from rulemine.notes import Note
from rulemine.rules.predicate import Predicate
from rulemine.rules.sql import SqlTable
from rulemine.scorers.expression import Hunch
from rulemine.scorers.scorer import Scorer
from rulemine.spec.data import DataSpec

KEY, ROWS_KEY = "expressions", "window_rows"  # of a stored recipe
_OF_THE_RUN = Note("measures", "A hunch in the rule uses values that the run works out, which SQL cannot compute.")
_RARE_SHARE, _RARE_ROWS = 0.05, 500  # a flag on more rows is a custom, or more than anybody reviews, and only ranks


class _StoredExpressions(Stored):
    scorers: dict[str, str]  # each hunch's name, to its text
    blocks: dict[str, str]  # each text, to its block's name
    derived: list[str]
    fields: list[Field]
    measures: list[str]
    identifying: list[str]
    with_ids: bool


class _StoredCells(Stored):
    values: Exact
    levels: list[str] | None = None


class _StoredRows(Stored):
    keys: Exact
    cells: dict[str, _StoredCells]


class _StoredReplay(Stored):
    model_config = ConfigDict(extra="allow")  # the keys of the kind's own recipe

    expressions: _StoredExpressions
    window_rows: _StoredRows | None = None


@dataclass(frozen=True)
class ExpressionRecipe:
    inner: Recipe
    spec: DataSpec
    scorers: Mapping[str, str]  # each hunch's name, to its text
    hunches: Hunches
    derived: Sequence[str]  # the columns that are expressions, in order
    fields: Mapping[str, Field]  # of both
    rows: pd.DataFrame  # the run's, in the fields that a window reads; indexed by what identifies each
    identifying: Sequence[str]  # the columns by which a row of the run is known when it comes again
    with_ids: bool  # whether an id is among them

    @classmethod
    def from_stored(cls, inner: Recipe, content: Content) -> Self:
        stored, spec = _StoredReplay.model_validate(content), StoredData.model_validate(content).data
        own, rows = stored.expressions, pd.DataFrame()
        if stored.window_rows:
            cells = stored.window_rows.cells.items()
            columns = {n: c.values if c.levels is None else as_categories(c.values, c.levels).array for n, c in cells}
            rows = pd.DataFrame(columns, stored.window_rows.keys)
        hunches = Hunches(own.blocks, own.fields, own.measures).only(own.blocks)
        fields = {field.name: field for field in own.fields}
        return cls(inner, spec, own.scorers, hunches, own.derived, fields, rows, own.identifying, own.with_ids)

    def stored(self) -> Stored:
        own = _StoredExpressions.of(
            scorers=self.scorers,
            blocks=self.hunches.names,
            derived=self.derived,
            fields=[field.content() for field in self.fields.values()],
            measures=self.hunches.measures,
            identifying=self.identifying,
            with_ids=self.with_ids,
        )
        cells = {str(name): _stored_cells(column) for name, column in self.rows.items()}
        rows = _StoredRows(keys=self.rows.index.to_numpy(), cells=cells) if len(self.rows) else None
        return _StoredReplay(**self.inner.stored().content(), expressions=own, window_rows=rows)

    def load(self, source: Source) -> Batch:
        computed = [*self.spec.derived, *self.hunches.measures]
        needed = [name for name in self.fields if name not in computed] + operands_of(self.spec, self.fields)
        grid = grid_again(self.spec, source, [name for name in needed if name not in computed])
        spec = self.spec.model_copy(update={"missing": respell_missing(self.spec, [*grid.columns, *computed])})
        kept = np.flatnonzero(~dropped_again(spec, grid))
        joining = self._joining(spec, grid, kept)
        with_derived = grid
        for name in self.derived:
            expression = self._derived(name)
            fields, rows = [self.fields[column] for column in expression.columns], with_derived.take(kept)
            table = pd.DataFrame({f.name: read_field(spec, rows, f) for f in fields}, pd.RangeIndex(len(kept)))
            with database(fields, joining.table(table)) as opened:
                cells, flag = opened.evaluate(expression)
            with_derived = with_column(with_derived, name, Values(joining.spread(cells), flag))
        batch = self.inner.load(with_derived)
        table = self.hunches.table(spec, with_derived.take(kept), batch.view.take(kept))
        found = self.hunches.compute(joining.table(table))
        scores = {text: joining.spread(own) for text, own in found.scores.items()}
        own_rows = replace(found, scores=scores, cells=table.set_axis(kept).reindex(range(len(grid))))
        batch = replace(batch, view=replace(batch.view, computed=own_rows))
        if isinstance(batch, ComparedBatch) or not len(self.rows):
            return batch
        return ComparedBatch(**vars(batch), first_batch=joining.first_batch)

    def narrowed(self, tests: Sequence[Predicate]) -> Self:
        scorers = {name: text for name, text in self.scorers.items() if f"scorer:{name}" in {t.source for t in tests}}
        columns, hunches = [t for t in tests if t.source.startswith("column:")], self.hunches.only(scorers.values())
        inner = self.inner.narrowed(columns)
        read = {field.name for field in hunches.fields}
        needed = {*read, *(test.name for test in columns), *(self.derived if inner is self.inner else ())}
        for name in reversed(self.spec.derived):
            if name in needed and name in self.derived:
                read.update(self._derived(name).columns)
            needed |= {*read, *operands_of(self.spec, needed)}
        fields = {name: field for name, field in self.fields.items() if name in read}
        derived = [name for name in self.derived if name in needed]
        narrow = replace(self, inner=inner, scorers=scorers, hunches=hunches, derived=derived, fields=fields)
        return replace(narrow, rows=self.rows[list(fields)] if narrow.windowed else pd.DataFrame())

    def is_text(self, name: str) -> bool | None:
        return self.inner.is_text(name)

    def sql_table(self, names: Collection[str]) -> SqlTable | Note:
        columns = [name for name in names if name not in self.scorers]
        table = self.inner.sql_table(columns) if columns else SqlTable(self.spec, {})
        if isinstance(table, Note) or self.hunches.measures:
            return table if isinstance(table, Note) else _OF_THE_RUN
        hunches = {name: self.hunches.expressions[text] for name, text in self.scorers.items()}
        derived = {name: self._derived(name) for name in self.derived}
        return table._replace(hunches=hunches, derived=derived, fields=self.fields)

    @property
    def windowed(self) -> bool:
        return self.hunches.windowed or any(self._derived(name).windowed for name in self.derived)

    def keys(self, grid: Grid) -> np.ndarray:
        """A number for each row, from those of the identifying columns that the grid has."""
        found = (find(name, grid.columns) for name in self.identifying)
        return content_hashes(grid, [name for name in found if name])

    def _derived(self, name: str) -> Expression:
        return Expression.parse(self.spec.expressions[name]).over(self.fields)

    def _joining(self, spec: DataSpec, grid: Grid, kept: np.ndarray) -> "_Joining":
        size = len(self.rows)
        batches, first = np.r_[np.zeros(size, int), grid.batch_numbers[kept]], np.arange(size + len(kept))
        if size:
            with_ids = self.with_ids and find(str(spec.id), grid.columns) is not None
            first = first_seen(
                np.r_[self.rows.index.to_numpy(), self.keys(grid.take(kept))], batches, with_ids=with_ids
            )
        unseen = first == np.arange(len(first))
        places, first_batch = np.full(len(grid), -1), np.zeros(len(grid), int)
        places[kept], first_batch[kept] = (np.cumsum(unseen) - 1)[first[size:]], batches[first[size:]]
        return _Joining(self.rows, unseen[size:], places, first_batch)


@dataclass(frozen=True)
class _Joining:
    """Later rows behind the run's. One that came before is not added again."""

    earlier: pd.DataFrame
    unseen: np.ndarray  # a mask of the later rows that are not dropped
    places: np.ndarray  # of each later row in the joined table; -1 if it is dropped
    first_batch: np.ndarray  # in which each later row first came

    def table(self, later: pd.DataFrame) -> pd.DataFrame:
        if not len(self.earlier):
            return later
        columns = {name: _chained(self.earlier[name], cells[self.unseen]) for name, cells in later.items()}
        return pd.DataFrame(columns, pd.RangeIndex(len(self.earlier) + int(self.unseen.sum())))

    def spread(self, cells: np.ndarray) -> np.ndarray:
        """The later rows' part of a column of the joined table."""
        return np.append(cells, "" if cells.dtype == object else np.nan)[self.places]


def with_expressions(setup: Setup, data: Dataset, pool: Sequence[Scorer]) -> Setup:
    """The setup with the hunches' values in its view and its null, and a recipe that computes all expressions anew."""
    scorers = {scorer.name: scorer.family.text for scorer in pool if isinstance(scorer.family, Hunch)}
    if not scorers and not data.spec.expressions:
        return setup
    assert data.cells is not None
    spec, grid = data.spec, data.cells()
    hunches = Hunches.of(pool, spec, grid, setup.view)
    table, fields = hunches.table(spec, grid, setup.view), {field.name: field for field in hunches.fields}
    for text in spec.expressions.values():
        read = Expression.parse(text).over([*grid.columns, *spec.operations]).columns
        fields |= {name: field_of(spec, grid, name) for name in read if name not in fields}
    with_ids = data.keys is None and spec.id is not None
    # An id alone would not do, since ids may start again in each file.
    own = [name for name in own_columns(spec, grid).columns if name != spec.id]
    identifying = [str(spec.id), *(name for name in own if name in fields)] if with_ids else own
    derived = list(spec.expressions)
    recipe = ExpressionRecipe(setup.recipe, spec, scorers, hunches, derived, fields, table[:0], identifying, with_ids)
    if recipe.windowed:
        others = {name: read_field(spec, grid, field) for name, field in fields.items() if name not in table}
        recipe = replace(recipe, rows=table.assign(**others).set_axis(recipe.keys(grid)))
    if not scorers:
        return replace(setup, recipe=recipe)
    null = HunchNull.around(setup.null, hunches, table, setup.spec.seed)
    resample = setup.resample and partial(null.computing, setup.resample)
    computed = hunches.compute(table)
    if null.findings is not None and not null.fits:  # counted in a closed form, which knows nothing of the hunches
        null = replace(null, findings=null.findings + _rarely_flagged(computed))
    return replace(setup, recipe=recipe, view=replace(setup.view, computed=computed), null=null, resample=resample)


def _rarely_flagged(computed: Computed) -> int:
    """How many rows a yes-or-no hunch singles out."""
    flagged = (computed.scores[text] > 0 for text in computed.flags)
    rare = [rows for rows in flagged if rows.mean() <= _RARE_SHARE and rows.sum() <= _RARE_ROWS]
    return int(np.count_nonzero(np.any(rare, axis=0)))


def _chained(earlier: pd.Series, later: pd.Series) -> np.ndarray | pd.Categorical:
    if isinstance(earlier.dtype, pd.CategoricalDtype):
        return union_categoricals([pd.Categorical(earlier), pd.Categorical(later)])
    return np.r_[earlier.to_numpy(), later.to_numpy()]


def _stored_cells(cells: pd.Series) -> _StoredCells:
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return _StoredCells(values=cells.cat.codes.to_numpy(), levels=cells.cat.categories.tolist())
    return _StoredCells(values=cells.to_numpy())
