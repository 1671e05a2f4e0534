"""From a file to a ledger's Dataset, with a word on everything that cannot be tested."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from rulemine.data.dataset import Dataset
from rulemine.data.derived import operands_of
from rulemine.data.load import Account, Objects, identify, in_canonical_order, read_data
from rulemine.errors import RulemineError, listing
from rulemine.io.grid import Grid
from rulemine.io.names import expand, fold, require
from rulemine.kinds.ledgers.entries import Entries, is_credit, read_entries, without_marks
from rulemine.spec.ledger import LedgerSpec
from rulemine.spec.model import Spec

_KEYS_OF_PLAIN_TABLES = ("columns", "suspect", "levels")


def read_ledger(whole: Spec, folder: Path, frame: pd.DataFrame | None) -> Dataset[Entries]:
    spec, roles = whole.data, whole.ledger
    assert roles is not None
    account = Account()
    expected = [name for names in roles.columns.values() for name in names if name not in spec.derived]
    objects = identify(spec, read_data(spec, folder, frame, account, expected), account, not_ids=expected)
    spec, grid, roles = objects.spec, objects.grid, _respelled(roles, objects)
    entries = read_entries(spec, roles, grid)
    if not (np.abs(entries.amount) > 0).any():
        raise RulemineError(f"ledger.amount names '{roles.amount}', which is empty or 0 in every row of {grid.label}.")
    account.understood |= {role: listing(names) for role, names in roles.columns.items()}
    if roles.date is not None:
        account.understood["date format"] = entries.roles.date_format or "year, month, day"
    if roles.side and not roles.payments and not (entries.amount > 0).any():
        raise RulemineError(
            f"With ledger.side, no row of {grid.label} is a payment. Check `credit`, or if the payments have a minus "
            'sign, set ledger.payments = "negative".'
        )
    account.warnings += [*_unused(objects, roles, whole), *_gaps(entries), *_sides(grid, roles)]
    # The results show each row's own entity, date and document.
    shown = [name for name in (*roles.texts, *spec.annotations) if name not in (spec.id, roles.amount)]
    annotated = replace(objects, spec=spec.model_copy(update={"annotations": list(dict.fromkeys(shown))}))
    return replace(in_canonical_order(annotated, entries, account), spec=spec)


def _respelled(roles: LedgerSpec, objects: Objects) -> LedgerSpec:
    grid, update = objects.grid, dict[str, object]()
    for role, names in roles.columns.items():
        known = [*grid.columns, *objects.spec.operations] if role in ("amount", "quantity") else list(grid.columns)
        found = [require(name, known, f"ledger.{role}", grid.label) for name in names]
        update[role] = found[0] if len(found) == 1 else found
    if roles.side:
        update["side"] = roles.side.model_copy(update={"column": update["side"]})
    return roles.model_copy(update=update)


def _unused(objects: Objects, roles: LedgerSpec, whole: Spec) -> list[str]:
    spec, grid, warnings = objects.spec, objects.grid, []
    known = [*grid.columns, *spec.operations]
    excluded = expand(spec.exclude, known, "data.exclude", grid.label)
    used = {*objects.reserved, *excluded, *roles.texts, *roles.numbers, *operands_of(spec, roles.numbers)}
    blocks = [block.options for block in whole.scorers if block.family == "expression"]
    expressions = fold(f"{blocks} {spec.expressions}")
    if others := [name for name in known if name not in used and fold(name) not in expressions]:
        warnings.append(
            f"Columns without a part in [ledger] are not tested: {listing(others)}. `annotations` carries them to the "
            "results, and `exclude` leaves them out."
        )
    if idle := [key for key in _KEYS_OF_PLAIN_TABLES if getattr(spec, key)]:
        warnings.append(f"With [ledger], these keys of [data] have no effect: {listing(idle)}.")
    return warnings


def _sides(grid: Grid, roles: LedgerSpec) -> list[str]:
    if roles.side is None:
        return []
    name = roles.side.column
    marks = pd.unique(without_marks(grid, name)[1] if name == roles.amount else grid.trimmed(name))
    if is_credit(marks, roles.side.credit).any():
        return []
    return [f"No row has {listing(roles.side.credit)} in '{name}', as ledger.side expects. It has {listing(marks)}."]


def _gaps(entries: Entries) -> list[str]:
    lacking = {
        "amount": np.isnan(entries.amount),
        "quantity": ~(np.abs(entries.quantity) > 0),
        "date": np.isnan(entries.day),
        "entity": entries.entity.codes < 0,
        "document": entries.document.codes < 0,
        "peers": entries.peers.codes < 0,
    }
    counts = [
        f"{lacking[role].sum():,} without '{entries.roles.heading(role)}'"
        for role in entries.roles.columns
        if role in lacking and lacking[role].any()
    ]
    return [f"Rows skip the tests that need a value that they lack: {'; '.join(counts)}."] if counts else []
