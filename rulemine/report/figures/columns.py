"""Pictures of a table's raw columns: the portrayed rows against the rest."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from rulemine.kinds.table_picture import LevelProfile, NumberProfile, TablePicture
from rulemine.report.figures import canvas
from rulemine.report.figures.canvas import dots, finish, label, legend, map_axes, plot
from rulemine.report.pieces import Figure
from rulemine.report.wording import number
from rulemine.report.words import Words


def groups(words: Words) -> list[str]:
    """The names of the portrayed rows and of the others."""
    return ["On the list" if words.rule else f"The top {words.picture.group:,}", "The rest"]


def profile(words: Words, picture: TablePicture, column: LevelProfile | NumberProfile, height: float = 1.9) -> Figure:
    if isinstance(column, LevelProfile):
        axes, handles = _bars(column, height)
        caption = "Each pair of bars shows how common one value is in the two groups; those that differ most are drawn."
    else:
        axes, handles = _histogram(words, column, height)
        is_first = column is next((own for own in picture.columns if isinstance(own, NumberProfile)), column)
        caption = "Taller bars mean more common values; the end bars include all beyond." if is_first else ""
        inside, outside = column.quantiles
        if inside and outside:
            caption += f" The middle value is {number(inside[1], 3)}, against {number(outside[1], 3)} in the rest."
    legend(axes, handles, [*groups(words), "The rule’s cut"][: len(handles)])
    if picture.sampled:
        caption += f" At most {picture.sampled:,} of each group were looked at."
    return finish(axes, f"{column.name}, against the rest", caption.strip())


def _bars(column: LevelProfile, height: float) -> tuple[Axes, list[Any]]:
    names = ["not recorded" if level is None else label(level, 20) for level in column.levels]
    axes = plot("Share of the group", column.name, size=(canvas.HALF, height), left=canvas.margin(names), right=0.2)
    handles = [
        axes.barh(np.arange(len(names)) + offset, shares, 0.36, color=colour)
        for shares, offset, colour in zip(column.shares, (-0.19, 0.19), (canvas.BLUE, canvas.GREY), strict=True)
    ]
    axes.set_yticks(range(len(names)), names)
    axes.invert_yaxis()
    axes.grid(axis="x")
    canvas.percent_axis(axes.xaxis)
    return axes, handles


def _histogram(words: Words, column: NumberProfile, height: float) -> tuple[Axes, list[Any]]:
    axes = plot(column.name, "Share of the group", size=(canvas.HALF, height))
    (inside, outside), edges = column.shares, column.edges
    rest = axes.stairs(outside, edges, fill=True, color=canvas.GREY, linewidth=0)
    listed = axes.stairs(inside, edges, fill=True, facecolor=(canvas.BLUE, 0.5), edgecolor=canvas.BLUE, linewidth=0.9)
    handles: list[Any] = [listed, rest]
    tests = [p for term in words.terms for p in term if p.source == f"column:{column.name}" and p.op in (">=", "<=")]
    whole = edges[1] - edges[0] == 1 and edges[0] % 1 == 0.5  # a bar for each whole number: cut between the bars
    places = {
        (np.ceil(p.value) - 0.5 if p.op == ">=" else np.floor(p.value) + 0.5) if whole else p.value for p in tests
    }
    cuts = [axes.axvline(place, color=canvas.VERMILION, linewidth=1, dashes=(3, 2)) for place in sorted(places)]
    axes.grid(axis="y")
    canvas.percent_axis(axes.yaxis)
    return axes, handles + cuts[:1]


def row_map(words: Words) -> Figure | None:
    if not (found := words.picture.map):
        return None
    (x, y), group = np.array(found.places), np.array(found.group, bool)
    axes = plot(*map_axes(found))
    rest = dots(axes, x[~group], y[~group], canvas.GREY, 2.6, alpha=0.8)
    legend(axes, [dots(axes, x[group], y[group], canvas.BLUE, 3), rest], groups(words), markerscale=1.8)
    some = "" if len(x) == words.summary.objects else f" of a random {len(x):,}"
    caption = (
        f"Each dot is one {words.one}{some}, placed by its standing in {found.features} numeric or ordered "
        "columns, so that alike ones lie close (principal components). Look for where the blue dots gather."
    )
    return finish(axes, f"Map of the {words.many}", caption)
