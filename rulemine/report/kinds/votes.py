"""Votes in their reader's terms."""

import pandas as pd

from rulemine.kinds.studies.portrait import ScoresPicture
from rulemine.kinds.studies.votes import AGAINST, FOR, MARGIN
from rulemine.report.kinds.table import TableWords
from rulemine.report.pieces import Block, Column
from rulemine.report.wording import counted, joined
from rulemine.rules.predicate import Predicate

_TALLIES = {FOR: "the number of votes for", MARGIN: "the lead of votes for over votes against"}
_HOW = (
    "Nobody told the analysis which voters are right. One that answers both ways gets more points the better the "
    "others bear it out. One that only ever votes one way cannot be checked so, and is taken to be right three times "
    "in four. An abstention counts for nothing."
)


class VotesWords(TableWords):
    nouns = ("object", "objects")
    best = "best-supported"
    shows_shares = True
    picture: ScoresPicture

    def compared(self) -> str:
        voters = counted(len(self.picture.voters), "voter")
        return f"{self.count(self.summary.objects)} and {voters}. A vote shows as 1 for, -1 against, and 0 for none."

    def chance(self) -> str:
        return "what the votes give after each voter’s are shuffled on their own"

    def quantity(self, predicate: Predicate) -> str:
        return _TALLIES.get(predicate.name) or super().quantity(predicate)

    def test(self, predicate: Predicate) -> str:
        if predicate.source.startswith("column:") and predicate.name not in _TALLIES and predicate.value > 0:
            return f"{self.quantity(predicate)} votes for it"
        return super().test(predicate)

    def telling_scorers(self) -> list[str]:
        return [name for name in super().telling_scorers() if not name.startswith("vote(")]

    def measured(self, row: pd.Series) -> list[str]:
        sides = {
            side: [voter.name for voter in self.picture.voters if row[f"column:{voter.name}"] == value]
            for side, value in (("For", 1), ("Against", -1))
        }
        return [f"{side}: {joined(names) if names else 'nobody'}" for side, names in sides.items()]

    def columns(self, rows: pd.DataFrame) -> list[Column]:
        """A crowd has too many voters for a column each, and the reasons name them."""
        shown = {FOR, AGAINST, *(predicate.name for term in self.terms for predicate in term)}
        return [column for column in super().columns(rows) if column.title in shown]

    def about_data(self) -> list[Block]:
        given = sum(voter.votes_for + voter.votes_against for voter in self.picture.voters)
        return [f"{counted(given, 'vote')} by {counted(len(self.picture.voters), 'voter')}; other cells abstain."]

    def weighing(self) -> str:
        return _HOW if "vote" in set(self.result.scorers["family"]) else super().weighing()

    def scorer_notes(self) -> dict[str, str]:
        return {
            voter.name: " ".join(
                f"{counted(count, 'vote')} {side}, at {points:+.2f} points each."
                for side, count, points in (
                    ("for", voter.votes_for, voter.points_for),
                    ("against", voter.votes_against, voter.points_against),
                )
                if points
            )
            for voter in self.picture.voters
        }

    def limits(self) -> list[str]:
        return ["Votes are opinions: a mistake that the voters share looks like the truth."]

    def advice(self) -> list[str]:
        return ["To measure the list, review a sample of it: rulemine review --random."]
