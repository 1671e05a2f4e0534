"""Mixed columns as points: one coordinate for a number, a few for a category, all on comparable scales."""

import numpy as np

from rulemine.data.dataset import Column
from rulemine.data.view import TableView
from rulemine.kinds.tables.families.gaps import fill_gaps, fit_filling
from rulemine.scorers.family import State

SAMPLE_ROWS = 2048  # families learn from this many rows at most, so that their cost is linear in the rows
LIMIT = 1e5  # coordinates stop here, so that their fifth powers fit in float32
WILD = 50.0  # deviations. A value counts as at most so many in a fit, or one typing error would flatten its column
RARITY_STEP = 0.5  # per unit of -log(share): a level 50 times rarer than the commonest is as far out as a flag

_SCALE_ROWS = 20_000  # that a column's scale is taken from; in the sample, a mostly empty column would be a lottery
# Typical deviations, from which a number counts by its logarithm. Normal values seldom get that far, and in a heavy
# tail a row that is odd in several columns should outrank one that is huge in one.
_KNEE = 4.0
_FLAG_STEP = 2.0  # gives an even yes-or-no column the spread of a number; a rare flag is not magnified
_COMMON_SHARE = 0.002  # rarer levels are not told apart, which keeps a column's table to 500 rows
_MOST_INDICATORS = 6  # of one column, so that it cannot outnumber the other columns' coordinates
_SMALLEST_DEVIATION = 1e-305  # its inverse is still finite
_LARGEST = float(np.finfo(float).max)

# What a coordinate stands for: a quantity, a yes or no, one level of a category, or how rare the row's level is.
NUMBER, FLAG, LEVEL, RARITY = range(4)


def sample(view: TableView) -> TableView:
    """The rows to fit on. They go by the rows' content, so that no seed decides a ranking."""
    return view.thinned(SAMPLE_ROWS)


def fit_encoding(view: TableView) -> State:
    values = view.thinned(_SCALE_ROWS).values
    columns = {str(i): _fit_column(column, values[i]) for i, column in enumerate(view.columns)}
    roles = np.concatenate([coding["roles"] for coding in columns.values()])
    return {"columns": columns, "roles": roles, **fit_filling(_with_gaps(view.shared(sample), columns))}


def encode(view: TableView, encoding: State) -> np.ndarray:
    """`points[row, coordinate]` in float32, with zero for a column's typical value and no gaps."""
    points = _with_gaps(view, encoding["columns"])
    fill_gaps(points, encoding, LIMIT)
    return points


def _fit_column(column: Column, values: np.ndarray) -> State:
    known = values[np.isfinite(values) if column.type == "numeric" else values >= 0]
    if isinstance(column.suspect, tuple):
        return _fit_suspect_levels(column, known)
    return _fit_category(known) if column.type == "categorical" else _fit_number(column, known)


def _fit_number(column: Column, known: np.ndarray) -> State:
    """The spread is that of the rows that differ from the median, so a column of mostly zeros is not magnified."""
    centre = float(np.quantile(known, 0.5, method="lower")) if known.size else 0.0
    coding = {
        "roles": np.array([FLAG if column.type == "boolean" else NUMBER]),
        "centre": centre,
        "gain": 0.0,  # per half unit: values are halved, so that no difference overflows
        # Values on the side that is not suspect count as the typical one.
        "low": centre if column.suspect == "high" else -_LARGEST,
        "high": centre if column.suspect == "low" else _LARGEST,
        "coded": int(column.type != "numeric"),
    }
    deviations = np.abs(known / 2 - centre / 2)
    deviations = deviations[deviations > 0]
    if not deviations.size:
        return coding
    if column.type == "boolean":
        return coding | {"gain": 2 * _FLAG_STEP}
    typical = max(float(np.quantile(deviations, 0.5, method="lower")), _SMALLEST_DEVIATION)
    with np.errstate(over="ignore"):
        bent = np.minimum(_bend(deviations / typical, _KNEE), WILD)
    spread = float(np.sqrt(np.mean(bent**2)))
    return coding | {"gain": 1 / typical / spread, "knee": _KNEE / spread}


def _fit_suspect_levels(column: Column, known: np.ndarray) -> State:
    """A table with a row for each suspect level, then one for any other level, then one for a gap."""
    codes = np.flatnonzero([level in (column.suspect or ()) for level in column.levels])
    table = np.zeros((len(codes) + 2, 1))
    # Where most rows are suspect, the flag would make the innocent ones stand out.
    if 2 * np.isin(known, codes).sum() <= known.size:
        table[: len(codes)] = _FLAG_STEP
    return {"roles": np.array([FLAG]), "codes": codes, "table": table}


def _fit_category(known: np.ndarray) -> State:
    """A table with a row for each common level, then one for any other level, then one for a gap."""
    codes, counts = np.unique(known.astype(int), return_counts=True)
    floor = max(1.0, _COMMON_SHARE * known.size)
    codes, counts = codes[counts > floor], counts[counts > floor]
    marked = np.argsort(-counts, kind="stable")[:_MOST_INDICATORS]
    indicators = np.eye(len(codes) + 1)[:, marked] * _FLAG_STEP / np.sqrt(2)
    rarity = RARITY_STEP * np.log(counts.max(initial=1) / np.append(counts, floor if codes.size else 1))
    table = np.column_stack([indicators, rarity])
    shares = np.append(counts, known.size - counts.sum()) / max(known.size, 1)
    average = shares @ table
    table = np.vstack([table, average])
    table[:, : len(marked)] -= average[: len(marked)]
    roles = np.append(np.full(len(marked), LEVEL), RARITY)
    return {"roles": roles, "codes": codes, "table": table}


def _with_gaps(view: TableView, columns: State) -> np.ndarray:
    codings = [columns[str(i)] for i in range(len(view.values))]
    starts = np.cumsum([0, *(len(coding["roles"]) for coding in codings)])
    coordinates = np.zeros((starts[-1], view.size), np.float32)  # a constant column stays zero, even in its gaps
    numbers = []
    for i, coding in enumerate(codings):
        if "table" in coding:
            coordinates[starts[i] : starts[i + 1]] = _level_coordinates(view.values[i], coding)
        elif coding["gain"]:
            numbers.append(i)
    coordinates[starts[numbers]] = _number_coordinates(view.values[numbers], [codings[i] for i in numbers])
    return coordinates.T.copy()


def _level_coordinates(values: np.ndarray, coding: State) -> np.ndarray:
    other, gap = len(coding["codes"]), len(coding["codes"]) + 1
    position = np.searchsorted(coding["codes"], values)
    position[np.append(coding["codes"], np.inf)[position] != values] = other
    position[np.isnan(values)] = gap
    return np.asarray(coding["table"]).T[:, position]


def _number_coordinates(values: np.ndarray, codings: list[State]) -> np.ndarray:
    """All columns at once, since a wide table would spend its time in a loop over them."""

    def each(key: str) -> np.ndarray:
        return np.array([coding.get(key, 0) for coding in codings], float)[:, None]

    values = np.where((each("coded") > 0) & (values < 0), np.nan, values)  # a level that the fitted data lacked
    knees = each("knee")
    bent = knees[:, 0] > 0  # flags have no knee, nor have the states in a rule.json of format 1
    with np.errstate(over="ignore"):
        scaled = (values.clip(each("low"), each("high")) / 2 - each("centre") / 2) * each("gain")
        scaled[bent] = _bend(scaled[bent], knees[bent])
    return scaled.clip(-LIMIT, LIMIT)


def _bend(values: np.ndarray, knee: np.ndarray | float) -> np.ndarray:
    """Linear well below the knee, and logarithmic beyond it."""
    return knee * np.arcsinh(values / knee)
