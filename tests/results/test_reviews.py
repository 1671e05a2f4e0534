"""The review loop, from the worksheet to the next run."""

from functools import cache
from types import SimpleNamespace

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import stats

from benchmarks import simulate
from rulemine import Result, RulemineError
from rulemine.pipeline import read_job
from rulemine.review.keys import Key, id_mark
from rulemine.review.matching import Finder
from rulemine.stats.sampling import count_from_sample
from tests import planted
from tests.planted import members

GROUP = 60


@cache
def two_groups():
    """Rows 0 to 59 stand out in `a` and `b`, and are what the reviewer seeks; the next 60 stand out in `c` and `d`."""
    values = np.random.default_rng(1).normal(size=(1000, 5)).round(3)
    values[:GROUP, :2] += 4
    values[GROUP : 2 * GROUP, 2:4] += 4.5
    frame = pd.DataFrame(values, columns=list("abcde")).assign(id=[f"{i:04}" for i in range(1000)], remark="=1+1")
    spec = {"data": {"kind": "table", "id": "id", "annotations": ["remark"]}, "null": {"samples": 20}}
    return planted.Case(frame, spec | {"scorers": [{"family": "knn"}, {"family": "centroid"}]})


@cache
def first_run():
    return two_groups().mine()


def sought(ids):
    return pd.Series(ids).astype(int).to_numpy() < GROUP


def answered(sheet, path, answers=None):
    sheet.assign(positive=np.where(sought(sheet["id"]) if answers is None else answers, "yes", "no")).to_csv(
        path, index=False
    )
    return path


def reviewed(*files, case=None):
    return (case or two_groups()).changed(review={"files": [str(file) for file in files]}).mine()


def test_a_workbook_is_written_filled_in_and_learnt_from(cli, tmp_path):
    spec, out, file = two_groups().write(tmp_path), tmp_path / "out", tmp_path / "out/round1.xlsx"
    first_run().save(out)
    assert "30 to review" in cli("review", out, "--out", file, "--size", 30).text
    book = openpyxl.load_workbook(file)
    page = book.active
    header = [cell.value for cell in page[1]]
    assert header[:5] == ["id", "positive", "note", "reason", "remark"]
    assert set("abcde") < set(header)
    assert page.freeze_panes == "C2"
    assert page.data_validations.dataValidation[0].formula1 == '"yes,no"'
    assert (page["E2"].value, page["E2"].data_type) == ("=1+1", "s")
    assert 8 <= sought([row[0].value for row in page.iter_rows(min_row=2)]).sum() <= 22  # both groups are offered
    for name, answer, *_ in page.iter_rows(min_row=2):
        answer.value = ["Y", "x", "yes"][name.row % 3] if int(name.value) < GROUP else "No"
        name.value = int(name.value)  # as when a spreadsheet drops the zeros
    book.save(file)
    filled = file.read_bytes()

    spec.write_text(spec.read_text() + '[review]\nfiles = ["out/round1.xlsx"]\n')
    assert cli("run", spec, "--out", out, "--format", "html", "--jobs", 1).text
    assert file.read_bytes() == filled
    second = Result.load(out)
    assert second.ranking["label"].count() == 30
    assert sought(second.ranking["id"][:GROUP]).mean() > 0.9
    assert sought(list(members(second.ranking))).mean() > 0.85
    assert sought(list(members(second.ranking))).sum() > 0.7 * GROUP
    assert second.summary["rule"]["basis"] == "ranking"  # the verdicts chose it, so they cannot vouch for it
    assert members(second.rule.apply(two_groups().frame)) == members(second.ranking)
    assert not set(second.worksheet()["id"]) & set(second.ranking["id"][second.ranking["label"].notna()])
    assert "would be overwritten" in cli("review", out, "--out", file).error
    scored = second.score(two_groups().frame).set_index("id").loc[second.ranking["id"]]
    assert stats.spearmanr(scored["score"], second.ranking["score"]).statistic > 0.999


def test_known_positives_alone_teach(tmp_path):
    (tmp_path / "known.csv").write_text("id,positive\n" + "".join(f"{i:04},1\n" for i in range(6)))
    result = reviewed(tmp_path / "known.csv")
    assert sought(result.ranking["id"][:GROUP]).mean() > 0.9 > sought(first_run().ranking["id"][:GROUP]).mean()
    assert sought(list(members(result.ranking))).sum() > 0.9 * GROUP


def test_random_verdicts_measure_the_list_and_change_nothing(tmp_path):
    result = reviewed(answered(first_run().worksheet(size=60, random=True), tmp_path / "random.csv"))
    assert result.ranking[["id", "score", "in_rule"]].equals(first_run().ranking[["id", "score", "in_rule"]])
    rule = result.summary["rule"]
    assert (rule["basis"], rule["recall"], result.summary["format"]) == ("labels", None, 2)
    assert rule["precision"]["low"] <= sought(list(members(result.ranking))).mean() <= rule["precision"]["high"] < 0.75
    by_line = sorted(line.precision.estimate for line in result._record.details.review.lines if line.precision)
    assert by_line[0] < 0.2 < 0.8 < by_line[-1]
    result.save(tmp_path / "out")
    assert Result.load(tmp_path / "out").summary == result.summary


def test_a_random_sample_of_an_earlier_list_does_not_vouch(tmp_path):
    random = answered(first_run().worksheet(size=30, random=True), tmp_path / "random.csv")
    result = reviewed(random, answered(first_run().worksheet(size=20), tmp_path / "top.csv"))
    assert result.summary["rule"]["basis"] != "labels"
    assert any("from another list" in text for text in result.summary["warnings"])


def test_fruitless_rounds_are_called_so(tmp_path):
    sheet = first_run().worksheet(size=40)
    result = reviewed(answered(sheet, tmp_path / "none.csv", np.zeros(40, bool)))
    assert any("unlikely to pay" in text for text in result.summary["warnings"])
    assert result.ranking.set_index("id").loc[sheet["id"], "rank"].median() > 40


def test_known_positives_shift_weight_to_the_scorers_that_see_them(tmp_path):
    made = simulate.genes(5, 0.2, seed=2, objects=300)
    scorers = [{"family": "moderated_t"}, {"family": "mean_diff"}, {"family": "wilcoxon"}]
    spec = {"data": made.data, "scorers": scorers, "null": {"samples": 20}, "rule": {"resamples": 0}}
    case = planted.Case(
        made.frame, spec | {"selection": {"method": "paper", "min_overcorrelation": -1.0, "sum_overcorrelation": -1.0}}
    )
    before = case.mine()
    rest = before.ranking[60:]
    favoured = rest["id"].loc[(rest["scorer:mean_diff"].rank() - rest["scorer:moderated_t"].rank()).nlargest(15).index]
    pd.DataFrame({"id": favoured, "positive": 1}).to_csv(tmp_path / "known.csv", index=False)
    after = reviewed(tmp_path / "known.csv", case=case)
    gain = after.scorers.set_index("name")["weight"] / before.scorers.set_index("name")["weight"]
    assert gain["mean_diff"] > 1 > gain["moderated_t"]
    review = after._record.details.review
    assert np.median(review.ranks_after) < np.median(review.ranks_before)
    first, second = members(before.ranking), members(after.ranking)
    assert len(first & second) >= 0.9 * len(first)


def test_unknown_ids_and_conflicts_are_named(tmp_path):
    (tmp_path / "a.csv").write_text("note;positive;ID\n;Y;a\n;n;b\nlater;;c\n;yes;nobody\n")
    (tmp_path / "b.csv").write_text("id,positive\nb,x\nd,0\n")

    def read(files, ids):
        frame = pd.DataFrame({"id": list(ids), "x": np.arange(len(ids)) / 7})
        return read_job({"data": {"kind": "table"}, "review": {"files": files}}, frame)

    job = read(["a.csv", "b.csv"], "abcdefghij")
    verdicts = job.verdicts
    assert [(job.dataset.ids[v.position], v.positive) for v in verdicts.all] == [("a", True), ("d", False)]
    unknown, conflict = (note.text for note in verdicts.notes)
    assert "'nobody'" in unknown
    assert "'b', in 'a.csv', 'b.csv'" in conflict
    with pytest.raises(RulemineError, match="No verdict can be used"):
        read(["b.csv"], "qrstuvwxyz")


IDS = ["007", "MARCH1", "SEPT2", "1234567890123456789", "=A1", "01", "001", "Abc", "1.50"]


def found(ids, name, key):
    return Finder(SimpleNamespace(ids=np.array(ids, object), identities=ids))._by_id(name, key)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("7", "007"),
        ("1-Mar", "MARCH1"),
        ("2026-09-02", "SEPT2"),
        ("1.23456789012345E+18", "1234567890123456789"),
        ("'=A1", "=A1"),
        ("ABC", "Abc"),
        ("1,5", "1.50"),
        ("1", None),
    ],
)
def test_ids_that_a_spreadsheet_changed_are_found_unless_ambiguous(typed, meant):
    assert found(IDS, typed, None) == (IDS.index(meant) if meant else None)


def test_the_key_settles_what_the_id_cannot():
    assert found(["1", "001"], "1", Key(id_mark("001"))) == 1
    assert found(IDS, "1.23E+18", Key(id_mark(IDS[3]))) == 3
    assert found(IDS, "Abc", Key(id_mark("007"))) == IDS.index("Abc")  # a copied row with a new id


@pytest.mark.parametrize("count", [0, 7, 40, 77, 80])
def test_the_interval_covers_every_true_count(count):
    intervals = [count_from_sample(80, 20, found) for found in range(21)]
    covers = [interval.low <= count <= interval.high for interval in intervals]
    assert stats.hypergeom.pmf(range(21), 80, count, 20) @ covers >= 0.9
    assert max(interval.high - interval.low for interval in intervals) < 0.4 * 80


@pytest.mark.parametrize("name", planted.KINDS)
def test_old_rows_score_as_in_the_run_and_have_their_reasons(name, cli, tmp_path):
    result, case = planted.result_of(name), planted.CASES[name]()
    result.save(tmp_path / "out")
    case.write(tmp_path)
    outcome = cli("apply", tmp_path / "out/rule.json", tmp_path / "data.csv", "--scores", "--out", tmp_path / "new.csv")
    assert outcome.text
    assert not outcome.warnings
    scored = pd.read_csv(tmp_path / "new.csv").set_index("id").loc[result.ranking["id"]]
    assert stats.spearmanr(scored["score"], result.ranking["score"]).statistic > 0.999
    assert np.abs(scored["rank"].to_numpy() - result.ranking["rank"])[:20].max() <= 1
    listed = result.ranking["in_rule"].to_numpy(bool)
    assert result.ranking["reason"].notna().all()
    assert scored["reason"][listed].notna().all()


def test_a_reason_cites_the_rows_own_values():
    ranking = first_run().ranking
    listed, unlisted = ranking[ranking["in_rule"] == 1].iloc[0], ranking[ranking["in_rule"] == 0].iloc[0]
    test = first_run().rule.terms[int(listed["terms"][0]) - 1][0]
    assert f"{test['source'][-1]} is {listed[test['source']]:g} (at least {test['value']:g})" in listed["reason"]
    assert unlisted["reason"].startswith("Not on the list; it misses line")
    assert "(below" in unlisted["reason"]


def test_rows_that_differ_clearly_get_a_warning():
    frame = two_groups().frame
    with pytest.warns(UserWarning, match="differ clearly from the run's data in 'e':"):
        first_run().score(frame.assign(e=frame["e"] + 1))


def test_compare_names_what_changed(cli, tmp_path):
    case = two_groups().changed(rule={"max_size": 40})
    first_run().save(tmp_path / "a")
    second = planted.Case(case.frame[1:], case.spec).mine()
    second.save(tmp_path / "b")
    changes = first_run().compare(second)
    assert set(changes.left) == members(first_run().ranking) - members(second.ranking)
    assert changes.gone_objects == ["0000"]
    text = cli("compare", tmp_path / "a", tmp_path / "b").text
    assert "rule.max_size: none -> 40" in text
    assert "objects: 1,000 -> 999" in text
    assert "Spec: unchanged" in cli("compare", tmp_path / "a", tmp_path / "a").text


def test_evaluate_claims_no_precision_from_positives_alone(cli, tmp_path):
    first_run().save(tmp_path)
    (tmp_path / "truth.csv").write_text("id,positive\n0001,1\n0002,1\n")
    text = cli("evaluate", tmp_path, tmp_path / "truth.csv").text
    assert "average precision  undefined" in text
    assert "line 1" in text


def test_a_run_without_review_has_no_trace_of_it(tmp_path):
    first_run().save(tmp_path)
    assert "label" not in first_run().ranking
