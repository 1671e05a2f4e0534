"""What the templates see of the method: the scorers, the plan of the rule, and the spec."""

import re
from typing import TypedDict

import pandas as pd

from rulemine.io.stored import Content
from rulemine.report.figures import cuts, evidence
from rulemine.report.pieces import Figure
from rulemine.report.words import Words

_DESCRIBED = 12  # the heaviest scorers; the lighter ones are grouped like the dropped
_GRID = 4  # the orders and the numbers of conjunctions that are shown, besides the plan's own


class Kept(TypedDict):
    name: str
    family: str
    selected: int
    weight: float
    overcorrelation: float
    reason: str
    description: str


class Group(TypedDict):
    reason: str
    names: list[str]


class GridRow(TypedDict):
    order: int
    cells: list[Content]


class Grid(TypedDict):
    terms: list[int]
    rows: list[GridRow]


class Method(TypedDict):
    paragraphs: list[str] | None
    pool: int
    ranking: int
    kept: list[Kept]
    selected: int
    lighter: list[Group]
    dropped: list[Group]
    overlaps: list[Figure]
    ranks: Figure | None
    matrix: Figure | None
    grid: Grid | None
    spec: list[str]


def method(words: Words) -> Method:
    scorers = words.result.scorers.assign(reason=pd.Series(words.result.details.reasons))
    scorers = scorers.sort_values("weight", ascending=False, kind="stable")
    kept, dropped = scorers[scorers["selected"] == 1], scorers[scorers["selected"] == 0]
    pairs, ranked = words.details.overlap.pairs, kept["name"].tolist()
    drawable = [list(pair.names) for pair in pairs if set(pair.names) <= set(ranked)]
    unlike = min(drawable, key=lambda names: max(map(ranked.index, names)), default=ranked[:2])  # the heaviest pair
    return {
        "paragraphs": words.method(),
        "pool": len(scorers),
        "ranking": int((scorers["weight"] > 0).sum()),
        "kept": [_kept(words, row) for _, row in kept.head(_DESCRIBED).iterrows()],
        "selected": len(kept),
        "lighter": _by_reason(kept.iloc[_DESCRIBED:]),
        "dropped": _by_reason(dropped),
        "overlaps": [evidence.overlap(pair) for pair in pairs],
        "ranks": cuts.rank_plot(words, unlike) if len(unlike) == 2 and pairs else None,
        "matrix": evidence.overcorrelation(words) if pairs else None,
        "grid": _grid(words),
        "spec": _compact(words.details.spec),
    }


def _kept(words: Words, row: pd.Series) -> Kept:
    return Kept(
        name=row["name"],
        family=row["family"],
        selected=row["selected"],
        weight=row["weight"],
        overcorrelation=row["overcorrelation"],
        reason=row["reason"].text,
        description=words.description(row["name"]),
    )


def _by_reason(scorers: pd.DataFrame) -> list[Group]:
    """Reasons that differ only in their share make one group, which gives the range."""
    alike: dict[tuple[str, ...], list[tuple[str, float | None]]] = {}
    for name, note in zip(scorers["name"], scorers["reason"], strict=True):
        around = (note.text,) if note.share is None else tuple(note.text.split(f"{note.share:.0%}", 1))
        alike.setdefault(around, []).append((name, note.share))
    groups: list[Group] = []
    for around, members in sorted(alike.items()):
        shares = [share or 0 for _, share in members]
        span = " to ".join(dict.fromkeys([f"{min(shares):.0%}", f"{max(shares):.0%}"]))
        groups.append({"reason": span.join(around), "names": [name for name, _ in members]})
    return sorted(groups, key=lambda group: -len(group["names"]))


def _grid(words: Words) -> Grid | None:
    plan, finding = words.summary.plan, words.details.finding
    if not plan or not finding or not finding.grid:
        return None
    cells = {(cell.theory.order, cell.theory.terms): cell.content() for cell in finding.grid}
    orders = sorted({k for k, _ in cells if k <= _GRID or k == plan.order})
    terms = sorted({n for _, n in cells if n <= _GRID or n == plan.terms})
    return {"terms": terms, "rows": [{"order": k, "cells": [cells[k, n] for n in terms]} for k in orders]}


def _compact(toml: str) -> list[str]:
    """The lines, with each array on one. A line break in a string is escaped, so every real one is layout."""
    toml = re.sub(r",\n\s*\]", "]", re.sub(r"\[\n\s+", "[", toml))
    return re.sub(r",\n\s+", ", ", toml).splitlines()
