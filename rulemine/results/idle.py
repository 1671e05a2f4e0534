"""Warnings for keys of the spec that had no effect on this run."""

from collections.abc import Iterator

from rulemine.inference.end import end_of_list
from rulemine.notes import Note
from rulemine.results.outcome import Finding, Job, Outcome
from rulemine.spec.model import RuleSpec
from rulemine.spec.section import Section


def idle_keys(job: Job, outcome: Outcome) -> list[Note]:
    """A key at its default is not named, since a result folder's own spec spells them all out."""
    notes = []
    for section, keys, why in _idle(job, outcome):
        stated: Section = getattr(job.spec, section)
        fields = type(stated).model_fields
        for key in keys or fields:
            if getattr(stated, key) != fields[key].default:
                notes.append(Note("idle_key", f"{section}.{key} has no effect, because {why}."))
    return notes


def _idle(job: Job, outcome: Outcome) -> Iterator[tuple[str, list[str], str]]:
    """Sections with some of their keys, or none for all; and why they are idle."""
    spec, finding = job.spec, outcome.finding
    if spec.data.kind != "conditions":
        yield "prepare", [], "only experiments are prepared"
        yield "null", ["widen"], "only an experiment has batches"
        yield "rule", ["resamples"], "only an experiment has samples to draw again"
    elif spec.data.values != "counts":
        yield "prepare", ["library_size", "low_counts"], "the values are not counts"
    if spec.selection.method != "paper":
        keys = ["min_overcorrelation", "sum_overcorrelation", "weight_scale"]
        yield "selection", keys, 'selection.method is not "paper"'
    if all(scorer.family.gives_points for scorer in outcome.scores.pool):
        yield "selection", [], "each scorer works out its own points"
    if spec.ledger is None or spec.ledger.entity is None:
        yield "rule", ["max_per_entity"], "ledger.entity is not set"
    if finding and finding.claims.basis == "ranking":
        why = "the list is not measured against chance. It only sets the plan that the search starts from"
        yield "rule", ["precision", "recall"], why
    elif spec.rule.max_size:
        yield "rule", ["recall"], "rule.max_size takes its place"
    elif finding and _ends_alike(job, outcome, finding):
        yield "rule", ["recall"], "the list ends at the same place without it. It only decides the verdict"


def _ends_alike(job: Job, outcome: Outcome, finding: Finding) -> bool:
    usual = job.spec.rule.model_copy(update={"recall": RuleSpec().recall})
    top = end_of_list(outcome.ranking, outcome.scores, outcome.found, usual)
    return top is not None and top.size == finding.top.size
