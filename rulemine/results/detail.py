"""The figures of details.json, from a run's outcome."""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import zip_longest

import numpy as np
import pandas as pd

from rulemine.kinds.contract import Listing, Portrait
from rulemine.notes import Note
from rulemine.results import details
from rulemine.results.outcome import Finding, Job, Outcome
from rulemine.rules.predicate import formula
from rulemine.selection.overlap import PairCurve
from rulemine.spec.files import dump_spec
from rulemine.spec.paths import with_paths

_SHUFFLED_FOR_AGREEMENT = " The scorers’ agreement is compared with that on plainly shuffled data."
_MATRIX_SCORERS = 20  # the most that the picture of over-correlations can name


def detail(
    job: Job,
    outcome: Outcome,
    listing: Listing,
    portrait: Portrait,
    ranking: pd.DataFrame,
    *,
    notes: Sequence[Note],
    reasons: Sequence[Note],
) -> details.Details:
    selection, survey, finding, pool = outcome.selection, outcome.survey, outcome.finding, outcome.scores.pool
    heaviest = np.argsort(-selection.weights, kind="stable")[:_MATRIX_SCORERS]
    described = [*(pool[i] for i in selection.kept), *outcome.tested_scorers]
    alone = listing.masks.sum(0) == 1
    lines = zip_longest(listing.masks, finding.claims.false_by_line if finding else ())
    return details.Details.of(
        format=1,
        spec=dump_spec(with_paths(job.spec, job.file_names.__getitem__)),
        text_columns=_text_columns(ranking),
        understood=job.dataset.understood,
        left_out=job.dataset.left_out,
        preparation=job.setup.steps,
        null=job.null.description + ("" if survey.null is job.null else _SHUFFLED_FOR_AGREEMENT),
        stands_out=outcome.stands_out,
        descriptions={scorer.name: scorer.describe(job.setup.view) for scorer in described},
        terms=[details.TermCounts.of(size=mask.sum(), only=(mask & alone).sum(), false=own) for mask, own in lines],
        formula=details.Formula(
            searched=formula(finding.description.terms if finding else []), simplified=formula(listing.terms)
        ),
        overlap=details.Overlap(objects=survey.objects, pairs=[_pair(curve) for curve in outcome.curves]),
        overcorrelation=details.Overcorrelation.of(
            names=[pool[i].name for i in heaviest], values=survey.overcorrelation[np.ix_(heaviest, heaviest)]
        ),
        finding=_finding(outcome, finding) if finding else None,
        portrait=portrait.picture,
        notes=notes,
        reasons=reasons,
        tables={name: _text_columns(table) for name, table in portrait.tables.items()},
    )


def _text_columns(table: pd.DataFrame) -> list[str]:
    return [name for name in table.columns if not pd.api.types.is_numeric_dtype(table[name])]


def _pair(curve: PairCurve) -> details.OverlapPair:
    return details.OverlapPair.of(
        names=curve.names,
        tops=curve.tops,
        observed=curve.observed,
        unrelated=curve.unrelated,
        null=curve.null.mean(0),
        null_low=np.quantile(curve.null, 0.05, 0),
        null_high=np.quantile(curve.null, 0.95, 0),
    )


def _finding(outcome: Outcome, finding: Finding) -> details.FindingDetails:
    claims, planned, curve = finding.claims, finding.planned, outcome.found.curve
    size, false = curve.lists() if curve and claims.basis == "null" else (np.empty(0, int), np.empty(0))
    real = np.maximum.accumulate(np.maximum(size - false, 0))
    recall = np.minimum(real / max(claims.sought.estimate, 1), 1)
    sources = finding.predicates.sources
    return details.FindingDetails.of(
        false=asdict(claims.false),
        sought=claims.sought.estimate,
        tradeoff=details.Lengths.of(along="ranking", size=size, precision=real / size, recall=recall),
        rates=[details.Rates(source=sources[r.source].label, eps_x=r.eps_x, eps_y=r.eps_y) for r in planned.rates],
        grid=[{"theory": asdict(plan), "measured": asdict(found) if found else None} for plan, found in planned.grid],
    )
