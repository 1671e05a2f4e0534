"""Rules and crowd workers that vote, against the sum of their votes and against Dawid and Skene's model."""

from pathlib import Path
from typing import Any

import pandas as pd

import rulemine
from benchmarks.common import judge, options, read_truth, run_all, show


def measure(folder: Path) -> dict[str, Any]:
    data = {"kind": "scores", "path": next(folder.glob("data.csv*")), "id": "id", "votes": {"yes": [1], "no": [-1]}}
    result = rulemine.mine({"data": data}, jobs=1)
    listed = result.ranking["in_rule"]
    return {
        "dataset": folder.name,
        **judge(result, read_truth(folder, result)),
        "size": listed.sum(),
        "top half listed": listed[: listed.sum() // 2].mean(),
    }


def main() -> None:
    args = options(__doc__, data="required")
    folder = args.data / "votes"
    table = run_all(measure, [(own,) for own in sorted(folder.iterdir()) if own.is_dir()], args.processes)
    table = table.set_index("dataset").join(pd.read_csv(folder / "peers.csv", index_col="dataset").add_prefix("AP of "))
    table.loc["mean"] = table.mean()
    show("Votes", table)


if __name__ == "__main__":
    main()
