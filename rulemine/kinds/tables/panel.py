"""The experts' columns as a panel: their directions, the meaning of their gaps, and the objects that nobody listed."""

import numpy as np

from rulemine.data.dataset import Dataset
from rulemine.engines.panel.gaps import likely_top_lists, likely_universe
from rulemine.engines.panel.panel import Panel, by_size
from rulemine.errors import listing
from rulemine.kinds.tables.experts import Experts
from rulemine.notes import Note

_MOST_SCORES = 3_000_000  # with the objects that nobody listed; they take some ten seconds and 300 MB


def panel_of(data: Dataset[Experts]) -> tuple[Panel, list[str], list[Note]]:
    """The panel, a sentence for each choice that was made, and warnings."""
    spec, names = data.spec, np.array([column.name for column in data.body.columns])
    signed, ascending = np.isin(names, spec.signed), np.isin(names, spec.ascending)
    scores = np.array(data.body.content) * np.where(ascending, -1, 1)[:, None]
    experts, rows = scores.shape

    universe = spec.universe or likely_universe(scores)
    lists = likely_top_lists(by_size(scores, signed), universe) | np.isin(names, spec.top_lists)
    lists &= ~np.isin(names, spec.complete)
    if not lists.any() or (spec.universe is None and not lists.all()):
        universe = rows
    size = min(universe, max(rows, _MOST_SCORES // experts))
    scores = np.pad(scores, ((0, 0), (0, size - rows)), constant_values=np.nan)
    unlisted = np.isnan(scores) & lists[:, None]
    for expert, name in enumerate(names):
        if name in data.body.unscored:
            unlisted[expert, :rows] &= ~data.body.unscored[name]
    panel = Panel(scores, signed, ascending | signed, unlisted)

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
