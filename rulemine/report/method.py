"""What the templates see of the method: the scorers, the plan of the rule, and the spec."""

import re
from typing import Any

import pandas as pd

from rulemine.report.figures import cuts, evidence
from rulemine.report.wording import Words

_PERCENT = r"(\d+)%"
_DESCRIBED = 12  # the heaviest scorers; the lighter ones are grouped like the dropped
_GRID = 4  # the orders and the numbers of conjunctions that are shown, besides the plan's own


def method(words: Words) -> dict[str, Any]:
    scorers = words.result.scorers.sort_values("weight", ascending=False, kind="stable")
    kept, dropped = scorers[scorers["selected"] == 1], scorers[scorers["selected"] == 0]
    pairs, ranked = words.details["overlap"]["pairs"], kept["name"].tolist()
    drawable = [pair["names"] for pair in pairs if set(pair["names"]) <= set(ranked)]
    unlike = min(drawable, key=lambda names: max(map(ranked.index, names)), default=ranked[:2])  # the heaviest pair
    return {
        "pool": len(scorers),
        "ranking": int((scorers["weight"] > 0).sum()),
        "kept": [
            row | {"description": words.description(row["name"]), "reason": _reason(row["reason"])}
            for row in kept.head(_DESCRIBED).to_dict("records")
        ],
        "selected": len(kept),
        "lighter": _by_reason(kept.iloc[_DESCRIBED:]),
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
    """Reasons that differ only in a percentage make one group, which gives their range."""
    groups = []
    for reason, own in scorers.groupby(scorers["reason"].str.replace(_PERCENT, "0%", n=1, regex=True)):
        shares = sorted(int(found[1]) for text in own["reason"] if (found := re.search(_PERCENT, text))) or [0]
        span = f"{shares[0]}%" if shares[0] == shares[-1] else f"{shares[0]}% to {shares[-1]}%"
        groups.append({"reason": _reason(str(reason)).replace("0%", span, 1), "names": own["name"].tolist()})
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
