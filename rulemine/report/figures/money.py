"""The money on a ledger's list, by test and by month."""

from collections.abc import Sequence

from rulemine.kinds.ledgers.picture import Share
from rulemine.report.figures import canvas
from rulemine.report.figures.canvas import finish, label, plot
from rulemine.report.pieces import Figure

_HEIGHT = 1.9  # inches, which is what page 1 has room for
_MOST_BARS = 8  # that can be named in that height
_MOST_TICKS = 5  # months that can be named across half a page


def bars(sizes: Sequence[tuple[str, float]], axis: str, title: str, caption: str, *, listed: bool = True) -> Figure:
    """The largest of the named sizes, from the top down."""
    shown = sorted(sizes, key=lambda pair: -pair[1])[:_MOST_BARS]
    names = [label(name, 26) for name, _ in shown]
    axes = plot(axis, "", size=(canvas.HALF, _HEIGHT), left=canvas.margin(names) - 0.15, right=0.2, top=0.08)
    axes.barh(range(len(shown)), [size for _, size in shown], 0.65, color=canvas.BLUE if listed else canvas.GREY)
    axes.set_yticks(range(len(shown)), names)
    axes.invert_yaxis()
    axes.grid(axis="x")
    more = f" The {_MOST_BARS} largest are drawn." if len(sizes) > _MOST_BARS else ""
    return finish(axes, title, caption + more)


def by_month(months: Sequence[Share], remark: str = "") -> Figure:
    axes = plot("Month", "Money on the list", size=(canvas.HALF, _HEIGHT), right=0.25, top=0.08)
    places = [12 * int(month.name[:-3]) + int(month.name[-2:]) for month in months]
    axes.bar(places, [month.listed_money for month in months], 0.7, color=canvas.BLUE)
    step = -(-len(months) // _MOST_TICKS)
    axes.set_xticks(places[::step], [month.name for month in months[::step]])
    axes.grid(axis="y")
    return finish(axes, "Money on the list, by month", f"One very large amount can make a month stand out.{remark}")
