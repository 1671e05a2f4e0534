"""The family that takes the user's word: it looks at the columns named in `suspect`, and at nothing else."""

import numpy as np

from rulemine.data.dataset import Column
from rulemine.data.view import TableView, View
from rulemine.errors import RulemineError, listing
from rulemine.kinds.tables.families.base import TableFamily
from rulemine.scorers.family import State

_MOST_STEPS = 1024  # of one column; they lie closest at the suspect end, where the order matters


class Suspect(TableFamily):
    """Sums -log of the share of rows that lie at least as far on the suspect side. A gap counts as the median."""

    name = "suspect"

    def for_data(self, view: TableView) -> list[State]:
        if not suspect_columns(view):
            raise RulemineError("The family 'suspect' needs a column that `data.suspect` names.")
        return [self.settings]

    def fit(self, view: TableView, seed: int) -> State:
        return {str(i): _fit_column(view.columns[i], view.values[i]) for i in suspect_columns(view)}

    def score(self, view: TableView, state: State) -> np.ndarray:
        total = np.zeros(view.size)
        for key in sorted(state, key=int):
            column = state[key]
            suspicion = _suspicion(view.values[int(key)], column)
            total += np.where(np.isnan(suspicion), column["gap"], _surprise(suspicion, column))
        return total

    def describe(self, view: View) -> str:
        assert isinstance(view, TableView)
        names = [view.names[i] for i in suspect_columns(view)]
        return f"lie farthest on the suspect side of {listing(names, 4)}"


def suspect_columns(view: TableView) -> list[int]:
    return [i for i, column in enumerate(view.columns) if column.suspect is not None]


def suspect_share(view: TableView) -> float:
    """Its share of the default pool. The others keep the share of the columns in which they heed `suspect`."""
    return 1 - len(suspect_columns(view)) / len(view.columns) if suspect_columns(view) else 0.0


def _fit_column(column: Column, values: np.ndarray) -> State:
    if isinstance(column.suspect, tuple):
        state: State = {"codes": np.flatnonzero([level in column.suspect for level in column.levels])}
    else:
        state = {"sign": 1 if column.suspect == "high" else -1, "coded": int(column.type != "numeric")}
    suspicion = _suspicion(values, state)
    ordered = np.sort(suspicion[~np.isnan(suspicion)])
    if not len(ordered):
        ordered = np.zeros(1)
    places_from_end = np.geomspace(1, len(ordered), _MOST_STEPS).round().astype(int)
    state["steps"] = np.unique(ordered[-places_from_end])
    state["surprise"] = np.log(len(ordered) / (len(ordered) - np.searchsorted(ordered, state["steps"])))
    return state | {"gap": float(_surprise(ordered[len(ordered) // 2], state))}


def _suspicion(values: np.ndarray, state: State) -> np.ndarray:
    """The values, turned so that higher is more suspect. They are halved, so that no difference overflows."""
    if "codes" in state:
        return np.where(np.isnan(values), np.nan, np.isin(values, state["codes"]))
    if state["coded"]:
        values = np.where(values < 0, np.nan, values)
    return state["sign"] * values / 2


def _surprise(suspicion: np.ndarray, state: State) -> np.ndarray:
    return np.interp(suspicion, state["steps"], state["surprise"])
