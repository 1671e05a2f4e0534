"""An experiment's files, read into a Dataset."""

from pathlib import Path

import pandas as pd

from rulemine.data.dataset import Dataset
from rulemine.data.load import Account, Objects, identify, in_canonical_order, read_data
from rulemine.errors import listing
from rulemine.io.names import alphabetical
from rulemine.io.reading import read_grid
from rulemine.kinds.conditions import samples
from rulemine.kinds.conditions.measurements import Measurements, read_measurements
from rulemine.spec.data import DataSpec
from rulemine.spec.files import locate
from rulemine.spec.model import Spec
from rulemine.spec.section import FileFormat


def read_experiment(spec: Spec, folder: Path, frame: pd.DataFrame | None) -> Dataset[Measurements]:
    account = Account()
    design = _read_sheet(spec.data, folder, account)
    listed = [name for patterns in (spec.data.conditions or {}).values() for name in patterns]
    grid = read_data(spec.data, folder, frame, account, expected=design.condition if design else listed)
    objects = identify(spec.data, grid, account, not_ids=design.condition if design else ())
    return in_canonical_order(objects, _measurements(objects, design, account), account)


def _read_sheet(spec: DataSpec, folder: Path, account: Account) -> samples.Design | None:
    if spec.samples is None:
        return None
    stated = FileFormat(encoding=spec.encoding)
    sheet = read_grid(locate(folder, spec.samples), stated, samples.SHEET_COLUMNS, any_sheet=True)
    account.inputs[spec.samples] = sheet.sha256
    return samples.read_sheet(sheet)


def _measurements(objects: Objects, design: samples.Design | None, account: Account) -> Measurements:
    spec, grid, reserved = objects.spec, objects.grid, objects.reserved
    free = [name for name in grid.columns if name not in reserved]
    if design is None:
        design = samples.design_from_patterns(spec, free, grid.label)
    else:
        design = samples.join_sheet(design, free, locate(Path(), str(spec.samples)).name, grid.label)
    body, notes = read_measurements(spec, grid, design)
    account.warnings += [*design.warnings, *notes]
    others = sorted((name for name in free if name not in design.condition and grid.is_numeric(name)), key=alphabetical)
    if others:
        account.left_out.append(f"Numeric columns that are not samples were left out: {listing(others)}.")
    account.understood |= {"values": spec.values, "reference": body.conditions[0]}
    account.understood |= {f"condition {name}": ", ".join(design.samples_of(name)) for name in body.conditions}
    if body.block_names:
        account.understood["blocks"] = ", ".join(body.block_names)
    return body
