"""The `[design]` that a sample sheet suggests."""

import re
from collections import Counter
from itertools import combinations, pairwise

from rulemine.commands.init.lines import Part, comment, toml
from rulemine.errors import RulemineError
from rulemine.io.grid import Grid
from rulemine.io.names import find, fold, natural
from rulemine.kinds.experiments.model import build_design
from rulemine.kinds.experiments.sheet import (
    LIKE_BATCHES,
    LIKE_PAIRS,
    LIKE_SAMPLES,
    group_columns,
    group_sizes,
    read_sheet,
    replicate_column,
    sample_column,
)
from rulemine.spec.design import USUAL_MIN_CHANGE, DesignSpec

_LIKE_CONDITIONS = re.compile(r"condition|treat|group|genotype|status|disease|diagnos|class|strain|pheno", re.I)
_LIKE_REFERENCE = re.compile(
    r"(control|ctl|ctrl|wt|wild.?type|untreated|untrt|normal|mock|vehicle|dmso|healthy|placebo|pre|before|baseline)\b",
    re.I,
)
_NOT_PAIRS = re.compile(r"rep|lane|time|day|hour|dose", re.I)  # these too can hold one sample of each condition
_LIKE_SUBJECTS = re.compile(r"subject|patient|donor|individual|participant|animal|mouse", re.I)
_MOST_PEERS = 4  # conditions give six contrasts; more make patterns too long to read
_FEWEST_PAIRS = 3  # two levels that cross the conditions are as likely a second factor
_MOST_SLIPS = 2  # samples that are alone in their group, or in none; more are no typing errors


def design_part(sheet: Grid, columns: list[str], quantity: str | None = None) -> Part:
    """The question, the pairs and the batches of a sheet whose samples are among the data's `columns`."""
    sample = sample_column(sheet, DesignSpec(), columns)
    keys, lines = DesignSpec(sample=sample), []
    if sample != sheet.row_names:
        lines.append(f"sample = {toml(sample)}")
    if quantity is not None:
        lines.append(f"quantity = {toml(quantity)}  # the file has other columns for each sample too")
    keys, question = _question(sheet, keys)
    lines += question
    for name in _nuisances(sheet, keys):
        keys, fault = _with_nuisance(sheet, keys, name, columns)
        if fault:
            lines.append(comment(f"'{name}' was left out. {fault}"))
    if keys.block is not None:
        lines.append(f"block = {toml(keys.block)}  # pairs, or repeated measures of one subject")
    keys = _with_replicate(sheet, keys, columns)
    if keys.replicate is not None:
        lines.append(f"replicate = {toml(keys.replicate)}  # runs that share it are one sample, and are averaged")
    if keys.adjust:
        lines.append(f"adjust = {toml(keys.adjust)}  # changes are scored net of these")
    if spare := [name for name in _informative(sheet, sample) if name not in keys.columns()]:
        lines.append(comment(f"Other columns that `adjust` could take: {toml(spare)}"))
    lines.append(f"# min_change = {USUAL_MIN_CHANGE}  # a smaller fold change is not of interest; 1 turns that off")
    return Part(_reference(sheet, keys), ["", "[design]", *lines])


def _question(sheet: Grid, keys: DesignSpec) -> tuple[DesignSpec, list[str]]:
    grouping, named = group_columns(sheet, str(keys.sample)), find("condition", sheet.columns)
    candidates = _likely_conditions(sheet, str(keys.sample), grouping)
    numbers = [name for name in _informative(sheet, str(keys.sample)) if sheet.is_numeric(name)]
    slope = named if named in numbers and named not in grouping else None
    if named is None and numbers and not candidates:
        slope = numbers[0]
    if slope is not None:
        return keys.model_copy(update={"slope": slope}), [f"slope = {toml(slope)}  # rows that rise or fall with it"]
    condition = named or next(iter(candidates), None)
    if condition is None:
        return keys, ['condition = ""  # fill this in: no column of the sheet groups the samples']
    others = [name for name in candidates if name != condition]
    doubt = [comment(f"Check this guess. {toml(others)} also group the samples.")] if others and not named else []
    if _named_as_nuisance(condition):
        doubt.append(comment(f"Check this guess. By its name, '{condition}' holds pairs or batches, not conditions."))
    lines = [*doubt, f"condition = {toml(condition)}"]
    levels = list(dict.fromkeys(sheet.trimmed(condition)))
    return keys.model_copy(update={"condition": condition}), lines + contrast_lines(levels)


def contrast_lines(levels: list[str]) -> list[str]:
    """Three conditions without a control are each compared with each; a series could be compared step by step."""
    if len(levels) < 3:
        return []
    one = comment(f"contrast = {toml(levels[1::-1])}  # to compare just these")
    if _are_peers(levels):
        pairs = [list(pair) for pair in combinations(sorted(levels, key=natural), 2)]
        return [f"contrasts = {toml(pairs)}  # each the first against the second"]
    if _is_series(levels):
        steps = [[later, earlier] for earlier, later in pairwise(sorted(levels, key=_amount))]
        return [one, comment(f"contrasts = {toml(steps)}  # each step, in place of each against the reference")]
    return [one]


def _are_peers(levels: list[str]) -> bool:
    distinct = len(set(map(fold, levels)) - {""}) == len(levels)
    uncontrolled = not any(map(_LIKE_REFERENCE.match, levels)) and not _is_series(levels)
    return 2 < len(levels) <= _MOST_PEERS and distinct and uncontrolled


def _is_series(levels: list[str]) -> bool:
    """Whether the names differ only in a number, as doses and times do."""
    return len({re.sub(r"[\d.]+", "0", level) for level in levels}) == 1


def _likely_conditions(sheet: Grid, sample: str, grouping: list[str]) -> list[str]:
    """The columns that could be the question, likeliest first.

    One that is named like it stays in despite a slip in a cell. A run then names the slip, where it would otherwise
    answer another question.
    """
    named = [name for name in sheet.columns if _LIKE_CONDITIONS.search(name) and name not in (sample, *grouping)]
    slipped = [name for name in named if not sheet.is_numeric(name) and _mostly_groups(sheet, sample, name)]
    likely = [name for name in (*grouping, *slipped) if not _named_as_nuisance(name) and not _NOT_PAIRS.search(name)]

    def unlikeliness(name: str) -> tuple[bool, bool, int]:
        return not _LIKE_CONDITIONS.search(name), name in slipped, len(set(sheet.trimmed(name)))

    return sorted(likely or grouping, key=unlikeliness)


def _mostly_groups(sheet: Grid, sample: str, name: str) -> bool:
    """Whether the column puts all but a few samples into two or more groups with replicates."""
    sizes = group_sizes(sheet.trimmed(sample), sheet.trimmed(name))
    replicated = [size for group, size in sizes.items() if group and size > 1]
    return len(replicated) > 1 and sizes.total() - sum(replicated) <= _MOST_SLIPS


def _reference(sheet: Grid, keys: DesignSpec) -> list[str]:
    if keys.condition is None:
        return []
    levels = list(dict.fromkeys(sheet.trimmed(keys.condition)))
    if _are_peers(levels):
        return []
    first = min(levels, key=_amount) if len(levels) > 2 and _is_series(levels) else levels[0]
    reference = next(filter(_LIKE_REFERENCE.match, levels), first)
    return [f"reference = {toml(reference)}  # what up and down are relative to"]


def _amount(level: str) -> list[float]:
    return [float(number) for number in re.findall(r"\d+\.?\d*", level)]


def _with_replicate(sheet: Grid, keys: DesignSpec, columns: list[str]) -> DesignSpec:
    """The keys with the column that names each run's sample, unless the block already averages those runs."""
    name = replicate_column(sheet, keys, LIKE_SAMPLES) or replicate_column(sheet, keys, _LIKE_SUBJECTS)
    if name is None or name in keys.adjust:
        return keys
    wider = keys.model_copy(update={"replicate": name})
    try:
        design = build_design(read_sheet(sheet, wider, columns, "the data"), None)[1]
    except RulemineError:
        return keys
    return keys if design.repeated else wider


def _named_as_nuisance(name: str) -> bool:
    """`patient` is, but `patient_group` is not."""
    return bool(LIKE_BATCHES.search(name) or (LIKE_PAIRS.search(name) and not _LIKE_CONDITIONS.search(name)))


def _informative(sheet: Grid, sample: str) -> list[str]:
    """The columns with one value for each sample, which are neither constant nor mere names."""
    samples, found = sheet.trimmed(sample), []
    for name in sheet.columns:
        cells = sheet.trimmed(name)
        one_each = len(set(zip(samples, cells, strict=True))) == len(set(samples))
        names = len(set(cells)) == len(set(samples)) and not sheet.is_numeric(name)
        if name != sample and one_each and len(set(cells)) > 1 and not names:
            found.append(name)
    return found


def _nuisances(sheet: Grid, keys: DesignSpec) -> list[str]:
    """The columns of pairs or batches, by their names or by holding one sample of each condition; pairs first."""
    if not keys.columns():
        return []
    samples = len(set(sheet.trimmed(str(keys.sample))))
    spare = [name for name in _informative(sheet, str(keys.sample)) if name not in keys.columns()]
    spare = [name for name in spare if len(set(sheet.trimmed(name))) < samples]
    pairs = [name for name in spare if LIKE_PAIRS.search(name)] or [n for n in spare if _pairs_up(sheet, keys, n)]
    return list(dict.fromkeys([*pairs[:1], *filter(LIKE_BATCHES.search, spare)]))


def _pairs_up(sheet: Grid, keys: DesignSpec, name: str) -> bool:
    if keys.condition is None or _NOT_PAIRS.search(name):
        return False
    levels, conditions = sheet.trimmed(name), sheet.trimmed(keys.condition)
    rows = set(zip(sheet.trimmed(str(keys.sample)), levels, conditions, strict=True))
    cells = Counter((level, condition) for _, level, condition in rows)
    return len(set(levels)) >= _FEWEST_PAIRS and len(rows) == len(cells) == len(set(levels)) * len(set(conditions))


def _with_nuisance(sheet: Grid, keys: DesignSpec, name: str, columns: list[str]) -> tuple[DesignSpec, str | None]:
    """The keys with this column, or without it and the reason: `init` writes no design that a run would refuse."""
    # Batches that are numbered would be a slope in `adjust`.
    as_block = keys.block is None and (not LIKE_BATCHES.search(name) or sheet.is_numeric(name))
    wider = keys.model_copy(update={"block": name} if as_block else {"adjust": [*keys.adjust, name]})
    try:
        build_design(read_sheet(sheet, wider, columns, "the data"), None)
    except RulemineError as fault:
        return keys, str(fault)
    return wider, None
