"""What a reader is told of each scorer: its words, its settings, the columns that it reads and how often it fires."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from rulemine.data.fields import Field, shown
from rulemine.data.view import View
from rulemine.results.details import ScorerFacts, Tally
from rulemine.results.tabulate import Cut
from rulemine.scorers.expression import Hunch
from rulemine.scorers.scorer import Scorer, Scores

_NO_VARIATIONS = ("name", "says", "score", "copy_of")


def read_columns(view: View, taken: Collection[str]) -> dict[str, np.ndarray]:
    """The columns that hunches read, for ranking.csv, unless it has them under one of the `taken` names."""
    if (computed := view.computed) is None:
        return {}
    fields = {field.name: field for reads in computed.reads.values() for field in reads}
    return {
        f"column:{name}": _as_written(field, computed.cells[name])
        for name, field in fields.items()
        if not _column_of(name, taken)
    }


def scorer_facts(
    scores: Scores, view: View, cuts: Sequence[Cut | None], labels: np.ndarray, columns: Collection[str]
) -> list[ScorerFacts]:
    """`labels` has each object's verdict or NaN, and `columns` are those of ranking.csv."""
    facts = []
    for scorer, values, cut in zip(scores.pool, scores.values, cuts, strict=True):
        hunch = scorer.family if isinstance(scorer.family, Hunch) else None
        is_flag = bool(hunch and scorer.state["flag"] and not scorer.opposite)
        passing = values > 0 if is_flag else cut.passing if cut else None
        verdicts = labels[passing & np.isfinite(labels)] if passing is not None else np.empty(0)
        facts.append(
            ScorerFacts.of(
                block=scorer.part,
                says=hunch.says if hunch and not scorer.opposite else scorer.describe(view),
                code=hunch.text if hunch and not scorer.opposite else "",
                settings=_settings(scorer, view),
                reads=[column for name in _reads(scorer, view) if (column := _column_of(name, columns))],
                fires=None if passing is None else passing.sum(),
                verdicts=Tally.of(reviewed=len(verdicts), confirmed=int(verdicts.sum())),
            )
        )
    return facts


def _reads(scorer: Scorer, view: View) -> list[str]:
    if isinstance(scorer.family, Hunch) and view.computed:
        return [field.name for field in view.computed.reads[scorer.family.text]]
    return [str(column)] if (column := scorer.family.settings.get("column")) else []


def _settings(scorer: Scorer, view: View) -> dict[str, str]:
    """Empty for an opposite, which is a control and no variation."""
    if scorer.opposite:
        return {}
    own = {key: value for key, value in scorer.family.settings.items() if key not in _NO_VARIATIONS}
    texts = {key: str(value).lower() if isinstance(value, bool) else str(value) for key, value in own.items()}
    return texts | {"features": "all" if scorer.features is None else f"{len(scorer.features)} of {len(view.names)}"}


def _column_of(name: str, columns: Collection[str]) -> str:
    return next((own for own in (f"column:{name}", f"annotation:{name}", name) if own in columns), "")


def _as_written(field: Field, cells: pd.Series) -> np.ndarray:
    if field.type in ("number", "text", "time"):
        return cells.to_numpy(float if field.type == "number" else object)
    codes, distinct = pd.factorize(cells)
    return np.array([*(shown(field, float(value)) for value in distinct), None], object)[codes]
