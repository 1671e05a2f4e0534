"""The stages of a run, in order."""

from dataclasses import replace

import pandas as pd

from rulemine.execution import Executor
from rulemine.kinds.by_name import kind_named
from rulemine.kinds.registry import family_named
from rulemine.memory import check_memory
from rulemine.pool.expand import expand, resolved_blocks
from rulemine.results.assemble import assemble
from rulemine.results.job import Job
from rulemine.results.record import Record
from rulemine.results.review.learning import learn_from_verdicts
from rulemine.results.review.verdicts import read_verdicts
from rulemine.spec.files import SpecSource, load_spec


def read_job(source: SpecSource, data: pd.DataFrame | None = None) -> Job:
    """Read and check everything; the pool is not fitted yet."""
    spec, folder = load_spec(source)
    kind = kind_named(spec.data.kind, ledger=spec.ledger is not None)
    dataset = kind.read(spec, folder, data)
    setup = kind.set_up(spec, dataset, folder)
    pool = expand(spec.scorers, setup.default_pool, spec.data.kind, setup.view, spec.seed, family_named)
    spec = setup.spec.model_copy(update={"scorers": resolved_blocks(spec.scorers, setup.default_pool, family_named)})
    verdicts = read_verdicts(spec, folder, dataset)
    inputs = {**dataset.inputs, **setup.inputs, **(verdicts.inputs if verdicts else {})}
    return Job(spec, folder, kind, replace(dataset, inputs=inputs), setup, pool, verdicts)


def run(job: Job, workers: Executor) -> Record:
    check_memory(job.spec, job.setup, job.pool, workers.local_jobs)
    job = replace(job, pool=[scorer.fitted(job.setup.view, job.spec.seed) for scorer in job.pool])
    outcome = job.setup.engine.run(job.setup.view, job.pool, job.spec, workers)
    return assemble(job, learn_from_verdicts(job, outcome))
