"""What the templates see of the rule's lines."""

from typing import TypedDict

import numpy as np

from rulemine.report.figures import cuts
from rulemine.report.pieces import Figure
from rulemine.report.words import Words
from rulemine.rules.predicate import Predicate

_PLOTS = 4  # each figure costs time, and the report must stay quick


class Test(TypedDict):
    text: str
    brief: str  # a vote without its tests
    alone: int  # objects pass it
    left: int  # pass it and those before it
    votes: list[tuple[str, int]]  # the tests of a vote, each with how many pass it


class Line(TypedDict):
    size: int
    only: int
    tests: list[Test]
    changes: str
    figure: Figure | None


def lines(words: Words) -> list[Line]:
    ranking, shown = words.result.ranking, []
    for place, (term, counts) in enumerate(zip(words.terms, words.details.terms, strict=True)):
        left = np.logical_and.accumulate([p.holds(ranking[p.source].to_numpy()) for p in term])
        shown.append(
            Line(
                size=counts.size,
                only=counts.only,
                tests=[_test(words, p, int(mask.sum())) for p, mask in zip(term, left, strict=True)],
                changes=f"{words.remark(place)} {_verdicts(words, place)}".strip(),
                figure=cuts.line_plot(words, place, left[-1]) if place < _PLOTS else None,
            )
        )
    return shown


def _verdicts(words: Words, place: int) -> str:
    review = words.details.review
    if not review or not review.lines or not (tally := review.lines[place]).reviewed:
        return ""
    return f"Reviewers confirmed {tally.confirmed:,} of the {tally.reviewed:,} that they have seen."


def _test(words: Words, predicate: Predicate, left: int) -> Test:
    ranking = words.result.ranking
    return Test(
        text=words.test(predicate),
        brief=words.brief_test(predicate),
        alone=predicate.top,
        left=left,
        votes=[(words.test(test), int(test.holds(ranking[test.source].to_numpy()).sum())) for test in predicate.tests],
    )
