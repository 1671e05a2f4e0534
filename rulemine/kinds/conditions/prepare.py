"""From measurements in the file's units to comparable log2 values, in a form that can be replayed on new rows."""

from dataclasses import dataclass, replace

import numpy as np

from rulemine.errors import RulemineError, listing
from rulemine.kinds.conditions.centring import sample_offsets
from rulemine.kinds.conditions.measurements import Measurements
from rulemine.kinds.conditions.moments import moments
from rulemine.kinds.conditions.view import ConditionsView
from rulemine.spec.design import PrepareSpec

_PSEUDOCOUNT = 1.0
_LEAST_TOTAL_COUNT = 10.0
_WELL_COUNTED = 10.0  # the mean count from which a row's logarithm is steady enough to centre on
_FLOOR_QUANTILE = 0.01
_LARGEST_VALUE = 1e15  # its square still fits a float32


@dataclass(frozen=True)
class Preparation:
    """Everything learnt from the data that `view` needs."""

    scale: str
    offsets: np.ndarray  # per sample, in log2
    least_total: float = 0.0
    floor: float = np.nan
    trend: bool = False

    def view(self, data: Measurements) -> ConditionsView:
        """The prepared values. A row that cannot show a change is all gaps, so that it ranks last."""
        raw, offsets = data.values, self.offsets[:, None]
        unscored = (raw == raw[0]).all(0)
        if self.scale == "counts":  # scaling before the pseudocount keeps a zero the same in every sample
            values = np.log2(np.maximum(raw, 0) / 2**offsets + _PSEUDOCOUNT)
            unscored |= np.nansum(raw, 0) < self.least_total
        else:
            values = (np.log2(raw) if self.scale == "intensity" else raw) - offsets
        values = np.where(unscored, np.nan, np.clip(values, -_LARGEST_VALUE, _LARGEST_VALUE)).astype(np.float32)
        return ConditionsView(values, data.samples, data.labels, data.conditions, data.blocks, self.floor, self.trend)


def prepare(data: Measurements, spec: PrepareSpec) -> tuple[Preparation, list[str]]:
    """Fit the preparation, and say in a sentence each what it does."""
    if empty := [name for name, row in zip(data.samples, data.values, strict=True) if not np.nan_to_num(row).any()]:
        raise RulemineError(f"These samples hold only gaps or zeros: {listing(empty)}. Leave them out of the spec.")
    state, steps = Preparation(data.scale, np.zeros(len(data.samples)), trend=spec.trend), []
    if data.scale == "intensity":
        steps.append("Took the log2 of the intensities; a zero counts as a gap.")
    if data.scale == "counts":
        steps.append(f"Took the log2 of the counts plus {_PSEUDOCOUNT:g}.")
        if spec.library_size:
            totals = np.log2(np.nansum(data.values, 1))
            state = replace(state, offsets=totals - totals.mean())
            steps.append(
                f"Scaled the samples to one total; the largest had {2 ** np.ptp(totals):.1f} times the smallest."
            )
        if spec.low_counts:
            state = replace(state, least_total=_LEAST_TOTAL_COUNT)
            low = np.sum(np.nansum(data.values, 0) < _LEAST_TOTAL_COUNT)
            steps.append(f"Ranked last the {low:,} rows with fewer than {_LEAST_TOTAL_COUNT:g} counts in all.")
    if spec.centre:
        offsets = sample_offsets(_steady_rows(state.view(data), data))
        state = replace(state, offsets=state.offsets + offsets)
        steps.append(
            f"Centred the samples on the rows that change least, by up to {np.abs(offsets).max():.2g} log2."
            if offsets.any()
            else "Did not centre the samples: nothing shows that they differ in level."
        )
    view = state.view(data)
    if not np.isfinite(view.values).any():
        raise RulemineError("No row can be scored: every row is constant, empty or has almost no counts.")
    if spec.gaps and np.isnan(data.values).any():
        if _gaps_are_random(view):
            steps.append("Skipped the gaps: they are no more common among low values than among high ones.")
        else:
            state = replace(state, floor=float(np.nanquantile(view.values, _FLOOR_QUANTILE)))
            steps.append("Read a condition without any value as below detection: the level of the lowest 1% of values.")
    if spec.trend:
        steps.append("Let the noise expected of a row depend on its level.")
    return state, steps


def _steady_rows(view: ConditionsView, data: Measurements) -> ConditionsView:
    if data.scale != "counts":
        return view
    return view.take(np.nansum(data.values, 0) >= _WELL_COUNTED * len(data.samples))


def _gaps_are_random(view: ConditionsView) -> bool:
    """Whether rows with scattered gaps are as high as the others, so that a gap does not stand for a low value."""
    m = view.shared(moments)
    scattered = (m.count > 0).all(0) & (m.count.sum(0) < len(view.names))
    return scattered.sum() >= 30 and bool(np.mean(m.level[scattered] < np.nanmedian(m.level)) < 0.6)
