"""Each kind of data: its preparation, its null, its default pool and its policy. Later stages never ask the kind."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np

from rulemine.data.again import load_again
from rulemine.data.dataset import Dataset, Measurements, Table
from rulemine.data.null import Null
from rulemine.data.view import TableView, View
from rulemine.errors import RulemineError
from rulemine.io.reading import locate
from rulemine.kinds.conditions import families as conditions
from rulemine.kinds.conditions.design import design_warnings, resampled
from rulemine.kinds.conditions.permutation import permutation_null
from rulemine.kinds.conditions.prepare import Preparation, prepare
from rulemine.kinds.tables import families as table
from rulemine.kinds.tables.copula import copula_null
from rulemine.kinds.tables.supplied import supplied_null
from rulemine.spec.model import Spec

_NULLS = {"conditions": ["permutation"], "table": ["copula", "shuffle"], "scores": ["copula", "shuffle", "supplied"]}


@dataclass(frozen=True)
class Setup:
    view: View
    null: Null
    default_pool: list[dict[str, Any]]
    survey_rows: int | None = None  # agreement is measured on at most this many objects
    sharpness: float = 0.0  # how much over-correlation weighs, where the null keeps each scorer's distribution
    preparation: Preparation | None = None
    steps: list[str] = field(default_factory=list)
    resample: Callable[[int], View] | None = None
    warnings: list[str] = field(default_factory=list)
    inputs: dict[str, str] = field(default_factory=dict)


def with_defaults(spec: Spec) -> Spec:
    """The spec with the defaults that depend on its kind filled in."""
    kind, allowed = spec.data.kind, _NULLS[spec.data.kind]
    if spec.null.path is not None and kind != "scores":
        raise RulemineError(f"null.path supplies null scores, so it applies to kind scores, not {kind}.")
    method = spec.null.method or (allowed[0] if spec.null.path is None else "supplied")
    if method not in allowed:
        raise RulemineError(f"null.method must be {' or '.join(map(repr, allowed))} for kind {kind}, not '{method}'.")
    if (method == "supplied") != (spec.null.path is not None):
        raise RulemineError("null.path and null.method = 'supplied' go together.")
    predicates = spec.rule.predicates or ("scorers" if kind == "conditions" else "columns")
    null, rule = (
        spec.null.model_copy(update={"method": method}),
        spec.rule.model_copy(update={"predicates": predicates}),
    )
    return spec.model_copy(update={"null": null, "rule": rule})


def set_up(spec: Spec, dataset: Dataset, folder: Path) -> Setup:
    if isinstance(dataset.body, Measurements):
        return _conditions(spec, dataset.body)
    if spec.data.kind == "scores":
        return _scores(spec, dataset.body, folder)
    view = TableView.of(dataset.body)
    null = copula_null(view, spec.null.samples, spec.seed, correlated=spec.null.method == "copula")
    shuffled = ["The columns were shuffled, so any ordinary relation between columns counts as a finding."]
    # Over-correlation says little about which outlier detector is best, so it weighs gently.
    return Setup(view, null, table.default_pool(view), 1_000, 0.25, warnings=[] if null.correlated else shuffled)


def _conditions(spec: Spec, data: Measurements) -> Setup:
    preparation, steps = prepare(data, spec.prepare)
    view = preparation.view(data)
    null, notes = permutation_null(view, spec.null.samples, spec.seed, widen=spec.null.widen), design_warnings(view)
    resample = partial(resampled, view, spec.seed)
    pool = conditions.default_pool(view)
    return Setup(view, null, pool, preparation=preparation, steps=steps, resample=resample, warnings=notes)


def _scores(spec: Spec, data: Table, folder: Path) -> Setup:
    view, pool = TableView.of(data), [{"family": "column"}]
    if spec.null.path is not None:
        path = locate(folder, spec.null.path)
        plain = spec.data.model_copy(update={"drop": [], "files": []})
        rows = load_again(plain, path, view.columns, extra_text=["sample"])
        values = np.array([column.values for column in rows.columns])
        supplied = supplied_null(view, values, rows.text.get("sample"), spec.null.samples, spec.seed)
        return Setup(view, supplied, pool, inputs={spec.null.path: sha256(path.read_bytes()).hexdigest()})
    null = copula_null(view, spec.null.samples, spec.seed, correlated=spec.null.method == "copula", of_scores=True)
    allowed = (
        "Their usual agreement was allowed for, but only roughly."
        if null.correlated
        else "The scores were treated as independent, so any agreement counts as a finding."
    )
    note = (
        f"No null scores were supplied, and tools that ran on the same data also agree on noise. {allowed} "
        "For a firmer answer, run the same tools on null data and give the result as null.path."
    )
    return Setup(view, null, pool, 50_000, 2.0, warnings=[note])
