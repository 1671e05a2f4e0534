"""Pictures of the evidence: longer and shorter lists, and how the scorers agree."""

import numpy as np

from rulemine.report.figures import canvas
from rulemine.report.figures.canvas import dots, finish, label, legend, plot
from rulemine.report.pieces import Figure
from rulemine.report.trust import estimates, labels
from rulemine.report.words import Words
from rulemine.results.details import Lengths, OverlapPair
from rulemine.results.summary import RuleSummary

_REACH = 30  # times shorter or longer than the list; other lengths are no choice


def tradeoff(words: Words, rule: RuleSummary, curve: Lengths) -> Figure:
    size = rule.size
    axes, handles = plot(f"{words.many.capitalize()} on the list (log scale)", "Share"), []
    for shares, dashes in ((curve.precision, "-"), (curve.recall, (0, (4, 1.5)))):
        handles += axes.plot(curve.size, np.array(shares, float), color=canvas.BLUE, linestyle=dashes)
    for figure in estimates(words).values():
        dots(axes, [size], [figure.estimate], canvas.BLUE, 6.5, markeredgewidth=1, markeredgecolor="white", zorder=4)
    handles.append(axes.axvline(size, color=canvas.INK, linewidth=0.7))
    canvas.log_axis(
        axes, "x", min(size, max(curve.size[0], size / _REACH)), max(size, min(curve.size[-1], size * _REACH))
    )
    axes.set_ylim(0, 1.04)
    axes.grid(axis="y")
    canvas.percent_axis(axes.yaxis)
    legend(axes, handles, ["Precision", "Recall", "The rule"])
    precision, recall = labels(words)
    caption = (
        f"Pick a length on the horizontal axis. The solid line says how much {precision}, and the dashed line how "
        f"many {recall}. The dots are the rule’s own figures."
    )
    return finish(axes, "What a longer list gains and costs", caption)


def overlap(pair: OverlapPair) -> Figure:
    """Figures 2 and 3 of "Unsupervised one class identification ..."."""
    tops, axes = pair.tops, plot("Length n of both top lists (log scale)", "Share in both lists")
    band = axes.fill_between(tops, pair.null_low, pair.null_high, color=canvas.GREY, alpha=0.4, linewidth=0)
    (null,) = axes.plot(tops, pair.null, color=canvas.MUTED, linewidth=1.1)
    (unrelated,) = axes.plot(tops, pair.unrelated, color=canvas.MUTED, linewidth=1, dashes=(1, 1.5))
    (observed,) = axes.plot(tops, pair.observed, color=canvas.BLUE, linewidth=1.9)
    canvas.log_axis(axes, "x", tops[0], tops[-1])
    axes.set_ylim(0, 1.04)
    axes.grid(axis="y")
    canvas.percent_axis(axes.yaxis)
    legend(axes, [observed, (band, null), unrelated], ["Your data", "Null samples", "Unrelated lists"])
    caption = (
        "Where the blue line is above the band (90% of the null samples), the two scorers agree more than they do "
        "when there is nothing to find. The dotted line is the hypergeometric mean."
    )
    return finish(axes, "Overlap of two scorers’ top lists", caption, " and ".join(pair.names))


def overcorrelation(words: Words) -> Figure | None:
    matrix, scorers = words.details.overcorrelation, words.result.scorers
    values, count = np.array(matrix.values, float), len(matrix.names)
    if count < 2:
        return None
    names = [f"{label(name, 52)} · {i}" for i, name in enumerate(matrix.names, 1)]
    left, side = canvas.margin(names), max(1.6, 0.135 * count)
    right = max(0.75, canvas.FULL - left - 1.35 * side)
    axes = plot("Scorer, by its number", "Scorer", size=(canvas.FULL, side + 0.46), left=left, right=right, top=0.06)
    np.fill_diagonal(values, np.nan)
    canvas.heat(axes, values, max(0.1, np.abs(np.nan_to_num(values)).max()), "Over-correlation")
    axes.set_yticks(np.arange(count) + 0.5, names)
    axes.set_xticks(np.arange(count) + 0.5, [str(i + 1) for i in range(count)], fontsize=6)
    kept = int((scorers["weight"] > 0).sum())
    caption = (
        f"Pairs in {canvas.HIGH_NAME} agree more on your data than on the null samples, those in "
        f"{canvas.LOW_NAME} less, and white ones alike."
    )
    if kept < count:
        axes.axhline(kept, color=canvas.INK, linewidth=0.8)
        caption += " The scorers above the line have a weight in the ranking."
    if count < len(scorers):
        caption += f" {count} of the {len(scorers):,} scorers are shown."
    return finish(axes, "Over-correlation of each pair of scorers", caption)
