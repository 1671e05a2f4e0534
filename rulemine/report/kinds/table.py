"""A table in its reader's terms."""

import pandas as pd

from rulemine.kinds.table_picture import LevelProfile, TablePicture
from rulemine.report.pieces import Block, Column, Figures, Table
from rulemine.report.wording import capital, counted
from rulemine.report.words import Words

INVISIBLE = "A group that is no more frequent than chance predicts stays invisible to this method."
_ORDINARY_LINK = (
    "An ordinary link between columns, such as two dates that usually match, can also make a line. If one looks "
    "obvious to you, tell the analyst."
)
_TOP_COLUMNS = 6  # fit across page 1; an annotation takes the place of one
_PROFILES = 5  # each costs time, so a rule of over three lines, which has more plots of its own, gets two fewer
_GAPPY_COLUMNS = 5  # are named in one line of text


class TableWords(Words):
    best = "most unusual"
    shows_shares = False
    picture: TablePicture

    def found(self, size: int) -> str:
        return f"{'is' if size == 1 else 'are'} more unusual than chance explains"

    def compared(self) -> str:
        objects, columns = self.count(self.summary.objects), counted(sum(self.picture.types.values()), "column")
        if self.hunches and len(self.hunches) == len(self.blocks):
            return f"{objects}, ranked by {counted(len(self.hunches), 'hunch', 'hunches')}."
        order = "how like the confirmed ones" if self._learnt else "how unusual"
        return f"{objects}, compared with each other on {columns} and ranked by {order} they are."

    @property
    def _learnt(self) -> bool:
        return self.details.review is not None and self.details.review.learnt in ("rule", "ranking")

    def limits(self) -> list[str]:
        if not self.rule:
            return [f"This does not prove that there is nothing to find. {INVISIBLE}"]
        sentences = [INVISIBLE]
        if any(len(term) > 1 for term in self.terms):
            sentences.append(_ORDINARY_LINK)
        return sentences

    def advice(self) -> list[str]:
        if self.rule and not self.of_ranking:
            return []
        if self.rule and self._learnt:
            return ["To measure the list, review a sample of it: rulemine review --random."]
        declare = "Declare which values of each column are suspect, and leave out columns that cannot matter."
        hunches = 'Write down what you are looking for as hunches: scorers with family = "expression".'
        return [hunches] if self.result.spec.data.suspect else [declare, hunches]

    def top_columns(self, rows: pd.DataFrame) -> list[Column]:
        room = _TOP_COLUMNS - 1 if self.annotations else _TOP_COLUMNS
        return [
            Column(
                profile.name,
                pd.Series(profile.top[: len(rows)], dtype=object),
                "text" if isinstance(profile, LevelProfile) else "number",
                source=f"column:{profile.name}",
            )
            for profile in self.picture.columns[:room]
        ]

    def columns(self, rows: pd.DataFrame) -> list[Column]:
        return [
            Column(
                source.removeprefix("column:"),
                rows[source],
                "text" if source in self.details.text_columns else "number",
                source=source,
            )
            for source in rows.columns
            if source.startswith("column:")
        ]

    def figures(self, names: list[str]) -> Figures:
        from rulemine.report.figures import columns

        shown = self.picture.columns[: _PROFILES if len(self.terms) <= 3 else _PROFILES - 2]
        first, *others = [columns.profile(self, self.picture, column) for column in shown]
        return Figures(first, others, columns.row_map(self))

    def about_data(self) -> list[Block]:
        types = pd.Series(self.picture.types)
        table = Table(
            [Column("Kind of column", pd.Series(map(capital, types.index)), "text"), Column("Columns", types)]
        )
        if not self.picture.gaps:
            return [table, "No cell is empty."]
        most = ", ".join(f"{name} ({count:,})" for name, count in self.picture.most_gaps[:_GAPPY_COLUMNS])
        return [table, f"Empty: {counted(self.picture.gaps, 'cell')}, most in {most}."]
