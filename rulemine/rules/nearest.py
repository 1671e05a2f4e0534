"""Which conjunction of a rule each object comes closest to."""

from collections.abc import Mapping

import numpy as np

from rulemine.rules.predicate import Predicate, Terms


def nearest_lines(terms: Terms, columns: Mapping[str, np.ndarray]) -> np.ndarray:
    """For each object the first conjunction that it meets, or else the one that needs the least loosening to let it in.

    `columns` holds every object's value of each tested source.
    """
    distances = [np.sum([_loosening(p, columns[p.source]) for p in term], axis=0) for term in terms]
    return np.argmin(distances, axis=0)


def places(predicate: Predicate, values: np.ndarray) -> np.ndarray:
    """How many objects would pass a cut at each value. A gap comes last."""
    oriented = values.astype(float) if predicate.op == "<=" else -values.astype(float)
    order = np.argsort(oriented)
    passing = np.empty(len(values), int)
    passing[order] = np.searchsorted(oriented[order], oriented[order], "right")  # in order, this is far quicker
    return passing


def _loosening(predicate: Predicate, values: np.ndarray) -> np.ndarray:
    """The log of the factor by which more objects would have to pass. It has no unit, so tests can be added up."""
    holds = predicate.holds(values)
    passing = places(predicate, values) if predicate.op in (">=", "<=") else len(values)
    return np.where(holds, 0.0, np.log((1 + passing) / (1 + holds.sum())))
