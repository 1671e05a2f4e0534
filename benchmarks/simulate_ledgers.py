"""Simulated ledgers, and four schemes to plant in them or in a real one."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

LIMIT = 5000
SCHEMES = ("duplicate", "split", "inflated", "shell")
_START = np.datetime64("2024-01-01")


@dataclass(frozen=True)
class Customs:
    """The innocent habits of a simulated ledger. Shares are of its vendors, except `weekend` and `credits`."""

    spreads: tuple[float, float] = (0.1, 1.0)  # the range of the vendors' standard deviations of the log amount
    rents: float = 0.05  # get one round amount on the first of each month
    price_lists: float = 0.05  # sell at a few fixed prices
    rounding: float = 0.05  # bill in hundreds
    numbering: float = 0.05  # number their invoices to us 1, 2, 3
    late: float = 0.1  # start during the year
    weekend: float = 0.02
    credits: float = 0.01
    weekly_runs: bool = False  # everything is paid on Fridays


CUSTOMS = {
    "ordinary": Customs(),
    "plain": Customs((0.5, 0.5), 0, 0, 0, 0, 0, 1, 0),
    "steady": Customs(spreads=(0.05, 0.3), price_lists=0.3, numbering=1),
    "weekly runs": Customs(weekly_runs=True, rounding=0.2, late=0.3),
}


def clean_ledger(rows: int, seed: int, customs: Customs = CUSTOMS["ordinary"]) -> pd.DataFrame:
    """About so many payments over a year, with no scheme: columns Vendor, Date, Invoice and Amount."""
    rng, vendors = np.random.default_rng(seed), max(rows // 25, 10)
    activity = rng.lognormal(0, 1.1, vendors)
    rent, listed, rounds, numbers, late = (
        rng.random(vendors) < share
        for share in (customs.rents, customs.price_lists, customs.rounding, customs.numbering, customs.late)
    )
    counts = np.where(rent, 12, rng.multinomial(rows, activity / activity.sum()))
    vendor = np.repeat(np.arange(vendors), counts)
    size, place = len(vendor), pd.Series(vendor).groupby(vendor).cumcount().to_numpy()

    day = rng.integers(np.where(late, rng.integers(0, 300, vendors), 0)[vendor], 364)
    resting = (day % 7 > 4) & (rng.random(size) > 3.5 * customs.weekend)
    day = np.where(resting, day - day % 7 + rng.integers(0, 5, size), day)
    if customs.weekly_runs:
        day += 4 - day % 7
    date = _START + day[np.lexsort((day, vendor))]
    date = np.where(rent[vendor], (_START.astype("M8[M]") + place % 12).astype("M8[D]"), date)

    noise = np.where(listed[vendor], rng.integers(-3, 4, size) / 2, rng.normal(size=size)) * ~rent[vendor]
    amount = np.exp(rng.normal(6.2, 1.2, vendors)[vendor] + rng.uniform(*customs.spreads, vendors)[vendor] * noise)
    amount = np.where((rent | rounds)[vendor], np.maximum(amount.round(-2), 100), amount.round(2))
    amount[rng.random(size) < customs.credits] *= -1

    steps = np.where((rent | numbers)[vendor], 1, rng.integers(1, 80, size))
    invoice = rng.integers(100, 90_000, vendors)[vendor] + pd.Series(steps).groupby(vendor).cumsum().to_numpy()
    names = np.char.add("V", (1000 + vendor).astype(str))
    return pd.DataFrame({"Vendor": names, "Date": date, "Invoice": invoice.astype(str), "Amount": amount})


def with_schemes(ledger: pd.DataFrame, each: int, seed: int, schemes: tuple[str, ...] = SCHEMES) -> pd.DataFrame:
    """The ledger with about `each` more rows for each scheme, by date, with the columns `id` and `scheme`."""
    rng = np.random.default_rng(seed)
    plant = {"duplicate": _paid_again, "split": _split, "inflated": _inflated, "shell": _shell}
    planted = [plant[scheme](ledger, each, rng).assign(scheme=scheme) for scheme in schemes]
    whole = pd.concat([ledger.assign(scheme=""), *planted]).sample(frac=1, random_state=rng)
    whole = whole.sort_values("Date", kind="stable", ignore_index=True)
    whole.insert(0, "id", [f"P{number}" for number in range(1, len(whole) + 1)])
    return whole


def _days(counts: np.ndarray) -> np.ndarray:
    return counts.astype("m8[D]")


def _fresh_numbers(count: int, rng: np.random.Generator) -> np.ndarray:
    return rng.integers(100_000, 999_999, count).astype(str)


def _paid_again(ledger: pd.DataFrame, count: int, rng: np.random.Generator) -> pd.DataFrame:
    """An invoice of 2,000 or more is paid again within three weeks, with its number retyped."""
    rows = ledger[ledger.Amount >= 2000].sample(count, random_state=rng)
    retyped = [rng.choice(["0{}", "{}A", "INV {}"]).format(number) for number in rows.Invoice]
    return rows.assign(Invoice=retyped, Date=rows.Date + _days(rng.integers(1, 22, count)))


def _split(ledger: pd.DataFrame, count: int, rng: np.random.Generator) -> pd.DataFrame:
    """A purchase is paid in three parts on one day, each just under the limit."""
    rows = ledger.iloc[np.repeat(rng.choice(len(ledger), count // 3, replace=False), 3)]
    amounts = (LIMIT * rng.uniform(0.85, 0.999, len(rows))).round(2)
    return rows.assign(Invoice=_fresh_numbers(len(rows), rng), Amount=amounts)


def _inflated(ledger: pd.DataFrame, count: int, rng: np.random.Generator) -> pd.DataFrame:
    """A steady vendor gets 20 to 60 times its usual amount."""
    paid = ledger[ledger.Amount > 0]
    logs = np.log(paid.Amount).groupby(paid.Vendor).agg(["size", "std", "median"])
    steady = logs[(logs["size"] >= 10) & (logs["std"] <= 0.6)]
    chosen = steady.sample(count, replace=len(steady) < count, random_state=rng)
    amounts = (np.exp(chosen["median"].to_numpy()) * rng.uniform(20, 60, count)).round(2)
    rows = ledger.sample(count, random_state=rng)
    return rows.assign(Vendor=chosen.index, Invoice=_fresh_numbers(count, rng), Amount=amounts)


def _shell(ledger: pd.DataFrame, count: int, rng: np.random.Generator) -> pd.DataFrame:
    """A new vendor sends six invoices with consecutive numbers and round amounts."""
    dates, invoices = np.sort(ledger.Date.unique()), 6
    late = dates[len(dates) // 2 :]
    vendors = [
        pd.DataFrame(
            {
                "Vendor": f"V{990_000 + number}",
                "Date": np.sort(rng.choice(late, invoices, replace=False)),
                "Invoice": (rng.integers(1, 2000) + np.arange(invoices)).astype(str),
                "Amount": 100.0 * rng.integers(10, 46, invoices),
            }
        )
        for number in range(max(count // invoices, 1))
    ]
    return pd.concat(vendors)
