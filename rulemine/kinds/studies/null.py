"""The null of a panel: experts that keep their own scores and share noise as the negatives do, but see no class."""

from dataclasses import replace
from functools import partial

import numpy as np

from rulemine.data.view import TableView
from rulemine.kinds.studies.panel import SKEWED, Panel, joint_skewness, normal_ranks, share_above, unsigned
from rulemine.notes import Note
from rulemine.nulls.apart import Apart, separate_modes
from rulemine.nulls.copula import FIT_DOUBT, CopulaNull, Variables
from rulemine.spec.model import Spec

_SURVEY_CELLS = 100_000  # of a null sample. The agreement of a few dozen experts is then known to about 0.01
_DRAWN_CELLS = 6_000_000  # in all samples; more would not sharpen a count of false objects
_FOLDED = 0.3  # the correlation from which a fold is allowed for; a small class alone gives less
_SMALL_P = 0.1  # the largest p-value that is commonly taken for a finding
_NO_UNIVERSE = Note(
    "no_universe",
    "Every expert gives only a top list. Set data.universe to the number of objects that could have been listed; "
    "without it, their overlap by chance can only be guessed.",
    plain="It is not known from how many objects the lists were drawn, so their overlap by chance was guessed.",
)


def panel_null(spec: Spec, view: TableView, panel: Panel) -> CopulaNull:
    correlated, apart = spec.null.method == "copula", _separate_mode(view, panel)
    kept = "and the noise that it shares with others" if correlated else "but no relation to the others"
    description = f"Artificial panels were drawn, in which each expert keeps its own scores {kept}."
    if apart.any():
        description += f" They leave out {apart.sum():,} objects that stand apart from the rest."
    hidden = correlated and panel.shows_only_tops  # shared noise shows at the bottom of the rankings
    guessed = bool(panel.top_list.all()) and spec.data.universe is None
    keys = _unfolded(panel)
    padded = np.pad(view.values, ((0, 0), (0, panel.size - view.size)), constant_values=np.nan)
    return CopulaNull(
        count=spec.null.samples,
        description=description,
        notes=(_no_null_scores(correlated), *[_NO_UNIVERSE] * guessed),
        survey_rows=max(_SURVEY_CELLS // panel.experts, 1) * panel.size // view.size,
        drawn_rows=_DRAWN_CELLS // max(panel.experts, 10),
        population=panel.size if panel.size > view.size else None,
        doubt=FIT_DOUBT * correlated,
        fits=not hidden,
        departs=joint_skewness(keys[~panel.top_list]) > SKEWED,
        hides_shared_noise=hidden,
        variables=Variables(padded, keys=keys),
        to_view=partial(_drawn_view, view.take(slice(0))),
        seed=spec.seed,
        correlated=correlated,
        apart=apart,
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
