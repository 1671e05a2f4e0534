from functools import cache

import numpy as np
import pytest

from rulemine import RulemineError
from rulemine.kinds.registry import family_named
from rulemine.limits import MAX_SCORERS
from rulemine.pipeline import read_job
from rulemine.scorers.expand import expand, resolved_blocks
from rulemine.scorers.scorer import score_all
from rulemine.spec.model import ScorerSpec
from tests import planted


@cache
def prepared(name):
    case = planted.CASES[name]()
    return read_job(case.spec, case.frame).setup


def pool(*blocks, case="genes", seed=0):
    setup, kind = prepared(case), "conditions" if case == "genes" else "table"
    return expand([ScorerSpec(**block) for block in blocks], setup.default_pool, kind, setup.view, seed, family_named)


def names(*blocks, **options):
    return [scorer.name for scorer in pool(*blocks, **options)]


def scored(*blocks):
    view = prepared("genes").view
    return score_all([scorer.fitted(view, 0) for scorer in pool(*blocks)], view)


def test_the_pool_is_the_product_of_the_lists():
    block = {"family": "relief", "distance": [0, 1, 2, 3, 4, 5], "neighbors": [1, 3, 5], "opposite": True}
    found = names(block | {"features": ["all", {"random": 0.5, "count": 2}, {"columns": ["a_*", "b_0*"]}]})
    assert len(found) == len(set(found)) == 6 * 3 * 4 * 2
    assert {
        "relief(distance=2, neighbors=3)",
        "relief(distance=0, neighbors=1, features=random 0.5 #2, opposite=true)",
        "relief(distance=5, neighbors=5, features=a_*+b_0*)",
    } <= set(found)


def test_a_name_depends_on_nothing_but_the_scorer():
    assert names({"family": "sam"}) == names({"family": "sam", "direction": "both", "fudge": [50]}) == ["sam"]
    assert names({"family": "sam", "fudge": [5, 50]}, {"family": "sam", "fudge": 5}) == ["sam(fudge=5)", "sam"]


def test_an_opposite_is_the_negation_and_keeps_the_gaps():
    given, opposite = scored({"family": "welch", "opposite": True})
    assert np.isnan(given).any()
    np.testing.assert_array_equal(opposite, -given)


def test_named_features_are_all_that_a_scorer_sees():
    view = prepared("genes").view
    [scores] = scored({"family": "mean_diff", "direction": "up", "features": {"columns": ["a_01", "a_03", "b_0[89]"]}})
    a1, a3, b8, b9 = (view.values[view.names.index(name)] for name in ("a_01", "a_03", "b_08", "b_09"))
    np.testing.assert_allclose(scores, (b8 + b9 - a1 - a3) / 2, atol=1e-5)


def test_random_features_take_their_share_of_each_condition_and_follow_the_seed():
    block = {"family": "anova", "features": {"random": 0.6, "count": 4}}
    subsets = [scorer.features for scorer in pool(block)]
    assert all(np.bincount(prepared("genes").view.labels[list(s)]).tolist() == [3, 3] for s in subsets)
    assert len(set(subsets)) > 1
    assert subsets == [scorer.features for scorer in pool(block)] != [s.features for s in pool(block, seed=1)]


@pytest.mark.parametrize(
    "block",
    [
        {"family": "mean_diff", "direction": ["up", "down", "both"]},
        {"family": "anova", "features": ["all", {"random": 0.6, "count": 2}], "opposite": True},
        {"family": "random", "draw": [1, 2]},
    ],
)
def test_each_variation_changes_the_scores(block):
    scores = scored(block)
    assert len({row.tobytes() for row in scores}) == len(scores) > 1


@pytest.mark.parametrize("case", ["genes", "claims"])
def test_the_default_pool_runs_alone_or_beside_your_own(case):
    default = names(case=case)
    assert len(default) > 3
    assert names({"family": "random"}, {"family": "default"}, case=case) == ["random", *default]


@pytest.mark.parametrize("case", ["genes", "claims"])
def test_resolved_blocks_expand_to_the_same_pool(case):
    blocks = [{"family": "default"}, {"family": "statistic", "features": {"random": 0.5}, "opposite": True}]
    resolved = resolved_blocks([ScorerSpec(**block) for block in blocks], prepared(case).default_pool, family_named)
    assert "default" not in {block.family for block in resolved}
    assert names(*(block.model_dump() for block in resolved), case=case) == names(*blocks, case=case)


@pytest.mark.parametrize(
    ("block", "message"),
    [
        ({"family": "releif"}, "no family 'releif'. Did you mean 'relief'"),
        ({"family": "knn"}, "for kind table, not conditions"),
        ({"family": "default", "opposite": True}, "takes only 'weight', but has 'opposite'"),
        ({"family": "relief", "neighbours": 3}, "no option 'neighbours'.*Did you mean 'neighbors'"),
        ({"family": "relief", "distance": 6}, "'distance' must be one of 0, 1, 2, 3, 4, 5, not 6"),
        ({"family": "relief", "distance": True}, "'distance' must be one of"),
        ({"family": "relief", "neighbors": [3, 2.5]}, "'neighbors' must be a whole number from 1 to 200, not 2.5"),
        ({"family": "relief", "neighbors": []}, "'neighbors' is an empty list"),
        ({"family": "random", "draw": 0}, "'draw' must be a whole number from 1 to 1,000,000"),
        ({"family": "anova", "opposite": "yes"}, "'opposite' must be true or false"),
        ({"family": "anova", "features": "a_01"}, "'features' takes"),
        ({"family": "anova", "features": {"random": 2}}, "'features.random' must be"),
        ({"family": "anova", "features": {"random": [0.3, 0.5]}}, "'features.random'.* one number each"),
        ({"family": "anova", "features": {"random": 0.5, "count": 10**9}}, "'features.count' must be .* to 5,000"),
        ({"family": "anova", "features": {"columns": ["c_*"]}}, "'c_\\*' in 'features' matches no column"),
        ({"family": "anova", "features": {"columns": ["b_*"]}}, "need samples of 'a'"),
    ],
)
def test_a_fault_names_its_block_and_key(block, message):
    with pytest.raises(RulemineError, match=rf"^scorers\[2\]: .*{message}"):
        pool({"family": "anova"}, block)


def test_the_limit_counts_all_blocks_together():
    full = {"family": "random", "draw": list(range(1, MAX_SCORERS + 1))}
    assert len(pool(full)) == MAX_SCORERS
    with pytest.raises(RulemineError, match="the limit is 5,000"):
        pool(full, {"family": "anova"})
