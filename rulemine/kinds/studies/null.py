"""The null of a panel: experts that keep their own scores and share noise as the negatives do, but see no class."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from rulemine.data.view import TableView
from rulemine.errors import listing
from rulemine.kinds.studies.copies import Groups
from rulemine.kinds.studies.p_values import exceed_uniform, null_correlation
from rulemine.kinds.studies.panel import SKEWED, Panel, joint_skewness, normal_ranks, share_above, unsigned
from rulemine.notes import Note
from rulemine.nulls.apart import Apart, separate_modes
from rulemine.nulls.copula import FIT_DOUBT, CopulaNull, Variables
from rulemine.spec.model import Spec

_SURVEY_CELLS = 100_000  # of a null sample. The agreement of a few dozen experts is then known to about 0.01
_DRAWN_CELLS = 6_000_000  # in all samples; more would not sharpen a count of false objects
_SPARSE = 20  # voters; a larger crowd leaves most cells empty, and needs no fewer rows
_FOLDED = 0.3  # the correlation from which a fold is allowed for; a small class alone gives less
_SMALL_P = 0.1  # the largest p-value that is commonly taken for a finding
# The correlation of null objects from which two studies share noise. Common controls give 0.5; below a third it may as
# well come from effects too small for either study to show.
_SHARED = 1 / 3
_NAMED = 4  # pairs in a sentence
_UNIFORM = Note(
    "uniform",
    "There are no more small p-values than noise gives, so agreement between them was taken for shared noise.",
)
_NO_UNIVERSE = Note(
    "no_universe",
    "Every expert gives only a top list. Set data.universe to the number of objects that could have been listed; "
    "without it, their overlap by chance can only be guessed.",
    plain="It is not known from how many objects the lists were drawn, so their overlap by chance was guessed.",
)


@dataclass(frozen=True)
class Noise:
    """What the null objects show of each pair of studies. It takes a whole table of signed p-values from both."""

    correlation: np.ndarray  # [expert, expert]; NaN where they cannot tell

    @classmethod
    def of(cls, panel: Panel) -> "Noise":
        told = panel.p_values & panel.signed & ~panel.top_list
        correlation = np.full((panel.experts, panel.experts), np.nan)
        if told.sum() > 1:
            correlation[np.ix_(told, told)] = null_correlation(panel.scores[told])
        np.fill_diagonal(correlation, np.nan)
        return cls(correlation)

    @property
    def separate(self) -> np.ndarray:
        return np.asarray(np.abs(self.correlation) < _SHARED)

    @property
    def shared(self) -> np.ndarray:
        return np.asarray(np.abs(self.correlation) >= _SHARED)

    @property
    def extent(self) -> float:
        """From 0 for unrelated studies, whose null is exact, to 1 where it rests on a fitted copula."""
        pairs = np.abs(self.correlation[np.triu_indices(len(self.correlation), 1)])
        return float(np.fmin(pairs / _SHARED, 1).max()) if len(pairs) else 1.0

    @property
    def ceiling(self) -> np.ndarray | None:
        """Separate studies keep only what their null objects show. All the agreement of others may be noise."""
        return np.where(self.separate, np.abs(self.correlation), 1) if self.separate.any() else None


def panel_null(spec: Spec, view: TableView, panel: Panel, noise: Noise, groups: Groups) -> CopulaNull:
    correlated = spec.null.method == "copula"
    # One study alone makes no class where there is another to ask.
    several = len(set(groups.number[panel.p_values])) > 1
    apart = np.zeros(panel.size, bool) if several else _separate_mode(view, panel)
    assumed = _assumption(noise, view.names) if correlated else None
    kept = "and the noise that it shares with others" if correlated else "but no relation to the others"
    description = f"Artificial panels were drawn, in which each expert keeps its own scores {kept}."
    if apart.any():
        description += f" They leave out {apart.sum():,} objects that stand apart from the rest."
    # Without signs, shared noise too shows mostly at small p-values. So these have to exceed their own null.
    uniform = correlated and (panel.p_values & ~panel.signed & ~panel.top_list).all()
    uniform = uniform and not exceed_uniform(np.abs(panel.scores))
    hidden = correlated and panel.shows_only_tops  # shared noise shows at the bottom of the rankings
    guessed = bool(panel.top_list.all()) and spec.data.universe is None
    keys = _unfolded(panel)
    padded = np.pad(view.values, ((0, 0), (0, panel.size - view.size)), constant_values=np.nan)
    return CopulaNull(
        count=spec.null.samples,
        description=description,
        notes=(assumed or _no_null_scores(correlated), *[_NO_UNIVERSE] * guessed, *[_UNIFORM] * bool(uniform)),
        survey_rows=max(_SURVEY_CELLS // panel.experts, 1) * panel.size // view.size,
        drawn_rows=_DRAWN_CELLS // max(panel.experts, 10),
        population=panel.size if panel.size > view.size else None,
        doubt=FIT_DOUBT * correlated * noise.extent,
        fits=not hidden,
        departs=not uniform and joint_skewness(keys[~panel.top_list]) > SKEWED,
        rules_out_class=bool(uniform),
        p_values=bool(panel.p_values.any()),
        hides_shared_noise=hidden,
        variables=Variables(padded, keys=keys),
        to_view=partial(_drawn_view, view.take(slice(0))),
        seed=spec.seed,
        correlated=correlated,
        apart=apart,
        ceiling=noise.ceiling,
    )


def votes_null(spec: Spec, view: TableView, members: int) -> CopulaNull:
    """Voters that look at the same objects agree anyway. So it only shows who agrees, and measures no list."""
    return CopulaNull(
        count=spec.null.samples,
        description="Each voter's votes were shuffled, to see who agrees. The list is not measured by that.",
        survey_rows=_SURVEY_CELLS // min(len(view.names), _SPARSE),
        drawn_rows=_DRAWN_CELLS // max(len(view.names), 10),
        fits=False,
        named=members,
        variables=Variables(view.values),
        to_view=partial(_drawn_view, view.take(slice(0))),
        seed=spec.seed,
        correlated=False,
        apart=np.zeros(view.size, bool),
    )


def _drawn_view(view: TableView, drawn: np.ndarray, rows: np.ndarray) -> TableView:
    return replace(view, values=drawn)


def _separate_mode(view: TableView, panel: Panel) -> np.ndarray:
    """Of the modes that single experts show, the one of median size: each has strays, so their union is too large."""
    sizes = replace(view, values=unsigned(view.values, panel.signed))
    modes = sorted((mode for mode in separate_modes(sizes) if _is_finding(sizes, mode)), key=lambda m: len(m.rows))
    apart = np.zeros(panel.size, bool)
    if modes:
        mode = modes[len(modes) // 2]
        # A mode spares an even spread of its rows for chance. That suits p-values; a statistic's tail falls off.
        highest = np.argsort(-sizes.values[sizes.names.index(mode.column)], kind="stable")
        apart[highest[: len(mode.rows)] if mode.sign > 0 else mode.rows] = True
    return apart


def _is_finding(view: TableView, mode: Apart) -> bool:
    """Adjusted p-values form clusters even on noise, so a mode of p-values must lie at small ones."""
    values = view.values[view.names.index(mode.column)]
    p_values = mode.sign < 0 and not ((values < 0) | (values > 1)).any()
    return not p_values or bool(np.median(values[mode.rows]) <= _SMALL_P)


def _unfolded(panel: Panel) -> np.ndarray:
    """The scores, where one that follows the size of another has taken that one's sign.

    A copula knows only relations that keep their direction, and would take the fold for a finding.
    """
    variables = panel.filled.copy()
    for expert in np.flatnonzero(panel.folding.max(1) >= _FOLDED):
        other = normal_ranks(panel.filled[[panel.folding[expert].argmax()]])[0]
        size = (1 - share_above(panel.filled[expert])) * ~panel.unlisted[expert]
        variables[expert] = np.where(other < 0, -size, size)
    return variables


def _assumption(noise: Noise, names: Sequence[str]) -> Note | None:
    """What was assumed of the studies' noise, where their null objects show any of it."""
    told = (noise.separate | noise.shared).any(1)
    if not told.any():
        return None
    sentences = []
    if pairs := [f"'{names[a]}' with '{names[b]}'" for a, b in np.argwhere(np.triu(noise.shared))]:
        more = f" and {len(pairs) - _NAMED:,} more pairs" if len(pairs) > _NAMED else ""
        sentences.append(
            "Some studies agree even where neither finds anything, so they were taken to share samples or other noise, "
            f"which chance includes: {', '.join(pairs[:_NAMED])}{more}."
        )
    if noise.separate.any():
        sentences.append(
            f"The {'other pairs' if pairs else 'studies'} were taken as separate: where neither of two finds anything, "
            f"they correlate at {np.abs(noise.correlation[noise.separate]).max():.2f} at most. Agreement beyond that "
            "is the finding."
        )
    if untold := [name for name, own in zip(names, told, strict=True) if not own]:
        sentences.append(f"That cannot be judged for {listing(untold)}, whose usual agreement was allowed for.")
    return Note("shared_noise" if pairs else "separate", " ".join(sentences))


def _no_null_scores(correlated: bool) -> Note:
    if correlated:
        allowed = "Their usual agreement was allowed for, but only roughly."
    else:
        allowed = "The scores were treated as independent, so any agreement counts as a finding."
    plain = f"Tools that ran on the same data also agree on noise. {allowed}"
    text = (
        f"No null scores were supplied, and tools that ran on the same data also agree on noise. {allowed} "
        "For a firmer answer, run the same tools on null data and give the result as null.path."
    )
    return Note("no_null_scores", text, plain=plain)
