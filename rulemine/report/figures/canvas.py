"""The design that all figures share, and their way into the page as self-contained SVG images."""

import base64
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure as Canvas
from matplotlib.ticker import FixedLocator, MaxNLocator, NullLocator

from rulemine.kinds.picture import Map
from rulemine.report.pieces import Figure
from rulemine.report.wording import clipped

# From Okabe and Ito's palette, which people with any common colour blindness can tell apart. Each has one meaning:
# blue is the list or your data, grey the rest or chance, vermilion a cut, and orange, black, pink and brown conditions.
BLUE, ORANGE, VERMILION, PINK, BROWN = "#0072b2", "#e69f00", "#d55e00", "#cc79a7", "#8c510a"
INK, MUTED, GREY, FAINT = "#1c2733", "#566472", "#aab4be", "#e8ecf0"
DIVERGING = LinearSegmentedColormap.from_list("", ["#5e2a84", "#b9a0d4", "#ffffff", "#8ccf9f", "#00693e"])
LOW_NAME, HIGH_NAME = "purple", "green"  # its ends, for captions
_MANY_CONDITIONS = LinearSegmentedColormap.from_list("", ["#f5cf5f", ORANGE, BROWN, INK])

HALF, FULL = 3.45, 7.1  # widths in inches; two halves sit side by side, or stack on a narrow screen
_LONGEST_TITLE = 110  # characters take two lines above half a page's width
_VECTOR_DOTS = 60  # up to here single marks cost a PDF less than an image
CHARACTER = 0.058  # the usual width of a tick label's character, in inches

# Text is laid out in matplotlib's own font, the widest of these, so it fits whichever the reader has.
_FONTS = "Inter, 'Segoe UI', 'Helvetica Neue', 'Noto Sans', 'DejaVu Sans Condensed', 'DejaVu Sans', sans-serif"
_STYLE: dict[Any, Any] = {
    "font.family": "DejaVu Sans",
    "font.size": 7.5,
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "axes.titley": 1.0,  # a fixed place saves measuring every label
    "grid.color": FAINT,
    "grid.linewidth": 0.6,
    "lines.linewidth": 1.6,
    "legend.frameon": False,
    "legend.fontsize": 7,
    "legend.handlelength": 1.3,
    "legend.handletextpad": 0.4,
    "legend.columnspacing": 1.1,
    "legend.borderaxespad": 0,
    "svg.fonttype": "none",
    "svg.hashsalt": "rulemine",
    **dict.fromkeys(["text.color", "axes.labelcolor"], INK),
    **{f"{axis}tick.{key}": value for axis in "xy" for key, value in [("labelsize", 7), ("major.size", 0)]},
    **{f"{axis}tick.labelcolor": MUTED for axis in "xy"},
}


@contextmanager
def styled() -> Iterator[None]:
    """Our design, whatever the user's matplotlibrc says."""
    with matplotlib.rc_context():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_STYLE)
        yield


def plot(
    x: str,
    y: str,
    *,
    size: tuple[float, float] = (HALF, 2.25),
    left: float = 0.58,
    bottom: float = 0.4,
    right: float = 0.14,
    top: float = 0.24,
) -> Axes:
    """Labelled axes. The margins are given in inches, since measuring them would double the time to draw."""
    width, height = size
    inner = (width - left - right, height - bottom - top)
    axes = Canvas(size).add_axes((left / width, bottom / height, inner[0] / width, inner[1] / height))
    axes.set_xlabel(label(x, int(width / CHARACTER) - 10), verticalalignment="baseline")
    axes.set_ylabel(label(y, int(height / CHARACTER) - 4), verticalalignment="baseline")
    axes.xaxis.set_label_coords(0.5, (0.06 - bottom) / inner[1])
    axes.yaxis.set_label_coords((0.12 - left) / inner[0], 0.5)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(lambda value, _: tick(value))
    return axes


def finish(axes: Axes, title: str, caption: str, subtitle: str = "") -> Figure:
    canvas, text = axes.figure, io.StringIO()
    assert isinstance(canvas, Canvas)
    canvas.savefig(text, format="svg", dpi=200, metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    svg = _flattened(text.getvalue()).replace("'DejaVu Sans'", _FONTS)
    source = "data:image/svg+xml;base64," + base64.b64encode(svg.encode(errors="replace")).decode()
    return Figure(
        label(title, _LONGEST_TITLE), caption, source, canvas.get_figwidth() > HALF, label(subtitle, 2 * _LONGEST_TITLE)
    )


def _flattened(svg: str) -> str:
    """Without the groups that only name things: they are most of the elements, and each costs the PDF time."""
    named: list[bool] = []

    def kept(tag: re.Match[str]) -> str:
        if tag[0] == "</g>":
            return "" if named.pop() else tag[0]
        if tag[0].endswith("/>"):
            return ""
        named.append(bool(re.fullmatch(r'<g( id="[^"]*")?>', tag[0])))
        return "" if named[-1] else tag[0]

    return re.sub(r"\n\s*", " ", re.sub(r"</?g\b[^>]*>", kept, svg[svg.index("<svg") :]))


def legend(axes: Axes, handles: Sequence[Any], names: Sequence[str], **options: Any) -> None:
    """In one row above the plot, unless the options say otherwise."""
    place: dict[str, Any] = {"loc": "lower right", "bbox_to_anchor": (1, 1.01), "ncols": len(names)} | options
    axes.legend(handles, [label(name, 54 // len(names) if len(names) <= 4 else 13) for name in names], **place)


def label(text: str, most: int) -> str:
    """On one line, and without the control characters that XML forbids."""
    return clipped(re.sub(r"[\x00-\x20\x7f-\x9f\ud800-\udfff\ufffe\uffff]+", " ", text), most)


def tick(value: float) -> str:
    for unit, suffix in ((1e15, None), (1e9, "B"), (1e6, "M"), (1e3, "k")):
        if abs(value) >= max(unit, 1e4):
            return f"{value / unit:.5g}{suffix}" if suffix else f"{value:.2g}"
    return f"{value + 0.0:.6g}".replace("-", "−")


def percent_axis(axis: Axis) -> None:
    axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]))
    axis.set_major_formatter(lambda value, _: f"{100 * value:.3g}%")


def log_axis(axes: Axes, which: str, low: float, high: float) -> None:
    """A logarithmic axis with plain numbers."""
    axes.set(**{f"{which}scale": "log", f"{which}lim": (low / 1.15, high * 1.15)})
    axis, decades = getattr(axes, f"{which}axis"), np.log10(high / low)
    powers = 10.0 ** np.arange(np.floor(np.log10(low)), np.log10(high) + 1, max(1, decades // 4))
    steps = [1] if decades > 2.8 else [1, 3] if decades > 1.6 else [1, 2, 5] if decades > 0.7 else None
    axis.set_major_locator(FixedLocator(np.outer(powers, steps).ravel().tolist()) if steps else MaxNLocator(4))
    axis.set_major_formatter(lambda value, _: tick(value))
    axis.set_minor_locator(NullLocator())


def margin(labels: Sequence[str]) -> float:
    """The room for an axis's name and these tick labels beside it."""
    return 0.3 + CHARACTER * max(map(len, labels))


def dots(axes: Axes, x: Any, y: Any, colour: Any, size: float, **options: Any) -> Any:
    """Many points go in as one image, which a PDF draws a hundred times faster."""
    style: dict[str, Any] = {"marker": "o", "markeredgewidth": 0, "rasterized": np.size(x) > _VECTOR_DOTS} | options
    return axes.plot(x, y, linestyle="", color=colour, markersize=size, **style)[0]


def condition_styles(count: int) -> list[tuple[Any, str]]:
    """A colour and a marker each, so that neither has to be told apart alone."""
    colours: Any = [ORANGE, INK, PINK, BROWN]
    if count > len(colours):
        colours = _MANY_CONDITIONS(np.linspace(0, 1, count))
    return [(colours[i], "os^Dv"[i % 5]) for i in range(count)]


def heat(axes: Axes, values: np.ndarray, reach: float, name: str) -> None:
    """Cells from the top left, with their colour scale in the right margin."""
    mesh = axes.pcolormesh(values, cmap=DIVERGING.with_extremes(bad=GREY), vmin=-reach, vmax=reach, rasterized=True)
    axes.invert_yaxis()
    axes.spines[:].set_visible(False)
    box = axes.get_position()
    scale = axes.figure.colorbar(mesh, cax=axes.figure.add_axes((box.x1 + 0.015, box.y0, 0.014, box.height)))
    scale.set_label(name)
    scale.locator = MaxNLocator(4, symmetric=True)
    scale.ax.spines[:].set_visible(False)


def map_axes(found: Map) -> tuple[str, str]:
    first, second = found.explained
    return f"Main direction ({first:.0%} of the variation)", f"Second direction ({second:.0%})"
