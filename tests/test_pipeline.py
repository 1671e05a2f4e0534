"""Properties of a whole run."""

import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rulemine
from rulemine.commands.explain import explain
from rulemine.kinds.registry import BUILT_IN
from rulemine.report.terminal import summary_text
from tests.planted import CASES, KINDS, Case, contents, members, result_of

EXAMPLES = int(os.environ.get("RULEMINE_EXAMPLES", 40))  # raise it for a longer search


@pytest.mark.parametrize("name", KINDS)
@settings(max_examples=3)
@given(seed=st.integers(0, 1000), jobs=st.integers(1, 3))
def test_row_order_column_order_and_jobs_do_not_matter(name, seed, jobs):
    case, expected = CASES[name](), result_of(name)
    shuffled = case.frame.sample(frac=1, random_state=seed).sample(frac=1, axis=1, random_state=seed)
    result = Case(shuffled, case.spec).mine(jobs)
    pd.testing.assert_frame_equal(result.ranking, expected.ranking, check_exact=True)
    pd.testing.assert_frame_equal(result.scorers, expected.scorers, check_exact=True)
    assert result.summary | {"inputs": None} == expected.summary | {"inputs": None}
    assert result.rule == expected.rule


def test_the_hash_seed_does_not_matter(tmp_path):
    specs = [CASES[name]().write(tmp_path / name) for name in KINDS]
    script = "import rulemine, sys\nfor spec in sys.argv[2:]: rulemine.mine(spec).save(spec + sys.argv[1])"
    for seed in "12":
        subprocess.run(
            [sys.executable, "-c", script, seed, *specs], env=os.environ | {"PYTHONHASHSEED": seed}, check=True
        )
    for spec in specs:
        assert contents(spec.with_suffix(".toml1")) == contents(spec.with_suffix(".toml2"))


def test_the_seed_does_matter():
    assert not CASES["claims"]().changed(seed=1).mine().scorers.equals(result_of("claims").scorers)


def test_mine_leaves_the_frame_and_the_spec_as_they_were():
    case, fresh = CASES["claims"](), CASES["claims"]()
    case.mine()
    assert case.spec == fresh.spec
    pd.testing.assert_frame_equal(case.frame, fresh.frame)


SHAPES = {
    "normal": lambda x: x,
    "counts": lambda x: np.floor(np.exp(x.clip(max=9))),
    "flags": lambda x: (x > 1) * 1.0,
    "tiny": lambda x: x * 1e-200,
    "huge": lambda x: x * 1e200,
    "offset": lambda x: x + 1e9,
    "constant": lambda x: np.full(x.shape, 0.1),
    "one outlier": lambda x: np.where(x == x.max(), 1e30, x),
}


def some_of(**entries):
    return st.fixed_dictionaries({}, optional={key: st.sampled_from(values) for key, values in entries.items()})


def blocks(kind):
    def block(family):
        options = {key: [*(o.choices or o.limits or ()), o.default] for key, o in family.options.items()}
        shared = {"opposite": [True], "features": [{"random": 0.5, "count": 2}]}
        return some_of(**options, **shared).map(lambda chosen: {"family": family.name, **chosen})

    return st.one_of([block(family) for family in BUILT_IN.values() if kind in family.kinds])


@st.composite
def small_jobs(draw, kind):
    rng, rows = np.random.default_rng(draw(st.integers(0, 99))), draw(st.sampled_from([120, 200, 10, 11, 60]))
    groups = (
        draw(st.lists(st.integers(2, 4), min_size=2, max_size=3)) if kind == "conditions" else [draw(st.integers(1, 5))]
    )
    names = [f"{'abc'[group]}_{i}" for group, size in enumerate(groups) for i in range(size)]
    values = rng.normal(size=(rows, len(names)))
    values[: rows // draw(st.sampled_from([6, 10, 2, 60])), -groups[-1] :] += draw(st.sampled_from([8, 20, 0]))
    shapes = st.just("normal") | st.sampled_from(list(SHAPES))
    usual = draw(shapes)
    frame = pd.DataFrame(
        {
            name: SHAPES[draw(st.just(usual) | shapes) if kind != "conditions" else usual](x)
            for name, x in zip(names, values.T, strict=True)
        }
    )
    frame = frame.mask(rng.random(frame.shape) < draw(st.sampled_from([0, 0.02, 0.1, 0.6])))
    if draw(st.sampled_from([False, False, False, True])):
        frame = frame.iloc[rng.integers(0, draw(st.sampled_from([rows, 3])), rows)].reset_index(drop=True)
    data = {"kind": kind, "id": "id"}
    if kind == "conditions":
        data |= {"conditions": {name: [f"{name}_*"] for name in "abc"[: len(groups)]}}
        data |= draw(some_of(values=["counts", "intensity"])) if usual in ("counts", "flags", "offset") else {}
        data |= draw(some_of(blocks=[{str(i): [f"*_{i}"] for i in range(max(groups))}]))
    if kind == "table" and draw(st.booleans()):
        frame["text"] = np.where(values[:, -1] > 2, "x", rng.choice(np.array(["y", "z", None]), rows))
        data |= draw(some_of(levels=[{"text": ["z", "y", "w", "x"]}], suspect=[{"text": ["x"]}, {"a_0": "low"}]))
    sections = {
        "null": some_of(
            samples=[5, 40], widen=[False], method=["shuffle"] if kind != "conditions" else ["permutation"]
        ),
        "selection": some_of(method=["paper"], weight_scale=[0, 5000], min_overcorrelation=[-1, 5]),
        "prepare": some_of(centre=[False], trend=[False], gaps=[False]),
        "rule": some_of(
            precision=[0.01, 0.999],
            recall=[0.01, 1],
            max_order=[1],
            max_terms=[1],
            max_predicates=[1],
            max_size=[1, 5, 1000],
            predicates=["columns", "scorers"],
        ),
    }
    case = Case(
        frame.assign(id=[f"r{i}" for i in range(rows)]),
        {"data": data, "null": {"samples": 20}, "rule": {"resamples": 2}},
    )
    return case.changed(**draw(st.fixed_dictionaries(sections | {"scorers": st.lists(blocks(kind), max_size=3)})))


def verdict_of(case, folder):
    """None for a refusal. A result is checked on the way."""
    try:
        case.mine().save(folder)
    except rulemine.RulemineError:
        return None
    result = rulemine.Result.load(folder)
    assert result.verdict in summary_text(result._record)
    assert explain(result._record, "r0").startswith("r0 is")
    assert sorted(result.ranking["id"]) == sorted(case.frame["id"])
    assert np.isfinite(result.ranking["score"]).all()
    assert (result.rule is None) == (result.verdict == "no_signal") == (not members(result.ranking))
    if result.rule:
        limits, lengths = case.spec["rule"], list(map(len, result.rule.terms))
        assert members(result.rule.apply(case.frame)) == members(result.ranking)
        tied = (result.ranking["score"] == result.ranking["score"][0]).sum()
        assert len(members(result.ranking)) <= max(tied, limits.get("max_size", np.inf))
        assert max(lengths) <= limits.get("max_order", 6)
        assert len(lengths) <= limits.get("max_terms", 8)
        assert sum(lengths) <= limits.get("max_predicates", 12)
    return result.verdict


@pytest.mark.parametrize("kind", ["conditions", "table", "scores"])
def test_any_small_job_gives_a_sound_result_or_our_own_error(tmp_path, kind):
    verdicts = set()

    @settings(max_examples=EXAMPLES)
    @given(small_jobs(kind))
    def check(case):
        verdicts.add(verdict_of(case, tmp_path))

    check()
    assert "no_signal" in verdicts
    assert verdicts & {"targets_met", "best_effort"}
