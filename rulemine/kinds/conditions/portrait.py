"""An experiment's columns of ranking.csv, and a small picture of its raw data."""

import numpy as np

from rulemine.data.dataset import Dataset
from rulemine.data.view import checkable_columns
from rulemine.kinds.conditions.measurements import Measurements
from rulemine.kinds.conditions.moments import moments
from rulemine.kinds.conditions.picture import Changes, Condition, ConditionsPicture
from rulemine.kinds.conditions.view import ConditionsView
from rulemine.kinds.contract import Listing
from rulemine.kinds.picture import MAP_ROWS, MOST_ROWS, portrayed, principal_map, some
from rulemine.stats.published import published

_SAMPLES = 120  # the most that a heat map can show across a page


def measured_columns(body: Measurements, view: ConditionsView) -> dict[str, np.ndarray]:
    changes, present = view.shared(checkable_columns), view.shared(moments).count > 0
    # A condition without values has only a stand-in, which is no measured change.
    columns = dict(zip(changes.names, np.where(present[1:] & present[0], changes.values, np.nan), strict=True))
    raw = {name: body.values[body.labels == label] for label, name in enumerate(body.conditions)}
    columns |= {f"present:{name}": np.isfinite(values).sum(0) for name, values in raw.items()}
    with np.errstate(invalid="ignore"):
        return columns | {f"mean:{name}": published(np.nansum(v, 0) / np.isfinite(v).sum(0)) for name, v in raw.items()}


@np.errstate(all="ignore")
def picture(data: Dataset[Measurements], view: ConditionsView, listing: Listing) -> ConditionsPicture:
    body, (group, top) = data.body, portrayed(listing.listed, listing.order)
    shown = np.argsort(body.labels, kind="stable")
    shown = shown[np.unique(np.linspace(0, len(shown) - 1, _SAMPLES).round().astype(int))]
    varied = np.nan_to_num(_centred(some(view.values, MOST_ROWS)[shown]))
    varied = varied[:, np.argsort(-np.einsum("ij,ij->j", varied, varied), kind="stable")[:MAP_ROWS]]
    return ConditionsPicture.of(
        top=data.ids[top],
        group=group.sum(),
        conditions=[_condition(body, label) for label in range(len(body.conditions))],
        blocks=len(body.block_names),
        samples=[body.samples[i] for i in shown],
        labels=body.labels[shown],
        values=body.values[np.ix_(shown, top)].T,
        heat=_centred(view.values[:, top].astype(float))[shown].T.round(3),
        map=principal_map(varied.astype(float)),
        changes=[_changes(view, mask) for mask in listing.masks],
    )


def _condition(body: Measurements, label: int) -> Condition:
    own = body.labels == label
    blocks = None if body.blocks is None else len(set(body.blocks[own]))
    return Condition.of(
        name=body.conditions[label], samples=own.sum(), blocks=blocks, gaps=np.isnan(body.values[own]).sum()
    )


def _changes(view: ConditionsView, mask: np.ndarray) -> Changes:
    m = view.shared(moments)
    means = np.where(m.count[:, mask] > 0, m.mean[:, mask], np.nan).astype(float)
    measured = np.isfinite(means).sum(0) > 1
    spans = (np.fmax.reduce(means) - np.fmin.reduce(means))[measured]
    return Changes.of(
        least=spans.min(initial=np.inf),
        typical=np.sort(spans)[len(spans) // 2] if len(spans) else None,
        unmeasured=(~measured).sum(),
        up=(means[1] > means[0]).sum(),
        down=(means[1] < means[0]).sum(),
    )


def _centred(values: np.ndarray) -> np.ndarray:
    return values - np.nansum(values, 0) / np.isfinite(values).sum(0).astype(values.dtype)
