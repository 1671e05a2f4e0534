"""Ready-made scores in their reader's terms."""

from collections.abc import Iterator
from typing import Literal

import pandas as pd

from rulemine.kinds.studies.portrait import ExpertProfile, ScoresPicture
from rulemine.report.kinds.table import INVISIBLE, TableWords
from rulemine.report.pieces import Column, Figures
from rulemine.report.wording import counted, joined
from rulemine.rules.predicate import Predicate

_NAMED = 6  # scores fit in one sentence
_MOST_TRUSTED = 3  # experts are named
_POOLED: dict[str, tuple[str, Literal["number", "share"], str]] = {
    "effect": ("Effect", "number", "is pooled over the studies by a random-effects model."),
    "effect_low": ("Low", "number", "is the lower end of its 95% interval."),
    "effect_high": ("High", "number", "is the upper end."),
    "i_squared": ("I²", "share", "is the share of the studies’ differences that their errors do not explain."),
}


class ScoresWords(TableWords):
    nouns = ("object", "objects")
    best = "best-ranked"
    shows_shares = True
    picture: ScoresPicture

    @property
    def _two_sided(self) -> bool:
        vote = self.picture.panel.vote if self.picture.panel else None
        return self.own_column("signed_score") is not None or bool(vote and vote.sides > 1)

    def found(self, size: int) -> str:
        return f"{'stands' if size == 1 else 'stand'} out in the scores more than chance explains"

    def compared(self) -> str:
        columns = sum(self.picture.types.values())
        text = f"{self.count(self.summary.objects)}, each with {counted(columns, 'ready-made score')}"
        if columns <= _NAMED:
            text += f": {joined([column.name for column in self.picture.columns])}"
        if self.picture.panel and any(expert.signed_p for expert in self.picture.panel.experts):
            text += (
                ". A study’s p-value is shown with its direction: 2 is up with p = 0.01, and -3 is down with p = 0.001"
            )
        return f"{text}."

    def chance(self) -> str:
        if self.picture.panel and self.picture.panel.separate:
            return "what made-up studies give, which agree no more than these do where they find nothing"
        if self.picture.panel and self.summary.null.method == "copula":
            return "what made-up experts give, who see nothing but err together as these do"
        return super().chance()

    def highlights(self) -> list[str]:
        """Page 1's warnings name the experts that were left out or turned round."""
        experts = sorted(self.picture.panel.experts, key=lambda e: -e.weight) if self.picture.panel else []
        if len(experts) < 2 or not (self.rule and self.by_agreement):
            return []
        if not (trusted := [expert.name for expert in experts if expert.standing == "agrees"]):
            return ["No expert is clearly borne out by the others."]
        verb, most = "is" if len(trusted) == 1 else "are", joined(trusted[:_MOST_TRUSTED])
        return [f"Of the {len(experts):,} experts, {len(trusted):,} {verb} borne out by others, most of all {most}."]

    def test(self, predicate: Predicate) -> str:
        """A test that everything on a top list passes asks only for being on it; a signed p-value is spelled out."""
        for expert in self.picture.panel.experts if self.picture.panel else []:
            if predicate.source != f"column:{expert.name}":
                continue
            if expert.top_list and predicate.top == expert.scored:
                return f"{expert.name} lists it"
            if expert.signed_p:
                side = "up" if predicate.op == ">=" else "down"
                return f"{super().test(predicate)} ({side}, p ≤ {10 ** -abs(predicate.value):.2g})"
        return super().test(predicate)

    def brief_test(self, predicate: Predicate) -> str:
        """A vote of studies that all give a direction reads as one."""
        signed = {f"column:{e.name}" for e in (self.picture.panel.experts if self.picture.panel else []) if e.signed_p}
        if not predicate.tests or not all(test.source in signed for test in predicate.tests):
            return super().brief_test(predicate)
        side = "up" if predicate.tests[0].op == ">=" else "down"
        return f"it is {side} in at least {int(predicate.value)} of these {len(predicate.tests)} studies"

    def figures(self, names: list[str]) -> Figures:
        from rulemine.report.figures import experts

        figures = super().figures(names)
        forest = self.picture.forest
        effects = [experts.forest(forest, dict(zip(self.picture.top, names, strict=False)))] if forest else []
        if not self.picture.panel or len(self.picture.panel.experts) < 2:
            return figures._replace(objects=[*effects, *figures.objects])
        # A profile sums a list up by its middle value, which says nothing where the list lies on both sides.
        profiles = [] if self._two_sided else figures.objects
        return figures._replace(first=experts.worth(self.picture.panel), objects=[*effects, *profiles])

    def scorer_notes(self) -> dict[str, str]:
        experts = self.picture.panel.experts if self.picture.panel else []
        return {expert.name: " ".join(self._notes_on(expert)) for expert in experts}

    def _notes_on(self, expert: ExpertProfile) -> Iterator[str]:
        if expert.turned:
            yield "It was upside down, and was turned round."
        if expert.copies:
            yield f"A copy of {joined(expert.copies, most=_MOST_TRUSTED)}; together they count about once."
        if expert.scored < self.summary.objects:
            yield f"It scored {expert.scored:,}" + ("." if expert.shared is None else f" ({expert.shared:,} shared).")
        if expert.lost_without is not None:
            yield f"Lost without it: {self.count(expert.lost_without)}." if expert.votes else "Not in the rule."

    def telling_scorers(self) -> list[str]:
        """`measured` gives a panel's values, and a place from the top would mislead for an object that goes down."""
        return [] if self.picture.panel else super().telling_scorers()

    def columns(self, rows: pd.DataFrame) -> list[Column]:
        added = [
            Column(title, rows[name], form, meaning=meaning)
            for name, (title, form, meaning) in _POOLED.items()
            if self.own_column(name) is not None
        ]
        direction = self._direction(rows)
        first = [] if direction is None else [Column("Direction", direction, "text", choice=True)]
        return [*first, *added, *super().columns(rows)]

    def _direction(self, rows: pd.DataFrame) -> pd.Series | None:
        """A result from before `signed_score` shows it by which of two mirrored lines an object meets."""
        vote = self.picture.panel.vote if self.picture.panel else None
        if self.own_column("signed_score") is not None:
            up, down = rows["signed_score"] > 0, rows["signed_score"] < 0
        elif vote and vote.sides > 1 and {"votes:1", "votes:2"} <= set(rows.columns):
            up, down = (rows[source] >= vote.needed for source in ("votes:1", "votes:2"))
        else:
            return None
        return pd.Series("", rows.index).mask(up & ~down, "up").mask(down & ~up, "down")

    def measured(self, row: pd.Series) -> list[str]:
        lines = []
        for expert in self.picture.panel.experts if self.picture.panel else []:
            value = row[f"column:{expert.name}"]
            said = "no score" if pd.isna(value) else f"{value:.6g}"
            lines.append(f"{expert.name}: {said}" if expert.weight else f"{expert.name}: {said} (left out)")
        if self.own_column("effect") is not None and not pd.isna(row["effect"]):
            spread = "" if pd.isna(row["i_squared"]) else f", I² {row['i_squared']:.0%}"
            ends = f"{row['effect_low']:.3g} to {row['effect_high']:.3g}"
            lines.append(f"Pooled effect: {row['effect']:.3g} (95% interval {ends}){spread}")
        return lines

    def limits(self) -> list[str]:
        if not self.rule:
            return super().limits()
        return [f"Standing out is not proof: a bias that the scores share shows in the same way. {INVISIBLE}"]

    def advice(self) -> list[str]:
        if self.rule and not self.of_ranking:
            return []
        tips = ["Check that every score where lower is better, such as a p-value, is declared as ascending."]
        if self.picture.panel and self.picture.gaps:
            tips.append("If the experts give only their top lists, name them in data.top_lists and set data.universe.")
        if self.picture.panel and self.summary.null.method == "copula" and not self.picture.panel.separate:
            tips.append('If the experts used separate data, set null.method = "shuffle": all agreement then counts.')
        if self.summary.null.method == "supplied":
            tips.append("Add a score from a tool that works differently.")
        else:
            tips.append("Supply null scores: the same tools' results on data with nothing to find.")
        return tips
