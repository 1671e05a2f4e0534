"""Pictures of raw measurements under conditions."""

from collections.abc import Callable
from math import ceil
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes

from rulemine.kinds.experiments.picture import ConditionsPicture, PatternCount, Question
from rulemine.report.figures import canvas
from rulemine.report.figures.canvas import dots, finish, label, legend, map_axes, plot
from rulemine.report.pieces import Figure

_TOP = 10  # rows of dots fit beside the text of page 1
_COLOURED = 3  # the most conditions that can share a row of dots
_NAMED = 12  # the most conditions that are named along an axis or in a legend
_SLANTED: dict[str, Any] = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"}
_UNITS = {"log": "Value in the data file", "counts": "Count + 1 (log scale)", "intensity": "Intensity (log scale)"}


class Experiment(NamedTuple):
    """What these figures draw on."""

    picture: ConditionsPicture
    question: Question
    conditions: list[str]
    scale: str  # of the file's values
    has_rule: bool
    one: str  # the word for an object
    counted: Callable[[int], str]


def top_values(study: Experiment, names: list[str]) -> Figure:
    values, labels = np.array(study.picture.values[:_TOP], float), np.array(study.picture.labels)
    scale = study.scale
    unit = _UNITS[scale]
    if scale == "counts":
        values += 1
    if len(study.conditions) <= _COLOURED:
        axes, which = _rows_of_dots(study, names[:_TOP], values, labels, unit), "x"
        caption = "Each dot is one sample. The further apart the colours in a row, the clearer the difference."
    else:
        axes, which = _lines(study, values, labels, unit), "y"
        caption = f"Each line joins one {study.one}’s means, and each dot is a sample. A flat line is no change."
    if np.isnan(values).any():
        caption += " A gap has no dot."
    if study.question.factors:
        caption += " The dots are raw, so they also differ for the reasons that the design allows for."
    if scale != "log" and (values > 0).any():
        canvas.log_axis(axes, which, values[values > 0].min(), np.nanmax(values))
    return finish(
        axes, f"The top {study.counted(len(values))}, as measured", caption + _picked(study) + _sampled(study)
    )


def _rows_of_dots(study: Experiment, names: list[str], values: np.ndarray, labels: np.ndarray, unit: str) -> Axes:
    names, count = [label(name, 19) for name in names], len(study.conditions)
    axes = plot(unit, study.one.capitalize(), size=(canvas.HALF, 2.15), left=canvas.margin(names), top=0.2)
    handles, size = [], 3.6 if len(labels) <= 16 else 2.6
    for place, (colour, marker) in enumerate(canvas.condition_styles(count)):
        own = values[:, labels == place]
        rows = np.repeat(np.arange(len(own)), own.shape[1]) + 0.24 * (place - (count - 1) / 2)
        handles.append(dots(axes, own.ravel(), rows, colour, size, marker=marker, alpha=0.85))
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.grid(axis="y")
    legend(axes, handles, study.conditions, markerscale=1.5)
    return axes


def _lines(study: Experiment, values: np.ndarray, labels: np.ndarray, unit: str) -> Axes:
    axes = plot("Condition", unit, size=(canvas.HALF, 2.15), bottom=0.66, top=0.06)
    member = labels == np.arange(len(study.conditions))[:, None]
    with np.errstate(invalid="ignore"):
        means = np.nan_to_num(values) @ member.T / (np.isfinite(values) @ member.T.astype(float))
    axes.plot(means.T, color=canvas.BLUE, linewidth=0.8, alpha=0.6)
    dots(axes, np.tile(labels, len(values)), values.ravel(), canvas.BLUE, 2.2, alpha=0.6)
    named = range(0, len(study.conditions), ceil(len(study.conditions) / _NAMED))
    axes.set_xticks(named, [label(study.conditions[i], 11) for i in named], **_SLANTED)
    axes.grid(axis="y")
    return axes


def heat_map(study: Experiment, names: list[str]) -> Figure:
    values, labels = np.array(study.picture.heat, float), np.array(study.picture.labels)
    names, present = [label(name, 34) for name in names], np.unique(labels)
    named = present[:: ceil(len(present) / _NAMED)]
    slanted = len(named) > 4
    bottom = 0.7 if slanted else 0.4
    size = (canvas.FULL, bottom + 0.06 + 0.118 * max(len(names), 16))
    margins = {"left": canvas.margin(names), "bottom": bottom, "right": 0.7, "top": 0.06}
    axes = plot("Samples, by condition", study.one.capitalize(), size=size, **margins)
    known = np.abs(values[np.isfinite(values)])
    canvas.heat(axes, values, (np.quantile(known, 0.98) if known.any() else 0) or 1, "Difference from its mean (log2)")
    axes.set_yticks(np.arange(len(names)) + 0.5, names)
    centres = [np.flatnonzero(labels == place).mean() + 0.5 for place in named]
    conditions = [label(study.conditions[place], 12 if slanted else 18) for place in named]
    axes.set_xticks(centres, conditions, **(_SLANTED if slanted else {}))
    axes.vlines(np.flatnonzero(np.diff(labels)) + 1, 0, len(names), color=canvas.INK, linewidth=0.7)
    gaps = ", and grey is a gap" if np.isnan(values).any() else ""
    caption = (
        f"Each horizontal band is one {study.one} and each column one sample, after preparation. "
        f"{canvas.HIGH_NAME.capitalize()} is above that {study.one}’s own mean, {canvas.LOW_NAME} is below it{gaps}. "
        "A difference between the groups of samples shows as a change of colour at a vertical line."
    )
    return finish(
        axes, f"The top {study.counted(len(names))}, sample by sample", caption + _picked(study) + _sampled(study)
    )


def pattern_profiles(patterns: list[PatternCount], question: Question, conditions: list[str], key: str) -> Figure:
    of_groups = question.kind == "groups"
    names = [label(name, 22) for name in (conditions[: question.compared] if of_groups else question.comparisons)]
    rows = [f"{label(pattern.signs, 30)}   ({pattern.size:,})" for pattern in patterns]
    values, slanted = np.array([pattern.profile for pattern in patterns], float), len(names) > 4
    bottom = 0.9 if slanted else 0.4
    margins = {"left": canvas.margin(rows), "bottom": bottom, "right": 0.7, "top": 0.06}
    size = (canvas.FULL, bottom + 0.06 + 0.2 * max(len(rows), 8))
    axes = plot("Condition" if of_groups else "Comparison", "Pattern (on the list)", size=size, **margins)
    canvas.heat(axes, values, np.nan_to_num(np.abs(values)).max() or 1, "Median difference (log2)")
    axes.set_yticks(np.arange(len(rows)) + 0.5, rows)
    axes.set_xticks(np.arange(len(names)) + 0.5, names, **(_SLANTED if slanted else {}))
    base = "its mean over the conditions" if of_groups else "the response at the first level"
    caption = (
        f"Each band is the typical member of one pattern, with their number in brackets. "
        f"{canvas.HIGH_NAME.capitalize()} is above {base}, and {canvas.LOW_NAME} is below it. {key}"
    )
    return finish(axes, "Patterns across the conditions", caption)


def sample_map(study: Experiment) -> Figure | None:
    if not (found := study.picture.map):
        return None
    (x, y), labels, count = np.array(found.places), np.array(study.picture.labels), len(study.conditions)
    axes = plot(*map_axes(found), right=1.0 if 4 < count <= _NAMED else 0.14)
    handles = [
        dots(axes, x[labels == place], y[labels == place], colour, 5, marker=marker, alpha=0.85)
        for place, (colour, marker) in enumerate(canvas.condition_styles(count))
    ]
    if count <= _NAMED:
        beside = {"loc": "upper left", "bbox_to_anchor": (1.02, 1), "ncols": 1}
        legend(axes, handles, study.conditions, **(beside if count > 4 else {}))
    axes.margins(0.1)
    centres = np.array([np.median([x[labels == own], y[labels == own]], axis=1) for own in labels])
    far = int(np.argmax(np.hypot(x - centres[:, 0], y - centres[:, 1])))
    side = "right" if x[far] > (x.min() + x.max()) / 2 else "left"
    name = label(study.picture.samples[far], 20)
    axes.annotate(name, (x[far], y[far]), (0, 4), textcoords="offset points", ha=side, fontsize=6.5)
    caption = (
        f"Each mark is one sample, placed by the {study.counted(found.features)} that vary most, so that alike "
        "samples lie close (principal components). The named one lies farthest from its own condition. A sample "
        "far from all others, or among another condition’s, is worth checking."
    )
    return finish(axes, "Map of the samples", caption + _sampled(study))


def _picked(study: Experiment) -> str:
    return "" if study.has_rule else " These were picked as the best, so they would seem to differ even in pure noise."


def _sampled(study: Experiment) -> str:
    shown, total = len(study.picture.samples), sum(group.samples for group in study.picture.conditions)
    return f" {shown} of the {total:,} samples are drawn." if shown < total else ""


def volcano(study: Experiment) -> Figure | None:
    points, question = study.picture.volcano, study.question
    if points is None or not points.change:
        return None
    change, evidence, listed = np.array(points.change), np.array(points.evidence), np.array(points.listed)
    axes = plot("log2 change", "Evidence (−log10 p of the t test)", size=(canvas.FULL, 2.8))
    handles, names = [dots(axes, change[~listed], evidence[~listed], canvas.GREY, 2.4, alpha=0.7)], ["Not on the list"]
    if listed.any():
        handles.append(dots(axes, change[listed], evidence[listed], canvas.BLUE, 2.4, alpha=0.7))
        names.append("On the list")
    caption = (
        f"Each dot is one {study.one}. The further right, the more it rises; the further left, the more it falls; the "
        "higher, the clearer the change is beside the scatter of the samples."
    )
    if question.min_change > 1:
        for side in (-1, 1):
            cut = axes.axvline(side * np.log2(question.min_change), color=canvas.VERMILION, linestyle="--", lw=0.8)
        handles.append(cut)
        names.append(f"{question.min_change:g}-fold")
        caption += " Changes between the dashed lines are too small to be of interest."
    legend(axes, handles, names, markerscale=2)
    if len(question.comparisons) > 1:
        caption += " Of several comparisons, the clearest is drawn."
    if len(change) < points.rows:
        caption += f" {len(change):,} of the {points.rows:,} with a change are drawn, the best among them."
    if points.unmeasured:
        caption += f" Gaps leave {study.counted(points.unmeasured)} of the list without a change to draw."
    return finish(axes, "Size and evidence of the changes (volcano plot)", caption)
