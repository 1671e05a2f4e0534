"""Pictures of raw measurements under conditions."""

from math import ceil
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from rulemine.report.figures import canvas
from rulemine.report.figures.canvas import dots, finish, label, legend, map_axes, plot
from rulemine.report.kinds.conditions import ConditionsWords
from rulemine.report.pieces import Figure

_TOP = 10  # rows of dots fit beside the text of page 1
_COLOURED = 3  # the most conditions that can share a row of dots
_NAMED = 12  # the most conditions that are named along an axis or in a legend
_SLANTED: dict[str, Any] = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"}
_UNITS = {"log": "Value in the data file", "counts": "Count + 1 (log scale)", "intensity": "Intensity (log scale)"}


def top_values(words: ConditionsWords, names: list[str]) -> Figure:
    values, labels = np.array(words.picture.values[:_TOP], float), np.array(words.picture.labels)
    scale = words.result.spec.data.values
    unit = _UNITS[scale]
    if scale == "counts":
        values += 1
    if len(words.conditions) <= _COLOURED:
        axes, which = _rows_of_dots(words, names[:_TOP], values, labels, unit), "x"
        caption = "Each dot is one sample. The further apart the colours in a row, the clearer the difference."
    else:
        axes, which = _lines(words, values, labels, unit), "y"
        caption = f"Each line joins one {words.one}’s means, and each dot is a sample. A flat line is no change."
    if words.question.factors:
        caption += " The dots are raw, so they also differ for the reasons that the design allows for."
    if scale != "log" and (values > 0).any():
        canvas.log_axis(axes, which, values[values > 0].min(), np.nanmax(values))
    return finish(axes, f"The top {words.count(len(values))}, as measured", caption + _picked(words) + _sampled(words))


def _rows_of_dots(words: ConditionsWords, names: list[str], values: np.ndarray, labels: np.ndarray, unit: str) -> Axes:
    names, count = [label(name, 19) for name in names], len(words.conditions)
    axes = plot(unit, words.one.capitalize(), size=(canvas.HALF, 2.15), left=canvas.margin(names), top=0.2)
    handles, size = [], 3.6 if len(labels) <= 16 else 2.6
    for place, (colour, marker) in enumerate(canvas.condition_styles(count)):
        own = values[:, labels == place]
        rows = np.repeat(np.arange(len(own)), own.shape[1]) + 0.24 * (place - (count - 1) / 2)
        handles.append(dots(axes, own.ravel(), rows, colour, size, marker=marker, alpha=0.85))
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.grid(axis="y")
    legend(axes, handles, words.conditions, markerscale=1.5)
    return axes


def _lines(words: ConditionsWords, values: np.ndarray, labels: np.ndarray, unit: str) -> Axes:
    axes = plot("Condition", unit, size=(canvas.HALF, 2.15), bottom=0.66, top=0.06)
    member = labels == np.arange(len(words.conditions))[:, None]
    with np.errstate(invalid="ignore"):
        means = np.nan_to_num(values) @ member.T / (np.isfinite(values) @ member.T.astype(float))
    axes.plot(means.T, color=canvas.BLUE, linewidth=0.8, alpha=0.6)
    dots(axes, np.tile(labels, len(values)), values.ravel(), canvas.BLUE, 2.2, alpha=0.6)
    named = range(0, len(words.conditions), ceil(len(words.conditions) / _NAMED))
    axes.set_xticks(named, [label(words.conditions[i], 11) for i in named], **_SLANTED)
    axes.grid(axis="y")
    return axes


def heat_map(words: ConditionsWords, names: list[str]) -> Figure:
    values, labels = np.array(words.picture.heat, float), np.array(words.picture.labels)
    names, present = [label(name, 34) for name in names], np.unique(labels)
    named = present[:: ceil(len(present) / _NAMED)]
    slanted = len(named) > 4
    bottom = 0.7 if slanted else 0.4
    size = (canvas.FULL, bottom + 0.06 + 0.118 * max(len(names), 16))
    margins = {"left": canvas.margin(names), "bottom": bottom, "right": 0.7, "top": 0.06}
    axes = plot("Samples, by condition", words.one.capitalize(), size=size, **margins)
    known = np.abs(values[np.isfinite(values)])
    canvas.heat(axes, values, (np.quantile(known, 0.98) if known.any() else 0) or 1, "Difference from its mean (log2)")
    axes.set_yticks(np.arange(len(names)) + 0.5, names)
    centres = [np.flatnonzero(labels == place).mean() + 0.5 for place in named]
    conditions = [label(words.conditions[place], 12 if slanted else 18) for place in named]
    axes.set_xticks(centres, conditions, **(_SLANTED if slanted else {}))
    axes.vlines(np.flatnonzero(np.diff(labels)) + 1, 0, len(names), color=canvas.INK, linewidth=0.7)
    gaps = ", and grey is a gap" if np.isnan(values).any() else ""
    caption = (
        f"Each horizontal band is one {words.one} and each column one sample, after preparation. "
        f"{canvas.HIGH_NAME.capitalize()} is above that {words.one}’s own mean, {canvas.LOW_NAME} is below it{gaps}. "
        "A difference between the groups of samples shows as a change of colour at a vertical line."
    )
    return finish(
        axes, f"The top {words.count(len(names))}, sample by sample", caption + _picked(words) + _sampled(words)
    )


def sample_map(words: ConditionsWords) -> Figure | None:
    if not (found := words.picture.map):
        return None
    (x, y), labels, count = np.array(found.places), np.array(words.picture.labels), len(words.conditions)
    axes = plot(*map_axes(found), right=1.0 if 4 < count <= _NAMED else 0.14)
    handles = [
        dots(axes, x[labels == place], y[labels == place], colour, 5, marker=marker, alpha=0.85)
        for place, (colour, marker) in enumerate(canvas.condition_styles(count))
    ]
    if count <= _NAMED:
        beside = {"loc": "upper left", "bbox_to_anchor": (1.02, 1), "ncols": 1}
        legend(axes, handles, words.conditions, **(beside if count > 4 else {}))
    axes.margins(0.1)
    centres = np.array([np.median([x[labels == own], y[labels == own]], axis=1) for own in labels])
    far = int(np.argmax(np.hypot(x - centres[:, 0], y - centres[:, 1])))
    side = "right" if x[far] > (x.min() + x.max()) / 2 else "left"
    name = label(words.picture.samples[far], 20)
    axes.annotate(name, (x[far], y[far]), (0, 4), textcoords="offset points", ha=side, fontsize=6.5)
    caption = (
        f"Each mark is one sample, placed by the {words.count(found.features)} that vary most, so that alike "
        "samples lie close (principal components). The named one lies farthest from its own condition. A sample "
        "far from all others, or among another condition’s, is worth checking."
    )
    return finish(axes, "Map of the samples", caption + _sampled(words))


def _picked(words: ConditionsWords) -> str:
    return "" if words.rule else " These were picked as the best, so they would seem to differ even in pure noise."


def _sampled(words: ConditionsWords) -> str:
    shown, total = len(words.picture.samples), sum(group.samples for group in words.picture.conditions)
    return f" {shown} of the {total:,} samples are drawn." if shown < total else ""
