"""A small made-up job, on which the stages' docstrings show their use."""

from functools import cache
from types import SimpleNamespace

import numpy as np
import pandas as pd

from rulemine.execution import Executor, serial_executor
from rulemine.pipeline import read_job, run
from rulemine.results.outcome import Job
from rulemine.scorers.scorer import Scores, score_pool


@cache
def three_studies() -> tuple[Job, Scores, Executor]:
    """600 objects, of which three independent studies see 60."""
    values = np.random.default_rng(0).normal(size=(600, 3)) + 3 * (np.arange(600) < 60)[:, None]
    frame = pd.DataFrame(values, columns=["a", "b", "c"]).rename_axis("id").reset_index()
    job = read_job({"data": {"kind": "scores", "id": "id"}, "null": {"method": "shuffle"}}, frame)
    return job, score_pool(job.pool, job.view, 0, serial_executor()), serial_executor()


@cache
def three_studies_analysed() -> SimpleNamespace:
    """What each stage made of them."""
    job, _, workers = three_studies()
    outcome = run(job, workers)
    return SimpleNamespace(**vars(outcome), **vars(outcome.finding))
