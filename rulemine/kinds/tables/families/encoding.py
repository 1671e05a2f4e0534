"""Mixed columns as points: one coordinate for a number, a few for a category, all on comparable scales."""

import numpy as np

from rulemine.compiled import kernel
from rulemine.data.dataset import Column
from rulemine.data.view import TableView
from rulemine.pool.family import State

SAMPLE_ROWS = 2048  # everything is fitted on this many rows at most
LIMIT = 1e5  # coordinates stop here, so that their fifth powers fit in float32
WILD = 50.0  # a value counts as at most this many typical deviations, or one typing error would flatten its column
FLAG_STEP = 2.0  # gives an even yes-or-no column the spread of a number; a rare flag is not magnified
COMMON_SHARE = 0.01  # rarer levels are not told apart
MAX_INDICATORS = 6
RARITY_STEP = 0.5  # per unit of -log(share)
FILL_SWEEPS = 10
LARGEST = float(np.finfo(float).max)

# What a coordinate stands for: a quantity, a yes or no, one level of a category, or how rare the row's level is.
NUMBER, FLAG, LEVEL, RARITY = range(4)


def sample(view: TableView, seed: int) -> TableView:
    """The rows to fit on, in random order."""
    return view.take(np.random.default_rng(seed).choice(view.size, min(view.size, SAMPLE_ROWS), replace=False))


def fit_encoding(view: TableView, seed: int) -> State:
    rows = view.shared(sample, seed)
    columns = {str(i): _fit_column(column, rows.values[i]) for i, column in enumerate(view.columns)}
    points = _with_gaps(rows, columns)
    known = np.nan_to_num(points).astype(float)
    covariance = np.atleast_2d(np.cov(known, rowvar=False, bias=True))
    precision = np.linalg.inv(covariance + ridge(known) * np.eye(len(covariance)))
    return {
        "columns": columns,
        "roles": np.concatenate([coding["roles"] for coding in columns.values()]),
        "mean": known.mean(axis=0),
        "regression": np.eye(len(precision)) - precision / np.diag(precision)[:, None],
    }


def encode(view: TableView, encoding: State) -> np.ndarray:
    """`points[row, coordinate]` in float32, with zero for a column's typical value and no gaps."""
    points = _with_gaps(view, encoding["columns"])
    _fill_gaps(points, np.array(encoding["mean"], float), np.array(encoding["regression"], float))
    return points


def ridge(points: np.ndarray) -> float:
    """What to add to each variance before inverting a covariance: more when rows are few for the coordinates."""
    return 0.03 + points.shape[1] / len(points)


def _fit_column(column: Column, values: np.ndarray) -> State:
    known = values[np.isfinite(values) if column.type == "numeric" else values >= 0]
    if isinstance(column.suspect, tuple):
        return _fit_suspect_levels(column, known)
    return _fit_category(known) if column.type == "categorical" else _fit_number(column, known)


def _fit_number(column: Column, known: np.ndarray) -> State:
    centre = float(np.quantile(known, 0.5, method="lower")) if known.size else 0.0
    deviations = np.abs(known / 2 - centre / 2)  # halved, so that the difference cannot overflow
    gain = 0.0
    if deviations.any():
        typical = max(float(np.quantile(deviations[deviations > 0], 0.5, method="lower")), 1e-305)
        with np.errstate(over="ignore"):
            spread = np.clip((known / 2 - centre / 2) / typical, -WILD, WILD).std()
        gain = 2 * FLAG_STEP if column.type == "boolean" else float(1 / typical / max(spread, 1e-3))
    return {
        "roles": np.array([FLAG if column.type == "boolean" else NUMBER]),
        "centre": centre,
        "gain": gain,
        # Values on the side that is not suspect count as the typical one.
        "low": centre if column.suspect == "high" else -LARGEST,
        "high": centre if column.suspect == "low" else LARGEST,
        "coded": int(column.type != "numeric"),
    }


def _fit_suspect_levels(column: Column, known: np.ndarray) -> State:
    codes = np.flatnonzero([level in (column.suspect or ()) for level in column.levels])
    # Where most rows are suspect, the flag would make the innocent ones stand out.
    step = FLAG_STEP if 2 * np.isin(known, codes).sum() <= known.size else 0.0
    return {"roles": np.array([FLAG]), "codes": codes, "table": np.array([[step]] * len(codes) + [[0.0], [0.0]])}


def _fit_category(known: np.ndarray) -> State:
    """A table with a row for each common level, then one for any other level, then one for a gap."""
    codes, counts = np.unique(known.astype(int), return_counts=True)
    floor = max(1.0, COMMON_SHARE * known.size)
    codes, counts = codes[counts > floor], counts[counts > floor]
    marked = np.argsort(-counts, kind="stable")[:MAX_INDICATORS]
    indicators = np.eye(len(codes) + 1)[:, marked] * FLAG_STEP / np.sqrt(2)
    rarity = RARITY_STEP * np.log(counts.max(initial=1) / np.append(counts, floor if codes.size else 1))
    table = np.column_stack([indicators, rarity])
    shares = np.append(counts, known.size - counts.sum()) / max(known.size, 1)
    table = np.vstack([table, shares @ table])
    table[:, :-1] -= table[-1, :-1]
    return {"roles": np.array([LEVEL] * len(marked) + [RARITY]), "codes": codes, "table": table}


def _with_gaps(view: TableView, columns: State) -> np.ndarray:
    coordinates: list[np.ndarray] = []
    for index, values in enumerate(view.values):
        coding = columns[str(index)]
        if "table" in coding:
            codes = np.append(coding["codes"], np.inf)
            position = np.searchsorted(codes[:-1], values)
            position[codes[position] != values] = len(codes) - 1
            position[np.isnan(values)] = len(codes)
            coordinates.extend(np.asarray(coding["table"]).T[:, position])
        else:
            values = np.where(values < 0, np.nan, values) if coding["coded"] else values
            with np.errstate(over="ignore"):
                scaled = (np.clip(values, coding["low"], coding["high"]) / 2 - coding["centre"] / 2) * coding["gain"]
            # A constant column has nothing to fill in.
            coordinates.append(np.clip(scaled, -LIMIT, LIMIT) if coding["gain"] else np.zeros(view.size))
    return np.array(coordinates, dtype=np.float32).T.copy()


@kernel
def _fill_gaps(points: np.ndarray, mean: np.ndarray, regression: np.ndarray) -> None:
    """Give each gap the value that the rest of its row predicts; a median would break correlations and stand out."""
    width = points.shape[1]
    gaps = np.empty(width, np.int64)
    for row in range(len(points)):
        count = 0
        for j in range(width):
            if np.isnan(points[row, j]):
                points[row, j] = mean[j]
                gaps[count] = j
                count += 1
        for _ in range(FILL_SWEEPS):
            for gap in range(count):
                j = gaps[gap]
                predicted = mean[j]
                for other in range(width):
                    predicted += regression[j, other] * (points[row, other] - mean[other])
                points[row, j] = min(max(predicted, -LIMIT), LIMIT)
