"""Pictures of a table's raw columns: the portrayed rows against the rest."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from rulemine.report.figures import canvas
from rulemine.report.figures.canvas import Figure, dots, finish, label, legend, plot
from rulemine.report.figures.measurements import map_axes
from rulemine.results.wording import Words, number


def groups(words: Words) -> list[str]:
    """The names of the portrayed rows and of the others."""
    return ["On the list" if words.rule else f"The top {words.portrait['group']:,}", "The rest"]


def profile(words: Words, column: dict[str, Any], height: float = 1.9) -> Figure:
    if "levels" in column:
        axes, handles = _bars(column, height)
        caption = f"Each pair of bars is one value, and shows the share of each group’s {words.many} that have it."
    else:
        axes, handles = _histogram(words, column, height)
        caption = "The higher the shape, the more of that group have such a value; the end bars include all beyond."
        if all(column["quantiles"]):
            inside, outside = (number(quantiles[1], 3) for quantiles in column["quantiles"])
            caption += f" The typical value is {inside}, against {outside} in the rest."
    legend(axes, handles, [*groups(words), "The rule’s cut"][: len(handles)])
    if words.portrait["sampled"]:
        caption += f" At most {words.portrait['sampled']:,} of each group were looked at."
    return finish(axes, f"{column['name']}, against the rest", caption)


def _bars(column: dict[str, Any], height: float) -> tuple[Axes, list[Any]]:
    names = ["not recorded" if level is None else label(level, 20) for level in column["levels"]]
    axes = plot("Share of the group", column["name"], size=(canvas.HALF, height), left=canvas.margin(names), right=0.2)
    handles = [
        axes.barh(np.arange(len(names)) + offset, shares, 0.36, color=colour)
        for shares, offset, colour in zip(column["shares"], (-0.19, 0.19), (canvas.BLUE, canvas.GREY), strict=True)
    ]
    axes.set_yticks(range(len(names)), names)
    axes.invert_yaxis()
    axes.grid(axis="x")
    canvas.percent_axis(axes.xaxis)
    return axes, handles


def _histogram(words: Words, column: dict[str, Any], height: float) -> tuple[Axes, list[Any]]:
    axes = plot(column["name"], "Share of the group", size=(canvas.HALF, height))
    (inside, outside), edges = column["shares"], column["edges"]
    rest = axes.stairs(outside, edges, fill=True, color=canvas.GREY, alpha=0.75, linewidth=0)
    handles: list[Any] = [axes.stairs(inside, edges, fill=True, color=canvas.BLUE, alpha=0.75, linewidth=0), rest]
    tests = (p for term in words.terms for p in term if p.source == f"column:{column['name']}" and p.op in (">=", "<="))
    cuts = [
        axes.axvline(cut, color=canvas.VERMILION, linewidth=1, dashes=(3, 2))
        for cut in sorted({p.value for p in tests})
    ]
    axes.grid(axis="y")
    canvas.percent_axis(axes.yaxis)
    return axes, handles + cuts[:1]


def row_map(words: Words) -> Figure | None:
    if not (found := words.portrait["map"]):
        return None
    (x, y), group = np.array(found["places"]), np.array(found["group"], bool)
    axes = plot(*map_axes(found))
    rest = dots(axes, x[~group], y[~group], canvas.GREY, 2.6, alpha=0.8)
    legend(axes, [dots(axes, x[group], y[group], canvas.BLUE, 3), rest], groups(words), markerscale=1.8)
    some = "" if len(x) == words.summary["objects"] else f" of a random {len(x):,}"
    caption = (
        f"Each dot is one {words.one}{some}, placed by its standing in {found['features']} numeric or ordered "
        "columns, so that alike ones lie close (principal components). Blue dots that gather are alike in these columns."
    )
    return finish(axes, f"Map of the {words.many}", caption)
