"""What the templates see: a result as sentences, tables and figures."""

from typing import Any

import numpy as np
import pandas as pd

from rulemine.report import advice, claims, tables
from rulemine.report.figures import canvas, columns, cuts, evidence, measurements
from rulemine.report.method import method
from rulemine.report.wording import Words, capital, clipped, counted, joined, number, percent
from rulemine.results.record import Record

_TOP, _PRINTED = 10, 20
_LINE_PLOTS = 8  # each figure costs time, and the report must stay quick


def view(result: Record) -> dict[str, Any]:
    words, spec = Words(result), result.spec
    rows = tables.listed_first(words)
    top = rows.head(len(words.portrait["top"]))
    with canvas.styled():
        return {
            "title": spec.title or f"What stands out among {words.count(result.summary.objects)}",
            "author": spec.report.author,
            "notes": spec.report.notes,
            "one": words.one,
            "many": words.many,
            "summary": words.summary,
            "details": words.details,
            "claims": _claims(words),
            "lines": _lines(words),
            "lengths": _lengths(words) if words.rule else None,
            "top": tables.top_table(words, top.head(_TOP), 60),
            "objects": tables.object_table(words, rows, _PRINTED),
            "figures": _figures(words, tables.names(words, top)),
            "method": method(words),
            **{f.__name__: f for f in (capital, clipped, counted, joined, number, percent)},
        }


def _claims(words: Words) -> dict[str, Any]:
    return {
        "verdict": claims.verdict_words(words),
        "headline": claims.headline(words),
        "next_step": claims.next_step(words),
        "compared": claims.compared(words),
        "trust": claims.trust(words),
        "chance": claims.chance(words),
        "shortfall": advice.shortfall(words),
        "advice": advice.advice(words),
        "warnings": advice.warnings(words),
        "limits": advice.limits(words),
    }


def _figures(words: Words, names: list[str]) -> dict[str, Any]:
    if words.conditions:
        first, shown = measurements.top_values(words, names), [measurements.heat_map(words, names)]
        return {"first": first, "objects": shown, "map": measurements.sample_map(words)}
    leading, *others = words.portrait["columns"][: 5 if len(words.terms) <= 3 else 3]
    shown = [columns.profile(words, column) for column in others]
    return {"first": columns.profile(words, leading), "objects": shown, "map": columns.row_map(words)}


def _lines(words: Words) -> list[dict[str, Any]]:
    ranking, lines = words.result.ranking, []
    for place, (term, counts) in enumerate(zip(words.terms, words.details["terms"], strict=True)):
        left = np.logical_and.accumulate([p.holds(ranking[p.source].to_numpy()) for p in term])
        tests = [
            {"text": words.test(p), "formula": str(p), "alone": p.top, "left": int(mask.sum())}
            for p, mask in zip(term, left, strict=True)
        ]
        examples: pd.DataFrame = ranking.iloc[np.flatnonzero(left[-1])[:3]]
        figure = cuts.line_plot(words, place, left[-1]) if place < _LINE_PLOTS else None
        lines.append(
            counts
            | {"tests": tests, "changes": words.changes(place), "figure": figure}
            | {"examples": [clipped(name, 50) for name in tables.names(words, examples)]}
        )
    return lines


def _lengths(words: Words) -> dict[str, Any]:
    """The rule among the lists nearest to a few multiples of its size."""
    curve, size = words.details["finding"]["tradeoff"], words.rule["size"]
    nearest = {int(np.abs(np.log(np.array(curve["size"]) / (size * f))).argmin()) for f in (0.25, 0.5, 1.5, 2, 4)}
    rows = [{key: curve[key][i] for key in ("size", "precision", "recall")} | {"rule": False} for i in nearest]
    own = {key: (words.rule[key] or {}).get("estimate") for key in ("precision", "recall")}
    rows = [row for row in rows if row["size"] != size] + [own | {"size": size, "rule": True}]
    rows = [row | {key: claims.share(words, row[key]) for key in own} for row in rows]
    return {"along": curve["along"], "rows": sorted(rows, key=lambda r: r["size"]), "figure": evidence.tradeoff(words)}
