"""What a scorer sees: the data or one null sample, as a matrix."""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
import pandas as pd

from rulemine.data.dataset import Column, Table
from rulemine.data.fields import Field

T = TypeVar("T")


def evenly(objects: int, most: int) -> np.ndarray:
    """Evenly spaced positions. The objects' order is a hash, but the first ones would not do: equal rows adjoin."""
    count = min(objects, most)
    return np.arange(count) * objects // max(count, 1)


@dataclass(frozen=True, eq=False)
class Computed:
    """What the spec's expressions give for some objects."""

    scores: Mapping[str, np.ndarray]  # by the expression's text
    flags: Collection[str]  # those that are true or false
    reads: Mapping[str, Sequence[Field]]  # the columns of each
    cells: pd.DataFrame  # those columns

    def take(self, rows: np.ndarray | slice) -> Self:
        return replace(self, scores={text: own[rows] for text, own in self.scores.items()}, cells=self.cells.iloc[rows])


@dataclass(frozen=True, eq=False)
class View:
    """`values[feature, object]`, with NaN for a gap. A feature is a sample or a column, named in `names`."""

    values: np.ndarray
    names: tuple[str, ...]
    computed: Computed | None = field(default=None, kw_only=True)
    gaps_rank_last: ClassVar[bool] = False  # whether an object that a scorer cannot score is no candidate
    _memo: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_memo": {}}  # the keys hold ids, which mean nothing in another process

    @property
    def size(self) -> int:
        """The number of objects."""
        return self.values.shape[1]

    def shared(self, compute: Callable[..., T], *args: Any) -> T:
        """Return `compute(self, *args)`, computed once however many scorers ask for it.

        Arrays and fitted states are told apart by identity, so scorers that share a state share the work on it.
        """
        key = (compute, *(arg if isinstance(arg, Hashable) else id(arg) for arg in args))
        if key not in self._memo:
            self._memo[key] = compute(self, *args), args  # holding the arguments keeps their ids unique
        return self._memo[key][0]

    def take(self, rows: np.ndarray | slice) -> Self:
        """Some of the objects."""
        computed = self.computed and self.computed.take(rows)
        return replace(self, values=np.ascontiguousarray(self.values[:, rows]), computed=computed)

    def thinned(self, most: int) -> Self:
        """A fair sample of at most so many objects."""
        return self.take(evenly(self.size, most))

    def select(self, features: tuple[int, ...]) -> Self:
        """Some of the features."""
        return replace(self, values=self.values[list(features)], names=tuple(self.names[i] for i in features))

    def checkable_columns(self) -> "TableView":
        """The columns that a person or a database can check, which a rule over columns tests."""
        raise NotImplementedError

    def measures(self) -> dict[str, np.ndarray]:
        """The numbers that expressions can name beside the file's columns, or in their place."""
        return {}

    def strata(self) -> tuple[np.ndarray, int]:
        """Each feature's stratum, and how many features of each a random subset must hold."""
        return np.zeros(len(self.names)), 1

    def lacking(self, features: tuple[int, ...]) -> str | None:
        """What a subset of the features needs before it can be scored, in words."""
        return None


@dataclass(frozen=True, eq=False)
class TableView(View):
    """Rows of a table, in float64. Text is held as positions in its column's levels.

    `columns` describes the features; the values of this view are in `values`, not in the columns.
    """

    columns: tuple[Column, ...]

    @classmethod
    def of(cls, table: Table) -> Self:
        described = tuple(replace(column, values=np.empty(0)) for column in table.columns)
        return cls(np.array([c.values for c in table.columns]), tuple(c.name for c in described), described)

    def checkable_columns(self) -> Self:
        return self

    def select(self, features: tuple[int, ...]) -> Self:
        return replace(super().select(features), columns=tuple(self.columns[i] for i in features))


def checkable_columns(view: View) -> TableView:
    """The method as a function, for `View.shared`."""
    return view.checkable_columns()
