"""The figures behind the report, as plain data for details.json, so that the report computes no statistics."""

from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from rulemine.results.analysis import Analysis
from rulemine.results.portrait import portrait
from rulemine.rules.finding import Finding
from rulemine.rules.predicate import Terms, formula
from rulemine.spec.files import dump_spec

_MATRIX_SCORERS = 20


def details(
    run: Analysis, searched: Terms, terms: Terms, masks: np.ndarray, order: np.ndarray, ranking: pd.DataFrame
) -> dict[str, Any]:
    """`masks[term, object]` is in the dataset's order, and `order` lists the objects best first."""
    dataset, view, finding = run.dataset, run.problem.view, run.finding
    shown = np.argsort(-run.selection.weights, kind="stable")[:_MATRIX_SCORERS]
    described = {
        s.name: s
        for s in [
            *(run.pool[i] for i in run.selection.kept),
            *(s.scorer for s in run.problem.sources if s.column is None),
        ]
    }
    return plain(
        {
            "format": 1,
            "spec": dump_spec(run.spec),
            "text_columns": [name for name in ranking if not pd.api.types.is_numeric_dtype(ranking[name])],
            "understood": dataset.understood,
            "left_out": dataset.left_out,
            "preparation": run.steps,
            "null": run.problem.null.description,
            "stands_out": run.stands_out,
            "complement": None if run.selection.complement is None else run.pool[run.selection.complement].name,
            "descriptions": {name: scorer.describe(view) for name, scorer in described.items()},
            "terms": [{"size": mask.sum(), "only": (mask & (masks.sum(0) == 1)).sum()} for mask in masks],
            "formula": {"searched": formula(searched), "simplified": formula(terms)},
            "overlap": {"objects": run.survey.objects, "pairs": [_pair(asdict(curve)) for curve in run.curves]},
            "overcorrelation": {
                "names": [run.pool[i].name for i in shown],
                "values": run.survey.overcorrelation[np.ix_(shown, shown)],
            },
            "finding": finding and _finding(run, finding),
            "portrait": portrait(run, terms, masks, order),
        }
    )


def _pair(curve: dict[str, Any]) -> dict[str, Any]:
    null = curve.pop("null")
    return curve | {
        "null": null.mean(0),
        "null_low": np.quantile(null, 0.05, 0),
        "null_high": np.quantile(null, 0.95, 0),
    }


def _finding(run: Analysis, finding: Finding) -> dict[str, Any]:
    theory, sources = finding.theory, run.problem.sources
    size, false = finding.tradeoff()
    real = np.maximum.accumulate(np.maximum(size - false, 0))
    return {
        "false": asdict(finding.false()),
        "sought": finding.sought.estimate,
        "tradeoff": {
            "along": "rule" if finding.curve is None else "ranking",
            "size": size,
            "precision": real / size,
            "recall": np.minimum(real / max(finding.sought.estimate, 1), 1),
        },
        "rates": [{"source": sources[r.source].label, "eps_x": r.eps_x, "eps_y": r.eps_y} for r in theory.rates],
        "grid": [{"theory": asdict(plan), "measured": measured and asdict(measured)} for plan, measured in theory.grid],
    }


def plain(value: Any) -> Any:
    """Nested arrays and NumPy numbers as JSON holds them, with None for a gap."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float):
        return float(f"{value:.12g}") if np.isfinite(value) else None
    return value
