"""Every object against two tests, with their cuts: Figure 7 of "Unsupervised one class identification ..."."""

import math
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from rulemine.report.figures import canvas
from rulemine.report.figures.canvas import dots, finish, label, legend, plot
from rulemine.report.pieces import Figure
from rulemine.report.wording import number
from rulemine.report.words import Words
from rulemine.rules.predicate import Predicate

_DOTS = 20_000  # the most that are drawn of each colour; more would only cover each other
_LEVELS = 8  # the most values that an axis names one by one
_NAMED = 13  # the most counts of votes that fit along an axis


@dataclass(frozen=True)
class _Scale:
    """The objects' places along one axis."""

    name: str
    places: np.ndarray
    ranked: bool = False
    levels: list[str] = field(default_factory=list)
    passing: list[tuple[float, float]] = field(default_factory=list)  # the stretches that meet the test


def line_plot(words: Words, place: int, met: np.ndarray) -> Figure:
    """A conjunction's two most selective tests; a lone test is set against the change, or else the overall rank."""
    ranking, term = words.result.ranking, words.terms[place]
    scales = [
        _tested(words, predicate, met, f"the {('first', 'second')[i]} test") for i, predicate in enumerate(term[:2])
    ]
    other = words.companion()
    if len(scales) == 1 and other and other.source != term[0].source and other.values[met].notna().all():
        scales.append(_Scale(other.title, other.values.to_numpy(float)))
    elif len(scales) == 1:
        scales.append(_Scale("Place in the overall ranking", ranking["rank"].to_numpy(float), ranked=True))
    x, y = sorted(scales, key=lambda scale: bool(scale.levels))  # names read better on the vertical axis
    axes, note = _scatter(words, x, y, met, f"Meets line {place + 1}")
    caption = f"The shaded area meets {'the test' if len(term) == 1 else 'the line’s first two tests'}"
    caption += "; grey dots in it fail a further test." if len(term) > 2 else "."
    return finish(axes, f"Where line {place + 1} cuts", f"Each dot is one {words.one}. {caption}{note}")


def rank_plot(words: Words, names: list[str]) -> Figure:
    ranking = words.result.ranking
    x, y = (
        _Scale(f"Place by the {nth} scorer", _places(ranking[f"scorer:{name}"]), ranked=True)
        for nth, name in zip(("first", "second"), names, strict=True)
    )
    axes, note = _scatter(words, x, y, ranking["in_rule"].to_numpy(bool), "On the list")
    caption = (
        f"Each dot is one {words.one}, placed by two scorers, with the best at the bottom left. A class shows as a "
        f"crowd in that corner, which both scorers put first even where they disagree on its order.{note}"
    )
    return finish(axes, "Two scorers’ rankings", caption, " and ".join(names))


def _places(scores: pd.Series) -> np.ndarray:
    """A tie takes its last place, so that place n or better means being among the top n."""
    return scores.rank(method="max", ascending=False).to_numpy()


def _tested(words: Words, predicate: Predicate, met: np.ndarray, test: str) -> _Scale:
    values = words.result.ranking[predicate.source]
    if predicate.is_plain_flag:
        return _named(predicate.says, (values > 0).map({True: "yes", False: "no"}), ["yes"])
    if predicate.source.startswith("scorer:") and not predicate.says:
        return _Scale(f"Place on {test} (1 is best)", _places(values), True, passing=[(0.1, predicate.top + 0.5)])
    name = f"Tests that hold, of {len(predicate.tests)}" if predicate.tests else words.quantity(predicate)
    name = predicate.says or name.removeprefix("the ")
    if predicate.tests:
        counts = [str(count) for count in range(len(predicate.tests) + 1)]
        return _Scale(name, values.to_numpy(float), levels=counts, passing=[(predicate.value - 0.5, np.inf)])
    if predicate.op == "missing":
        return _named(name, values.isna().map({True: "not recorded", False: "recorded"}), ["not recorded"])
    if predicate.op == "in":
        return _named(name, values, list(predicate.value))
    distinct = np.sort(values.dropna().unique())
    if len(distinct) <= _LEVELS:
        passing = [(i - 0.5, i + 0.5) for i in np.flatnonzero(predicate.holds(distinct)).tolist()]
        places = np.where(values.isna(), np.nan, np.searchsorted(distinct, values))
        return _Scale(name, places, levels=[number(value) for value in distinct], passing=passing)
    passing = [(predicate.value, np.inf) if predicate.op == ">=" else (-np.inf, predicate.value)]
    # Far-off values would squeeze the line's own objects into a sliver.
    own = [predicate.value, *np.quantile(values[met], [0.02, 0.98], method="nearest")]
    reach = 10 * (max(own) - min(own)) or np.inf
    near = values.where(values.between(min(own) - reach, max(own) + reach)).clip(-1e150, 1e150)
    return _Scale(name, near.to_numpy(float), passing=passing)


def _named(name: str, values: pd.Series, wanted: list[str]) -> _Scale:
    """The values that meet the test come first; where there are too many, each side is pooled."""
    common = values.value_counts().index
    sides = [[v for v in wanted if v in common], [v for v in common if v not in wanted]]
    places: dict[str, int] = {}
    levels: list[str] = []
    for side, pooled in zip(sides, ("those listed", "any other"), strict=True):
        many = len(side) > _LEVELS // 2
        places |= {value: len(levels) + (0 if many else i) for i, value in enumerate(side)}
        levels += [pooled] if many else side
    last = max(places[value] for value in sides[0])
    return _Scale(name, values.map(places).to_numpy(float), levels=levels, passing=[(-0.5, last + 0.5)])


def _scatter(words: Words, x: _Scale, y: _Scale, chosen: np.ndarray, name: str) -> tuple[Axes, str]:
    """The plot, and what its caption must add."""
    names = [label(level, 16) for level in y.levels]
    axes = plot(x.name, y.name, left=max(0.58, canvas.margin(names or [""])))
    known, rng, handles, thinned = np.isfinite(x.places + y.places), np.random.default_rng(0), [], False
    for group, colour in ((~chosen, canvas.GREY), (chosen, canvas.BLUE)):
        rows = np.flatnonzero(group & known)
        thinned |= len(rows) > _DOTS
        rows = rng.choice(rows, min(len(rows), _DOTS), replace=False)
        places = [s.places[rows] + (rng.uniform(-0.36, 0.36, len(rows)) if s.levels else 0) for s in (x, y)]
        handles.append(dots(axes, places[0], places[1], colour, 3.2 if len(rows) < 300 else 2, alpha=0.75))
    for which, scale in (("x", x), ("y", y)):
        if scale.ranked:
            canvas.log_axis(axes, which, 1, len(chosen))
        elif scale.levels:
            shown = names if which == "y" else [label(level, 40 // len(x.levels)) for level in x.levels]
            step = math.ceil(len(shown) / _NAMED)
            getattr(axes, f"set_{which}ticks")(range(0, len(shown), step), shown[::step])
            axes.set(**{f"{which}lim": (-0.5, len(shown) - 0.5)})
    _shade(axes, x, y)
    if chosen.any():
        legend(axes, handles[::-1], [name, "The rest"], markerscale=2)
    notes = {
        " Dots with the same value are spread out to be seen.": x.levels or y.levels,
        f" At most {_DOTS:,} of each colour are drawn.": thinned,
        f" Off the scale or without a value: {words.count(int((~known).sum()))}.": not known.all(),
    }
    return axes, "".join(note for note, applies in notes.items() if applies)


def _shade(axes: Axes, x: _Scale, y: _Scale) -> None:
    if not (x.passing or y.passing):
        return
    limits = axes.get_xlim(), axes.get_ylim()
    (left, right), (low, high) = (
        np.clip([s.passing[0][0], s.passing[-1][1]] if s.passing else limit, *limit)
        for s, limit in zip((x, y), limits, strict=True)
    )
    axes.fill_between([left, right], low, high, color=canvas.BLUE, alpha=0.09, linewidth=0, zorder=0)
    for draw, ends, limit in ((axes.axvline, (left, right), limits[0]), (axes.axhline, (low, high), limits[1])):
        for end in sorted(set(ends) - set(limit)):
            draw(end, color=canvas.VERMILION, linewidth=1, dashes=(3, 2))
    axes.set(xlim=limits[0], ylim=limits[1])
