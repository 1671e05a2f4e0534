"""What an expert's gaps mean, and how many objects no top list mentions."""

import numpy as np

from rulemine.data.dataset import Dataset
from rulemine.errors import listing
from rulemine.kinds.studies.panel import CLEAR, Panel, normal_ranks, unsigned
from rulemine.kinds.studies.reading import Experts
from rulemine.notes import Note

_FEWEST_COMPARED = 10  # objects on either side of a comparison of means
_LONGEST_LIST = 0.75  # of the universe; nobody cuts a table off below that
# Lists without an object in common fit any universe, however large. At this ratio they are as good as disjoint.
_LARGEST_UNIVERSE = 20
_MOST_SCORES = 3_000_000  # with the objects that nobody listed; they take some ten seconds and 300 MB


def panel_of(data: Dataset[Experts]) -> tuple[Panel, list[str], list[Note]]:
    """The panel, a sentence for each choice that was made, and warnings."""
    spec, names = data.spec, np.array([column.name for column in data.body.columns])
    signed, ascending = np.isin(names, spec.signed), np.isin(names, spec.ascending)
    scores = np.array(data.body.content) * np.where(ascending, -1, 1)[:, None]
    p_values = np.isin(names, data.body.p_values)
    experts, rows = scores.shape

    universe = spec.universe or likely_universe(scores)
    lists = likely_top_lists(unsigned(scores, signed), universe) | np.isin(names, spec.top_lists)
    lists &= ~np.isin(names, spec.complete)
    if not lists.any() or (spec.universe is None and not lists.all()):
        universe = rows
    size = min(universe, max(rows, _MOST_SCORES // experts))
    scores = np.pad(scores, ((0, 0), (0, size - rows)), constant_values=np.nan)
    panel = Panel(scores, signed, ascending | signed, lists & np.isnan(scores).any(1), p_values)

    notes = []
    if spec.universe and size < spec.universe:
        if lists.any():
            text = f"To save memory, the universe was taken as {size:,} objects. Chance then seems to explain more."
        else:
            text = "data.universe was not used, since no expert seems to give a top list. Name them in `top_lists`."
        notes.append(Note("universe", text))
    return panel, _steps(panel, names, rows, guessed=spec.universe is None), notes


def _steps(panel: Panel, names: np.ndarray, rows: int, *, guessed: bool) -> list[str]:
    steps = []
    if panel.signed.any():
        steps.append(f"Both sides count in {listing(names[panel.signed].tolist())}; experts must agree on the side.")
    if panel.top_list.any():
        lists = listing(names[panel.top_list].tolist())
        steps.append(f"A gap was read as 'not listed', which counts against an object, in {lists}.")
    if (others := np.isnan(panel.scores).any(1) & ~panel.top_list).any():
        steps.append(f"A gap was read as 'not measured', which says nothing, in {listing(names[others].tolist())}.")
    if panel.size > rows:
        source = "as estimated from the overlap of the lists" if guessed else "from data.universe"
        steps.append(f"{panel.size - rows:,} further objects were taken to be on no list, {source}.")
    return steps


def likely_top_lists(scores: np.ndarray, universe: int) -> np.ndarray:
    """For each expert, whether it left objects out for scoring low, rather than for not having measured them.

    The others tell. If they rate its gaps like its average object, those were not measured; if below the lower half of
    its list, they were not listed. Where they cannot tell, an expert that covers under half the universe gives a list.
    """
    ranks, known = normal_ranks(scores), ~np.isnan(scores)
    ordered = known & ranks.any(1, keepdims=True)  # a set has no order to judge by
    total, raters = ranks.sum(0), ordered.sum(0)
    lists = 2 * known.sum(1) < universe
    for expert, own in enumerate(ranks):
        if not own.any():
            lists[expert] = True
            continue
        others = raters - ordered[expert]
        opinion = (total - own) / np.maximum(others, 1)
        gaps, scored = opinion[(others > 0) & ~known[expert]], opinion[(others > 0) & known[expert]]
        # Which way up the experts are is not known yet, so the gaps may lie beyond either half of the list.
        side = 1 if _lead(scored, gaps) >= 0 else -1
        halves = [opinion[(others > 0) & half] for half in (own < 0, own > 0)]
        beyond = min(side * _lead(half, gaps) for half in halves)
        if beyond < -CLEAR:
            lists[expert] = False
        elif side * _lead(scored, gaps) > CLEAR and beyond > 0:
            lists[expert] = known[expert].sum() < _LONGEST_LIST * universe
    return lists


def _lead(first: np.ndarray, second: np.ndarray) -> float:
    """By how many standard errors the first mean exceeds the second."""
    if min(len(first), len(second)) < _FEWEST_COMPARED:
        return 0.0
    error = np.sqrt(first.var() / len(first) + second.var() / len(second))
    return float((first.mean() - second.mean()) / error) if error else 0.0


def likely_universe(scores: np.ndarray) -> int:
    """The number of objects from which unrelated lists of these lengths would reach as many as these lists do.

    This is the estimate of capture and recapture. Without it, lists would seem to avoid each other, since every row
    that one leaves out is in another. Lists that agree overlap more, so the true universe is at least as large.
    """
    known = ~np.isnan(scores)
    lengths, listed = known.sum(1), int(known.any(0).sum())
    if lengths.max() == listed:
        return scores.shape[1]
    sizes = np.unique(np.geomspace(listed, _LARGEST_UNIVERSE * listed, 3000).round())
    reached = sizes * (1 - np.prod(1 - lengths[:, None] / sizes, axis=0))
    return max(scores.shape[1], round(np.interp(listed, reached, sizes)))
