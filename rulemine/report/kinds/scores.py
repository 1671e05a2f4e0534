"""Ready-made scores in their reader's terms."""

from rulemine.report.kinds.table import INVISIBLE, TableWords
from rulemine.report.wording import counted, joined

_NAMED = 6  # scores fit in one sentence


class ScoresWords(TableWords):
    nouns = ("object", "objects")
    best = "best-ranked"
    shows_shares = True

    def found(self, size: int) -> str:
        return f"{'stands' if size == 1 else 'stand'} out in the scores more than chance explains"

    def compared(self) -> str:
        columns = sum(self.picture.types.values())
        text = f"{self.count(self.summary.objects)}, each with {counted(columns, 'ready-made score')}"
        if columns <= _NAMED:
            text += f": {joined([column.name for column in self.picture.columns])}"
        return f"{text}."

    def limits(self) -> list[str]:
        if not self.rule:
            return super().limits()
        return [f"Standing out is not proof: a bias that the scores share shows in the same way. {INVISIBLE}"]

    def advice(self) -> list[str]:
        if self.rule and not self.of_ranking:
            return []
        tips = ["Check that every score where lower is better, such as a p-value, is declared as ascending."]
        if self.summary.null.method == "supplied":
            tips.append("Add a score from a tool that works differently.")
        else:
            tips.append("Supply null scores: the same tools' results on data with nothing to find.")
        return tips
