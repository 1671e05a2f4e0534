import re

import pytest

from rulemine.report.kinds.lookup import words_for
from rulemine.report.terminal import summary_text
from rulemine.report.wording import clipped, fold, number, percent
from rulemine.rules.predicate import Predicate
from tests.planted import KINDS, noise, result_of


@pytest.mark.parametrize("name", KINDS)
def test_the_summary_gives_the_verdict_the_count_and_the_rule(name):
    result = result_of(name)
    verdict, headline, rule, figures = summary_text(result._record).splitlines()[:4]
    assert verdict.startswith(f"Verdict: {result.verdict} (")
    assert headline.startswith(f"{result.ranking['in_rule'].sum()} of {len(result.ranking)} ")
    assert rule == f"Rule: {result.rule}"
    shown = float(re.search(r"precision (?:over )?([\d.]+)%", figures)[1]) / 100
    assert shown == pytest.approx(result.summary["rule"]["precision"]["estimate"], abs=0.011)


def test_without_a_rule_the_summary_warns_off_the_ranking():
    text = summary_text(noise().mine()._record)
    assert text.startswith("Verdict: no_signal")
    assert "Do not act on the ranking" in text


def test_the_stated_fold_changes_hold_for_the_ranking():
    result = result_of("genes")
    changes = result.ranking["log2_change"][result.ranking["terms"].str.split(";").str[0] == "1"]
    text = words_for(result._record).remark(0)
    least, half = map(float, re.findall(r"([\d.]+)-fold", text))
    assert text.startswith(f"Higher in b: {(changes > 0).sum()}. Lower in b: {(changes < 0).sum()}.")
    assert least <= 2 ** changes.abs().min() < least + 0.1
    assert (2 ** changes.abs() >= half).mean() >= 0.5


@pytest.mark.parametrize(
    ("name", "predicate", "sentence"),
    [
        ("claims", Predicate("column:age", "<=", 30.5), "age is at most 30.5"),
        ("claims", Predicate("column:age", "missing"), "age is not recorded"),
        ("claims", Predicate("column:size", "in", ("M", "L")), "size is “M” or “L”"),
        (
            "genes",
            Predicate("column:log2_change", "<=", -1),
            "the log2 change from a to b is at most -1 (a fall of at least 2-fold)",
        ),
    ],
)
def test_a_predicate_reads_as_a_sentence(name, predicate, sentence):
    assert words_for(result_of(name)._record).test(predicate) == sentence


def test_rounding_never_overstates():
    assert [percent(share) for share in (0, 0.001, 0.5, 0.996, 1)] == ["0%", "<1%", "50%", ">99%", "100%"]
    assert [fold(log2) for log2 in (0.001, 0.999, 1, 500)] == ["", "1.9-fold", "2-fold", ""]
    assert [number(value) for value in (1994.0, 123456.7, 0.000012346, None)] == ["1994", "123,457", "1.235e-05", "–"]


def test_a_clipped_name_keeps_its_end():
    assert clipped("sample_from_the_liver_07", 12) == "sample_f…_07"
    assert clipped("a long description of it", 12) == "a long desc…"
