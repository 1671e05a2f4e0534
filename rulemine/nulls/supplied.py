"""The null for ready-made scores when the user has run the same tools on null data."""

from dataclasses import dataclass, replace

import numpy as np

from rulemine.data.view import TableView
from rulemine.errors import RulemineError
from rulemine.nulls.base import Null


@dataclass(frozen=True, eq=False, kw_only=True)
class SuppliedNull(Null):
    view: TableView
    parts: list[np.ndarray]

    def sample(self, index: int, size: int = 0) -> TableView:
        return replace(self.view, values=self.parts[index])


def supplied_null(
    view: TableView, values: np.ndarray, runs: np.ndarray | None, samples: int, seed: int
) -> SuppliedNull:
    """`values[score, row]`, split by the name of each row's run, or else at random into samples of the data's size."""
    if values.shape[1] < view.size / 2:
        raise RulemineError(
            f"null.path has {values.shape[1]:,} rows, too few to stand for chance among {view.size:,} objects. "
            "Supply at least half as many, and better ten times as many."
        )
    order = np.lexsort(values)  # so that the file's row order does not matter
    if runs is None:
        groups = np.array_split(np.random.default_rng([seed, 3]).permutation(order), max(1, len(order) // view.size))
    else:
        codes = np.unique(runs.astype(str), return_inverse=True)[1][order]
        groups = np.split(order[np.argsort(codes, kind="stable")], np.cumsum(np.bincount(codes))[:-1])
    parts = [np.ascontiguousarray(values[:, rows]) for rows in groups[:samples]]
    noun = "sample" if len(parts) == 1 else "samples"
    description = f"The same scores were supplied for null data, in {len(parts)} {noun}."
    return SuppliedNull(count=len(parts), description=description, exact=True, view=view, parts=parts)
