"""A ledger in its reader's terms."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import pandas as pd

from rulemine.kinds.ledgers.picture import ENTITY, LedgerPicture
from rulemine.kinds.ledgers.view import MONEY
from rulemine.report.kinds.ledger_tests import test_words
from rulemine.report.pieces import Block, Column, Figures, Nothing, Part, Table
from rulemine.report.scorers import ScorerBlock, Variation, scorer_blocks
from rulemine.report.wording import LONGEST_NAME, capital, clipped, counted, joined
from rulemine.report.words import Words
from rulemine.rules.predicate import Predicate

_TITLES = {"times_peers": "Times its peers", "times_usual": "Times its usual"}
_SUMMED = ["rows", "listed_rows", "listed_money"]


class LedgerWords(Words):
    best = "most unusual"
    shows_shares = False
    ranking_beats_chance = True
    shows_reasons = True
    picture: LedgerPicture

    @property
    def annotations(self) -> dict[str, str]:
        """None labels a row: a payment goes by its id. `columns` shows them after the ledger's own."""
        return {}

    def found(self, size: int) -> str:
        return f"{'is' if size == 1 else 'are'} on the list for review"

    def nothing(self) -> Nothing:
        return Nothing(
            "nothing beyond chance",
            f"The {self.count(self.summary.objects)} fail the audit tests no more than chance explains.",
            "The ranking still orders them, but a ledger without any scheme would have such a top too.",
        )

    def compared(self) -> str:
        picture, facts = self.picture, [f"{self.count(self.summary.objects)} worth {self._sums(listed=False)}"]
        if picture.entity_count:
            facts.append(f"for {self._entities(picture.entity_count)}")
        if picture.period:
            facts.append("dated {} to {}".format(*picture.period))
        return f"{', '.join(facts)}, put through {counted(len(picture.tests), 'audit test')}."

    def chance(self) -> str:
        return "what a ledger with the same customs and no scheme would show by accident"

    def highlights(self) -> list[str]:
        if not self.rule:
            return []
        picture, total = self.picture, self._sums(listed=True)
        spread = f" over {self._entities(picture.listed_entities)}" if picture.entity_count else ""
        beyond = ["The ledger fails the audit tests more than chance explains."] if self.details.stands_out else []
        return [*beyond, f"The list comes to {total}{spread}: money to check, not money lost."]

    def limits(self) -> list[str]:
        sentences = [
            "A scheme that looks like the ledger’s own customs, or that fails none of the tests, stays unseen."
        ]
        if self.picture.skipped:
            sentences.append(f"Not tested, for lack of a column or a limit: {self._skipped}.")
        return sentences

    def advice(self) -> list[str]:
        keys = sorted({f"ledger.{key}" for lacking in self.picture.skipped.values() for key in lacking})
        tips = [f"Further tests run with {joined(keys)}."] if keys else []
        if self.rule and self.summary.targets.max_size is None:
            tips.append("Set rule.max_size to the number that you can review.")
        return tips or ["Name a category as ledger.peers, or give a longer period, so that like is compared with like."]

    @cached_property
    def blocks(self) -> list[ScorerBlock]:
        """The tests go by their titles, also where one is said to bear another out."""
        titles = {test.name: test.title for test in self.picture.tests} | {MONEY: "Money at stake"}

        def titled(member: Variation) -> Variation:
            reason = re.sub(r"'(\w+)'", lambda name: f"“{titles.get(name[1], name[1])}”", member.reason)
            plain = {"silent": f"No {self.one} fails it", "against": "The others do not bear it out"}
            return replace(member, reason=plain.get(member.code, reason) if member.facts.block in titles else reason)

        return [
            replace(block, members=list(map(titled, block.members)), label=titles.get(block.name, ""))
            for block in scorer_blocks(self.result)
        ]

    def weighing(self) -> str:
        return (
            f"An audit test fires on the {self.many} that fail it, and keeps its weight whether or not others bear it "
            "out. It gives one point for each factor of ten by which the case is rare in this ledger, and up to two "
            "more where chance makes it rarer still. An entity’s own customs, such as a rent, give none. Of related "
            "tests only the strongest counts, and a lone hint, such as a round amount, counts a third."
        )

    def scorer_notes(self) -> dict[str, str]:
        unit = f" {self.picture.currency}".rstrip()
        return {
            test.name: f"The main test of {test.listed_rows:,} on the list, worth {_money(test.listed_money)}{unit}."
            for test in self.picture.tests
            if test.listed_rows
        }

    def test(self, predicate: Predicate) -> str:
        return test_words(predicate, self.picture.roles, self.one, self.many) or super().test(predicate)

    def companion(self) -> Column:
        source = f"column:{self.picture.amount}"
        return Column(self.picture.amount, self.result.ranking[source], "money", source)

    def top_columns(self, rows: pd.DataFrame) -> list[Column]:
        return self._raw(rows, ("entity", "date", "document", "currency"))

    def columns(self, rows: pd.DataFrame) -> list[Column]:
        columns = self._raw(rows, ("entity", "date", "document", "peers", "currency"))
        if self.own_column(ENTITY) is not None:
            meaning = "is the name under which its rows were taken together."
            columns.append(Column(self._entity_filter, rows[ENTITY], "text", meaning=meaning, choice=True, minor=True))
        main = rows["main_test"].map({test.name: test.title for test in self.picture.tests}).fillna("")
        columns.append(Column("Main test", main, "text", meaning="is the test that gives it most points.", choice=True))
        if self.picture.period:
            columns.append(Column("Month", rows["month"], "text", choice=True, minor=True))
        for test in self.picture.tests:
            if (source := f"column:{test.column}") in rows:
                text = source in self.details.text_columns
                title = _TITLES.get(test.column, capital(test.column.replace("_", " ")))
                columns.append(Column(title, rows[source], "text" if text else "number", source))
        shown = {column.title for column in columns}
        notes = {name: source for name, source in super().annotations.items() if name not in shown}
        return [*columns, *(Column(name, rows[source], "text") for name, source in notes.items())]

    def figures(self, names: list[str]) -> Figures:
        from rulemine.report.figures import money

        tests = self.picture.tests
        if self.rule:
            sizes = [(test.title, test.listed_money) for test in tests if test.listed_rows]
            caption = f"Each {self.one} counts once, for the test that gives it most points.{self._only_main}"
            first = money.bars(sizes or [("No test", 0)], "Money on the list", "Money on the list, by test", caption)
        else:
            failing = [(test.title, float(test.rows)) for test in tests]
            caption = f"Every ledger has {self.many} that fail a test."
            first = money.bars(
                failing, capital(self.many), f"{capital(self.many)} that fail each test", caption, listed=False
            )
        return Figures(first, [], None)

    def about_data(self) -> list[Block]:
        roles = joined([f"“{name}” as the {role}" for role, name in self.picture.roles.items()])
        limits = joined([_money(limit) for limit in self.picture.limits])
        return [f"The tests read {roles}." + f" Approval limits: {limits}." * bool(limits)]

    def parts(self) -> list[Part]:
        from rulemine.report.figures import money

        blocks: list[Block] = [*self._by_entity()] if self.picture.entities else []
        if self.rule and self.picture.months:
            blocks.append(money.by_month(self.picture.months, self._only_main))
        return [Part("money", "Where the money is", blocks)] if blocks else []

    def _by_entity(self) -> tuple[str, Table]:
        """Those with most money on the list, and the totals of each currency."""
        picture, shown = self.picture, len({entity.name for entity in self.picture.entities})
        rows = pd.DataFrame([entity.model_dump() for entity in picture.entities])
        totals = pd.DataFrame([share.model_dump() for share in picture.currencies or [picture.whole]])
        totals = totals.set_index(pd.Index(totals["name"], name="currency"))[_SUMMED]
        others = (totals - rows.groupby("currency")[_SUMMED].sum().reindex(totals.index, fill_value=0)).round(2)
        sums = pd.concat([others[others["rows"] > 0].assign(name="Others"), totals.assign(name="Total")])
        table = pd.concat([rows, sums.reset_index().assign(reason=" ")], ignore_index=True)
        columns = [
            Column(self._entity, table["name"], "text", selects=clipped(self._entity_filter, LONGEST_NAME)),
            *[Column("Currency", table["currency"], "text")] * bool(picture.currencies),
            Column(f"All {self.many}", table["rows"]),
            Column("On the list", table["listed_rows"]),
            Column("Money on the list", table["listed_money"], "money"),
            Column(f"Its best-ranked {self.one}", table["reason"].str.replace("; .*", ".", regex=True), "text"),
        ]
        some = f"The {shown:,} with most money on the list. " * (shown < picture.listed_entities)
        lead = (
            f"{some}entities.csv has all {self._entities(picture.entity_count)}. Of two duplicates on one day, the "
            "money of only one counts."
        )
        return lead, Table(columns, totals=len(sums))

    @property
    def _entity_filter(self) -> str:
        """The title of the column that has each row's entity."""
        return self._entity if self.own_column(ENTITY) is None else f"{self._entity} as tested"

    def _sums(self, *, listed: bool) -> str:
        """Money is summed within each currency."""
        sums = [
            (s.listed_money if listed else s.money, s.name) for s in self.picture.currencies or [self.picture.whole]
        ]
        return joined([f"{_money(amount)} {name}".strip() for amount, name in sums if amount] or ["0"])

    @property
    def _only_main(self) -> str:
        main = self.picture.currency or "no stated currency"
        return f" Only money in {main} is counted." if len(self.picture.currencies) > 1 else ""

    @property
    def _entity(self) -> str:
        return self.picture.roles.get("entity", "entity")

    def _entities(self, count: int) -> str:
        return f"{counted(count, 'entity', 'entities')} ({self._entity})"

    @property
    def _skipped(self) -> str:
        return joined([title.lower() for title in self.picture.skipped], most=4)

    def _raw(self, rows: pd.DataFrame, roles: Sequence[str]) -> list[Column]:
        """The ledger's own columns."""
        columns = []
        for role in roles:
            for name in self.picture.shown.get(role, []):
                source = f"annotation:{name}" if f"annotation:{name}" in rows else name
                columns.append(Column(name, rows[source], "text", choice=role in ("entity", "peers")))
        amount = f"column:{self.picture.amount}"
        return [*columns, Column(self.picture.amount, rows[amount], "money", amount)]


def _money(amount: float) -> str:
    return f"{amount:,.0f}" if amount >= 100 else f"{amount:,.2f}"
