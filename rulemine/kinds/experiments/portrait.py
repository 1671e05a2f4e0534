"""A small picture of an experiment for the report."""

from collections import Counter

import numpy as np
import pandas as pd

from rulemine.data.dataset import Dataset
from rulemine.io.names import natural
from rulemine.kinds.contract import Listing
from rulemine.kinds.experiments.changes import changes, clearest_changes, filled
from rulemine.kinds.experiments.measurements import Measurements
from rulemine.kinds.experiments.model import levels_of
from rulemine.kinds.experiments.moments import group_moments
from rulemine.kinds.experiments.patterns import commonest, in_words, patterns
from rulemine.kinds.experiments.picture import (
    Changes,
    Condition,
    ConditionsPicture,
    Factor,
    PatternCount,
    Question,
    Volcano,
)
from rulemine.kinds.experiments.view import ConditionsView
from rulemine.kinds.picture import MAP_ROWS, MOST_ROWS, portrayed, principal_map, some

_SAMPLES = 120  # the most that a heat map can show across a page
_POINTS = 1_500  # of the volcano plot, on the list and off it each; more would only cover each other
_PATTERNS = 12  # fit one picture
_LEVELS = 12  # of a column of the design; more would not fit a line


@np.errstate(all="ignore")
def picture(data: Dataset[Measurements], view: ConditionsView, listing: Listing) -> ConditionsPicture:
    body, (group, top) = data.body, portrayed(listing.listed, listing.order)
    names, labels = _groups(body)
    shown = np.lexsort((body.design.covariates.sum(1), body.design.tested[:, 0], labels))
    shown = shown[np.unique(np.linspace(0, len(shown) - 1, _SAMPLES).round().astype(int))]
    # The figures show samples, so a subject's mean stands in the place of each of its measures.
    prepared = shown if body.design.subjects is None else body.design.subjects[shown]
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
        patterns=_patterns(view, listing.listed) if len(view.design.comparisons) > 1 else [],
    )


def _patterns(view: ConditionsView, listed: np.ndarray) -> list[PatternCount]:
    design, own, profiles = view.design, patterns(view, listed), view.shared(changes).change
    if design.question == "groups":
        profiles = _centred(group_moments(filled(view), design.labels, len(design.conditions))[1][: design.compared])
    return [
        PatternCount.of(
            signs=signs,
            words=in_words(signs, design),
            size=size,
            profile=pd.DataFrame(profiles[:, listed & (own == signs)]).median(axis=1).round(3).to_numpy(),
        )
        for signs, size in commonest(own[listed])[:_PATTERNS]
    ]


def _volcano(view: ConditionsView, listing: Listing) -> Volcano:
    change, p_values = clearest_changes(view)
    ranked = listing.order[np.isfinite(change[listing.order])]
    parts = []
    for rows in (ranked[listing.listed[ranked]], ranked[~listing.listed[ranked]]):
        best = _POINTS // 3  # these lie apart, so each is seen
        parts += [rows[:best], some(rows[best:], _POINTS - best)]
    shown = np.concatenate(parts)
    evidence = -np.log10(np.maximum(p_values[shown], 1e-300))
    return Volcano.of(
        change=change[shown].round(4),
        evidence=evidence.round(2),
        listed=listing.listed[shown],
        rows=len(ranked),
        unmeasured=(listing.listed & np.isnan(change)).sum(),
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
    if keys.replicate != keys.block:
        roles.append((keys.replicate, "replicate"))
    factors, sides = [], design.sides if design.question == "groups" else ()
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
        contrasts=[[design.conditions[label] for label in pair] for pair in sides],
        levels=levels_of(body.sheet, keys.interaction, body.samples) if keys.interaction else [],
        averaged=None if design.repeated else len(design.run_names) or None,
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
    change = np.where(fit.unmeasured, np.nan, fit.change)[:, mask]
    measured = np.isfinite(clearest_changes(view)[0][mask])
    spans = np.fmax.reduce(change, initial=0) - np.fmin.reduce(change, initial=0)
    spans = (np.fmax.reduce(np.abs(change)) if view.design.pairs else spans)[measured]
    return Changes.of(
        least=spans.min(initial=np.inf),
        typical=np.sort(spans)[len(spans) // 2] if len(spans) else None,
        unmeasured=(~measured).sum(),
        up=(change[0] > 0).sum(),
        down=(change[0] < 0).sum(),
    )


def _centred(values: np.ndarray) -> np.ndarray:
    return values - np.nansum(values, 0) / np.isfinite(values).sum(0).astype(values.dtype)
