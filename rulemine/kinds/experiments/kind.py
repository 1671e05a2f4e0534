"""Kind `conditions`."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from rulemine.data.dataset import Dataset
from rulemine.io.stored import Content
from rulemine.kinds.contract import Listing, Portrait, Setup, with_defaults
from rulemine.kinds.experiments import columns, families
from rulemine.kinds.experiments.checks import sample_warnings
from rulemine.kinds.experiments.families.pattern import pattern_lines
from rulemine.kinds.experiments.measurements import Measurements
from rulemine.kinds.experiments.null import permutation_null
from rulemine.kinds.experiments.picture import ConditionsPicture
from rulemine.kinds.experiments.portrait import picture
from rulemine.kinds.experiments.prepare import prepare
from rulemine.kinds.experiments.reading import read_experiment
from rulemine.kinds.experiments.reasons import Account
from rulemine.kinds.experiments.recipe import ConditionsRecipe
from rulemine.kinds.experiments.residuals import resampled
from rulemine.kinds.experiments.unlisted import one_sided, small_changes
from rulemine.kinds.experiments.view import ConditionsView
from rulemine.rules.describe import Shape
from rulemine.spec.model import Spec


class Conditions:
    picture = ConditionsPicture

    def read(self, spec: Spec, folder: Path, frame: pd.DataFrame | None) -> Dataset[Measurements]:
        return read_experiment(spec, folder, frame)

    def set_up(self, spec: Spec, data: Dataset[Measurements], folder: Path) -> Setup:
        keys = data.body.sheet.keys
        if spec.data.conditions is not None:  # without a sheet there are no columns to name
            keys = spec.design.model_copy(update={"min_change": keys.min_change})
        spec = with_defaults(spec.model_copy(update={"design": keys}), nulls=["permutation"], predicates="scorers")
        preparation, steps = prepare(data.body, spec.prepare)
        view = preparation.view(data.body)
        null = permutation_null(view, spec.null.samples, spec.seed, widen=bool(spec.null.widen))
        least = {families.MeanDiff.name: view.design.least_change} if view.design.least_change else {}
        several = len(view.design.comparisons) > 1
        return Setup(
            spec=spec,
            recipe=ConditionsRecipe(data.spec, data.body.take(np.arange(0)), preparation),
            view=view,
            null=null,
            shape=Shape(thrifty=False, least=least, patterns=partial(pattern_lines, view) if several else None),
            resample=partial(resampled, view, spec.seed),
            default_pool=families.default_pool(),
            steps=steps,
            notes=sample_warnings(view),
        )

    def portray(self, data: Dataset[Measurements], setup: Setup, listing: Listing) -> Portrait:
        view = setup.view
        assert isinstance(view, ConditionsView)
        assert isinstance(setup.recipe, ConditionsRecipe)
        account = Account(data.body, view, listing, setup.recipe.preparation.least_total)
        return Portrait(
            picture(data, view, listing),
            measured=columns.measured(data.body, view),
            appended=columns.appended(data.body, view, listing.ranking.places),
            last=columns.by_contrast(view, listing.listed),
            reasons=account.reasons,
            explained=np.flatnonzero(account.unscored),
            notes=[*small_changes(view, int(listing.listed.sum())), *one_sided(listing)],
        )

    def recipe(self, stored: Content) -> ConditionsRecipe:
        return ConditionsRecipe.from_stored(stored)
