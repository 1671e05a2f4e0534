"""The money on the list: by test, by entity and by month."""

import numpy as np
import pandas as pd

from rulemine import errors
from rulemine.data.dataset import Dataset
from rulemine.kinds.contract import Listing, Portrait
from rulemine.kinds.ledgers import groups
from rulemine.kinds.ledgers.book import Book
from rulemine.kinds.ledgers.catalogue import TESTS
from rulemine.kinds.ledgers.checks.reading import date
from rulemine.kinds.ledgers.entries import Entries
from rulemine.kinds.ledgers.names import spellings
from rulemine.kinds.ledgers.picture import ENTITY, EntityShare, LedgerPicture, Share, TestShare
from rulemine.kinds.ledgers.recipe import Audited, LedgerRecipe
from rulemine.kinds.picture import portrayed
from rulemine.notes import Note

_SHOWN_ENTITIES = 15  # that fit beside a figure; entities.csv has all
_EXPLAINED_ENTITIES = 100  # get a reason even without a row on the list
_LEAST_MARKED, _MOSTLY = 5, 0.5  # duplicates with one mark, and their share of its rows. Fewer may share it by accident


def portrait(data: Dataset[Entries], recipe: LedgerRecipe, audited: Audited, listing: Listing) -> Portrait:
    ids, entries, roles, listed = recipe.history.ids, recipe.history.entries, recipe.roles, listing.listed
    book = audited.audit.book.take(audited.rows)
    in_own_currency = _money(audited, book, listed)
    entities = _entities(book, audited, listing, in_own_currency)
    by_currency = in_own_currency.groupby(book.currency.cells).sum().sort_values("rows", ascending=False, kind="stable")
    rows = in_own_currency.copy()
    rows.loc[book.currency.codes != book.main_currency, ["money", "listed_money"]] = 0
    on_list = entities[entities.listed_rows > 0]
    dated, month = ~np.isnan(entries.day), _months(entries.day)
    months = rows[dated].groupby(month[dated]).sum()
    main = _main_tests(audited)
    group, top = portrayed(listed, listing.order)
    picture = LedgerPicture.of(
        top=ids[top],
        group=group.sum(),
        map=None,
        roles={role: roles.heading(role) for role in roles.columns},
        shown={role: [name for name in names if name in data.annotations] for role, names in roles.columns.items()},
        amount=recipe.amount_name,
        limits=audited.audit.book.limits,
        period=(date(np.nanmin(entries.day)), date(np.nanmax(entries.day))) if dated.any() else None,
        whole={"name": "", **rows.sum().to_dict()},
        tests=_tests(audited, rows, main),
        skipped={test.title: lacking for test in TESTS if (lacking := test.lacking(audited.audit.book.roles))},
        entity_count=entities["name"].nunique(),
        listed_entities=on_list["name"].nunique(),
        entities=[EntityShare.of(**row) for row in _records(on_list.head(_SHOWN_ENTITIES))],
        months=[Share.of(**row) for row in _records(months.assign(name=months.index))],
        currency=by_currency.index[0],
        currencies=_records(by_currency.assign(name=by_currency.index)) if roles.currency else [],
    )
    names = {"name": "entity", "listed_rows": "rows_on_list", "listed_money": "money_on_list"}
    others = entities["spellings"].map("; ".join)
    joins_names = len(roles.columns.get("entity", [])) > 1 or (book.entity.codes != book.spelling.codes).any()
    return Portrait(
        picture,
        measured={f"column:{recipe.amount_name}": book.total},
        appended={"main_test": main, "month": month},
        last={ENTITY: book.entity.cells} if joins_names else {},
        tables={}
        if roles.entity is None
        else {"entities.csv": entities.assign(spellings=others).rename(columns=names)},
        reasons=audited.reasons,
        entities=None if roles.entity is None else book.entity.cells,
        cited=audited.cited,
        notes=_unread_credits(data, audited),
    )


def _unread_credits(data: Dataset[Entries], audited: Audited) -> list[Note]:
    """Credits that the spec does not tell look like duplicates, with a mark that the rows which they repeat lack."""
    later, earlier = audited.in_file[np.array(audited.audit.repeats)]
    for name in (name for name in data.annotations if name not in data.body.roles.texts):
        cells = pd.Series(data.annotations[name], dtype=object)
        for mark, count in cells[later][~cells[later].isin(cells[earlier])].value_counts().head(1).items():
            if count >= max(_LEAST_MARKED, _MOSTLY * (cells == mark).sum()):
                text = (
                    f"Of the possible duplicates, {count:,} have {errors.listing([mark])} in '{name}', which the rows "
                    "that they repeat never have. If that marks a credit, name it in ledger.side."
                )
                return [Note("unread_credits", text)]
    return []


def _money(audited: Audited, book: Book, listed: np.ndarray) -> pd.DataFrame:
    """For each row. A document's money counts once, and so does that of two equal payments on one day."""
    paid = np.fmax(book.amount, 0)
    first_is_listed = listed[book.first_line.codes]
    at_stake = np.where(np.isnan(book.amount) & ~first_is_listed, np.fmax(book.line_amount, 0), paid) * listed
    rows, partners = audited.audit.repeats
    place, is_first = audited.in_file, partners > rows  # it fails as the dates do not tell which came first
    at_stake[place[rows[is_first & listed[place[partners]]]]] = 0
    return pd.DataFrame({"rows": 1, "money": paid, "listed_rows": listed.astype(int), "listed_money": at_stake})


def _months(day: np.ndarray) -> np.ndarray:
    """Such as "2024-03", or nothing for a row without a date."""
    codes, days = pd.factorize(day)
    return np.array([*(date(one)[:-3] for one in days), ""], object)[codes]


def _records(table: pd.DataFrame) -> list[dict[str, object]]:
    return [dict(zip(table.columns, row, strict=True)) for row in table.itertuples(index=False)]


def _main_tests(audited: Audited) -> np.ndarray:
    """For each row the name of the test that gives it most points, or nothing."""
    names = [test.name for test in audited.audit.tests]
    points = np.nan_to_num([audited.view.points[name] for name in names])
    return np.where(points.max(0) > 0, np.array(names, object)[points.argmax(0)], "")


def _tests(audited: Audited, rows: pd.DataFrame, main: np.ndarray) -> list[TestShare]:
    shares = []
    for test in audited.audit.tests:
        failed = ~np.isnan(audited.view.points[test.name])
        sums = rows[failed].sum()[["rows", "money"]].to_dict()
        sums |= rows[main == test.name].sum()[["listed_rows", "listed_money"]].to_dict()
        words = {"name": test.name, "column": test.column, "title": test.title, "description": test.description}
        shares.append(TestShare.of(**words, **sums))
    return shares


def _entities(book: Book, audited: Audited, listing: Listing, rows: pd.DataFrame) -> pd.DataFrame:
    """One for each entity and currency: by the money on the list, in median payments, and then by the best row."""
    order = listing.order[np.argsort(~listing.listed[listing.order], kind="stable")]
    order = order[book.entity.codes[order] >= 0]
    account = groups.codes(book.entity.codes, book.currency.codes)
    by_entity = rows.assign(best=np.arange(len(rows))).iloc[order].groupby(account[order], sort=False)
    table = by_entity[list(rows)].sum().round(2).assign(best=by_entity.best.first())
    table = table.iloc[np.argsort(-table.listed_money.to_numpy() / book.usual_amount[table.best], kind="stable")]
    best, others = table.best.to_numpy(), spellings(book.spelling, book.entity)
    explained = (table.listed_rows > 0).to_numpy() | (np.arange(len(table)) < _EXPLAINED_ENTITIES)
    reasons = np.full(len(table), "", object)
    reasons[explained] = audited.reasons(best[explained])
    names, currency = book.entity.take(best).cells, book.currency.take(best).cells
    table = table.assign(name=names, rank=np.arange(len(table)) + 1, reason=reasons, id=book.ids[best])
    table = table[["name", "rank", "rows", "listed_rows", "listed_money", "reason", "id", "money"]]
    return table.reset_index(drop=True).assign(currency=currency, spellings=[others.get(name, []) for name in names])
