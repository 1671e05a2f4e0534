"""A small picture of an experiment for the report."""

from collections import Counter

import numpy as np

from rulemine.data.dataset import Dataset
from rulemine.io.names import natural
from rulemine.kinds.contract import Listing
from rulemine.kinds.experiments.changes import changes
from rulemine.kinds.experiments.measurements import Measurements
from rulemine.kinds.experiments.noise import clearest_changes
from rulemine.kinds.experiments.picture import Changes, Condition, ConditionsPicture, Factor, Question, Volcano
from rulemine.kinds.experiments.view import ConditionsView
from rulemine.kinds.picture import MAP_ROWS, MOST_ROWS, portrayed, principal_map, some

_SAMPLES = 120  # the most that a heat map can show across a page
_POINTS = 1_500  # of the volcano plot, on the list and off it each; more would only cover each other
_LEVELS = 12  # of a column of the design; more would not fit a line


@np.errstate(all="ignore")
def picture(data: Dataset[Measurements], view: ConditionsView, listing: Listing) -> ConditionsPicture:
    body, (group, top) = data.body, portrayed(listing.listed, listing.order)
    names, labels = _groups(body)
    shown = np.lexsort((body.design.covariates.sum(1), body.design.tested[:, 0], labels))
    shown = shown[np.unique(np.linspace(0, len(shown) - 1, _SAMPLES).round().astype(int))]
    # The figures show samples, so a subject's mean stands in the place of each of its measures.
    prepared = body.design.blocks[shown] if body.design.repeated else shown
    varied = np.nan_to_num(_centred(some(view.values, MOST_ROWS)[prepared]))
    varied = varied[:, np.argsort(-np.einsum("ij,ij->j", varied, varied), kind="stable")[:MAP_ROWS]]
    return ConditionsPicture.of(
        top=data.ids[top],
        group=group.sum(),
        conditions=[_condition(body, name, labels == label) for label, name in enumerate(names)],
        blocks=len(body.design.block_names),
        samples=[body.samples[i] for i in shown],
        labels=labels[shown],
        values=body.values[np.ix_(shown, top)].T,
        heat=_centred(view.values[:, top].astype(float))[prepared].T.round(3),
        map=principal_map(varied.astype(float)),
        changes=[_changes(view, mask) for mask in listing.masks],
        question=_question(body),
        volcano=_volcano(view, listing),
    )


def _volcano(view: ConditionsView, listing: Listing) -> Volcano:
    change, p_values = clearest_changes(view)
    ranked = listing.order[np.isfinite(p_values[listing.order])]
    parts = []
    for rows in (ranked[listing.listed[ranked]], ranked[~listing.listed[ranked]]):
        best = _POINTS // 3  # these lie apart, so each is seen
        parts += [rows[:best], some(rows[best:], _POINTS - best)]
    shown = np.concatenate(parts)
    evidence = -np.log10(np.maximum(p_values[shown], 1e-300))
    return Volcano.of(
        change=change[shown].round(4), evidence=evidence.round(2), listed=listing.listed[shown], rows=len(ranked)
    )


def _groups(body: Measurements) -> tuple[tuple[str, ...], np.ndarray]:
    """The groups in which figures show the samples: the conditions, or the two halves of a slope's range."""
    slope = body.sheet.keys.slope
    if slope is None:
        return body.design.conditions, body.design.labels
    numbers = np.array([body.sheet.columns[slope][sample] for sample in body.samples], float)
    upper = numbers > (numbers.min() + numbers.max()) / 2
    return tuple(f"{slope} {_span(numbers[half])}" for half in (~upper, upper)), upper.astype(int)


def _span(numbers: np.ndarray) -> str:
    return f"{numbers.min():g} to {numbers.max():g}" if np.ptp(numbers) else f"{numbers.min():g}"


def _question(body: Measurements) -> Question:
    keys, design, labels = body.sheet.keys, body.design, _groups(body)[1]
    roles = [(keys.interaction, "interaction"), (keys.block, "subject" if design.repeated else "block")]
    factors = []
    for name, role in [*roles, *((name, "adjusted") for name in keys.adjust)]:
        if name is not None:
            values = np.array([body.sheet.columns[name][sample] for sample in body.samples])
            by_group = [_in_words(values[labels == label]) for label in range(labels.max() + 1)]
            factors.append(Factor.of(name=name, role=role, by_group=by_group))
    return Question.of(
        kind=design.question,
        subject=design.subject,
        slope=keys.slope,
        compared=design.compared,
        comparisons=design.comparisons,
        min_change=keys.min_change,
        factors=factors,
    )


def _in_words(values: np.ndarray) -> str:
    """What one group of samples holds of a column of the design."""
    if values.dtype == float:
        return f"{_span(values)}, mean {values.mean():.3g}"
    counts = Counter(values.tolist())
    if len(counts) > _LEVELS:
        return f"{len(counts)} different"
    levels = sorted(counts, key=natural)
    return ", ".join(levels if max(counts.values()) == 1 else (f"{level} ({counts[level]})" for level in levels))


def _condition(body: Measurements, name: str, own: np.ndarray) -> Condition:
    blocks = len(set(body.design.blocks[own])) if body.design.block_names else None
    return Condition.of(name=name, samples=own.sum(), blocks=blocks, gaps=np.isnan(body.values[own]).sum())


def _changes(view: ConditionsView, mask: np.ndarray) -> Changes:
    fit = view.shared(changes)
    change = np.where(fit.stand_in, np.nan, fit.change)[:, mask]
    measured = np.isfinite(change).any(0)
    spans = (np.fmax.reduce(change, initial=0) - np.fmin.reduce(change, initial=0))[measured]
    return Changes.of(
        least=spans.min(initial=np.inf),
        typical=np.sort(spans)[len(spans) // 2] if len(spans) else None,
        unmeasured=(~measured).sum(),
        up=(change[0] > 0).sum(),
        down=(change[0] < 0).sum(),
    )


def _centred(values: np.ndarray) -> np.ndarray:
    return values - np.nansum(values, 0) / np.isfinite(values).sum(0).astype(values.dtype)
