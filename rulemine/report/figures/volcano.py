"""The size of each change against the evidence for it."""

import numpy as np

from rulemine.report.figures import canvas
from rulemine.report.figures.canvas import dots, finish, legend, plot
from rulemine.report.kinds.conditions import ConditionsWords
from rulemine.report.pieces import Figure


def volcano(words: ConditionsWords) -> Figure | None:
    points, question = words.picture.volcano, words.question
    if points is None or not points.change:
        return None
    change, evidence, listed = np.array(points.change), np.array(points.evidence), np.array(points.listed)
    axes = plot("log2 change", "Evidence (−log10 p of the t test)", size=(canvas.FULL, 2.8))
    handles, names = [dots(axes, change[~listed], evidence[~listed], canvas.GREY, 2.4, alpha=0.7)], ["Not on the list"]
    if listed.any():
        handles.append(dots(axes, change[listed], evidence[listed], canvas.BLUE, 2.4, alpha=0.7))
        names.append("On the list")
    caption = (
        f"Each dot is one {words.one}. The further right, the more it rises; the further left, the more it falls; the "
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
        caption += f" {len(change):,} of the {points.rows:,} that could be scored are drawn, the best among them."
    return finish(axes, "Size and evidence of the changes (volcano plot)", caption)
