"""A small picture of the raw data for the report. It only describes: nothing here feeds back into the result."""

from typing import Any

import numpy as np

from rulemine.data.dataset import Column, Measurements, Table
from rulemine.data.view import ConditionsView, evenly
from rulemine.kinds.conditions.moments import moments
from rulemine.results.analysis import Analysis
from rulemine.rules.predicate import Terms

_TOP, _SAMPLES, _COLUMNS, _LEVELS, _BINS = 30, 120, 12, 5, 20  # the most that are kept of each
_ROWS = 20_000  # the most that are looked at in a group
_MAP_ROWS, _MAP_COLUMNS = 1_000, 50
_TOP_SHARE = 0.05  # of the ranking, which is portrayed when there is no rule
_LARGEST = 1e150  # its square is finite


def portrait(run: Analysis, terms: Terms, masks: np.ndarray, order: np.ndarray) -> dict[str, Any]:
    """The group portrayed is the rule's objects, or without a rule the top of the ranking."""
    body, view, group = run.dataset.body, run.problem.view, np.asarray(masks.any(0))
    if not group.any():
        group[order[: max(1, round(_TOP_SHARE * len(order)))]] = True
    top = (order[group[order]] if len(masks) else order)[:_TOP]
    with np.errstate(all="ignore"):
        if isinstance(body, Measurements):
            assert isinstance(view, ConditionsView)
            own = _measurements(body, view, top) | {"changes": [_changes(view, mask) for mask in masks]}
        else:
            own = _table(body, group, top, [p.name for term in terms for p in term if p.source.startswith("column:")])
    return {"top": run.dataset.ids[top], "group": group.sum()} | own


def _measurements(body: Measurements, view: ConditionsView, top: np.ndarray) -> dict[str, Any]:
    shown = np.argsort(body.labels, kind="stable")
    shown = shown[np.unique(np.linspace(0, len(shown) - 1, _SAMPLES).round().astype(int))]
    gaps = np.array([np.isnan(row).sum() for row in body.values])
    conditions = [
        {
            "name": name,
            "samples": own.sum(),
            "blocks": None if body.blocks is None else len(set(body.blocks[own])),
            "gaps": gaps[own].sum(),
        }
        for name, own in zip(body.conditions, body.labels == np.arange(len(body.conditions))[:, None], strict=True)
    ]
    varied = np.nan_to_num(_centred(_some(view.values, _ROWS)[shown]))
    varied = varied[:, np.argsort(-np.einsum("ij,ij->j", varied, varied), kind="stable")[:_MAP_ROWS]]
    return {
        "conditions": conditions,
        "blocks": len(body.block_names),
        "samples": [body.samples[i] for i in shown],
        "labels": body.labels[shown],
        "values": body.values[np.ix_(shown, top)].T,
        "heat": _centred(view.values[:, top].astype(float))[shown].T.round(3),
        "map": _map(varied.astype(float)),
    }


def _changes(view: ConditionsView, mask: np.ndarray) -> dict[str, Any]:
    """Of one conjunction's objects: the least log2 span of their means, and how many rise, fall or have no span."""
    m = view.shared(moments)
    means = np.where(m.count[:, mask] > 0, m.mean[:, mask], np.nan).astype(float)
    measured = np.isfinite(means).sum(0) > 1
    spans = (np.fmax.reduce(means) - np.fmin.reduce(means))[measured]
    return {
        "least": spans.min(initial=np.inf),
        "typical": np.sort(spans)[len(spans) // 2] if len(spans) else None,
        "unmeasured": (~measured).sum(),
        "up": (means[1] > means[0]).sum(),
        "down": (means[1] < means[0]).sum(),
    }


def _some(values: np.ndarray, most: int) -> np.ndarray:
    return values[..., evenly(values.shape[-1], most)]


def _centred(values: np.ndarray) -> np.ndarray:
    return values - np.nansum(values, 0) / np.isfinite(values).sum(0).astype(values.dtype)


def _map(points: np.ndarray) -> dict[str, Any] | None:
    """The first two principal components of the rows of `points`; None unless they spread in two directions."""
    if min(points.shape) < 2:
        return None
    left, spread, _ = np.linalg.svd(points - points.mean(0), full_matrices=False)
    if not spread[1] > 1e-6 * spread[0]:
        return None
    places = (left * spread)[:, :2].T
    places *= np.sign(places[[0, 1], np.abs(places).argmax(1)])[:, None]  # an axis has no sign of its own
    return {
        "places": (places / np.abs(places).max()).round(3) + 0.0,
        "explained": (spread[:2] ** 2 / (spread**2).sum()).round(3),
        "features": points.shape[1],
    }


def _table(body: Table, group: np.ndarray, top: np.ndarray, tested: list[str]) -> dict[str, Any]:
    inside, outside = _some(np.flatnonzero(group), _ROWS), _some(np.flatnonzero(~group), _ROWS)
    few_inside, few_outside, mapped = _some(inside, _MAP_ROWS), _some(outside, 4000), evenly(len(group), _MAP_ROWS)
    contrast = {c.name: _contrast(c, c.values[few_inside], c.values[few_outside]) for c in body.columns}
    places = {name: tested.index(name) if name in tested else len(tested) for name in contrast}
    shown = sorted(body.columns, key=lambda c: (places[c.name], -contrast[c.name]))[:_COLUMNS]
    gaps = {c.name: int(np.isnan(c.values).sum()) for c in body.columns}
    types = [c.type for c in body.columns]
    ordered = sorted((c for c in body.columns if not c.nominal), key=lambda c: -contrast[c.name])[:_MAP_COLUMNS]
    standing = np.array([_standing(c.values[mapped], c.values[mapped]) for c in ordered])
    row_map = _map(np.nan_to_num(standing, nan=0.5).T) if len(ordered) > 2 else None
    return {
        "types": {name: types.count(name) for name in sorted(set(types))},
        "gaps": sum(gaps.values()),
        "most_gaps": [[name, gaps[name]] for name in sorted(gaps, key=lambda n: -gaps[n])[:_COLUMNS] if gaps[name]],
        "sampled": _ROWS if len(inside) + len(outside) < len(group) else None,
        "columns": [_profile(c, c.values[inside], c.values[outside], c.values[top]) for c in shown],
        "map": row_map and row_map | {"group": group[mapped].astype(int)},
    }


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
    at = _some(inside, 100)
    return float(np.nan_to_num(np.abs(_standing(at, inside) - _standing(at, outside))).max())


def _profile(column: Column, inside: np.ndarray, outside: np.ndarray, top: np.ndarray) -> dict[str, Any]:
    """Pairs hold the group's figure, then that of the rest."""
    profile: dict[str, Any] = {"name": column.name}
    if column.levels:
        shares = _level_shares(column, inside, outside)
        seen = np.flatnonzero(shares.any(0))
        excess = shares[0] - shares[1]
        kept = sorted(sorted(seen, key=lambda i: -abs(excess[i]))[:_LEVELS], key=lambda i: -excess[i])
        names = [*column.levels, None]
        return profile | {
            "top": [column.levels[int(code)] if code >= 0 else None for code in top],
            "levels": [names[i] for i in kept],
            "shares": shares[:, kept].round(6),
        }
    known = [np.sort(np.clip(v[~np.isnan(v)], -_LARGEST, _LARGEST)) for v in (inside, outside)]
    ends = [value for v in known if len(v) for value in _quantiles(v, 0.01, 0.99)] or [0.0]
    low, high = min(ends), max(ends)
    edges = np.linspace(low, high, _BINS + 1) if high > low else low + np.array([-0.5, 0.5]) * max(1, abs(low))
    if 0 < high - low <= _BINS and all((v == v.round()).all() for v in known):
        edges = np.arange(high - low + 2) + low - 0.5
    counts = [np.diff(np.searchsorted(v, edges[1:-1]), prepend=0, append=len(v)) / max(len(v), 1) for v in known]
    return profile | {
        "top": top,
        "edges": edges,
        "shares": np.round(counts, 6),
        "quantiles": [_quantiles(v, 0.1, 0.5, 0.9) if len(v) else None for v in known],
    }


def _quantiles(ordered: np.ndarray, *shares: float) -> np.ndarray:
    return ordered[np.round(np.array(shares) * (len(ordered) - 1)).astype(int)]
