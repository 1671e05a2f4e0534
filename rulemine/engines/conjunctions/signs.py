"""Whether a table is more than noise. Three tests look for a class of three different shapes."""

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln, stdtrit

from rulemine.data.view import evenly
from rulemine.engines.conjunctions.background import sample_levels, sample_rows, search_samples
from rulemine.engines.conjunctions.misfit import null_fits
from rulemine.ensemble.significance import bar
from rulemine.rules.evidence import Evidence, Objects
from rulemine.rules.finding import Problem
from rulemine.rules.growth import flukes

# The samples show how far chance reaches: enough of them for a mean and a spread, and more where they are cheap.
_FEWEST_SAMPLES, _AFFORDABLE_ROWS = 20, 300_000
_FLUKE_LEVEL = 0.02  # the largest part of the 5% of runs on noise that may give a rule
_FLUKE_DEVIATIONS = 3  # stand in for that level where the samples are too few to show it
_ODD_GROUPS = np.array([8, 16, 32])  # rows. A larger class shows in conjunctions, and smaller groups vary too much
_ODD_LEVEL = 5e-5  # of a normal law. Totals of extremes have a longer tail, so noise passes about once in 200 runs


@dataclass(frozen=True)
class Signs:
    surprise: float  # of the best conjunction in the data
    fluke: float  # the surprise that the same search seldom reaches in a null sample
    evidence: Evidence  # for a search against the null as it was first fitted
    misfit: bool  # whether the table is lopsided, or has rows that are odd in too many columns at once

    @property
    def conjunction(self) -> bool:
        """Whether some conjunction beats chance."""
        return self.surprise > self.fluke


def look_for_signs(problem: Problem) -> Signs:
    objects = problem.view.size
    rows, for_search = sample_rows(objects), search_samples(objects)
    samples = sample_levels(problem, problem.null, samples_for_tests(objects))
    same_size = problem.levels[:, evenly(objects, rows)]
    found, by_chance = flukes(Evidence.against_null(same_size, samples, rows), problem.executor)
    fluke = max(bar(by_chance, _FLUKE_LEVEL), by_chance.mean() + _FLUKE_DEVIATIONS * by_chance.std())
    misfit = has_odd_rows(same_size, samples) or not null_fits(problem, problem.null, [])
    return Signs(found, fluke, Evidence.against_null(problem.levels, samples[:for_search], objects), misfit)


def samples_for_tests(objects: int) -> int:
    return max(search_samples(objects), _FEWEST_SAMPLES, _AFFORDABLE_ROWS // sample_rows(objects))


def has_odd_rows(levels: np.ndarray, samples: list[np.ndarray]) -> bool:
    """Whether the oddest few rows are odder than those of the samples, all given as `levels[source, row]`.

    Such rows need not be odd in the same columns, as they must be for a conjunction.
    """
    found = _oddest(levels)
    by_chance = np.array([_oddest(sample) for sample in samples])
    deviations = stdtrit(len(samples) - 1, 1 - _ODD_LEVEL) * np.sqrt(1 + 1 / len(samples))
    limit = np.maximum(by_chance.mean(axis=0) + deviations * by_chance.std(axis=0, ddof=1), by_chance.max(axis=0))
    return bool((found > limit).any())


def _oddest(levels: np.ndarray) -> np.ndarray:
    """The total oddness of each group of oddest rows. Oddness adds up -log of a row's rank in each source.

    Tied rows share the mean over their ranks, so that every table has the same oddness to hand out.
    """
    reaching = Objects.of(levels).scan({}, [], range(len(levels)))
    above = np.pad(reaching[:, 1:], ((0, 0), (0, 1)))
    mean_log_rank = (gammaln(reaching + 1) - gammaln(above + 1)) / np.maximum(reaching - above, 1)
    oddness = np.zeros(levels.shape[1])
    for log_ranks, source_levels in zip(mean_log_rank, levels, strict=True):
        oddness -= log_ranks.take(source_levels)
    totals = np.cumsum(np.sort(oddness)[::-1])
    return totals[_ODD_GROUPS[len(totals) >= _ODD_GROUPS] - 1]
