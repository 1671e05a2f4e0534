"""The figures of details.json, from an engine's outcome."""

from collections.abc import Sequence
from dataclasses import asdict

import numpy as np
import pandas as pd

from rulemine.engines.contract import Outcome
from rulemine.ensemble.overlap_count import PairCurve
from rulemine.kinds.contract import Listing, Portrait
from rulemine.notes import Note
from rulemine.results import details
from rulemine.results.job import Job
from rulemine.rules.conclusion import Conclusion
from rulemine.rules.predicate import formula
from rulemine.spec.files import dump_spec
from rulemine.spec.paths import with_paths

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
    selection, agreement, conclusion = outcome.selection, outcome.agreement, outcome.conclusion
    heaviest = np.argsort(-selection.weights, kind="stable")[:_MATRIX_SCORERS]
    described = [*(job.pool[i] for i in selection.kept), *(conclusion.scorers if conclusion else [])]
    alone = listing.masks.sum(0) == 1
    return details.Details.of(
        format=1,
        spec=dump_spec(with_paths(job.spec, job.file_names.__getitem__)),
        text_columns=_text_columns(ranking),
        understood=job.dataset.understood,
        left_out=job.dataset.left_out,
        preparation=job.setup.steps,
        null=outcome.null.description,
        stands_out=outcome.stands_out,
        complement=None if selection.complement is None else job.pool[selection.complement].name,
        descriptions={scorer.name: scorer.describe(job.setup.view) for scorer in described},
        terms=[details.TermCounts.of(size=mask.sum(), only=(mask & alone).sum()) for mask in listing.masks],
        formula=details.Formula(
            searched=formula(conclusion.terms if conclusion else []), simplified=formula(listing.terms)
        ),
        overlap=details.Overlap(objects=agreement.objects, pairs=[_pair(curve) for curve in agreement.curves]),
        overcorrelation=details.Overcorrelation.of(
            names=[job.pool[i].name for i in heaviest], values=agreement.overcorrelation[np.ix_(heaviest, heaviest)]
        ),
        finding=_finding(conclusion) if conclusion else None,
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


def _finding(conclusion: Conclusion) -> details.FindingDetails:
    (along, size, false), sought, planned = conclusion.tradeoff, conclusion.sought.estimate, conclusion.planned
    real = np.maximum.accumulate(np.maximum(size - false, 0))
    recall = np.minimum(real / max(sought, 1), 1)
    grid = planned.grid if planned else []
    return details.FindingDetails.of(
        false=asdict(conclusion.false),
        sought=sought,
        tradeoff=details.Lengths.of(along=along, size=size, precision=real / size, recall=recall),
        rates=[rates._asdict() for rates in planned.rates] if planned else [],
        grid=[{"theory": asdict(plan), "measured": asdict(measured) if measured else None} for plan, measured in grid],
    )
