"""Later rows that a recipe has compared with earlier ones."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rulemine.kinds.contract import Batch


@dataclass(frozen=True, kw_only=True)
class ComparedBatch(Batch):
    first_batch: np.ndarray  # in which each row first came: 0 for the run, and then as in `Grid.batches`
    # For some rows, the others that their reasons name. It is indexed by the position of the row that names each.
    counterparts: Callable[[np.ndarray], pd.DataFrame] | None = None
    # From the columns that a rule tests, the rows that plainly fail a test of which it knows nothing.
    unforeseen: Callable[[Collection[str]], np.ndarray] | None = None
