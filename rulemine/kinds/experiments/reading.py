"""An experiment's files, read into a Dataset."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import pandas as pd

from rulemine.data.dataset import Dataset
from rulemine.data.load import Account, Objects, identify, in_canonical_order, own_sheet, read_data
from rulemine.data.zeros import with_zeros_as_gaps
from rulemine.errors import RulemineError, listing
from rulemine.io.grid import Grid
from rulemine.io.names import alphabetical, expand, natural
from rulemine.io.reading import read_grid
from rulemine.kinds.experiments.measurements import Measurements, read_values
from rulemine.kinds.experiments.model import build_design
from rulemine.kinds.experiments.prepare import wild_counts
from rulemine.kinds.experiments.sheet import SHEET_COLUMNS, Sheet, Value, read_sheet, sample_names
from rulemine.spec.data import DataSpec
from rulemine.spec.design import USUAL_MIN_CHANGE, DesignSpec
from rulemine.spec.model import Spec
from rulemine.spec.paths import locate
from rulemine.spec.section import FileFormat


def read_experiment(spec: Spec, folder: Path, frame: pd.DataFrame | None) -> Dataset[Measurements]:
    account, keys = Account(), spec.design
    if keys.min_change is None:
        keys = keys.model_copy(update={"min_change": USUAL_MIN_CHANGE})
    sheet_grid = _sheet_grid(spec, folder, account)
    listed = sample_names(sheet_grid, keys) if sheet_grid is not None else []
    patterns = [name for names in (spec.data.conditions or {}).values() for name in names]
    grid = read_data(spec.data, folder, frame, account, expected=listed or patterns)
    objects = identify(spec.data, grid, account, not_ids=listed)
    free = [name for name in objects.grid.columns if name not in objects.reserved]
    usable = free if keys.quantity is None else expand([keys.quantity], free, "design.quantity", grid.label)
    if spec.data.conditions is not None:
        sheet = _sheet_of_patterns(objects.spec, keys, usable, grid.label)
    elif sheet_grid is not None:
        sheet = read_sheet(sheet_grid, keys, usable, grid.label)
    else:  # the file describes its own samples
        own = own_sheet(grid)
        sheet = read_sheet(own, keys.model_copy(update={"sample": keys.sample or own.row_names}), usable, grid.label)
    others = sorted((name for name in free if name not in sheet.samples and grid.is_numeric(name)), key=alphabetical)
    if others:
        account.left_out.append(f"Numeric columns that are not samples were left out: {listing(others)}.")
        account.warnings.append(account.left_out[-1])
    objects = with_zeros_as_gaps(objects, sheet.samples, account)
    return in_canonical_order(objects, _measurements(objects, sheet, account), account)


def _sheet_grid(spec: Spec, folder: Path, account: Account) -> Grid | None:
    if spec.data.samples is None:
        return None
    named = [name for name in (spec.design.sample, *spec.design.columns()) if name is not None]
    stated = FileFormat(encoding=spec.data.encoding)
    grid = read_grid(locate(folder, spec.data.samples), stated, [*SHEET_COLUMNS, *named], any_sheet=True)
    account.inputs[spec.data.samples] = grid.sha256
    return grid


def _sheet_of_patterns(spec: DataSpec, keys: DesignSpec, columns: Collection[str], label: str) -> Sheet:
    """The sheet that `data.conditions` and `data.blocks` stand for."""
    if keys.sample is not None or keys.columns():
        raise RulemineError(
            f"[design] names the column '{keys.sample or keys.columns()[0]}' of a sample sheet, but the spec has none. "
            "Give data.samples in place of data.conditions."
        )
    conditions = _assigned(spec.conditions or {}, columns, columns, "conditions", label)
    sheet = Sheet(tuple(conditions), keys.model_copy(update={"condition": "condition"}), {"condition": conditions})
    if not spec.blocks:
        return sheet
    blocks = _assigned(spec.blocks, columns, conditions, "blocks", label)
    if loose := [sample for sample in conditions if sample not in blocks]:
        raise RulemineError(f"data.blocks gives no block to {listing(loose)}. Every sample needs one.")
    keys = sheet.keys.model_copy(update={"block": "block"})
    return replace(sheet, keys=keys, columns={"condition": conditions, "block": blocks})


def _assigned(
    groups: dict[str, list[str]], columns: Collection[str], among: Collection[str], key: str, label: str
) -> dict[str, Value]:
    group_of: dict[str, Value] = {}
    for group, patterns in groups.items():
        for column in expand(patterns, columns, f"data.{key}.{group}", label):
            if column in among and group_of.setdefault(column, group) != group:
                raise RulemineError(
                    f"data.{key} puts the column '{column}' in both '{group_of[column]}' and '{group}'. "
                    "Narrow the names or globs."
                )
    return group_of


def _measurements(objects: Objects, sheet: Sheet, account: Account) -> Measurements:
    spec, grid, keys = objects.spec, objects.grid, sheet.keys
    samples, design, left_out = build_design(sheet, spec.reference)
    values, notes = read_values(spec, grid, samples)
    account.warnings += [*sheet.warnings, *left_out, *notes]
    if spec.values == "counts":
        for sample, row in zip(*wild_counts(values).nonzero(), strict=True):
            account.warnings.append(
                f"{grid.cell(samples[sample], row)} for '{objects.ids[row]}', which is more than all the other counts "
                "of that sample together. It was read as a gap; check the file."
            )

    understood: dict[str, str] = {"values": spec.values}
    if design.conditions:
        understood["reference"] = design.conditions[0]
    for label, name in enumerate(design.conditions):
        members = (sample for sample, own in zip(samples, design.labels, strict=True) if own == label)
        understood[f"condition {name}"] = ", ".join(sorted(members, key=natural))
    if design.block_names:
        understood["subjects" if design.repeated else "blocks"] = ", ".join(design.block_names)
    if design.run_names:
        understood["samples, each the mean of its runs"] = ", ".join(design.run_names)
    if design.pairs:
        understood["contrasts"] = ", ".join(design.comparisons)
    understood["tested"] = f"changes {design.subject}"
    if keys.adjust:
        understood["adjusted for"] = ", ".join(keys.adjust)
    account.understood |= understood
    return Measurements(values, samples, design, spec.values, sheet)
