"""Which columns are samples, and the condition and block of each."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np

from rulemine.errors import RulemineError, listing, suggest
from rulemine.io.cells import GAPS
from rulemine.io.grid import Grid
from rulemine.io.names import expand, find, fold, natural, require
from rulemine.spec.data import DataSpec

SHEET_COLUMNS = ("sample", "condition")
_LIKE_BLOCKS = {"batch", "pair", "subject", "patient", "donor", "blocks"}


@dataclass(frozen=True)
class Design:
    """Samples to their conditions, in the order listed, and to their blocks."""

    condition: dict[str, str]
    block: dict[str, str]
    warnings: tuple[str, ...] = ()

    def samples_of(self, condition: str) -> list[str]:
        return sorted((sample for sample, own in self.condition.items() if own == condition), key=natural)


def read_sheet(sheet: Grid) -> Design:
    """The design under the sheet's own spelling of the samples."""
    key = find("sample", sheet.columns) or sheet.row_names
    key = key or require("sample", sheet.columns, "A sample sheet", sheet.label)
    samples = _filled(sheet, key)
    if repeated := [sample for sample, count in Counter(samples).items() if count > 1]:
        where = sheet.places(np.array(samples) == repeated[0])
        raise RulemineError(f"{sheet.label} lists the sample '{repeated[0]}' more than once, on {where}.")
    conditions, notes = _groups(sheet, require("condition", sheet.columns, "A sample sheet", sheet.label))
    blocks = {}
    if (name := find("block", sheet.columns)) and not GAPS.issuperset(sheet.trimmed(name)):
        names, more = _groups(sheet, name)
        blocks, notes = dict(zip(samples, names, strict=True)), notes + more
    elif unused := [name for name in sheet.columns if fold(name) in _LIKE_BLOCKS]:
        notes.append(f"{sheet.label}: column '{unused[0]}' is not used. Name it 'block' to score net of it.")
    return Design(dict(zip(samples, conditions, strict=True)), blocks, (*sheet.warnings, *notes))


def _filled(sheet: Grid, name: str, gaps: Collection[str] = ("",)) -> list[str]:
    cells = sheet.trimmed(name)
    if (empty := np.array([cell in gaps for cell in cells])).any():
        raise RulemineError(
            f"{sheet.label} has no '{name}' on {sheet.places(empty)}. "
            "Fill it in, or remove the line to leave that sample out."
        )
    return list(cells)


def _groups(sheet: Grid, column: str) -> tuple[list[str], list[str]]:
    """Each sample's group, and warnings. Names that differ only in letter case or spacing get their usual spelling."""
    names = _filled(sheet, column, GAPS - {"null", "NULL"})  # a null mutant is a condition
    counts = Counter(names)
    usual = {fold(name): name for name in sorted(counts, key=lambda name: (counts[name], name))}
    if len(usual) == 1 and min(counts.values()) > 1:  # genotypes such as AA, Aa and aa
        return names, []
    notes = [
        f"{sheet.label}: the {column} '{name}' was read as '{usual[fold(name)]}'. If they differ, rename one."
        for name in sorted(counts)
        if name != usual[fold(name)]
    ]
    return [usual[fold(name)] for name in names], notes


def join_sheet(design: Design, columns: Collection[str], sheet: str, data: str) -> Design:
    """The design under the data's spelling of the samples."""
    found = {sample: find(sample, columns) for sample in design.condition}
    column_of = {sample: column for sample, column in found.items() if column is not None}
    if absent := [sample for sample in found if sample not in column_of]:
        spare = [column for column in columns if column not in column_of.values()]
        near = suggest(absent[0], _most_alike(absent[0], spare))
        raise RulemineError(
            f"{sheet} lists samples that are not columns of {data}: {listing(absent)}. The columns that it does "
            f"not list are {listing(spare) or 'none'}." + (near and f" For '{absent[0]}':{near}")
        )
    if twice := [column for column, count in Counter(column_of.values()).items() if count > 1]:
        raise RulemineError(f"{sheet} lists the sample {listing(twice)} more than once, in different spellings.")
    return Design(
        {column_of[sample]: name for sample, name in design.condition.items()},
        {column_of[sample]: name for sample, name in design.block.items()},
        design.warnings,
    )


def _most_alike(sample: str, columns: list[str]) -> list[str]:
    """R turns A-1 into A.1 and 1a into X1a, and featureCounts writes whole paths."""

    def letters(name: str) -> str:
        return "".join(filter(str.isalnum, fold(name)))

    same = [column for column in columns if letters(column) in (letters(sample), f"x{letters(sample)}")]
    return same or [column for column in columns if letters(sample) in letters(column)] or columns


def design_from_patterns(spec: DataSpec, columns: Collection[str], label: str) -> Design:
    condition = _assign(spec.conditions or {}, columns, "conditions", label)
    block = _assign(spec.blocks or {}, columns, "blocks", label, among=condition)
    if spec.blocks and (loose := [sample for sample in condition if sample not in block]):
        raise RulemineError(f"data.blocks gives no block to {listing(loose)}. Every sample needs one.")
    return Design(condition, block)


def _assign(
    groups: dict[str, list[str]], columns: Collection[str], key: str, label: str, among: Collection[str] | None = None
) -> dict[str, str]:
    group_of: dict[str, str] = {}
    for group, patterns in groups.items():
        for column in expand(patterns, columns, f"data.{key}.{group}", label):
            if (among is None or column in among) and group_of.setdefault(column, group) != group:
                raise RulemineError(
                    f"data.{key} puts the column '{column}' in both '{group_of[column]}' and '{group}'. "
                    "Narrow the names or globs."
                )
    return group_of


def ordered_conditions(design: Design, reference: str | None) -> tuple[str, ...]:
    """The conditions with the reference first, once the design is known to allow a comparison."""
    sizes = Counter(design.condition.values())
    if len(sizes) < 2:
        found = f"only one condition, {listing(sizes)}" if sizes else "no condition"
        raise RulemineError(f"The samples have {found}; at least two are needed for a comparison.")
    if single := [name for name, size in sizes.items() if size == 1]:
        raise RulemineError(
            f"Condition '{single[0]}' has only one replicate, {listing(design.samples_of(single[0]))}; each needs "
            f"at least two. The conditions are {listing(sizes)}."
        )
    first = next(iter(sizes)) if reference is None else find(reference, sizes)
    if first is None:
        raise RulemineError(
            f"data.reference is '{reference}', but the conditions are {listing(sizes)}.{suggest(str(reference), sizes)}"
        )
    if design.block:
        _check_blocks(design, first)
    return (first, *sorted(set(sizes) - {first}, key=natural))


def _check_blocks(design: Design, reference: str) -> None:
    members: dict[str, list[str]] = {}
    for sample, block in design.block.items():
        members.setdefault(block, []).append(sample)
    reached = _linked(reference, [{design.condition[sample] for sample in block} for block in members.values()])
    if apart := sorted(set(design.condition.values()) - reached):
        raise RulemineError(
            f"The blocks are confounded with the conditions: no block links {listing(apart)} with '{reference}', so "
            "their difference cannot be told from that between blocks. Remove the blocks, or correct them."
        )
    for block, samples in sorted(members.items()):
        if len(samples) == 1:
            raise RulemineError(
                f"Block '{block}' is an incomplete pair: it holds only '{samples[0]}' "
                f"({design.condition[samples[0]]}). Add its partner, or leave that sample out."
            )


def _linked(start: str, blocks: Iterable[set[str]]) -> set[str]:
    """The conditions that share a block with `start`, directly or through others."""
    reached, blocks = {start}, list(blocks)
    while grown := [block for block in blocks if block & reached and block - reached]:
        reached = reached.union(*grown)
    return reached
