"""Ledgers: planted schemes, ledgers without any, inspected sales, and a control that runs every month."""

import argparse
import warnings
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
from sklearn.metrics import average_precision_score

import rulemine
from benchmarks.common import run_all, show
from benchmarks.simulate_ledgers import CUSTOMS, LIMIT, clean_ledger, with_schemes
from rulemine.commands.apply import apply_rule

ROLES = {"amount": "Amount", "date": "Date", "entity": "Vendor", "document": "Invoice", "approval_limits": [LIMIT]}
SALES = {"amount": "Val", "quantity": "Quant", "peers": "Prod"}
HALVES = ("corporate_payments", "corporate_payments_next")
TOP_SHARE, BUDGET = 0.04, 500
FIRST_MONTHS = 3  # of the run that the monthly control starts from


def mine(ledger: pd.DataFrame, roles: dict[str, Any], **rule: int) -> rulemine.Result:
    spec = {"data": {"kind": "table"}, "ledger": roles, "rule": rule}
    return rulemine.mine(spec, ledger.drop(columns="scheme", errors="ignore"), jobs=1)


def measure_planted(ledger: pd.DataFrame, seed: int) -> dict[str, float]:
    planted = with_schemes(ledger, 30, seed)
    ranking = mine(planted, ROLES).ranking.merge(planted.loc[planted.scheme != "", ["id", "scheme"]])
    in_top = (ranking["rank"] <= TOP_SHARE * len(planted)).groupby(ranking.scheme).mean()
    return in_top.to_dict() | {"all, on the list": ranking.in_rule.mean()}


def measure_simulated(seed: int) -> dict[str, float]:
    return measure_planted(clean_ledger(10_000, seed), seed)


def measure_clean(customs: str, seed: int) -> dict[str, Any]:
    rows = (500, 2_000, 8_000)[seed % 3]
    return {"customs": customs, "no_signal": mine(clean_ledger(rows, seed, CUSTOMS[customs]), ROLES).rule is None}


def measure_sales(folder: Path, roles: dict[str, str]) -> dict[str, float]:
    ranking = mine(pd.read_csv(folder / "data.csv.gz"), roles, max_size=BUDGET).ranking
    inspected = ranking.merge(pd.read_csv(folder / "truth.csv", dtype={"id": str}))
    return {
        "AP": average_precision_score(inspected.positive, inspected.score),
        "list": ranking.in_rule.sum(),
        "frauds among its inspected rows": inspected.positive[inspected.in_rule == 1].mean(),
    }


def measure_monthly(ledger: pd.DataFrame, seed: int) -> dict[str, float]:
    """The planted duplicates of the later months: how many one run finds, and how many of those the control does."""
    planted = with_schemes(ledger, 120, seed, ("duplicate",))
    month = planted.Date.dt.to_period("M")
    later = month >= month.min() + FIRST_MONTHS
    sought = set(planted.id[later & (planted.scheme != "")])
    in_one_run = sought & set(mine(planted, ROLES).ranking.query("in_rule == 1").id)
    found: set[str] = set()
    with TemporaryDirectory() as name, warnings.catch_warnings(action="ignore"):
        folder = Path(name)
        mine(planted[~later].reset_index(drop=True), ROLES).save(folder)
        for _, rows in planted[later].drop(columns="scheme").groupby(month):
            rows.to_csv(folder / "month.csv", index=False)
            apply_rule(folder, folder / "month.csv", folder / "found.csv", scores=False, force=True, remember=True)
            found |= set(pd.read_csv(folder / "found.csv").query("finding == 'new'").id)
    return {
        "planted": len(sought),
        "in one run": len(in_one_run),
        "monthly": len(sought & found),
        "share of one run's": len(in_one_run & found) / len(in_one_run),
        "findings a month": len(found) / month[later].nunique(),
    }


def read_payments(data: Path, name: str) -> pd.DataFrame:
    path = data / "ledgers" / name / "data.csv.gz"
    real = pd.read_csv(path, dtype={"VendorNum": str, "InvNum": str}, parse_dates=["Date"]).drop(columns="id")
    return real.rename(columns={"VendorNum": "Vendor", "InvNum": "Invoice"})


def write_example(folder: Path) -> None:
    """A year with schemes, and two more months, in each of which the largest invoice of the one before comes again."""
    clean = clean_ledger(3_000, 1)
    year = with_schemes(clean, 12, 1)
    year.drop(columns="scheme").to_csv(folder / "payments.csv", index=False, float_format="%.2f")
    year.loc[year.scheme != "", ["id", "scheme"]].to_csv(folder / "schemes.csv", index=False)
    earlier, count = clean[clean.Date.dt.month == 12], len(year)
    for number, name in enumerate(("next_month.csv", "second_month.csv"), 1):
        again = earlier.loc[[earlier.Amount.idxmax()]]
        again = again.assign(Date=pd.Timestamp(2025, number, 3 * (4 - number)), Invoice="INV " + again.Invoice)
        earlier = clean[clean.Date.dt.month == number].assign(
            Date=lambda rows: rows.Date + pd.Timedelta(days=371),
            Invoice=lambda rows: (rows.Invoice.astype(int) + 100_000).astype(str),
            Amount=lambda rows: rows.Amount * 1.03,
        )
        month = pd.concat([earlier, again]).sort_values("Date", kind="stable", ignore_index=True)
        month.insert(0, "id", [f"P{count + 1 + row}" for row in month.index])
        month.to_csv(folder / name, index=False, float_format="%.2f")
        count += len(month)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--processes", type=int, default=2)
    parser.add_argument("--runs", type=int, default=30, help="ledgers without a scheme, for each set of customs")
    parser.add_argument("--first-seed", type=int, default=1_000)
    parser.add_argument("--data", type=Path, help="the folder of real data sets")
    parser.add_argument("--example", type=Path, help="only write the simulated example into this folder")
    args = parser.parse_args()
    if args.example:
        write_example(args.example)
        return
    seeds = range(args.first_seed, args.first_seed + args.runs)
    clean = run_all(measure_clean, list(product(CUSTOMS, seeds)), args.processes)
    show(f"No scheme, {args.runs} runs each (target: 0.9)", clean.groupby("customs").mean())
    simulated = run_all(measure_simulated, [(seed,) for seed in seeds[:3]], args.processes)
    show("Schemes in 10,000 simulated payments: share in the top 4%", simulated.agg(["mean", "min"]))
    halves = {name: read_payments(args.data, name) for name in HALVES} if args.data else {}
    for name, real in halves.items():
        planted = run_all(measure_planted, [(real, seed) for seed in seeds[:3]], args.processes)
        show(f"Schemes in {name}: share in the top 4% (target: 0.7)", planted.agg(["mean", "min"]))
    if args.data:
        cases = {"with the seller": SALES | {"entity": "Seller"}, "without": SALES}
        sales = {name: measure_sales(args.data / "ledgers" / "sales_reports", roles) for name, roles in cases.items()}
        show("sales_reports (target: AP 0.72)", pd.DataFrame(sales).T)
        year = pd.concat(halves.values(), ignore_index=True)
        monthly = run_all(measure_monthly, [(year, seed) for seed in seeds[:3]], args.processes)
        show("Duplicates planted in that year, found month by month (target: 0.9 of one run's)", monthly)


if __name__ == "__main__":
    main()
