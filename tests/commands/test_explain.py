import re

import pytest

from rulemine.commands.explain import explain
from rulemine.errors import RulemineError
from tests.planted import CASES, genes, noise, result_of


@pytest.mark.parametrize("name", CASES)
def test_the_lines_said_to_be_met_are_those_of_the_ranking(name):
    result = result_of(name)
    size = result.summary["rule"]["size"]
    for row in result.ranking.iloc[[0, *range(size - 5, size + 5), -1]].itertuples():
        text = explain(result._record, row.id)
        assert text.startswith(f"{row.id} is {'in' if row.in_rule else 'not in'} the rule")
        assert f"Rank {row.rank} of {len(result.ranking)}." in text
        assert ";".join(re.findall(r"Line (\d+): met", text)) == row.terms
        assert len(re.findall(r"^  (?:yes|no ) ", text, re.MULTILINE)) == sum(map(len, result.rule.terms))


def test_measurements_are_in_the_files_units():
    row = genes().frame.set_index("id").loc["o17"]
    text = explain(result_of("genes")._record, "o17")
    assert f"a: mean {row.filter(regex='^a_').mean():.4g}, with a value in 4 of 5 samples" in text
    assert "symbol: G17" in text


def test_a_symbol_stands_for_its_id():
    record = result_of("genes")._record
    assert explain(record, "G17") == explain(record, "g17") == explain(record, "o17")


def test_an_unknown_id_gets_a_suggestion():
    with pytest.raises(RulemineError, match=r"no id 'c100x'.*c100.*left out by `drop`"):
        explain(result_of("claims")._record, "c100x")


def test_without_a_rule_the_rank_is_played_down():
    assert "the run found none, so its rank means little" in explain(noise().mine()._record, "o1")


def test_the_command_explains_from_saved_files(cli, tmp_path):
    result = result_of("claims")
    result.save(tmp_path)
    for id in result.ranking["id"].iloc[[0, -1]]:
        assert cli("explain", tmp_path, id).text == explain(result._record, id) + "\n"
