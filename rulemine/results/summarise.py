"""The claims of result.json, from the false objects on the list and the size of the class."""

from collections.abc import Sequence
from dataclasses import asdict
from importlib.metadata import version

from rulemine.kinds.contract import Listing
from rulemine.notes import Note
from rulemine.results.outcome import Job, Outcome
from rulemine.results.rule import StoredPredicate
from rulemine.results.summary import (
    FORMAT,
    Figure,
    NullSummary,
    PlanSummary,
    Positives,
    RuleSummary,
    Summary,
    Targets,
    Verdict,
)
from rulemine.rules.claims import Claims
from rulemine.rules.plan import Planned
from rulemine.rules.predicate import formula
from rulemine.selection.overlap import count_by_overlap
from rulemine.spec.model import RuleSpec
from rulemine.stats.estimates import Interval
from rulemine.version import __version__

_LIBRARIES = ("numba", "numpy", "pandas", "scipy")
_ROUNDING = 1e-9  # a target that is met exactly must not be missed by the last bit
_UNCOUNTED = Positives(estimate=None, low=None, high=None, by_overlap=None)


def summarise(job: Job, outcome: Outcome, listing: Listing, notes: Sequence[Note]) -> Summary:
    spec, finding, objects = job.spec, outcome.finding, len(listing.order)
    verdict: Verdict = "no_signal"
    rule, positives = None, _UNCOUNTED
    if finding:
        size = int(listing.listed.sum())
        count, precision, recall = _claims(finding.claims, size, objects)
        checked = finding.claims.basis != "ranking"
        verdict = "targets_met" if checked and _meets(spec.rule, precision, recall) else "best_effort"
        if checked:
            positives = _positives(count, outcome, objects)
        rule = RuleSummary(
            text=formula(listing.terms),
            terms=[[StoredPredicate.describing(predicate) for predicate in term] for term in listing.terms],
            size=size,
            basis=finding.claims.basis,
            precision=_figure(precision),
            recall=_figure(recall),
        )
    limits, names = spec.rule, job.file_names
    return Summary(
        format=FORMAT,
        verdict=verdict,
        kind=spec.data.kind,
        objects=objects,
        dropped=job.dataset.dropped,
        positives=positives,
        plan=_plan(finding.planned) if finding else None,
        rule=rule,
        targets=Targets(
            precision=limits.precision, recall=None if limits.max_size else limits.recall, max_size=limits.max_size
        ),
        selection=spec.selection.method,
        null=NullSummary.of(method=spec.null.method, samples=job.null.count, widening=round(job.null.widening, 3)),
        seed=spec.seed,
        inputs=dict(sorted((names.get(path, path), digest) for path, digest in job.dataset.inputs.items())),
        versions={"rulemine": __version__} | {name: version(name) for name in _LIBRARIES},
        warnings=[note.text for note in notes],
    )


def _claims(claims: Claims, size: int, objects: int) -> tuple[Interval, Interval, Interval]:
    """The number of positives, the precision and the recall."""
    false, sought = claims.false, claims.sought
    real = Interval(size - false.estimate, size - false.high, size - false.low)
    # The class holds at least the rule's real objects.
    count = Interval(
        min(objects, max(sought.estimate, real.estimate)),
        min(objects, max(sought.low, real.low)),
        min(objects, max(sought.high, real.high)),
    )
    precision = Interval(real.estimate / size, real.low / size, real.high / size)
    recall = Interval(
        real.estimate / max(count.estimate, 1), real.low / max(count.high, 1), min(1, real.high / max(count.low, 1))
    )
    return count, precision, recall


def _meets(limits: RuleSpec, precision: Interval, recall: Interval) -> bool:
    complete = limits.max_size is not None or recall.estimate >= limits.recall - _ROUNDING
    return complete and precision.estimate >= limits.precision - _ROUNDING


def _positives(count: Interval, outcome: Outcome, objects: int) -> Positives:
    by_overlap = count_by_overlap(outcome.curves, outcome.survey.objects)
    return Positives(
        estimate=round(count.estimate),
        low=round(count.low),
        high=round(count.high),
        by_overlap=None if by_overlap is None else round(by_overlap * objects / outcome.survey.objects),
    )


def _plan(planned: Planned) -> PlanSummary:
    figures = asdict(planned.plan) | {"alpha": planned.alpha, "eps_x": planned.eps_x, "eps_y": planned.eps_y}
    return PlanSummary.of(**{key: _rounded(value) for key, value in figures.items()})


def _figure(share: Interval) -> Figure[float]:
    return Figure[float](estimate=_rounded(share.estimate), low=_rounded(share.low), high=_rounded(share.high))


def _rounded(value: float) -> float:
    return float(f"{value:.4g}")
