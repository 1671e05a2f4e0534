"""The money on the list: by test, by entity and by month."""

import numpy as np
import pandas as pd

from rulemine.data.dataset import Dataset
from rulemine.kinds.contract import Listing, Portrait
from rulemine.kinds.ledgers.catalogue import TESTS
from rulemine.kinds.ledgers.checks.reading import date
from rulemine.kinds.ledgers.entries import Entries
from rulemine.kinds.ledgers.picture import EntityShare, LedgerPicture, Share, TestShare
from rulemine.kinds.ledgers.recipe import Audited, LedgerRecipe
from rulemine.kinds.picture import portrayed

_SHOWN_ENTITIES = 15  # that fit beside a figure; entities.csv has all
_EXPLAINED_ENTITIES = 100  # get a reason even without a row on the list


def portrait(data: Dataset[Entries], recipe: LedgerRecipe, audited: Audited, listing: Listing) -> Portrait:
    ids, entries, view, roles = recipe.history.ids, recipe.history.entries, audited.view, recipe.roles
    paid, listed = np.fmax(view.values[0], 0), listing.listed
    rows = pd.DataFrame({"rows": 1, "money": paid, "listed_rows": listed.astype(int), "listed_money": paid * listed})
    entities = _entities(recipe, audited, listing, rows)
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
        amount=view.names[0],
        limits=audited.audit.book.limits,
        period=(date(np.nanmin(entries.day)), date(np.nanmax(entries.day))) if dated.any() else None,
        whole={"name": "", **rows.sum().to_dict()},
        tests=_tests(audited, rows, main),
        skipped={test.title: lacking for test in TESTS if (lacking := test.lacking(audited.audit.book.roles))},
        entity_count=len(entities),
        listed_entities=len(on_list),
        entities=[EntityShare.of(**row) for row in _records(on_list.head(_SHOWN_ENTITIES))],
        months=[Share.of(**row) for row in _records(months.assign(name=months.index))],
    )
    names = {"name": "entity", "listed_rows": "rows_on_list", "listed_money": "money_on_list"}
    return Portrait(
        picture,
        measured={f"column:{view.names[0]}": view.values[0]},
        appended={"main_test": main, "month": month},
        tables={} if roles.entity is None else {"entities.csv": entities.rename(columns=names)},
        reasons=audited.reasons,
        entities=None if roles.entity is None else np.r_[entries.entity.levels, [""]][entries.entity.codes],
        cited=audited.cited,
    )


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


def _entities(recipe: LedgerRecipe, audited: Audited, listing: Listing, rows: pd.DataFrame) -> pd.DataFrame:
    """By the money on the list, and then by their best-ranked row."""
    entity = recipe.history.entries.entity
    order = listing.order[np.argsort(~listing.listed[listing.order], kind="stable")]
    order = order[entity.codes[order] >= 0]
    by_entity = rows.assign(best=np.arange(len(rows))).iloc[order].groupby(entity.codes[order], sort=False)
    table = by_entity[list(rows)].sum().round(2).assign(best=by_entity.best.first())
    table = table.sort_values("listed_money", ascending=False, kind="stable")
    best = table.best.to_numpy()
    explained = (table.listed_rows > 0).to_numpy() | (np.arange(len(table)) < _EXPLAINED_ENTITIES)
    reasons = np.full(len(table), "", object)
    reasons[explained] = audited.reasons(best[explained])
    table = table.assign(
        name=entity.levels[table.index], rank=np.arange(len(table)) + 1, reason=reasons, id=recipe.history.ids[best]
    )
    return table[["name", "rank", "rows", "listed_rows", "listed_money", "reason", "id", "money"]].reset_index(
        drop=True
    )
