"""From measurements in the file's units to comparable log2 values, in a form that can be replayed on new rows."""

from dataclasses import dataclass, replace

import numpy as np

from rulemine.errors import RulemineError, listing
from rulemine.kinds.experiments.centring import sample_offsets
from rulemine.kinds.experiments.detection import Detection
from rulemine.kinds.experiments.measurements import Measurements
from rulemine.kinds.experiments.moments import group_moments
from rulemine.kinds.experiments.noise import noise_prior
from rulemine.kinds.experiments.view import ConditionsView
from rulemine.spec.design import PrepareSpec

_PSEUDOCOUNT = 1.0  # so that a zero has a logarithm, and stays zero
_WELL_COUNTED = 10.0  # the mean count below which counting noise swamps a change; the usual filter of RNA-seq tools
_SHALLOW = 0.1  # of the mean row's total. A row above it is kept, so that a shallow experiment keeps most of its rows
_LARGEST_VALUE = 1e15  # its square still fits a float32


@dataclass(frozen=True)
class Preparation:
    """Everything learnt from the data that `view` needs."""

    scale: str
    offsets: np.ndarray  # per sample, in log2
    least_total: float = 0.0
    detection: Detection | None = None
    trend: bool = False
    ceiling: float = np.inf  # a count from here up is a slip, and is read as a gap
    floor: float | None = None  # only of rules that releases stored

    def view(self, data: Measurements) -> ConditionsView:
        """The prepared values, with a subject's repeated measures, or a sample's runs, averaged."""
        view, design = self.of_samples(data), data.design
        if design.subjects is not None:
            names = design.block_names if design.repeated else design.run_names
            means = group_moments(view.values, design.subjects, len(names))[1]
            view = replace(view, values=means.astype(np.float32), names=names, design=design.of_subjects())
        return replace(view, detection=self.detection)

    def of_samples(self, data: Measurements) -> ConditionsView:
        """A row that cannot show a change is all gaps, so that it ranks last."""
        raw, offsets = data.values, self.offsets[:, None]
        unscored = (raw == raw[0]).all(0)
        if self.scale == "counts":  # scaling before the pseudocount keeps a zero the same in every sample
            raw = np.where(raw >= self.ceiling, np.nan, raw)
            values = np.log2(np.maximum(raw, 0) / 2**offsets + _PSEUDOCOUNT)
            unscored |= np.nansum(raw, 0) < self.least_total
        else:
            values = (np.log2(raw) if self.scale == "intensity" else raw) - offsets
        values = np.where(unscored, np.nan, np.clip(values, -_LARGEST_VALUE, _LARGEST_VALUE)).astype(np.float32)
        return ConditionsView(values, data.samples, data.design.of_samples(), trend=self.trend, floor=self.floor)


def prepare(data: Measurements, spec: PrepareSpec) -> tuple[Preparation, list[str]]:
    """Fit the preparation, and say in a sentence each what it does."""
    if empty := [name for name, row in zip(data.samples, data.values, strict=True) if not np.nan_to_num(row).any()]:
        raise RulemineError(f"These samples hold only gaps or zeros: {listing(empty)}. Leave them out of the spec.")
    state, steps = Preparation(data.scale, np.zeros(len(data.samples)), trend=spec.trend), []
    if data.scale == "intensity":
        steps.append("Took the log2 of the intensities; a zero counts as a gap.")
    if data.scale == "counts":
        state, steps = _of_counts(state, data, spec)
    if spec.centre:
        offsets = sample_offsets(_steady_rows(state.of_samples(data), data))
        state = replace(state, offsets=state.offsets + offsets)
        steps.append(
            f"Centred the samples on the rows that change least, by up to {np.abs(offsets).max():.2g} log2."
            if offsets.any()
            else "Did not centre the samples: nothing shows that they differ in level."
        )
    view = state.view(data)
    if not np.isfinite(view.values).any():
        raise RulemineError("No row can be scored: every row is constant, empty or has almost no counts.")
    if spec.gaps and (np.isnan(data.values).any(0) & np.isfinite(view.values).any(0)).any():
        detection = Detection.of(view.values, view.design.cells, view.shared(noise_prior))
        state = replace(state, detection=detection)
        steps.append(
            f"Read gaps as values below each run's limit of detection, which lies at {detection.limits.min():.1f} to "
            f"{detection.limits.max():.1f} in log2. Far above it, {detection.stray:.1%} of the values are missing too."
        )
    if data.design.repeated:
        steps.append("Averaged each subject's repeated measures, so that a subject counts once.")
    elif data.design.runs is not None:
        steps.append(f"Averaged the {len(data.samples)} runs into {len(view.names)} samples, which each count once.")
    if spec.trend:
        steps.append("Let the noise expected of a row depend on its level.")
    return state, steps


def _of_counts(state: Preparation, data: Measurements, spec: PrepareSpec) -> tuple[Preparation, list[str]]:
    state = replace(state, ceiling=float(data.values[wild_counts(data.values)].min(initial=np.inf)))
    counts, steps = np.where(data.values < state.ceiling, data.values, 0), []
    steps.append(f"Took the log2 of the counts plus {_PSEUDOCOUNT:g}.")
    if spec.library_size:
        totals = np.log2(counts.sum(1))
        state = replace(state, offsets=totals - totals.mean())
        steps.append(f"Scaled the samples to one total; the largest had {2 ** np.ptp(totals):.1f} times the smallest.")
    if spec.low_counts:
        totals, design = counts.sum(0), data.design
        # A row may be well counted in one comparison only, so the count is asked of the two smallest groups.
        samples = np.sort(np.bincount(design.labels))[0] * 2 if design.conditions else len(data.samples)
        least = np.ceil(max(_WELL_COUNTED, min(_WELL_COUNTED * samples, _SHALLOW * totals[totals > 0].mean())))
        state = replace(state, least_total=float(least))
        steps.append(f"Ranked last the {np.sum(totals < least):,} rows with fewer than {least:,.0f} counts in all.")
    return state, steps


def wild_counts(counts: np.ndarray) -> np.ndarray:
    """`[sample, object]`: the counts that no sequencer gave.

    Such a count exceeds a whole typical sample, and the rest of its own, and is 1,000 times any other in its row.
    """
    counts = np.nan_to_num(counts)
    totals = counts.sum(1, keepdims=True)
    wild = (counts > np.median(totals)) & (counts > totals / 2)
    rows = np.flatnonzero(wild.any(0))
    wild[:, rows] &= counts[:, rows] > 1000 * np.maximum(np.sort(counts[:, rows], axis=0)[-2], 1)
    return wild


def _steady_rows(view: ConditionsView, data: Measurements) -> ConditionsView:
    if data.scale != "counts":
        return view
    return view.take(np.nansum(data.values, 0) >= _WELL_COUNTED * len(data.samples))
