"""An experiment's design in words and as a table."""

import pandas as pd

from rulemine.kinds.experiments.picture import ConditionsPicture, Question
from rulemine.report.pieces import Column, Table
from rulemine.report.wording import counted, joined

_NAMED = 3  # conditions fit in one sentence
_CONTRASTS = 5  # and so many contrasts
_ROLES = {
    "interaction": "compared across",
    "block": "pairs or batches",
    "subject": "measured repeatedly",
    "adjusted": "allowed for",
    "replicate": "runs averaged",
}


def question_of(picture: ConditionsPicture) -> Question:
    """A result of the first release holds none: it compared every condition with the first, at any size of change."""
    names = [condition.name for condition in picture.conditions]
    return picture.question or Question(
        kind="groups",
        subject=f"between {named(names)}",
        slope=None,
        compared=len(names),
        comparisons=names[1:],
        min_change=1,
        factors=[],
    )


def named(conditions: list[str]) -> str:
    return joined(conditions) if len(conditions) <= _NAMED else f"the {len(conditions)} conditions"


def _is_pairwise(question: Question) -> bool:
    """Whether the contrasts have no reference in common."""
    return len({second for _, second in question.contrasts}) > 1


def samples_in_words(picture: ConditionsPicture) -> str:
    """Completes "3,051 genes in ...", with what the changes are measured from and net of."""
    question, groups = question_of(picture), picture.conditions
    sizes = [group.samples for group in groups]
    text = f"{sum(sizes):,} {'runs' if question.averaged else 'samples'}"
    if question.slope is None and len(groups) <= _NAMED:
        text += f": {joined([f'{group.samples} of {group.name}' for group in groups])}"
    elif question.slope is None:
        span = str(sizes[0]) if len(set(sizes)) == 1 else f"{min(sizes)} to {max(sizes)}"
        text += f": {span} in each of {len(groups)} conditions"
    if question.averaged:
        text += f", averaged into {question.averaged:,} samples that each count once"
    if any(factor.role == "subject" for factor in question.factors):
        text += f", from {picture.blocks:,} subjects that each count once"
    elif picture.blocks:
        text += f", in {counted(picture.blocks, 'block')} (pairs or batches)"

    if _is_pairwise(question):
        text += f". The contrasts are {joined([f'{a} against {b}' for a, b in question.contrasts], most=_CONTRASTS)}"
    elif question.slope is None:
        text += f". Changes are relative to {groups[0].name}"
    else:
        text += f". Changes are across the whole range of {question.slope}"
    if adjusted := [factor.name for factor in question.factors if factor.role == "adjusted"]:
        text += f", allowing for {joined(adjusted, most=4)}"
    return f"{text}."


def design_table(picture: ConditionsPicture, objects: int) -> Table:
    """A line for each group of samples, with what it holds of every other column of the design."""
    question, groups = question_of(picture), picture.conditions
    samples, gaps = pd.Series([group.samples for group in groups]), pd.Series([group.gaps for group in groups])
    names = pd.Series([group.name for group in groups])
    columns = [Column("Condition" if question.slope is None else "Half of the range", names, "text")]
    if question.slope is None:
        roles = ["compared" if place < question.compared else "measures noise only" for place in range(1, len(groups))]
        columns.append(
            Column("Role", pd.Series(["compared" if _is_pairwise(question) else "reference", *roles]), "text")
        )
    columns.append(Column("Runs" if question.averaged else "Samples", samples))
    for factor in question.factors:
        columns.append(Column(f"{factor.name} ({_ROLES[factor.role]})", pd.Series(factor.by_group), "text"))
    if gaps.any():
        columns += [Column("Empty cells", gaps), Column("Share empty", gaps / samples / objects, "share")]
    return Table(columns, "The design")
