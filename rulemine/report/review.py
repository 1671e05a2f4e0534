"""The part on what reviewers found."""

import pandas as pd

from rulemine.report.figures import reviews
from rulemine.report.pieces import Block, Column, Part, Table
from rulemine.report.wording import percent
from rulemine.report.words import Words
from rulemine.results.details import LineReview, ReviewDetails, Tally

_LEARNT = {
    "rule": "changed both the ranking and the rule",
    "ranking": "changed the ranking, but not the rule",
    "weights": "changed how much each way of scoring counts in the ranking",
    "nothing": "changed neither the ranking nor the rule",
}


def review_part(words: Words, review: ReviewDetails) -> Part:
    overall = review.overall
    blocks: list[Block] = [
        f"Reviewers have seen {words.count(overall.reviewed)} and confirmed {overall.confirmed:,}. Only those drawn at "
        "random from the list say how good the whole list is: the others were picked, and may be better or worse."
    ]
    if review.guiding:
        blocks.append(f"The verdicts on {words.count(review.guiding)} that were picked {_LEARNT[review.learnt]}.")
    groups = [("All", overall), ("On the list", review.on_list), ("Drawn at random from the list", review.at_random)]
    groups += [(f"In {sheet.file}", sheet) for sheet in review.rounds if len(review.rounds) > 1]
    blocks.append(Table(_tallies(words.many.capitalize(), groups)))
    if len(review.lines) > 1:
        blocks.append(_by_line(review.lines))
    if len(review.rounds) > 1:
        blocks.append(reviews.rounds(words, review))
    if review.ranks_after and review.ranks_after != review.ranks_before:
        blocks.append(reviews.climb(words, review))
    return Part("review", "Confirmed against reviewed", blocks)


def _tallies(title: str, groups: list[tuple[str, Tally]]) -> list[Column]:
    return [
        Column(title, pd.Series([name for name, _ in groups]), "text"),
        Column("Reviewed", pd.Series([tally.reviewed for _, tally in groups])),
        Column("Confirmed", pd.Series([tally.confirmed for _, tally in groups])),
    ]


def _by_line(lines: list[LineReview]) -> Table:
    columns = _tallies("Line", [(f"Line {place}", line) for place, line in enumerate(lines, 1)])
    if any(line.precision for line in lines):
        shares = [
            f"{percent(own.estimate)} ({percent(own.low)} to {percent(own.high)})" if own else "too few drawn at random"
            for own in (line.precision for line in lines)
        ]
        columns.append(Column("Share that would be confirmed", pd.Series(shares), "text"))
    return Table(columns, "By line of the rule")
