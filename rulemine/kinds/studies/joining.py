"""Scores in files of their own, joined by id into one Grid."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from rulemine.errors import RulemineError, listing
from rulemine.io.frames import read_frame
from rulemine.io.grid import ROW_NAMES, Grid
from rulemine.io.names import expand, find, require
from rulemine.kinds.studies.files import Study, read_study, read_study_file
from rulemine.spec.data import DataSpec
from rulemine.spec.paths import locate

_LABEL = "the join of data.files"


@dataclass(frozen=True)
class Joined:
    grid: Grid  # the outer join, with the ids as row names
    spec: DataSpec  # for that grid, with what the files say about their scores added
    signed_p: tuple[str, ...]
    inputs: dict[str, str]  # each file's hash
    dropped: int  # ids


def join_files(spec: DataSpec, folder: Path) -> Joined:
    names = [file.name.strip() for file in spec.files]
    if repeated := sorted({name for name in names if names.count(name) > 1}):
        raise RulemineError(f"data.files uses the name {listing(repeated)} more than once.")
    files = dict(sorted(zip(names, spec.files, strict=True), key=lambda entry: entry[0]))
    grids = {name: read_study_file(locate(folder, file.path), file, spec) for name, file in files.items()}
    everywhere = {column: None for grid in grids.values() for column in grid.columns}
    for rule in spec.drop:
        if not any(find(rule.column, grid.columns) for grid in grids.values()):
            require(rule.column, everywhere, "data.drop", _LABEL)

    studies = {name: read_study(spec, files[name], grid) for name, grid in grids.items()}
    dropped = {key for study in studies.values() for key in study.dropped}
    table, warnings = _join(studies)
    understood = {}
    for name, study in studies.items():
        source = f"{grids[name].label} ({grids[name].understood['format']}), {len(study.scores):,} rows"
        understood[f"score {name}"] = f"{source}; {study.meaning}"
        warnings += [*grids[name].warnings, *study.warnings]
    grid = read_frame(table[~table.index.isin(dropped)].rename_axis(ROW_NAMES), _LABEL)

    expand(spec.ascending, list(grid.columns), "data.ascending", _LABEL)
    update = {
        "id": grid.row_names,
        "drop": [],
        "ascending": [name for name, study in studies.items() if study.ascending],
        "signed": [*spec.signed, *(name for name, file in files.items() if file.sign or file.down)],
        "top_lists": [*spec.top_lists, *(name for name, file in files.items() if file.column is None)],
    }
    return Joined(
        replace(grid, understood=understood, warnings=tuple(warnings)),
        spec.model_copy(update=update),
        tuple(name for name, study in studies.items() if study.signed_p),
        {files[name].path: grid.sha256 for name, grid in grids.items()},
        len(dropped),
    )


def _join(studies: Mapping[str, Study]) -> tuple[pd.DataFrame, list[str]]:
    """Every score and annotation by id, and a warning for each file whose ids are like no other's."""
    table = pd.concat({name: study.scores for name, study in studies.items()}, axis=1)
    shared = table[table.notna().sum(axis=1) > 1].notna().any()
    examples = [f"{name} has {listing(studies[name].scores.index[:2])}" for name in studies if not shared[name]]
    warnings = []
    if len(studies) > 1 and not shared.any():
        raise RulemineError(
            f"The files in data.files have no id in common ({'; '.join(examples)}). Check each file's `id`."
        )
    if len(studies) > 1 and examples:
        warnings.append(f"Some files share no id with any other ({'; '.join(examples)}). Are the ids of one kind?")
    for study in studies.values():
        for column, text in study.annotations.reindex(table.index).items():
            own = find(str(column), list(table.columns))
            table[own or column] = table[own].fillna(text) if own else text
    return table, warnings
