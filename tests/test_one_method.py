"""What every kind of data gets from the one method."""

import tomllib
from functools import cache

import numpy as np
import pytest

import rulemine
from benchmarks import simulate
from benchmarks.simulate_ledgers import clean_ledger, with_schemes
from rulemine.spec.design import PrepareSpec
from rulemine.spec.model import NullSpec, RuleSpec, SelectionSpec
from tests import ledgers, planted
from tests.planted import Case, members


def experiment():
    case = planted.genes()
    case.frame.iloc[:, 1:11] = case.frame.iloc[:, 1:11].where(lambda values: values > 5)  # below detection
    case.frame.iloc[:-1, 1] += 1  # a sample to be centred
    return case


def table():
    frame = simulate.noise_table(5, 600, 6).frame
    frame["x05"] = np.sin(4 * frame["x04"]) + frame["x00"] ** 2  # which no copula fits
    return Case(frame, {"data": {"kind": "table", "id": "id"}, "null": {"samples": 20}})


def ledger():
    frame = with_schemes(clean_ledger(1_500, 0), 12, 0).drop(columns="scheme")
    return Case(frame, ledgers.spec_of(null={"samples": 20}))


CASES = {"experiment": experiment, "table": table, "studies": planted.scores, "ledger": ledger}
OTHER_VALUES = {
    "null": {"samples": 30, "widen": True, "method": "shuffle", "path": "absent.csv"},
    "selection": {"method": "paper", "min_overcorrelation": 0.9, "sum_overcorrelation": 9.0, "weight_scale": 0.5},
    "prepare": dict.fromkeys(PrepareSpec.model_fields, False),
    "rule": {
        "precision": 0.995,
        "recall": 1.0,
        "max_order": 1,
        "max_terms": 1,
        "max_predicates": 1,
        "max_size": 15,
        "max_per_entity": 1,
        "predicates": "scorers",
        "resamples": 7,
    },
}
each_kind = pytest.mark.parametrize("kind", CASES)


@cache
def result_of(kind):
    return CASES[kind]().mine()


def overlap(first, second):
    first, second = members(first.ranking), members(second.ranking)
    return len(first & second) / len(first | second)


def same(first, second):
    tables = [(r.ranking, r.scorers, r.worksheet(size=100)) for r in (first, second)]
    return (first.verdict, first.summary["rule"]) == (second.verdict, second.summary["rule"]) and all(
        a.equals(b) for a, b in zip(*tables, strict=True)
    )


@each_kind
def test_the_points_add_up_and_the_method_shows(kind):
    result = result_of(kind)
    assert result.ranking.filter(like="points:").sum(axis=1).to_numpy() == pytest.approx(
        result.ranking["score"], abs=1e-6
    )
    weighted = result.scorers.query("weight > 0")
    assert weighted[["eps_x", "eps_y", "coverage"]].apply(lambda rates: rates.between(0, 1)).all(axis=None)
    assert weighted["on_list"].between(0, result.summary["rule"]["size"]).all()
    assert weighted["overcorrelation"].abs().sum() > 0
    assert result.summary["plan"]["order"] >= 1


@each_kind
def test_the_list_is_the_top_of_the_ranking_and_fills_a_budget(kind):
    listed = result_of(kind).ranking["in_rule"]
    assert listed[:10].all()
    assert listed[: listed.sum() // 2].mean() >= 0.9
    assert 27 <= CASES[kind]().changed(rule={"max_size": 30}).mine().summary["rule"]["size"] <= 30


@each_kind
def test_spelling_out_the_pool_changes_nothing_and_a_control_or_a_seed_next_to_nothing(kind):
    case, result = CASES[kind](), result_of(kind)
    spelled = tomllib.loads(result._record.details.spec)["scorers"]
    assert overlap(result, case.changed(scorers=spelled).mine()) == 1
    assert overlap(result, case.changed(scorers=[{"family": "default"}, {"family": "random"}]).mine()) >= 0.9
    assert overlap(result, case.changed(seed=5).mine()) >= 0.8  # a few of some fifty objects


def test_the_names_of_a_tables_columns_do_not_decide_its_list():
    case = table()
    renamed = case.frame.rename(columns={f"x0{i}": name for i, name in enumerate("zkaqmb")})
    assert overlap(result_of("table"), Case(renamed, case.spec).mine()) == 1


def test_every_key_has_another_value_to_try():
    sections = {"null": NullSpec, "selection": SelectionSpec, "prepare": PrepareSpec, "rule": RuleSpec}
    assert {name: set(keys) for name, keys in OTHER_VALUES.items()} == {
        name: set(section.model_fields) for name, section in sections.items()
    }


@each_kind
@pytest.mark.parametrize(("section", "key"), [(name, key) for name, keys in OTHER_VALUES.items() for key in keys])
def test_a_key_changes_the_result_or_says_that_it_does_not(kind, section, key):
    before, value = result_of(kind), OTHER_VALUES[section][key]
    resolved = getattr(getattr(before._record.spec, section), key)
    value = "columns" if (key, resolved) == ("predicates", "scorers") else value
    try:
        after = CASES[kind]().changed(**{section: {key: value}}).mine()
    except rulemine.RulemineError as refusal:
        assert key in str(refusal) or value in str(refusal)  # noqa: PT017
        return
    lengths = [[p["value"] if "tests" in p else 1 for p in term] for term in before.rule.terms]
    used = {"max_order": max(map(sum, lengths)), "max_terms": len(lengths), "max_predicates": sum(map(len, lengths))}
    already_so = value == resolved or used.get(key) == value
    told = any(f"{section}.{key} has no effect" in warning for warning in after.summary["warnings"])
    assert told or already_so or not same(before, after)
