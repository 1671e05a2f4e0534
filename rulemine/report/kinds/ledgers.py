"""A ledger in its reader's terms."""

from collections.abc import Sequence

import pandas as pd

from rulemine.kinds.ledgers.picture import LedgerPicture, Share
from rulemine.report.kinds.ledger_tests import test_words
from rulemine.report.pieces import Block, Column, Figures, Nothing, Part, Table
from rulemine.report.wording import capital, counted, joined
from rulemine.report.words import Words
from rulemine.rules.predicate import Predicate

_TITLES = {"times_peers": "Times its peers", "times_usual": "Times its usual"}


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

    def method(self) -> list[str]:
        return [
            f"Each audit test is a scorer. It gives a {self.one} one point for each factor of ten by which its case is "
            "rare in this ledger, and up to two more where it is rarer still by chance. Of related tests only the "
            "strongest counts, a lone hint counts a third, and the money at stake adds or takes points. The score is "
            "the sum. A weight below is that scorer’s share of the points at the top.",
            f"Chance: {self.details.null} There is a rule only if the ledger beats it.",
        ]

    def test(self, predicate: Predicate) -> str:
        return test_words(predicate, self.picture.roles, self.one, self.many) or super().test(predicate)

    def companion(self) -> Column:
        source = f"column:{self.picture.amount}"
        return Column(self.picture.amount, self.result.ranking[source], "money", source)

    def top_columns(self, rows: pd.DataFrame) -> list[Column]:
        return self._raw(rows, ("entity", "date", "document", "currency"))

    def columns(self, rows: pd.DataFrame) -> list[Column]:
        columns = self._raw(rows, ("entity", "date", "document", "peers", "currency"))
        main = rows["main_test"].map({test.name: test.title for test in self.picture.tests}).fillna("")
        columns.append(Column("Main test", main, "text", meaning="is the test that gives it most points.", choice=True))
        if self.picture.period:
            columns.append(Column("Month", rows["month"], "text", choice=True))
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
        roles = pd.Series(self.picture.roles)
        table = Table([Column("Part", pd.Series(map(capital, roles.index)), "text"), Column("Column", roles, "text")])
        limits = joined([_money(limit) for limit in self.picture.limits])
        return [table, f"Approval limits: {limits}." if limits else None]

    def parts(self) -> list[Part]:
        from rulemine.report.figures import money

        picture = self.picture
        tests = [
            Column("Test", pd.Series([test.title for test in picture.tests]), "text"),
            Column(f"The {self.many} that …", pd.Series([test.description for test in picture.tests]), "text"),
            *self._shares(picture.tests, "Fail it"),
        ]
        note = (
            "A test counts by how rarely it fails in this ledger, and an entity’s own customs, such as a rent, do not "
            f"count. A {self.one} on the list is shown under the test that gives it most points."
        ) + self._only_main
        blocks: list[Block] = [note, Table(tests)]
        if self.rule and picture.months:
            blocks.append(money.by_month(picture.months, self._only_main))
        if not picture.entities:
            return [Part("tests", "The tests", blocks)]
        sizes = [
            (entity.name, entity.listed_money) for entity in picture.entities if entity.currency == picture.currency
        ]
        caption = f"entities.csv has them all.{self._only_main}"
        if sizes:
            blocks.append(money.bars(sizes, "Money on the list", f"Money on the list, by {self._entity}", caption))
        entities = [
            Column(self._entity, pd.Series([entity.name for entity in picture.entities]), "text"),
            *self._shares(picture.entities, capital(self.many)),
            *[Column("Currency", pd.Series([e.currency for e in picture.entities]), "text")] * bool(picture.currencies),
            Column("Main reason", pd.Series([entity.reason for entity in picture.entities]), "text"),
        ]
        shown = len({entity.name for entity in picture.entities})
        lead = (
            f"The {shown:,} with most money on the list, of {picture.listed_entities:,} that have any. "
            f"The reason is that of each one’s best-ranked {self.one}. entities.csv has them all."
        )
        return [Part("tests", "The tests", blocks), Part("entities", "The entities", [lead, Table(entities)])]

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

    @staticmethod
    def _shares(shares: Sequence[Share], rows: str) -> list[Column]:
        return [
            Column(rows, pd.Series([share.rows for share in shares])),
            Column("On the list", pd.Series([share.listed_rows for share in shares])),
            Column("Money on the list", pd.Series([share.listed_money for share in shares]), "money"),
        ]


def _money(amount: float) -> str:
    return f"{amount:,.0f}" if amount >= 100 else f"{amount:,.2f}"
