"""ranking.csv and scorers.csv, from a run's outcome."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from rulemine.kinds.contract import Listing, Portrait
from rulemine.notes import Note
from rulemine.results.outcome import Job, Outcome
from rulemine.rules.levels import ladder, to_levels
from rulemine.rules.plan import Rates, best_rates, error_rates
from rulemine.rules.predicate import term_labels
from rulemine.stats.published import published


class Cut(NamedTuple):
    """A scorer at its cut in the rule, or else at the one that separates the class best."""

    rates: Rates
    passing: np.ndarray  # a mask of the objects


def ranking_table(job: Job, outcome: Outcome, listing: Listing, portrait: Portrait) -> pd.DataFrame:
    finding, curve, places = outcome.finding, outcome.found.curve, outcome.ranking.places
    unknown, against_chance = np.full(len(places), np.nan), outcome.found.basis == "null"
    columns = {
        "id": job.dataset.ids,
        "rank": np.argsort(listing.order) + 1,
        "score": listing.score,
        "in_rule": listing.listed.astype(int),
        "terms": term_labels(listing.masks),
        "confidence": _confidence(finding.top.membership, listing.listed) if finding and against_chance else unknown,
        "stability": finding.stability.round(3) if finding and finding.stability is not None else unknown,
    }
    pool, values = outcome.scores.pool, outcome.scores.values
    scores = {f"scorer:{pool[i].name}": published(values[i]) for i in outcome.selection.kept}
    tests = {}
    if curve is not None and (job.null.exact or job.null.p_values):
        tests = {"p_value": published(curve.p_values(places)), "q_value": published(curve.q_values(places))}
    points = {f"points:{part}": published(own) for part, own in outcome.ranking.points.items()}
    released = tests if job.null.exact else {}  # there they keep their place
    measured = {**portrait.measured, **scores, **listing.values, **released, **portrait.appended, **points}
    measured |= {**tests, **portrait.last}
    for name, text in job.dataset.annotations.items():
        columns[f"annotation:{name}" if name in columns or name in measured else name] = text
    return pd.DataFrame({name: own[listing.order] for name, own in (columns | measured).items()}, copy=False)


def _confidence(membership: np.ndarray, listed: np.ndarray) -> np.ndarray:
    """The share of real ones among like objects, by their rank.

    That leaves out that an object meets the rule, so it is too low for a listed one far down the ranking. The least
    sure on the list therefore share one figure, as many of them as it takes to reach a half. Their sum stays the same.

    >>> _confidence(np.array([1.0, 0.9, 0.7, 0.0, 0.1]), np.array([1, 1, 1, 1, 0], bool)).tolist()
    [1.0, 0.533, 0.533, 0.533, 0.1]
    """
    rows = np.flatnonzero(listed)[np.argsort(membership[listed], kind="stable")]
    means = np.cumsum(membership[rows]) / np.arange(1, len(rows) + 1)
    last, pooled = min(int(np.searchsorted(means, 1 / 2)), len(rows) - 1), membership.copy()
    pooled[rows[: last + 1]] = means[last]
    return pooled.round(3)


def scorer_cuts(job: Job, outcome: Outcome) -> list[Cut | None]:
    """For each scorer of the pool that has weight or is in the rule."""
    pool, finding = outcome.scores.pool, outcome.finding
    if finding is None:
        return [None] * len(pool)
    membership, side = finding.top.membership, outcome.ranking.side
    negatives = (job.null.population or len(side)) - membership.sum()
    in_rule = {source.scorer.name: size for line in finding.description.sized for source, size in line}
    cuts: list[Cut | None] = []
    for scorer, scores, weight in zip(pool, outcome.scores.values, outcome.selection.weights, strict=True):
        if not weight and scorer.name not in in_rule:
            cuts.append(None)
            continue
        own = np.where(side, -scores, scores) if scorer.signed else scores
        pass_fail = scorer.family.pass_fail and scorer.name not in in_rule
        levels = (own >= 0).astype(np.uint8) if pass_fail else to_levels(own, ladder(own))
        eps_x, eps_y = error_rates(levels[None], membership, negatives)
        [rates] = best_rates(eps_x, eps_y)
        if pass_fail:
            rates = Rates(0, 1, float(eps_x[0, 1]), float(eps_y[0, 1]))
        elif scorer.name in in_rule:
            # The size of a signed test counts both its sides, and only an object's own side passes here.
            tested = np.abs(scores) if scorer.signed else scores
            cut = np.sort(tested[~np.isnan(tested)])[-in_rule[scorer.name] :][0]
            level = int(levels[own >= cut].min(initial=levels.max()))
            rates = Rates(0, level, float(eps_x[0, level]), float(eps_y[0, level]))
        cuts.append(Cut(rates, levels >= rates.level))
    return cuts


def scorers_table(
    outcome: Outcome, listing: Listing, portrait: Portrait, cuts: Sequence[Cut | None], labels: np.ndarray
) -> tuple[pd.DataFrame, list[Note]]:
    """scorers.csv, and the reasons in it as notes. `labels` has each object's verdict, or NaN."""
    selection, pool = outcome.selection, outcome.scores.pool
    ranks = selection.weights > 0
    only_rule = np.array([scorer in outcome.tested_scorers for scorer in pool]) & ~ranks
    reasons = [
        reason._replace(text=f"for the rule only; left out of the ranking: {reason.text}") if only else reason
        for only, reason in zip(only_rule, selection.reasons, strict=True)
    ]
    selected, reviewed = ranks | only_rule, np.isfinite(labels)
    verdicts = [labels[cut.passing & reviewed] if cut else np.empty(0) for cut in cuts]
    columns = {
        "name": [scorer.name for scorer in pool],
        "family": [scorer.family.name for scorer in pool],
        "selected": selected.astype(int),
        "weight": published(selection.shares),
        "overcorrelation": outcome.survey.mean_overcorrelation.round(5) + 0.0,
        "reason": [
            f"{'kept' if kept else 'dropped'}: {note.text}" for kept, note in zip(selected, reasons, strict=True)
        ],
        **portrait.scorers,
        "eps_x": [round(cut.rates.eps_x, 4) if cut else np.nan for cut in cuts],
        "eps_y": [round(cut.rates.eps_y, 4) if cut else np.nan for cut in cuts],
        "coverage": [round(float(np.mean(~np.isnan(scores))), 4) for scores in outcome.scores.values],
        "on_list": [float((cut.passing & listing.listed).sum()) if cut else np.nan for cut in cuts],
        "confirmed": [round(float(own.mean()), 4) if len(own) else np.nan for own in verdicts],
    }
    return pd.DataFrame(columns), reasons
