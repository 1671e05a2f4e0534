"""Write the made-up card payments of this folder."""

from pathlib import Path

import numpy as np
import pandas as pd

USUAL = {"Meals": 28, "Fuel": 55, "Hotels": 140, "Supplies": 45, "Software": 90, "Travel": 210}
ROWS, MISUSED = 3000, 40


def payments(seed: int, first: str, last: str, rows: int, misused: int) -> pd.DataFrame:
    """Misuse is large for its category, and is often made at a weekend, at night or in round sums."""
    rng, misuse = np.random.default_rng(seed), np.arange(rows) < misused
    category = rng.choice(list(USUAL), rows)
    amount = np.array([USUAL[name] for name in category]) * rng.lognormal(np.where(misuse, 1.4, 0), 0.5)
    is_round = rng.random(rows) < np.where(misuse, 0.4, 0.02)
    days = pd.date_range(first, last)
    at_weekend = rng.random(rows) < np.where(misuse, 0.6, 0.06)
    day = np.where(
        at_weekend, rng.choice(days[days.day_of_week > 4], rows), rng.choice(days[days.day_of_week < 5], rows)
    )
    at_night = rng.random(rows) < np.where(misuse, 0.6, 0.05)
    hour = np.where(at_night, rng.integers(22, 29, rows) % 24, rng.integers(7, 21, rows))
    table = pd.DataFrame(
        {
            "date": day,
            "time": [f"{own:02}:{minute:02}" for own, minute in zip(hour, rng.integers(60, size=rows), strict=True)],
            "card": [f"C{number:02}" for number in rng.integers(1, 41, rows)],
            "category": category,
            "amount": np.where(is_round, 50 * np.ceil(amount / 50), amount.round(2)),
            "positive": misuse.astype(int),
        }
    )
    return table.sort_values(["date", "time", "card"], ignore_index=True)


def main() -> None:
    folder = Path(__file__).parent
    year, month = (
        payments(0, "2024-01-01", "2024-12-31", ROWS, MISUSED),
        payments(1, "2025-01-01", "2025-01-31", 250, 4),
    )
    both = pd.concat([year, month], ignore_index=True)
    both.insert(0, "id", [f"E{number + 1:04}" for number in both.index])
    both[:ROWS].drop(columns="positive").to_csv(folder / "expenses.csv", index=False, lineterminator="\n")
    both[ROWS:].drop(columns="positive").to_csv(folder / "january.csv", index=False, lineterminator="\n")
    both[:ROWS][["id", "positive"]].to_csv(folder / "truth.csv", index=False, lineterminator="\n")


if __name__ == "__main__":
    main()
