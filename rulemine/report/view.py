"""What the templates see: a result as sentences, tables and figures."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from rulemine.report import advice, claims, tables
from rulemine.report.figures import canvas, cuts, evidence
from rulemine.report.kinds.lookup import words_for
from rulemine.report.method import method
from rulemine.report.pieces import Block, Table
from rulemine.report.wording import capital, clipped, counted, joined, number, percent
from rulemine.report.words import Words
from rulemine.results.record import Record

_TOP, _PRINTED = 10, 20
_LINE_PLOTS = 8  # each figure costs time, and the report must stay quick


def view(result: Record) -> dict[str, Any]:
    words, spec = words_for(result), result.spec
    rows = tables.listed_first(words)
    top = rows.head(len(words.picture.top))
    with canvas.styled():
        return {
            "title": spec.title or f"What stands out among {words.count(result.summary.objects)}",
            "author": spec.report.author,
            "notes": spec.report.notes,
            "one": words.one,
            "many": words.many,
            "summary": words.summary.model_dump(mode="json"),
            "details": words.details.model_dump(mode="json"),
            "claims": _claims(words),
            "lines": _lines(words),
            "lengths": _lengths(words) if words.rule else None,
            "top": tables.top_table(words, top.head(_TOP), 60),
            "objects": tables.object_table(words, rows, _PRINTED),
            "figures": words.figures(tables.names(words, top))._asdict(),
            "about_data": _blocks(words.about_data()),
            "own_parts": [(part.id, part.heading, _blocks(part.blocks)) for part in words.parts()],
            "method": method(words),
            **{f.__name__: f for f in (capital, clipped, counted, joined, number, percent)},
        }


def _claims(words: Words) -> dict[str, Any]:
    return {
        "verdict": claims.verdict_words(words),
        "headline": claims.headline(words),
        "next_step": claims.next_step(words),
        "compared": words.compared(),
        "trust": claims.trust(words),
        "chance": words.chance(),
        "highlights": words.highlights(),
        "shortfall": advice.shortfall(words),
        "advice": advice.advice(words),
        "warnings": advice.warnings(words),
        "limits": advice.limits(words),
    }


def _blocks(blocks: Sequence[Block]) -> list[dict[str, Any]]:
    """Neighbouring figures are kept together, so that they can stand side by side."""
    shown: list[dict[str, Any]] = []
    for block in blocks:
        if isinstance(block, str):
            shown.append({"text": block})
        elif isinstance(block, Table):
            shown.append({"table": tables.small_table(block)})
        elif block and shown and "figures" in shown[-1]:
            shown[-1]["figures"].append(block)
        elif block:
            shown.append({"figures": [block]})
    return shown


def _lines(words: Words) -> list[dict[str, Any]]:
    ranking, lines = words.result.ranking, []
    for place, (term, counts) in enumerate(zip(words.terms, words.details.terms, strict=True)):
        left = np.logical_and.accumulate([p.holds(ranking[p.source].to_numpy()) for p in term])
        tests = [
            {"text": words.test(p), "formula": str(p), "alone": p.top, "left": int(mask.sum())}
            for p, mask in zip(term, left, strict=True)
        ]
        examples: pd.DataFrame = ranking.iloc[np.flatnonzero(left[-1])[:3]]
        figure = cuts.line_plot(words, place, left[-1]) if place < _LINE_PLOTS else None
        lines.append(
            counts.content()
            | {"tests": tests, "changes": words.remark(place), "figure": figure}
            | {"examples": [clipped(name, 50) for name in tables.names(words, examples)]}
        )
    return lines


def _lengths(words: Words) -> dict[str, Any]:
    """The rule among the lists nearest to a few multiples of its size."""
    assert words.rule
    assert words.details.finding
    curve, size = words.details.finding.tradeoff, words.rule.size
    nearest = {int(np.abs(np.log(np.array(curve.size) / (size * f))).argmin()) for f in (0.25, 0.5, 1.5, 2, 4)}
    rows = [{key: getattr(curve, key)[i] for key in ("size", "precision", "recall")} | {"rule": False} for i in nearest]
    own = {key: getattr(words.rule, key).estimate for key in ("precision", "recall")}
    rows = [row for row in rows if row["size"] != size] + [own | {"size": size, "rule": True}]
    rows = [row | {key: claims.share(words, row[key]) for key in own} for row in rows]
    return {
        "along": curve.along,
        "rows": sorted(rows, key=lambda r: r["size"]),
        "figure": evidence.tradeoff(words, words.rule, curve),
    }
