"""What the templates see of the method: the scorers, the plan of the rule, and the spec."""

import re
from typing import Any

import pandas as pd

from rulemine.report.figures import cuts, evidence
from rulemine.results.wording import Words

_GRID = 4  # the orders and the numbers of conjunctions that are shown, besides the plan's own


def method(words: Words) -> dict[str, Any]:
    scorers = words.result.scorers.sort_values("weight", ascending=False, kind="stable")
    kept, dropped = scorers[scorers["selected"] == 1], scorers[scorers["selected"] == 0]
    pairs, ranked = words.details["overlap"]["pairs"], kept["name"].tolist()
    unlike = next((pair["names"] for pair in pairs if set(pair["names"]) <= set(ranked)), ranked[:2])
    return {
        "pool": len(scorers),
        "ranking": int((scorers["weight"] > 0).sum()),
        "kept": [
            row | {"description": words.description(row["name"]), "reason": _reason(row["reason"])}
            for row in kept.to_dict("records")
        ],
        "dropped": _by_reason(dropped),
        "overlaps": [evidence.overlap(pair) for pair in pairs],
        "ranks": cuts.rank_plot(words, unlike) if len(unlike) == 2 else None,
        "matrix": evidence.overcorrelation(words),
        "grid": _grid(words) if words.rule and words.summary["plan"] else None,
        "spec": _compact(words.details["spec"]),
    }


def _reason(text: str) -> str:
    return re.sub(r"^(kept|dropped): ", "", text)


def _by_reason(scorers: pd.DataFrame) -> list[dict[str, Any]]:
    groups = [{"reason": _reason(str(r)), "names": own.tolist()} for r, own in scorers.groupby("reason")["name"]]
    return sorted(groups, key=lambda group: -len(group["names"]))


def _grid(words: Words) -> dict[str, Any]:
    plan = words.summary["plan"]
    cells = {(cell["theory"]["order"], cell["theory"]["terms"]): cell for cell in words.details["finding"]["grid"]}
    orders = sorted({k for k, _ in cells if k <= _GRID or k == plan["order"]})
    terms = sorted({n for _, n in cells if n <= _GRID or n == plan["terms"]})
    return {"terms": terms, "rows": [{"order": k, "cells": [cells[k, n] for n in terms]} for k in orders]}


def _compact(toml: str) -> list[str]:
    """The lines, with each array on one. A line break in a string is escaped, so every real one is layout."""
    toml = re.sub(r",\n\s*\]", "]", re.sub(r"\[\n\s+", "[", toml))
    return re.sub(r",\n\s+", ", ", toml).splitlines()
