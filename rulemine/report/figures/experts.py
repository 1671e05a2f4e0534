"""Pictures of a panel: what each expert is worth, and the studies' effects."""

from collections.abc import Mapping

import numpy as np
from matplotlib.ticker import MaxNLocator

from rulemine.kinds.studies.portrait import Forest, PanelProfile
from rulemine.report.figures import canvas
from rulemine.report.figures.canvas import finish, label, plot
from rulemine.report.pieces import Figure

_BARS = 14  # fit beside the text of page 1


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


def forest(found: Forest, names: Mapping[str, str]) -> Figure:
    """A plot for each object, side by side on one scale. `names` has what some ids are called."""
    labels = [*(label(name, 24) for name in found.studies), "Pooled"]
    left, height = canvas.margin(labels) - 0.2, 0.17 * len(labels) + 0.8
    first = plot("", "", size=(canvas.FULL, height), left=left, bottom=0.36, top=0.36)
    box, count = first.get_position(), len(found.rows)
    values = np.array([[*row.studies, row.pooled] for row in found.rows], float)  # [object, study, (effect, low, high)]
    reach, places = 1.05 * np.nanmax(np.abs(values)), np.arange(len(labels))
    for number, (row, own) in enumerate(zip(found.rows, values, strict=True)):
        axes = first.figure.add_axes(box.bounds) if number else first
        axes.set_position((box.x0 + number * box.width / count, box.y0, 0.9 * box.width / count, box.height))
        axes.axvline(0, color=canvas.GREY, linewidth=0.6)
        axes.hlines(places, own[:, 1], own[:, 2], [canvas.MUTED] * len(found.studies) + [canvas.BLUE], linewidth=1)
        canvas.dots(axes, own[:-1, 0], places[:-1], canvas.INK, 3.5, marker="s")
        canvas.dots(axes, own[-1:, 0], places[-1:], canvas.BLUE, 5, marker="D")
        unexplained = "" if row.i_squared is None else f"I² = {row.i_squared:.0%}"
        axes.set_title(f"{label(names.get(row.id, row.id), 96 // count)}\n{unexplained}", fontsize=7)
        axes.set(xlim=(-reach, reach), ylim=(len(labels) - 0.4, -0.6))
        axes.set_yticks(places, [""] * len(labels) if number else labels)
        axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10], symmetric=True))
        axes.spines["left"].set_visible(False)
    first.figure.text(box.x0 + box.width / 2, 0.06 / height, "Effect", horizontalalignment="center")
    caption = (
        "A square is one study’s effect, and its line the 95% interval. The diamond pools them by a random-effects "
        "model. I² is the share of their differences that their errors do not explain. These were picked for standing "
        "out, so their effects are likely to be overstated."
    )
    return finish(first, "The effect in each study, for the best-ranked", caption)
