"""Expressions, for every kind of data: computed on the run's rows, on null samples and on later rows."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
import pandas as pd

from rulemine.data.evaluate import database
from rulemine.data.expression import Expression
from rulemine.data.fields import Field, as_categories, as_truth, field_of, read_field
from rulemine.data.view import Computed, TableView, View
from rulemine.errors import RulemineError
from rulemine.inference.classes import samples_and_rows
from rulemine.io.grid import Grid
from rulemine.limits import MAX_EXPRESSIONS
from rulemine.nulls.base import Null
from rulemine.scorers.expression import Hunch
from rulemine.scorers.scorer import Scorer, score_all
from rulemine.spec.data import DataSpec

_SURVEY_ROWS = 4_000  # at least, so that a flag on one row in a hundred has a top list to compare


@dataclass(frozen=True)
class Hunches:
    """The expressions of a pool, and the columns that they read."""

    names: Mapping[str, str]  # each expression's text, to the name of its block
    fields: Sequence[Field]
    measures: Collection[str]  # the fields that the view supplies, and not the file

    @classmethod
    def of(cls, pool: Sequence[Scorer], spec: DataSpec, grid: Grid, view: View) -> Self:
        names = {scorer.family.text: scorer.part for scorer in pool if isinstance(scorer.family, Hunch)}
        if len(names) > MAX_EXPRESSIONS:
            raise RulemineError(f"The spec has {len(names):,} expressions; the limit is {MAX_EXPRESSIONS:,}.")
        measures = view.measures()
        known, read = list(dict.fromkeys([*measures, *grid.columns, *spec.operations])), []
        for text, name in names.items():
            with naming(name):
                read += Expression.parse(text).over(known).columns
        typed = [
            Field(name=name, type="number") if name in measures else field_of(spec, grid, name)
            for name in dict.fromkeys(read)
        ]
        return cls(names, typed, [field.name for field in typed if field.name in measures])

    @cached_property
    def expressions(self) -> dict[str, Expression]:
        return {text: Expression.parse(text).over([field.name for field in self.fields]) for text in self.names}

    @property
    def windowed(self) -> bool:
        return any(expression.windowed for expression in self.expressions.values())

    def only(self, texts: Collection[str]) -> "Hunches":
        read = {column for text in texts for column in self.expressions[text].columns}
        names, typed = {text: self.names[text] for text in texts}, [f for f in self.fields if f.name in read]
        return Hunches(names, typed, [name for name in self.measures if name in read])

    def table(self, spec: DataSpec, grid: Grid, view: View) -> pd.DataFrame:
        """A column for each field."""
        measures = view.measures() if self.measures else {}
        columns = {
            f.name: measures[f.name] if f.name in self.measures else read_field(spec, grid, f) for f in self.fields
        }
        return pd.DataFrame(columns, pd.RangeIndex(view.size), copy=False)

    def compute(self, table: pd.DataFrame) -> Computed:
        scores, flags = {}, []
        with database(self.fields, table) as opened:
            for text, expression in self.expressions.items():
                with naming(self.names[text]):
                    scores[text], flag = opened.evaluate(expression)
                    if scores[text].dtype == object:
                        raise RulemineError("The expression must give a number, or true or false.")
                flags += [text] * flag
        typed = {field.name: field for field in self.fields}
        reads = {text: [typed[name] for name in expression.columns] for text, expression in self.expressions.items()}
        return Computed(scores, flags, reads, table)


@contextmanager
def naming(block: str) -> Iterator[None]:
    try:
        yield
    except RulemineError as fault:
        raise RulemineError(f"The hunch '{block}': {fault}") from None


@dataclass(frozen=True, eq=False, kw_only=True)
class HunchNull(Null):
    """A null whose samples have the expressions' values. Hunches that read the same columns still agree on them."""

    inner: Null
    hunches: Hunches
    cells: pd.DataFrame  # the data's
    seed: int

    @classmethod
    def around(cls, inner: Null, hunches: Hunches, cells: pd.DataFrame, seed: int) -> Self:
        traits = {field.name: getattr(inner, field.name) for field in fields(Null)}
        if inner.survey_rows:
            traits["survey_rows"] = max(inner.survey_rows, _SURVEY_ROWS)
        if hunches.windowed and samples_and_rows(inner, len(cells))[1] < len(cells):
            traits["fits"] = False  # a window over a shorter sample says nothing of chance in the whole table
        return cls(**traits, inner=inner, hunches=hunches, cells=cells, seed=seed)

    @property
    def set_aside(self) -> int:
        return self.inner.set_aside

    def sample(self, index: int, size: int) -> View:
        return self.computing(partial(self.inner.sample, size=size), index)

    def as_sampled(self, pool: Sequence[Scorer], scores: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """A window sees fewer rows there, and so agrees with the other hunches in another way."""
        computed = self.hunches.compute(self.cells.iloc[rows].reset_index(drop=True))
        view, scores = View(np.empty((0, len(rows))), (), computed=computed), scores.copy()
        hunches = [i for i, scorer in enumerate(pool) if isinstance(scorer.family, Hunch)]
        scores[hunches] = score_all([pool[i] for i in hunches], view)
        return scores

    def plain(self) -> Self:
        return self._around(self.inner.plain())

    def without(self, positives: np.ndarray) -> Self:
        return self._around(self.inner.without(positives))

    def computing(self, draw: Callable[[int], View], index: int) -> View:
        """A drawn view, with the values. A column that it lacks is dealt to its rows at random."""
        view, rng = draw(index), np.random.default_rng([self.seed, 8, index])
        columns: dict[str, Any] = view.measures() if self.hunches.measures else {}
        for field in self.hunches.fields:
            if field.name not in self.hunches.measures:
                drawn = _drawn(view, field)
                columns[field.name] = self._dealt(field, view.size, rng) if drawn is None else drawn
        return replace(view, computed=self.hunches.compute(pd.DataFrame(columns, pd.RangeIndex(view.size))))

    def _dealt(self, field: Field, size: int, rng: np.random.Generator) -> Any:
        own = self.cells[field.name].array
        return own if self.paired else own.take(rng.choice(len(own), size, replace=size > len(own)))

    def _around(self, inner: Null) -> Self:
        return self if inner is self.inner else self.around(inner, self.hunches, self.cells, self.seed)


def _drawn(view: View, field: Field) -> np.ndarray | pd.Series | None:
    """The view's own column of that name, if it is of the field's type."""
    if not isinstance(view, TableView) or field.name not in view.names:
        return None
    position = view.names.index(field.name)
    values, levels = view.values[position], view.columns[position].levels
    if field.type == "number":
        return None if levels else values
    if not levels or field.type in ("date", "timestamp"):
        return None
    return as_truth(as_categories(values, levels)) if field.type == "boolean" else as_categories(values, levels)
