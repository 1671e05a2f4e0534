"""Scores in files of their own, joined by id into one Grid."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from rulemine.data.rows import made_unique
from rulemine.errors import RulemineError, listing
from rulemine.io.frames import read_frame
from rulemine.io.grid import ROW_NAMES, Grid
from rulemine.io.names import expand, find, require
from rulemine.kinds.studies.files import SMALLEST_P, Study, read_study, read_study_file
from rulemine.kinds.studies.ids import common_spelling
from rulemine.spec.data import DataSpec
from rulemine.spec.paths import locate

_LABEL = "the join of data.files"
JOINED = 0.05  # of the shorter file's ids. Ids of two kinds meet less often, and a list within a whole table far more
_FEWEST_JUDGED = 10  # ids; fewer may well all be missing from a table
_WHOLE_TABLE = 5_000  # rows; nobody's top list is as long
_LARGE_P = 0.5  # a table that was cut off at its findings has no such p-value


@dataclass(frozen=True)
class Joined:
    grid: Grid  # the outer join, with the ids as row names
    spec: DataSpec  # for that grid, with what the files say about their scores added
    numbers: dict[str, pd.DataFrame]  # each study's, by id
    p_values: tuple[str, ...]  # the studies that give them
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

    typed = {name: read_study(spec, files[name], grid) for name, grid in grids.items()}
    respelled = _respelled(typed)
    studies = {
        name: _with_all_rows(study, name, grids[name].label)
        if spec.duplicates == "keep" and not files[name].only_ids
        else _with_best_rows(study, grids[name].label)
        for name, study in respelled.items()
    }
    dropped = {key for study in studies.values() for key in set(study.dropped) - set(study.ids)}
    numbers = {name: study.numbers.set_axis(pd.Index(study.ids)) for name, study in studies.items()}
    table = pd.concat({name: own["score"] for name, own in numbers.items()}, axis=1)
    present = pd.DataFrame({name: table.index.isin(study.ids) for name, study in studies.items()})
    warnings, understood = _check_overlap(studies, present), {}
    shared = present[present.sum(axis=1) > 1].sum()
    if len(studies) > 1 and (alone := int((present.sum(axis=1) == 1).sum())):
        counts = "; ".join(f"{name} {shared[name]:,} of {len(study.ids):,}" for name, study in studies.items())
        warnings.append(f"Of {len(table):,} ids, {alone:,} occur in one file only. Each file shares: {counts}.")
    for name, study in studies.items():
        text = f"{grids[name].label} ({grids[name].understood['format']}), {len(study.ids):,} ids"
        text += f", {shared[name]:,} of them in another file too" * (len(studies) > 1)
        understood[f"score {name}"] = f"{text}; {study.meaning}"
        warnings += [*grids[name].warnings, *_respelling(name, typed[name], respelled[name]), *study.warnings]
        for column, cells in study.annotations.set_axis(pd.Index(study.ids)).reindex(table.index).items():
            own = find(str(column), list(table.columns))
            table[own or column] = table[own].fillna(cells) if own else cells
    grid = read_frame(table[~table.index.isin(dropped)].rename_axis(ROW_NAMES), _LABEL)

    expand(spec.ascending, list(grid.columns), "data.ascending", _LABEL)
    update = {
        "id": grid.row_names,
        "drop": [],
        "ascending": [name for name, study in studies.items() if study.ascending],
        "signed": [*spec.signed, *(name for name, study in studies.items() if study.signed)],
        "top_lists": [*spec.top_lists, *(name for name, file in files.items() if file.only_ids)],
    }
    return Joined(
        replace(grid, understood=understood, warnings=tuple(warnings)),
        spec.model_copy(update=update),
        numbers,
        tuple(name for name, study in studies.items() if study.p_values),
        {files[name].path: grid.sha256 for name, grid in grids.items()},
        len(dropped),
    )


def _respelled(studies: Mapping[str, Study]) -> dict[str, Study]:
    typed = {name: [own for own in (*study.ids, *study.dropped) if own] for name, study in studies.items()}
    respelled = {}
    for name, spelled in common_spelling(typed).items():
        study, common = studies[name], {"": "", **dict(zip(typed[name], spelled, strict=True))}
        ids, dropped = (np.array([common[own] for own in some], object) for some in (study.ids, study.dropped))
        respelled[name] = replace(study, ids=ids, dropped=dropped)
    return respelled


def _respelling(name: str, typed: Study, respelled: Study) -> list[str]:
    changed = np.flatnonzero(typed.ids != respelled.ids)
    return [
        f"To join the files, {len(changed):,} ids of '{name}' were respelled, such as '{typed.ids[row]}' as "
        f"'{respelled.ids[row]}'."
        for row in changed[:1]
    ]


def _with_all_rows(study: Study, name: str, label: str) -> Study:
    """Repeats of an id are paired across the files from the best down. Rows without an id are joined to nothing."""
    ids, blank, warnings = study.ids.copy(), study.ids == "", list(study.warnings)
    if repeats := _repeats(ids):
        warnings.append(f"{label}: repeated ids were kept, with #2, #3 and so on added: {listing(repeats)}.")
    if blank.any():
        warnings.append(f"{label}: rows without an id ({blank.sum():,}) were kept, as {name}#1 and so on.")
        ids[blank] = [f"{name}#{number}" for number in range(1, blank.sum() + 1)]
    return replace(study, ids=made_unique(ids), warnings=warnings)


def _with_best_rows(study: Study, label: str) -> Study:
    """One row for each id, as one probe for each gene."""
    ids, warnings = study.ids, list(study.warnings)
    kept = ~pd.Index(ids).duplicated() & (ids != "")
    numbers = study.numbers[kept]
    if blank := int((ids == "").sum()):
        warnings.append(f"{label}: rows without an id ({blank:,}) were left out.")
    if repeats := _repeats(ids):
        allowed = ", with its p-value corrected for their number" if study.p_values else ""
        warnings.append(f"{label} has several rows for {listing(repeats, 3)}. The best of each counts{allowed}.")
    if repeats and study.p_values:
        tries = study.numbers["score"].groupby(ids).nunique().loc[ids[kept]].to_numpy()
        numbers = numbers.assign(score=_best_of(numbers["score"].to_numpy(), tries, signed=study.signed))
    return replace(study, ids=ids[kept], numbers=numbers, annotations=study.annotations[kept], warnings=warnings)


def _repeats(ids: np.ndarray) -> list[str]:
    return sorted(set(ids[pd.Index(ids).duplicated()]) - {""})


@np.errstate(divide="ignore", invalid="ignore")
def _best_of(scores: np.ndarray, tries: np.ndarray, *, signed: bool) -> np.ndarray:
    """Šidák's correction. Without it the genes with many probes would lead in every study, even on noise."""
    p_values = -np.expm1(tries * np.log1p(-(10 ** -np.abs(scores) if signed else scores)))
    corrected = -np.log10(np.maximum(p_values, SMALLEST_P)) * np.sign(scores) + 0.0 if signed else p_values
    return np.where(tries > 1, corrected, scores)


def _check_overlap(studies: Mapping[str, Study], present: pd.DataFrame) -> list[str]:
    """Refuse files whose ids are of different kinds. Top lists may truly miss each other, and get a warning."""
    names, inside = np.array(list(studies)), present.to_numpy(float)
    common, sizes = inside.T @ inside, inside.sum(0)
    count, camps = connected_components(common >= JOINED * np.minimum.outer(sizes, sizes))
    if count == 1:
        return []

    def examples(chosen: np.ndarray) -> str:
        return "; ".join(f"{name} has {listing(filter(None, studies[name].ids[:3]))}" for name in names[chosen][:4])

    whole = np.array([_is_whole(study) for study in studies.values()])
    main = int(np.argmax(sizes + whole * sizes.max()))
    apart, alone = camps != camps[main], common.sum(1) == sizes
    if alone.all() or (whole[main] and (sizes[apart] >= _FEWEST_JUDGED).any()):
        matched = int(inside[:, apart].any(1) @ inside[:, ~apart].max(1))
        raise RulemineError(
            f"The files in data.files have {f'only {matched:,} ids' if matched else 'no id'} in common between "
            f"{listing(names[apart])} and {listing(names[~apart])}: {examples(apart)}; but {examples(~apart)}. "
            "Set each file's `id` to a column with the same kind of id."
        )
    return [f"Some files share no id with any other ({examples(alone)}). Are the ids of one kind?"] * bool(alone.any())


def _is_whole(study: Study) -> bool:
    """Whether it is a table of all that was measured, in which any list of the same kind must be found."""
    scores = study.numbers["score"]
    p_values = 10 ** -scores.abs() if study.signed else scores
    return len(scores) >= _WHOLE_TABLE or (study.p_values and bool((p_values >= _LARGE_P).any()))
