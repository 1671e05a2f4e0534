"""The columns of a view that a person or a database can check."""

import numpy as np

from rulemine.data.dataset import Column, Table
from rulemine.data.view import ConditionsView, TableView, View
from rulemine.kinds.conditions.moments import contrasts

_DIGITS = 9  # enough to keep any two float32 scores apart


def checkable_columns(view: View) -> TableView:
    """A table's own columns; for conditions, each one's log2 change from the reference."""
    if isinstance(view, TableView):
        return view
    assert isinstance(view, ConditionsView)
    others = view.conditions[1:]
    names = ["log2_change"] if len(others) == 1 else [f"log2_change:{name}" for name in others]
    changes = published(view.shared(contrasts)[0])
    return TableView.of(Table(tuple(Column(name, "numeric", row) for name, row in zip(names, changes, strict=True))))


def published(values: np.ndarray) -> np.ndarray:
    """Computed numbers as the result files show them. Rules test these, so a file and its rule always agree."""
    values = values.astype(float)
    with np.errstate(divide="ignore"):
        exponent = np.clip(np.nan_to_num(_DIGITS - 1 - np.floor(np.log10(np.abs(values)))), -300, 300)
    up, down = 10.0 ** np.maximum(exponent, 0), 10.0 ** np.maximum(-exponent, 0)
    return np.rint(values * up / down) * down / up + 0.0
