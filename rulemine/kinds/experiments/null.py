"""The null of an experiment: the samples trade their places in the design, and every row gets a small change.

All rows are permuted at once, which keeps the correlations between them. The covariates' part of a row moves with the
design and the rest of it stays, as in Freedman and Lane, "A nonstochastic interpretation of reported significance
levels". A row that changes by less than the least change of interest is a negative too, so the null holds such changes.
They take the place of each row's own change, much of which a regrouping of few samples would keep.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from rulemine.errors import RulemineError
from rulemine.kinds.experiments.background import SmallChanges
from rulemine.kinds.experiments.linear import covariate_slopes
from rulemine.kinds.experiments.orders import sample_orders
from rulemine.kinds.experiments.prepared import Prepared
from rulemine.kinds.experiments.widening import Widening
from rulemine.nulls.base import Null


@dataclass(frozen=True, eq=False, kw_only=True)
class PermutationNull(Null):
    view: Prepared
    orders: np.ndarray  # [null sample, sample]: whose place in the design each sample takes
    slopes: np.ndarray  # [covariate, object], fitted without the tested columns
    seed: int
    small: SmallChanges | None = None
    batch: Widening | None = None

    @cached_property
    def unchanged(self) -> Prepared:
        """The data less its own changes."""
        assert self.small is not None
        return _shifted(self.view, self.view.design.tested - self.view.design.tested.mean(0), -self.small.own)

    def sample(self, index: int, size: int = 0) -> Prepared:
        design = self.view.design.take(self.orders[index])
        view = replace(self.view if self.small is None else self.unchanged, design=design)
        view = _shifted(view, design.covariates - self.view.design.covariates, self.slopes)
        tested = design.tested - design.tested.mean(0)  # centred, so that a row keeps its level
        if self.batch is not None:
            view = _shifted(view, tested, self.batch.added_changes(view, index))
        if self.small is not None:
            rng = np.random.default_rng([self.seed, 7, index])
            view = _shifted(view, tested, self.small.draw((tested.shape[1], view.size), rng))
        return view

    def plain(self) -> Self:
        if self.small is None and self.batch is None:
            return self
        return replace(self, small=None, batch=None, widening=1.0, notes=())


def permutation_null(view: Prepared, samples: int, seed: int, *, widen: bool) -> PermutationNull:
    design = view.design
    orders, complete = sample_orders(design, samples, seed)
    if not len(orders):
        raise RulemineError("The conditions cannot be permuted within the blocks, so chance cannot be measured.")
    slopes = np.empty((0, view.size))
    if design.covariates.size:
        slopes = covariate_slopes(view.values, design.untested())
    within = "" if view.blocks is None else " within blocks"
    which = f"all {len(orders)} other ways that exist" if complete else f"{len(orders)} random ways"
    description = f"The samples were shuffled{within} in {which}."
    if design.least_change:
        description += (
            f" Each row's own change gave way to one below {2**design.least_change:.3g}-fold, like the data's."
        )
    null = PermutationNull(
        count=len(orders),
        description=description,
        exact=True,
        paired=True,
        view=view,
        orders=orders,
        slopes=slopes.astype(np.float32),
        seed=seed,
    )
    if widen and (batch := Widening.of(view, null, seed)):
        null = replace(null, batch=batch, widening=batch.factor, notes=batch.notes())
    return replace(null, small=SmallChanges.of(view)) if design.least_change else null


def _shifted(view: Prepared, columns: np.ndarray, coefficients: np.ndarray) -> Prepared:
    """The view with `columns[sample, column]` times `coefficients[column, object]` added to its values."""
    if not columns.any():
        return view
    added = np.einsum("sc,co->so", columns.astype(np.float32), coefficients.astype(np.float32, copy=False))
    return replace(view, values=np.add(added, view.values, out=added))
