"""Kind `conditions`."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from rulemine.data.dataset import Dataset
from rulemine.engines.contract import Outcome
from rulemine.engines.tails.engine import Tails
from rulemine.io.stored import Content
from rulemine.kinds.conditions import families, portrait
from rulemine.kinds.conditions.design import design_warnings, resampled
from rulemine.kinds.conditions.measurements import Measurements
from rulemine.kinds.conditions.permutation import permutation_null
from rulemine.kinds.conditions.picture import ConditionsPicture
from rulemine.kinds.conditions.prepare import prepare
from rulemine.kinds.conditions.reading import read_experiment
from rulemine.kinds.conditions.recipe import ConditionsRecipe
from rulemine.kinds.conditions.view import ConditionsView
from rulemine.kinds.contract import Listing, Portrait, Setup, with_defaults
from rulemine.notes import Note
from rulemine.spec.model import Spec


class Conditions:
    picture = ConditionsPicture

    def read(self, spec: Spec, folder: Path, frame: pd.DataFrame | None) -> Dataset[Measurements]:
        return read_experiment(spec, folder, frame)

    def set_up(self, spec: Spec, data: Dataset[Measurements], folder: Path) -> Setup:
        spec = with_defaults(spec, nulls=["permutation"], predicates="scorers")
        preparation, steps = prepare(data.body, spec.prepare)
        view = preparation.view(data.body)
        null = permutation_null(view, spec.null.samples, spec.seed, widen=spec.null.widen is not False)
        return Setup(
            spec=spec,
            recipe=ConditionsRecipe(data.spec, data.body.take(np.arange(0)), preparation),
            view=view,
            engine=Tails(null, resample=partial(resampled, view, spec.seed)),
            default_pool=families.default_pool(view),
            steps=steps,
            notes=[Note("samples", text) for text in design_warnings(view)],
        )

    def portray(self, data: Dataset[Measurements], setup: Setup, outcome: Outcome, listing: Listing) -> Portrait:
        view = setup.view
        assert isinstance(view, ConditionsView)
        return Portrait(portrait.picture(data, view, listing), measured=portrait.measured_columns(data.body, view))

    def recipe(self, stored: Content) -> ConditionsRecipe:
        return ConditionsRecipe.from_stored(stored)
