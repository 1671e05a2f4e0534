"""From a sample sheet to the design's columns, with a refusal where the question cannot be answered."""

from collections import Counter
from dataclasses import replace

import numpy as np

from rulemine.errors import RulemineError, listing, suggest
from rulemine.io.names import alphabetical, find, natural
from rulemine.kinds.experiments.design import Design, indicators, trading_groups
from rulemine.kinds.experiments.sheet import Sheet, Value


def build_design(sheet: Sheet, reference: str | None) -> tuple[tuple[str, ...], Design, list[str]]:
    """The samples that can be used, sorted by name; their design; and a warning for each that is left out."""
    samples, notes = _with_every_value(sheet)
    design = _design(sheet, samples, reference)
    if not design.repeated:
        alone = np.bincount(design.of_subjects().blocks)[design.blocks] == 1
        if alone.any():
            lonely = [sample for sample, single in zip(samples, alone, strict=True) if single]
            blocks = [sheet.columns[str(sheet.keys.block)][sample] for sample in lonely]
            notes.append(
                f"Incomplete pair: {listing(lonely)} has no partner in {sheet.keys.block} {listing(blocks)}, so it "
                "cannot show a change and was left out."
            )
            _check_testable(sheet, samples, reference)
            samples = tuple(sample for sample in samples if sample not in lonely)
            design = _design(sheet, samples, reference)
    _check_testable(sheet, samples, reference)
    if sheet.keys.replicate is not None and design.runs is None:
        notes.append("design.replicate has no effect, because no two runs of a condition share a value in it.")
    return samples, design, notes


def _with_every_value(sheet: Sheet) -> tuple[tuple[str, ...], list[str]]:
    kept, notes = set(sheet.samples), []
    for name, values in sheet.columns.items():
        if lacking := sorted((sample for sample in kept if values[sample] is None), key=natural):
            kept -= set(lacking)
            notes.append(
                f"Missing covariate: the sample sheet has no '{name}' for {listing(lacking, most=20)}, so "
                f"{len(lacking)} of {len(sheet.samples)} samples were left out. Fill it in to use them."
            )
            if len(kept) < len(sheet.samples) / 2:
                raise RulemineError(f"Most samples have no '{name}'. Fill it in, or take it out of [design].")
    return tuple(sorted(kept, key=alphabetical)), notes


def _design(sheet: Sheet, samples: tuple[str, ...], reference: str | None) -> Design:
    keys = sheet.keys
    if keys.slope is not None:
        design = _of_slope(keys.slope, _column(sheet, keys.slope, samples))
    else:
        design = _of_conditions(sheet, samples, reference)
    if keys.interaction is not None:
        design = _with_interaction(design, sheet, keys.interaction, samples)
    covariates = [design.covariates, *(_covariate(_column(sheet, name, samples)) for name in keys.adjust)]
    design = replace(design, covariates=np.hstack(covariates), least_change=float(np.log2(keys.min_change or 1)))
    if keys.replicate is not None:
        design = _with_runs(design, sheet, keys.replicate, samples)
    return design if keys.block is None else _in_blocks(design, _column(sheet, keys.block, samples))


def _column(sheet: Sheet, name: str, samples: tuple[str, ...]) -> list[Value]:
    return [sheet.columns[name][sample] for sample in samples]


def _of_slope(name: str, values: list[Value]) -> Design:
    if len(set(values)) < 2:
        raise RulemineError(f"design.slope needs different numbers, but '{name}' is the same for every sample.")
    zeros, nothing = np.zeros(len(values), np.int64), np.empty((len(values), 0))
    return Design("slope", (), zeros, 0, (name,), _covariate(values), nothing, zeros, zeros, f"with {name}")


def _of_conditions(sheet: Sheet, samples: tuple[str, ...], reference: str | None) -> Design:
    own = sheet.columns[str(sheet.keys.condition)]
    sizes = Counter(str(own[sample]) for sample in sheet.samples if sample in samples)
    if len(sizes) < 2:
        found = f"only one condition, {listing(sizes)}" if sizes else "no condition"
        raise RulemineError(f"The samples have {found}; at least two are needed for a comparison.")
    key = "design.contrasts" if sheet.keys.contrasts else "design.contrast"
    pairs = [(_condition(a, sizes, key), _condition(b, sizes, key)) for a, b in sheet.keys.compared()]
    if len(set(map(frozenset, pairs))) < len(pairs) or any(a == b for a, b in pairs):
        raise RulemineError(f"{key} has the same two conditions twice, or one against itself. Give each pair once.")
    if pairs:
        first = pairs[0][1] if reference is None else _condition(reference, sizes, "data.reference")
        named = {name for pair in pairs for name in pair}
        if first not in named or (len(pairs) == 1 and first != pairs[0][1]):
            raise RulemineError(
                f"data.reference is '{reference}', but {key} compares with '{pairs[0][1]}'. Remove one."
            )
        compared = [first, *sorted(named - {first}, key=natural)]
    else:
        first = next(iter(sizes)) if reference is None else _condition(reference, sizes, "data.reference")
        compared = [first, *sorted(set(sizes) - {first}, key=natural)]
    if single := [name for name in compared if sizes[name] == 1]:
        only = [sample for sample in samples if own[sample] == single[0]]
        raise RulemineError(
            f"Condition '{single[0]}' has only one replicate, {listing(only)}; each needs at least two. The "
            f"conditions are {listing(sizes)}. If they are numbers to follow, use design.slope."
        )
    conditions = (*compared, *sorted(set(sizes) - set(compared), key=natural))
    labels = np.array([conditions.index(str(own[sample])) for sample in samples])
    design = replace(Design.of_groups(tuple(compared), labels), conditions=conditions)
    if len(pairs) > 1:
        places = tuple((compared.index(a), compared.index(b)) for a, b in pairs)
        design = replace(design, pairs=places, comparisons=tuple(f"{a}-{b}" for a, b in pairs))
    # Each set of linked conditions has a level of its own, from which the others of that set are tested.
    groups = trading_groups(np.arange(len(conditions)), design.sides)
    tested = groups != np.arange(len(conditions))
    return replace(
        design,
        tested=indicators(labels, len(conditions))[:, tested],
        covariates=indicators(groups[labels], len(conditions))[:, ~tested][:, 1:],
        strata=groups[labels],
    )


def _condition(name: str, known: Counter[str], key: str) -> str:
    if (found := find(name, known)) is None:
        raise RulemineError(f"{key} is '{name}', but the conditions are {listing(known)}.{suggest(name, known)}")
    return found


def _with_interaction(design: Design, sheet: Sheet, name: str, samples: tuple[str, ...]) -> Design:
    """The response becomes a covariate at each level of the column, and its differences between levels are tested."""
    levels = levels_of(sheet, name, samples)
    if len(levels) < 2:
        raise RulemineError(f"design.interaction needs two levels or more, but '{name}' has only '{levels[0]}'.")
    codes = np.array([levels.index(str(value)) for value in _column(sheet, name, samples)])
    later = indicators(codes, len(levels))[:, 1:]
    # Centred, the products are as unlike the main effects as they can be, so permuting them mixes the response.
    response = design.tested - (1 / design.compared if design.conditions else 0)
    response = response * design.in_question[:, None]
    pairs = [(comparison, level) for comparison in design.comparisons for level in levels[1:]]
    where = f"between {name} {levels[0]} and {levels[1]}" if len(levels) == 2 else f"from one {name} to another"
    cause = " or ".join(design.comparisons)
    return replace(
        design,
        question="interaction",
        comparisons=tuple(f"{comparison}, {name} {level}" for comparison, level in pairs),
        tested=_products(response, later - 1 / len(levels)),
        covariates=np.hstack([design.tested, later, design.covariates, _products(design.covariates, later)]),
        strata=design.strata * len(levels) + codes,
        subject=f"in their response to {cause} {where}",
    )


def levels_of(sheet: Sheet, name: str, samples: tuple[str, ...]) -> list[str]:
    """Levels that start with a number are sorted, and others come as the sheet lists them."""
    levels = list(dict.fromkeys(str(sheet.columns[name][sample]) for sample in sheet.samples if sample in samples))
    return sorted(levels, key=natural) if all(level[0].isdigit() for level in levels) else levels


def _products(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return (first[:, :, None] * second[:, None, :]).reshape(len(first), -1)


def _covariate(values: list[Value]) -> np.ndarray:
    """A number is centred and scaled to a range of one; any other column has an indicator for each later level."""
    if isinstance(values[0], float):
        numbers = np.array(values, float)
        return ((numbers - numbers.mean()) / (np.ptp(numbers) or 1))[:, None]
    levels, codes = np.unique(np.array(values, str), return_inverse=True)
    return indicators(codes, len(levels))[:, 1:]


def _with_runs(design: Design, sheet: Sheet, name: str, samples: tuple[str, ...]) -> Design:
    """Replicate 1 of one condition is not that of another, so runs also have to share their place in the design."""
    keys = sheet.keys
    columns = [own for own in (keys.condition, keys.slope, keys.interaction, keys.block) if own not in (None, name)]
    places = [" ".join(str(sheet.columns[str(own)][sample]) for own in (*columns, name)) for sample in samples]
    names = sorted(set(places), key=natural)
    if len(names) == len(samples):
        return design
    design = replace(design, runs=np.array([names.index(place) for place in places]), run_names=tuple(names))
    if (single := np.bincount(design.of_subjects().labels)[: design.compared] < 2).any():
        raise RulemineError(
            f"All runs of '{design.conditions[single.argmax()]}' have the same '{name}', so they are one sample; each "
            "condition needs at least two. Runs of one sample show the noise of the instrument, not of the biology."
        )
    return design


def _in_blocks(design: Design, values: list[Value]) -> Design:
    names = sorted(set(map(str, values)), key=natural)
    if len(names) == 1:
        return design
    blocks = np.array([names.index(str(value)) for value in values])
    # Within a subject the levels of an interaction have to trade places, as the condition may not vary there.
    groups = trading_groups(design.labels, design.sides)
    strata = np.unique(np.column_stack([blocks, groups]), axis=0, return_inverse=True)[1].ravel()
    design = replace(design, blocks=blocks, block_names=tuple(names), strata=strata)
    varies = np.abs(design.within_blocks(np.column_stack([design.tested, design.labels]))).max() > 1e-9
    return replace(design, repeated=not varies)


def _check_testable(sheet: Sheet, samples: tuple[str, ...], reference: str | None) -> None:
    """A design is refused when its question cannot be told from the rest of the model, or leaves no noise."""

    def fitted(adjust: list[str], block: str | None) -> Design:
        keys = sheet.keys.model_copy(update={"adjust": adjust, "block": block})
        return _design(replace(sheet, keys=keys), samples, reference).of_subjects()

    def testable(design: Design) -> bool:
        return design.testable() == design.tested.shape[1]

    keys = sheet.keys
    design, asked = fitted(keys.adjust, keys.block), f"'{keys.slope or keys.condition}'"
    if not testable(fitted([], None)):
        raise RulemineError(
            f"{asked} and '{keys.interaction}' are confounded: an interaction needs each condition, or different "
            f"numbers, at every level of '{keys.interaction}'. Leave out the samples of the levels that lack that."
        )
    subjects = np.bincount(design.labels)[: design.compared]
    if not testable(design) or (subjects < 2).any():
        alone = [name for name in keys.adjust if not testable(fitted([name], None))]
        if keys.block is not None and ((subjects < 2).any() or not testable(fitted([], keys.block))):
            alone.append(keys.block)
        culprits = alone or [name for name in (keys.block, *keys.adjust) if name is not None]
        raise RulemineError(
            f"{asked} is confounded with {listing(culprits)}: no analysis can tell a change with {asked} from one "
            "with that. Correct the sample sheet, or take the column out of the design and accept that the result "
            "holds its effect too."
        )
    if design.residual_df() < 1:
        raise RulemineError(
            f"The design has as many terms as samples, so nothing is left to measure the noise by. Its columns are "
            f"{listing(keys.columns())}; remove one, or add replicates."
        )
