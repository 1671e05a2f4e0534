"""The part of details.json that shows a table. Pairs hold the portrayed group's figure, then that of the rest."""

import numpy as np

from rulemine.data.dataset import Column, Dataset, Table
from rulemine.data.view import evenly
from rulemine.io.stored import Stored
from rulemine.kinds.contract import Listing
from rulemine.kinds.picture import MAP_ROWS, MOST_ROWS, Picture, portrayed, principal_map, some

_COLUMNS, _LEVELS, _BINS = 12, 5, 20  # the most of each that a reader takes in
_MAP_COLUMNS = 50  # the most telling ones; more would only blur the map
_CONTRAST_ROWS, _CONTRAST_POINTS = 4000, 100  # of the rest, and of the group: enough to put the columns in order
_LARGEST = 1e150  # its square is finite


class LevelProfile(Stored):
    """A column of text. None stands for a gap."""

    name: str
    top: list[str | None]
    levels: list[str | None]
    shares: tuple[list[float], list[float]]


class NumberProfile(Stored):
    name: str
    top: list[float | None]
    edges: list[float]
    shares: tuple[list[float], list[float]]
    quantiles: tuple[list[float] | None, list[float] | None]  # at 10%, 50% and 90%


class TablePicture(Picture):
    types: dict[str, int]
    gaps: int
    most_gaps: list[tuple[str, int]]
    sampled: int | None  # the rows of each group that were looked at, if not all
    columns: list[LevelProfile | NumberProfile]


@np.errstate(all="ignore")
def table_picture(data: Dataset[Table], listing: Listing) -> TablePicture:
    body = data.body
    group, top = portrayed(listing.listed, listing.order)
    tested = [p.name for term in listing.terms for p in term if p.source.startswith("column:")]
    inside, outside = some(np.flatnonzero(group), MOST_ROWS), some(np.flatnonzero(~group), MOST_ROWS)
    few_inside, few_outside, mapped = (
        some(inside, MAP_ROWS),
        some(outside, _CONTRAST_ROWS),
        evenly(len(group), MAP_ROWS),
    )
    contrast = {c.name: _contrast(c, c.values[few_inside], c.values[few_outside]) for c in body.columns}
    places = {name: tested.index(name) if name in tested else len(tested) for name in contrast}
    shown = sorted(body.columns, key=lambda c: (places[c.name], -contrast[c.name]))[:_COLUMNS]
    gaps = {c.name: int(np.isnan(c.values).sum()) for c in body.columns}
    types = [c.type for c in body.columns]
    gappy = sorted((name for name in gaps if gaps[name]), key=lambda name: -gaps[name])[:_COLUMNS]
    ordered = sorted((c for c in body.columns if not c.nominal), key=lambda c: -contrast[c.name])[:_MAP_COLUMNS]
    standing = np.array([_standing(c.values[mapped], c.values[mapped]) for c in ordered])
    row_map = principal_map(np.nan_to_num(standing, nan=0.5).T, group[mapped]) if len(ordered) > 2 else None
    return TablePicture.of(
        top=data.ids[top],
        group=group.sum(),
        types={name: types.count(name) for name in sorted(set(types))},
        gaps=sum(gaps.values()),
        most_gaps=[[name, gaps[name]] for name in gappy],
        sampled=MOST_ROWS if len(inside) + len(outside) < len(group) else None,
        columns=[_profile(c, c.values[inside], c.values[outside], c.values[top]) for c in shown],
        map=row_map,
    )


def _standing(values: np.ndarray, among: np.ndarray) -> np.ndarray:
    """The share of `among` below each value, a tie counting half."""
    known = np.sort(among[~np.isnan(among)])
    below = (np.searchsorted(known, values) + np.searchsorted(known, values, "right")) / 2
    return np.where(np.isnan(values), np.nan, below / len(known))


def _level_shares(column: Column, *groups: np.ndarray) -> np.ndarray:
    """`[group, level]`, with the gaps as the last level."""
    count = len(column.levels)
    return np.array(
        [np.bincount(np.where(g >= 0, g, count).astype(int), minlength=count + 1) / max(len(g), 1) for g in groups]
    )


def _contrast(column: Column, inside: np.ndarray, outside: np.ndarray) -> float:
    """From 0 to 1, how unlike the two groups are: the largest difference in a level's share or a cumulative one."""
    if column.nominal:
        return float(np.abs(np.diff(_level_shares(column, inside, outside), axis=0)).max())
    at = some(inside, _CONTRAST_POINTS)
    return float(np.nan_to_num(np.abs(_standing(at, inside) - _standing(at, outside))).max())


def _profile(column: Column, inside: np.ndarray, outside: np.ndarray, top: np.ndarray) -> LevelProfile | NumberProfile:
    return (_level_profile if column.levels else _number_profile)(column, inside, outside, top)


def _level_profile(column: Column, inside: np.ndarray, outside: np.ndarray, top: np.ndarray) -> LevelProfile:
    shares = _level_shares(column, inside, outside)
    in_group, in_rest = shares
    excess = in_group - in_rest
    most_unlike = sorted(np.flatnonzero(shares.any(axis=0)), key=lambda i: -abs(excess[i]))[:_LEVELS]
    kept = sorted(most_unlike, key=lambda i: -excess[i])
    names = [*column.levels, None]
    return LevelProfile.of(
        name=column.name,
        top=[column.levels[int(code)] if code >= 0 else None for code in top],
        levels=[names[i] for i in kept],
        shares=shares[:, kept].round(6),
    )


def _number_profile(column: Column, inside: np.ndarray, outside: np.ndarray, top: np.ndarray) -> NumberProfile:
    known = [np.sort(np.clip(v[~np.isnan(v)], -_LARGEST, _LARGEST)) for v in (inside, outside)]
    edges = _bin_edges(known)
    counts = [np.diff(np.searchsorted(v, edges[1:-1]), prepend=0, append=len(v)) / max(len(v), 1) for v in known]
    return NumberProfile.of(
        name=column.name,
        top=top,
        edges=edges,
        shares=np.round(counts, 6),
        quantiles=[_quantiles(v, 0.1, 0.5, 0.9) if len(v) else None for v in known],
    )


def _bin_edges(groups: list[np.ndarray]) -> np.ndarray:
    """Over all but the outer 1% of each sorted group. A few whole numbers get a bin each."""
    ends = [value for group in groups if len(group) for value in _quantiles(group, 0.01, 0.99)] or [0.0]
    low, high = min(ends), max(ends)
    if high == low:
        return low + np.array([-0.5, 0.5]) * max(1, abs(low))
    if high - low <= _BINS and all((group == group.round()).all() for group in groups):
        return np.arange(high - low + 2) + low - 0.5
    return np.linspace(low, high, _BINS + 1)


def _quantiles(ordered: np.ndarray, *shares: float) -> np.ndarray:
    return ordered[np.round(np.array(shares) * (len(ordered) - 1)).astype(int)]
