"""What every family promises, checked on each of them and on each kind of data that it takes."""

import json
import pickle
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from examples.own_family import WorstReplicate
from rulemine.io.stored import decode, encode
from rulemine.kinds.experiments.view import ConditionsView
from rulemine.kinds.registry import BUILT_IN
from rulemine.pipeline import read_job
from rulemine.scorers.scorer import Scorer, score_all
from tests import planted

CASES = {
    "conditions": planted.genes,
    "table": lambda: planted.claims().changed(data={"suspect": {"torque": "high"}}),
    "scores": planted.scores,
}
# `audit` and `expression` only read off values that were computed with the view, and may compare rows with each other.
FAMILIES = [*(family for name, family in BUILT_IN.items() if name not in ("audit", "expression")), WorstReplicate]


@cache
def data(kind):
    case = CASES[kind]()
    return read_job(case.spec, case.frame).setup.view.take(slice(150))


def variations(family, view):
    """The default settings, and each choice of each option in turn."""
    default = {key: option.default for key, option in family.options.items()}
    changes = [{key: value} for key, option in family.options.items() for value in option.choices]
    changes += [{key: not option.default} for key, option in family.options.items() if type(option.default) is bool]
    found = [settings for change in [{}, *changes] for settings in family(default | change).for_data(view)]
    return [Scorer(family.name, family(s)) for s in {str(settings): settings for settings in found}.values()]


@pytest.fixture(scope="module", params=[(f, k) for f in FAMILIES for k in f.kinds], ids=lambda p: f"{p[0].name}-{p[1]}")
def fitted(request):
    family, kind = request.param
    view = data(kind)
    pool = [scorer.fitted(view, 0) for scorer in variations(family, view)]
    return pool, view, score_all(pool, view)


def test_scores_tell_objects_apart(fitted):
    _, view, scores = fitted
    assert all(len(np.unique(row[np.isfinite(row)])) > 1 for row in scores)
    assert np.isfinite(scores[:, np.isfinite(view.values).all(0)]).all()


def test_row_order_does_not_matter(fitted):
    pool, view, scores = fitted
    order = np.random.default_rng(0).permutation(view.size)
    np.testing.assert_array_equal(score_all(pool, view.take(order)), scores[:, order])


def test_a_row_scores_the_same_alone_in_a_subset_and_in_the_whole(fitted):
    pool, view, scores = fitted
    with_gaps = np.flatnonzero(np.isnan(view.values).any(0))
    for rows in [np.arange(0, view.size, 3), with_gaps, *np.r_[with_gaps[:4], :8][:, None]]:
        np.testing.assert_array_equal(score_all(pool, view.take(rows)), scores[:, rows])


def test_a_scorer_does_not_depend_on_the_others_that_share_its_work(fitted):
    pool, view, scores = fitted
    fresh = view.take(slice(None))
    np.testing.assert_array_equal(score_all([pool[-1].fitted(fresh, 0)], fresh)[0], scores[-1])


def test_gaps_and_constants_give_a_number_or_no_opinion(fitted):
    pool, view, _ = fitted
    values = view.values.copy()
    values[np.random.default_rng(0).random(values.shape) < 0.3] = np.nan
    values[:, :20] = view.values[:, [np.isfinite(view.values).all(0).argmax()]]  # identical rows
    values[:, 20], values[:, 21], values[1:, 22] = np.nan, 1, np.nan
    if not isinstance(view, ConditionsView):
        values[0] = 1
    harsh = replace(view, values=values)
    for scorer in pool:
        scores = scorer.fitted(harsh, 0).score(harsh)
        assert not np.isinf(scores).any()
        assert np.isfinite(scores).any()
        assert len(np.unique(scores[:20])) == 1


def test_the_input_is_left_as_it_was_and_may_be_read_only(fitted):
    pool, view, scores = fitted
    frozen = replace(view, values=view.values.copy())
    frozen.values.flags.writeable = False
    np.testing.assert_array_equal(score_all([scorer.fitted(frozen, 0) for scorer in pool], frozen), scores)


def test_it_completes_the_sentence_the_objects_that(fitted):
    pool, view, _ = fitted
    for scorer in pool:
        words = scorer.describe(view)
        assert words[0].islower()
        assert not words.endswith(".")
        assert "score highest on" not in words  # the fallback for families that say nothing


def test_the_state_survives_json_and_the_way_to_a_worker(fitted):
    pool, view, scores = fitted
    restored = [replace(s, state=decode(json.loads(json.dumps(encode(s.state), allow_nan=False)))) for s in pool]
    np.testing.assert_array_equal(score_all(restored, view.take(slice(None))), scores)
    np.testing.assert_array_equal(score_all(*pickle.loads(pickle.dumps((pool, view)))), scores)
