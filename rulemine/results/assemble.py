"""From an analysis to its result: the rule in raw units, the claims about it, and the two tables."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rulemine.data.checkable import checkable_columns, published
from rulemine.data.dataset import Measurements
from rulemine.data.view import ConditionsView
from rulemine.ensemble.overlap_count import count_by_overlap
from rulemine.ensemble.survey import mean_with_others
from rulemine.kinds.conditions.moments import moments
from rulemine.results.analysis import Analysis
from rulemine.results.details import details
from rulemine.results.record import FORMAT, Result
from rulemine.results.rule import freeze
from rulemine.rules.predicate import Predicate, Terms, formula, term_labels, term_masks
from rulemine.rules.simplify import simplify
from rulemine.stats.estimates import Interval
from rulemine.version import __version__

_LIBRARIES = ("numba", "numpy", "pandas", "scipy")


def assemble(run: Analysis, folder: Path) -> Result:
    problem, view, finding = run.problem, run.problem.view, run.finding
    found = finding.terms if finding else []
    sources = {problem.sources[s].label: problem.sources[s] for term in found for s in term}
    searched = [
        [problem.sources[s].predicate(view, problem.levels[s] >= level) for s, level in t.items()] for t in found
    ]
    tested = {label: source.values(view) for label, source in sources.items()}
    terms = _arranged(simplify(searched), tested, view.size)
    labels = {predicate.source for term in terms for predicate in term}
    tested = {label: values for label, values in tested.items() if label in labels}
    scorers = [sources[label].scorer for label in tested if sources[label].column is None]
    masks = term_masks(terms, tested, view.size)

    warnings = list(run.warnings)
    if finding and finding.basis == "ranking":
        warnings.append(
            "The number of positives cannot be estimated: the rule only describes the top of the ranking, and its "
            "precision and recall say how well it does that."
        )
    if any(scorer.family.embeds_rows for scorer in scorers):
        warnings.append(
            "rule.json embeds rows of the data, which a neighbour scorer needs. Share it as you would the data."
        )
    summary = _summary(run, terms, int(masks.any(0).sum())) | {"warnings": warnings}
    order = np.lexsort((run.dataset.ids.astype(str), -published(problem.combined)))
    ranking = _ranking(run, masks, tested, order)
    report_data = details(run, searched, terms, masks, order, ranking)
    rule = freeze(terms, scorers, run.dataset, run.preparation)
    return Result(summary, ranking, _scorers(run, {s.name for s in scorers}), rule, report_data, run.spec, folder)


def _arranged(terms: Terms, columns: Mapping[str, np.ndarray], objects: int) -> Terms:
    """The largest conjunction first, and in each the most selective predicate first."""

    def counted(predicate: Predicate) -> Predicate:
        return replace(predicate, top=int(predicate.holds(columns[predicate.source]).sum()))

    order = np.argsort(-term_masks(terms, columns, objects).sum(1), kind="stable")
    return [sorted(map(counted, terms[t]), key=lambda predicate: predicate.top) for t in order]


def _summary(run: Analysis, terms: Terms, size: int) -> dict[str, Any]:
    finding, limits, objects = run.finding, run.spec.rule, run.problem.view.size
    summary: dict[str, Any] = {"format": FORMAT, "verdict": "no_signal", "kind": run.spec.data.kind, "objects": objects}
    summary |= {"dropped": run.dataset.dropped, "positives": dict.fromkeys(["estimate", "low", "high", "by_overlap"])}
    summary |= {"plan": None, "rule": None}
    if finding:
        false, sought, theory = finding.false(), finding.sought, finding.theory
        real = Interval(size - false.estimate, size - false.high, size - false.low)
        # The class holds at least the rule's real objects.
        count = Interval(
            *(min(objects, max(pair)) for pair in zip(asdict(sought).values(), asdict(real).values(), strict=True))
        )
        precision = Interval(real.estimate / size, real.low / size, real.high / size)
        recall = Interval(
            real.estimate / max(count.estimate, 1), real.low / max(count.high, 1), min(1, real.high / max(count.low, 1))
        )
        met = precision.estimate >= limits.precision - 1e-9 and (
            limits.max_size or recall.estimate >= limits.recall - 1e-9
        )
        summary["verdict"] = "targets_met" if met and finding.basis == "null" else "best_effort"
        if finding.basis == "null":
            by_overlap = count_by_overlap(run.curves, run.survey.objects)
            summary["positives"] = {key: round(value) for key, value in asdict(count).items()}
            summary["positives"]["by_overlap"] = by_overlap and round(by_overlap * objects / run.survey.objects)
        summary["plan"] = _rounded(
            asdict(theory.plan) | {"alpha": theory.alpha, "eps_x": theory.eps_x, "eps_y": theory.eps_y}
        )
        summary["rule"] = {
            "text": formula(terms),
            "terms": [
                [asdict(p) | {"value": list(p.value) if p.op == "in" else p.value} for p in term] for term in terms
            ],
            "size": size,
            "basis": finding.basis,
            "precision": _rounded(asdict(precision)),
            "recall": _rounded(asdict(recall)),
        }
    null = run.problem.null
    return summary | {
        "targets": {
            "precision": limits.precision,
            "recall": None if limits.max_size else limits.recall,
            "max_size": limits.max_size,
        },
        "selection": run.spec.selection.method,
        "null": {"method": run.spec.null.method, "samples": null.count, "widening": round(null.widening, 3)},
        "seed": run.spec.seed,
        "inputs": dict(sorted(run.dataset.inputs.items())),
        "versions": {"rulemine": __version__} | {name: version(name) for name in _LIBRARIES},
    }


def _rounded(values: dict[str, Any]) -> dict[str, Any]:
    return {key: float(f"{value:.4g}") if isinstance(value, float) else value for key, value in values.items()}


def _ranking(run: Analysis, masks: np.ndarray, tested: Mapping[str, np.ndarray], order: np.ndarray) -> pd.DataFrame:
    view, body, finding = run.problem.view, run.dataset.body, run.finding
    rank = np.argsort(order) + 1
    columns = {"id": run.dataset.ids, "rank": rank, "score": published(run.problem.combined)}
    columns |= {"in_rule": masks.any(0).astype(int), "terms": term_labels(masks)}
    columns["confidence"] = (
        np.full(view.size, np.nan) if finding is None else finding.confidence(run.problem.combined).round(3)
    )
    columns["stability"] = np.full(view.size, np.nan) if run.stability is None else run.stability.round(3)
    measured = {}
    if isinstance(view, ConditionsView) and isinstance(body, Measurements):
        changes = view.shared(checkable_columns)
        present = view.shared(moments).count > 0
        # A condition without values has only a stand-in, which is no measured change.
        measured = dict(zip(changes.names, np.where(present[1:] & present[0], changes.values, np.nan), strict=True))
        raw = [body.values[body.labels == label] for label in range(len(body.conditions))]
        measured |= {f"present:{name}": np.isfinite(v).sum(0) for name, v in zip(body.conditions, raw, strict=True)}
        with np.errstate(invalid="ignore"):
            means = [published(np.nansum(v, 0) / np.isfinite(v).sum(0)) for v in raw]
        measured |= {f"mean:{name}": mean for name, mean in zip(body.conditions, means, strict=True)}
    kept = [run.pool[i] for i in run.selection.kept]
    measured |= {f"scorer:{scorer.name}": published(row) for scorer, row in zip(kept, run.problem.scores, strict=True)}
    measured |= tested
    for name, values in run.dataset.annotations.items():
        columns[f"annotation:{name}" if name in columns or name in measured else name] = values
    return pd.DataFrame({name: values[order] for name, values in (columns | measured).items()}, copy=False)


def _scorers(run: Analysis, in_rule: set[str]) -> pd.DataFrame:
    weights, names = run.selection.weights, [scorer.name for scorer in run.pool]
    ranks = np.isin(np.arange(len(names)), run.selection.kept)
    only_rule = np.isin(names, list(in_rule)) & ~ranks
    reasons = [
        f"kept for the rule only; from the ranking it was {reason}" if only else reason
        for only, reason in zip(only_rule, run.selection.reasons, strict=True)
    ]
    return pd.DataFrame(
        {
            "name": names,
            "family": [scorer.family.name for scorer in run.pool],
            "selected": (ranks | only_rule).astype(int),
            "weight": published(weights),
            "overcorrelation": mean_with_others(run.survey.overcorrelation).round(5) + 0.0,
            "reason": reasons,
        }
    )
