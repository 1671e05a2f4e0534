"""The stages of a run, in order."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from rulemine.data.dataset import Dataset
from rulemine.data.load import load_dataset
from rulemine.data.null import Null
from rulemine.data.view import View
from rulemine.engines.conjunctions.selection import select_by_agreement
from rulemine.engines.tails.selection import select_by_tails, too_faint
from rulemine.ensemble.as_published import select_as_published
from rulemine.ensemble.overlap_count import pair_curves
from rulemine.ensemble.survey import survey
from rulemine.execution import Executor, executor
from rulemine.kinds.by_name import Setup, set_up, with_defaults
from rulemine.memory import check_memory
from rulemine.pool.expand import expand, resolved_blocks
from rulemine.pool.scorer import Scorer
from rulemine.results.analysis import Analysis
from rulemine.results.assemble import assemble
from rulemine.results.record import Result
from rulemine.rules.discover import discover, pose
from rulemine.rules.stability import stability
from rulemine.spec.files import load_spec
from rulemine.spec.model import Spec

SpecSource = str | os.PathLike[str] | Mapping[str, Any]

_LEAST_SHARE = 0.015


@dataclass(frozen=True)
class Job:
    """A spec and its data, read and checked, with the pool not yet fitted."""

    spec: Spec
    folder: Path
    dataset: Dataset
    setup: Setup
    pool: list[Scorer]

    @property
    def surveyed(self) -> View:
        """The objects on which agreement is measured."""
        view, most = self.setup.view, self.setup.survey_rows
        return view.thinned(most) if most else view.take(slice(None))


def mine(
    spec: SpecSource, data: pd.DataFrame | None = None, *, jobs: int | None = None, scheduler: str | None = None
) -> Result:
    """Run a spec, given as a path or a mapping. `data` stands in for the spec's `data.path`.

    The null samples run on `jobs` threads (by default one per core), or on the Dask cluster at `scheduler`.
    """
    with executor(jobs, scheduler) as workers:
        return run(read_job(spec, data), workers)


def read_job(source: SpecSource, data: pd.DataFrame | None = None) -> Job:
    spec, folder = load_spec(source)
    spec = with_defaults(spec)
    dataset = load_dataset(spec.data, folder, data)
    setup = set_up(spec, dataset, folder)
    pool = expand(spec.scorers, setup.default_pool, spec.data.kind, setup.view, spec.seed)
    spec = spec.model_copy(update={"scorers": resolved_blocks(spec.scorers, setup.default_pool)})
    return Job(spec, folder, replace(dataset, inputs=dataset.inputs | setup.inputs), setup, pool)


def run(job: Job, workers: Executor) -> Result:
    check_memory(job.spec, job.setup, job.pool, workers.local_jobs)
    pool = [scorer.fitted(job.setup.view, job.spec.seed) for scorer in job.pool]
    analysis = _analyse(job, pool, job.setup.null, workers)
    reached = analysis.finding and analysis.finding.reaches(job.spec.rule.precision)
    if not reached and (milder := job.setup.null.milder()):
        second = _analyse(job, pool, milder, workers)
        # The milder null is for data that differs broadly, so a handful of positives does not justify it.
        broad = second.finding and second.finding.sought.estimate >= _LEAST_SHARE * job.setup.view.size
        analysis = second if broad else replace(analysis, warnings=second.warnings)
    return assemble(analysis, job.folder)


def _analyse(job: Job, pool: list[Scorer], null: Null, workers: Executor) -> Analysis:
    spec, setup, view, surveyed = job.spec, job.setup, job.setup.view, job.surveyed
    seen = judged = survey(pool, surveyed, null, workers)
    # The papers' null is not widened; and where widening hides every scorer, the ranking is better off without it.
    if null.widening > 1 and (spec.selection.method == "paper" or too_faint(seen, pool)):
        judged = survey(pool, surveyed, null.narrow(), workers)
    if spec.selection.method == "paper":
        selection = select_as_published(judged, spec.selection)
    elif null.keeps_marginals:
        selection = select_by_agreement(seen, pool, setup.sharpness)
    else:
        selection = select_by_tails(judged, pool)
    curves = pair_curves([pool[i] for i in selection.illustrated], surveyed, null, workers)

    problem = pose(view, null, pool, seen, selection, spec.rule, workers)
    finding, signal = discover(problem, seen, pool)
    stable = (
        stability(problem, finding.terms, setup.resample)
        if finding and setup.resample and spec.rule.resamples
        else None
    )

    notes = [*job.dataset.warnings, *setup.warnings, *null.warnings]
    notes += [note for scorer in pool for note in scorer.family.warnings(scorer.state)]
    return Analysis(
        spec,
        job.dataset,
        setup.preparation,
        setup.steps,
        pool,
        judged,
        selection,
        curves,
        problem,
        finding,
        signal,
        stable,
        list(dict.fromkeys(notes)),
    )
