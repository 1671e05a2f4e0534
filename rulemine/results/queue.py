"""queue.csv: the objects that a worksheet may take next, with their raw values, so that it needs no data file."""

import numpy as np
import pandas as pd

from rulemine.data.view import checkable_columns
from rulemine.kinds.contract import Listing, Portrait
from rulemine.results.outcome import Job
from rulemine.review.feedback import learn, spread_order
from rulemine.review.keys import random_order
from rulemine.review.learning import Lesson

FILE = "queue.csv"
VALUE = "value:"  # in front of the name of each raw column
LENGTH = 500  # for each way of drawing; more than anybody reviews between two runs
_CANDIDATES = 1_000  # best-ranked rows, over which a worksheet is spread


def queued(job: Job, lesson: Lesson, listing: Listing, portrait: Portrait, reviewed: np.ndarray) -> pd.DataFrame:
    """Indexed by the objects' positions. `turn` orders the guided draws, and is empty for the others."""
    guided = _guided(job, lesson, _candidates(listing.order[~reviewed[listing.order]], portrait, job))
    unchecked = np.flatnonzero(listing.listed & ~reviewed)
    at_random = unchecked[random_order(job.dataset.identities[unchecked], job.spec.seed)[:LENGTH]]
    rows = np.r_[guided, np.setdiff1d(at_random, guided)]
    turn = np.where(np.arange(len(rows)) < len(guided), np.arange(len(rows)) + 1, np.nan)
    values = job.dataset.body.take(rows).cells() | {name: text[rows] for name, text in job.dataset.annotations.items()}
    columns = {"id": job.dataset.ids[rows], "turn": turn} | {VALUE + name: cells for name, cells in values.items()}
    return pd.DataFrame(columns, index=rows)


def _candidates(order: np.ndarray, portrait: Portrait, job: Job) -> np.ndarray:
    most = job.spec.rule.max_per_entity
    if most is not None and portrait.entities is not None:
        entities = pd.Series(portrait.entities[order])
        order = order[~(entities.groupby(entities).cumcount() >= most).to_numpy()]
    return order[:_CANDIDATES]


def _guided(job: Job, lesson: Lesson, candidates: np.ndarray) -> np.ndarray:
    if not job.setup.learns_rows or not len(candidates):
        return candidates[:LENGTH]
    table, nobody = job.setup.view.shared(checkable_columns), np.empty(0, int)
    model = lesson.feedback or learn(table, lesson.weighed, nobody, nobody)
    rows, before = table.take(candidates), lesson.weighed[candidates]
    return candidates[spread_order(model.place(rows, before), model.log_odds(rows, before), LENGTH)]
