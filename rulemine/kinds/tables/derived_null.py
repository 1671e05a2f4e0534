"""The null of a table with derived columns.

A derived column is a function of others, which no copula imitates: drawn as a column of its own, it would make any
table stand out from its null. So the raw columns are drawn, and the derived ones computed from them.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rulemine.data.null import Null
from rulemine.data.view import TableView
from rulemine.kinds.tables.recipe import TableRecipe


@dataclass(frozen=True, eq=False, kw_only=True)
class DerivedNull(Null):
    raw: Null
    recipe: TableRecipe

    def sample(self, index: int, size: int) -> TableView:
        drawn = self.raw.sample(index, size)
        assert isinstance(drawn, TableView)
        columns = zip(drawn.columns, drawn.values, strict=True)
        return self.recipe.view([replace(column, values=values) for column, values in columns])

    def without(self, positives: np.ndarray) -> Self:
        return replace(self, raw=self.raw.without(positives))


def deriving(raw: Null, recipe: TableRecipe) -> DerivedNull:
    description = f"{raw.description} The derived columns were computed from them afterwards."
    return DerivedNull(count=raw.count, description=description, raw=raw, recipe=recipe)
