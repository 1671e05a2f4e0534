"""Pictures of the evidence: longer and shorter lists, and how the scorers agree."""

from collections.abc import Sequence

import numpy as np

from rulemine.report.figures import canvas
from rulemine.report.figures.canvas import dots, finish, label, legend, plot
from rulemine.report.pieces import Figure
from rulemine.report.trust import estimates, labels
from rulemine.report.words import Words
from rulemine.results.details import GridCell, Lengths, OverlapPair
from rulemine.results.summary import PlanSummary, RuleSummary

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


def shapes(rule: RuleSummary, plan: PlanSummary, grid: Sequence[GridCell]) -> Figure:
    """The theory of "Unsupervised one class identification ...", with what was measured."""
    axes = plot("Recall: the share that is found", "Precision: the share that is right", size=(canvas.HALF, 2.6))
    for order in sorted({cell.theory.order for cell in grid}):
        own = [cell.theory for cell in grid if cell.theory.order == order]
        x, y = [shape.recall for shape in own], [shape.precision for shape in own]
        (theory,) = axes.plot(x, y, color=canvas.GREY, linewidth=1, marker="o", markersize=7.5, markeredgewidth=0)
        for shape in own:
            axes.text(shape.recall, shape.precision, str(shape.terms), size=5.5, ha="center", va="center_baseline")
        axes.annotate(f"k = {order}", (x[0], y[0]), (-6, -2), textcoords="offset points", size=6.5, ha="right")
    ring = {"markeredgewidth": 1.3, "markerfacecolor": "none", "zorder": 4}
    marks = {"Theory": theory, "Plan": dots(axes, [plan.recall], [plan.precision], canvas.VERMILION, 11, **ring)}
    tried = next((c.measured for c in grid if (c.theory.order, c.theory.terms) == (plan.order, plan.terms)), None)
    if tried:
        marks["Measured"] = dots(axes, [tried.recall], [tried.precision], canvas.VERMILION, 5, zorder=4)
        axes.plot([plan.recall, tried.recall], [plan.precision, tried.precision], ":", color=canvas.VERMILION, lw=1)
    if rule.recall:
        star = {"marker": "*", "zorder": 5}
        marks["The rule"] = dots(axes, [rule.recall.estimate], [rule.precision.estimate], canvas.BLUE, 12, **star)
    axes.set(xlim=(min(0.4, axes.get_xlim()[0]) - 0.12, 1.05), ylim=(max(-0.05, axes.get_ylim()[0] - 0.05), 1.06))
    for axis in (axes.xaxis, axes.yaxis):
        canvas.percent_axis(axis)
    legend(axes, list(marks.values()), list(marks), markerscale=0.75)
    caption = "Each grey curve is for one k, and the number in a dot is N. The top right is best."
    measured = " The red dot is the plan as measured on your data, before any cut was tuned." if tried else ""
    return finish(axes, "Precision and recall by the rule’s shape", caption + measured)


def overlap(words: Words, pair: OverlapPair) -> Figure:
    """Figures 2 and 3 of the same paper."""
    tops, axes = pair.tops, plot("Length n of both top lists (log scale)", "Share in both lists")
    band = axes.fill_between(tops, pair.null_low, pair.null_high, color=canvas.GREY, alpha=0.4, linewidth=0)
    (null,) = axes.plot(tops, pair.null, color=canvas.MUTED, linewidth=1.1)
    (unrelated,) = axes.plot(tops, pair.unrelated, color=canvas.MUTED, linewidth=1, dashes=(1, 1.5))
    (observed,) = axes.plot(tops, pair.observed, color=canvas.BLUE, linewidth=1.9)
    canvas.log_axis(axes, "x", tops[0], tops[-1])
    axes.set_ylim(0, 1.04)
    axes.grid(axis="y")
    canvas.percent_axis(axes.yaxis)
    legend(axes, [observed, (band, null), unrelated], ["Your data", "By chance", "Unrelated lists"])
    caption = (
        "Where the blue line is above the band, the two scorers agree more than they do in 95% of the null samples, "
        "which hold nothing to find."
    )
    if words.details.overlap.objects < words.summary.objects:
        caption += f" Measured on a random {words.count(words.details.overlap.objects)}."
    return finish(axes, "Overlap of two scorers’ top lists", caption, " and ".join(pair.names))


def overcorrelation(words: Words) -> Figure | None:
    matrix, scorers = words.details.overcorrelation, words.result.scorers
    values, count = np.array(matrix.values, float), len(matrix.names)
    if count < 2:
        return None
    short = {block.leader.name: block.title for block in words.blocks if len(block.members) == 1}
    names = [f"{label(short.get(name, name), 52)} · {i}" for i, name in enumerate(matrix.names, 1)]
    left, side = canvas.margin(names), max(1.6, 0.135 * count)
    right = max(0.75, canvas.FULL - left - 1.35 * side)
    axes = plot("Scorer, by its number", "Scorer", size=(canvas.FULL, side + 0.46), left=left, right=right, top=0.06)
    np.fill_diagonal(values, np.nan)
    canvas.heat(axes, 100 * values, 100 * max(0.1, np.abs(np.nan_to_num(values)).max()), "Agreement")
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
    return finish(axes, "Who agrees with whom", caption)
