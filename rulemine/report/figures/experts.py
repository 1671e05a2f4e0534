"""Pictures of a panel: what each expert is worth, and who agrees with whom."""

from itertools import groupby

import numpy as np
from matplotlib.patches import Rectangle

from rulemine.kinds.studies.portrait import PanelProfile
from rulemine.report.figures import canvas
from rulemine.report.figures.canvas import finish, label, plot
from rulemine.report.pieces import Figure

_BARS = 14  # fit beside the text of page 1
_LEAST_REACH = 0.1  # of the colour scale, so that chance correlations stay pale


def worth(panel: PanelProfile) -> Figure:
    experts = sorted(panel.experts, key=lambda expert: -expert.weight)
    shown = experts[:_BARS]
    names = [label(expert.name, 24) for expert in shown]
    axes = plot("Weight in the ranking", "", left=canvas.margin(names) - 0.2, top=0.06)
    axes.barh(np.arange(len(shown)), [expert.weight for expert in shown], 0.7, color=canvas.INK)
    for place, expert in enumerate(shown):
        if not expert.weight:
            axes.text(0, place, " left out", color=canvas.MUTED, verticalalignment="center", fontsize=6.5)
    axes.set_yticks(np.arange(len(shown)), names)
    axes.set_ylim(len(shown) - 0.4, -0.6)
    axes.grid(axis="x")
    canvas.percent_axis(axes.xaxis)
    caption = "A longer bar is an expert with more say. Copies share theirs."
    if len(shown) < len(experts):
        caption += f" The first {len(shown)} of {len(experts):,} are shown."
    return finish(axes, "What each expert is worth", caption)


def agreement(panel: PanelProfile) -> Figure | None:
    values = np.array(panel.correlation)
    count, experts = len(values), panel.experts[: len(values)]
    if count < 2:
        return None
    names = [f"{label(expert.name, 44)} · {number}" for number, expert in enumerate(experts, 1)]
    left, side = canvas.margin(names), max(1.6, 0.135 * count)
    right = max(0.75, canvas.FULL - left - 1.35 * side)
    axes = plot("Expert, by its number", "Expert", size=(canvas.FULL, side + 0.46), left=left, right=right, top=0.06)
    np.fill_diagonal(values, np.nan)
    # Copies would take up the whole scale, and leave the agreement that matters invisible.
    apart = np.array([[other.name not in expert.copies for other in experts] for expert in experts])
    canvas.heat(axes, values, max(_LEAST_REACH, np.abs(np.nan_to_num(values * apart)).max()), "Correlation")
    axes.set_yticks(np.arange(count) + 0.5, names)
    axes.set_xticks(np.arange(count) + 0.5, [str(number + 1) for number in range(count)], fontsize=6)

    start = 0
    for _, group in groupby(experts, key=lambda expert: sorted([expert.name, *expert.copies])):
        size = len(list(group))
        if size > 1:
            axes.add_patch(Rectangle((start, start), size, size, fill=False, edgecolor=canvas.INK, clip_on=False))
        start += size
    caption = "Above zero, two experts rank alike. A pale row is an expert that agrees with nobody."
    if any(expert.copies for expert in experts):
        caption += " A frame holds copies, whose agreement is no evidence and may lie beyond the scale."
    if any(expert.turned for expert in experts):
        caption += " Experts that were upside down are shown turned round."
    if count < len(panel.experts):
        caption += f" {count} of the {len(panel.experts):,} experts are shown."
    return finish(axes, "Who agrees with whom", caption)
