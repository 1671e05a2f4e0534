"""What the templates see of the method: how the scorers agree, and why the rule has its shape."""

import re
from typing import TypedDict

from rulemine.report.figures import cuts, evidence
from rulemine.report.pieces import Figure
from rulemine.report.wording import counted
from rulemine.report.words import Words
from rulemine.results.details import FindingDetails
from rulemine.results.summary import PlanSummary, RuleSummary

_TIMES = {1: "once", 2: "twice"}


class Shape(TypedDict):
    sentence: str
    measure: str  # what "wrong" means in it
    planned: str
    after_plan: str
    chosen: str
    figure: Figure
    shortened: bool  # whether sympy took tests out of the rule


class Method(TypedDict):
    weighing: str
    notes: dict[str, str]  # by block
    overlap: Figure | None
    ranks: Figure | None
    matrix: Figure | None
    shape: Shape | None


def method(words: Words) -> Method:
    scorers, pairs = words.result.scorers, words.details.overlap.pairs
    kept = scorers[scorers["selected"] == 1].sort_values("weight", ascending=False, kind="stable")["name"].tolist()
    drawable = [pair for pair in pairs if set(pair.names) <= set(kept)]
    heaviest = min(drawable, key=lambda pair: max(map(kept.index, pair.names)), default=None)
    rule, plan, finding = words.rule, words.summary.plan, words.details.finding
    return Method(
        weighing=words.weighing(),
        notes=words.scorer_notes(),
        overlap=evidence.overlap(words, heaviest or pairs[0]) if pairs else None,
        ranks=cuts.rank_plot(words, list(heaviest.names)) if heaviest and not words.hunches else None,
        matrix=evidence.overcorrelation(words) if pairs else None,
        shape=_shape(words, rule, plan, finding) if rule and plan and finding and finding.grid else None,
    )


def _shape(words: Words, rule: RuleSummary, plan: PlanSummary, finding: FindingDetails) -> Shape:
    formula, lengths = words.details.formula, [len(term) for term in words.terms]
    chosen = f"{counted(len(lengths), 'line')} of {'up to ' * (min(lengths) < max(lengths))}"
    chosen += counted(max(lengths), "test")
    planned = f"{counted(plan.terms, 'line')} of {counted(plan.order, 'test')}"
    if votes := [test for term in words.terms for test in term if test.tests]:
        chosen = f"a vote of {votes[0].value:g} among {len(votes[0].tests)} tests"
        planned = f"a vote that needs {counted(plan.order, 'test')}"
    return Shape(
        sentence=_sentence(words, rule, finding, chosen),
        measure=_measure(words),
        planned=planned,
        after_plan=words.after_plan(),
        chosen=chosen,
        figure=evidence.shapes(rule, plan, finding.grid),
        shortened=_tests_in(formula.searched) > _tests_in(formula.simplified),
    )


def _sentence(words: Words, rule: RuleSummary, finding: FindingDetails, chosen: str) -> str:
    """The reviewers' figure is no measure for a lone test, so a reviewed rule is set beside none."""
    alone, wrong = finding.grid[0].measured or finding.grid[0].theory, _in_ten(1 - rule.precision.estimate)
    if not rule.recall:
        return f"By the reviews the rule, with {chosen}, is wrong {wrong}."
    own = f"is wrong {wrong}, and finds {_found(rule.recall.estimate)}"
    if [len(term) for term in words.terms] == [1] and not words.terms[0][0].tests:
        return f"One test is enough here: it {own}."
    return (
        f"One test alone, at its most telling cut, would be wrong {_in_ten(1 - alone.precision)} and find "
        f"{_found(alone.recall)}; the rule, with {chosen}, {own}."
    )


def _measure(words: Words) -> str:
    if words.basis == "labels":
        return "The picture shows the run’s own estimates, which take no account of the reviews."
    if words.of_ranking:
        return "“Wrong” means outside the top of the ranking, and “finds” counts that top: nothing says what is real."
    return f"“Wrong” means explained by chance, and “finds” counts the {words.many} that chance does not explain."


def _in_ten(share: float) -> str:
    """
    >>> [_in_ten(share) for share in (0.62, 0.1, 0.03, 0.001)]
    ['6 times in 10', 'once in 10', '3 times in 100', 'less than once in 100']
    """
    among = 10 if 0.08 <= share < 0.95 else 100
    times = round(among * share)
    return f"{_TIMES.get(times, f'{times} times')} in {among}" if times else "less than once in 100"


def _found(share: float) -> str:
    return "nearly all" if share >= 0.95 else "few" if share <= 0.05 else f"{round(10 * share)} in 10"


def _tests_in(formula: str) -> int:
    return len(re.split(" AND | OR ", formula))
