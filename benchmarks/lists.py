"""Is the list the top of the ranking, and does it stay when the spec is spelled or seeded otherwise?"""

import tomllib
from pathlib import Path
from typing import Any

import pandas as pd

import rulemine
from benchmarks.common import NO_STABILITY, options, run_all, show

BUDGET = 200
RELIEF = [{"family": "relief", "distance": [0, 1, 2, 3, 4, 5]}]


def experiment(root: Path, name: str, **design: Any) -> dict[str, Any]:
    folder = root / "experiments" / name
    data = {"kind": "conditions", "path": folder / "data.csv.gz", "samples": folder / "samples.csv", "values": "counts"}
    return {"data": data, "design": design, "rule": NO_STABILITY}


def specs(root: Path) -> dict[str, dict[str, Any]]:
    series = sorted(root.glob("studies/five_series/GSE*"))
    keys = {"id": "Symbol", "column": "pvalue", "sign": "Log2FC"}
    files = [{"name": path.name.partition(".")[0], "path": path, **keys} for path in series]
    return {
        "pasilla": experiment(root, "pasilla", adjust=["batch"]),
        "five_series": {"data": {"kind": "scores", "files": files}},
        "thyroid_sick": {"data": {"kind": "table", "path": next(root.glob("named/thyroid_sick/data.*")), "id": "id"}},
        "corporate_payments": {
            "data": {"kind": "table", "path": root / "ledgers/corporate_payments/data.csv.gz", "id": "id"},
            "ledger": {"amount": "Amount", "date": "Date", "entity": "VendorNum", "document": "InvNum"},
            "rule": {"max_size": BUDGET},
        },
    }


def listed(result: rulemine.Result) -> set[str]:
    return set(result.ranking["id"][result.ranking["in_rule"] == 1])


def measure(name: str, spec: dict[str, Any]) -> dict[str, Any]:
    result = rulemine.mine(spec, jobs=1)
    own, in_rule = listed(result), result.ranking["in_rule"]
    others = {
        "spelled out": {"scorers": tomllib.loads(result._record.details.spec)["scorers"]},
        "with random": {"scorers": [{"family": "default"}, {"family": "random"}]},
        "another seed": {"seed": 1},
    }
    lists = {way: listed(rulemine.mine(spec | keys, jobs=1)) for way, keys in others.items()}
    if name == "thyroid_sick":
        frame = pd.read_csv(spec["data"]["path"])
        renamed = frame.rename(columns=lambda column: column if column == "id" else column[::-1])
        lists["renamed"] = listed(rulemine.mine(spec, renamed, jobs=1))
    tops = {"best ten": 10, "top tenth": len(own) // 10, "top half": len(own) // 2}
    shares = {part: in_rule[:count].mean() for part, count in tops.items()}
    return {"set": name, "size": len(own), **shares} | {
        way: len(own & new) / len(own | new) for way, new in lists.items()
    }


def measure_relief(name: str, spec: dict[str, Any]) -> dict[str, Any]:
    return {"set": name, "size": len(listed(rulemine.mine(spec | {"scorers": RELIEF}, jobs=1)))}


def main() -> None:
    args = options(__doc__, data="required")
    runs = run_all(measure, list(specs(args.data).items()), args.processes)
    show("The share of the ranking's top that is listed, and the overlap (Jaccard) with other runs", runs)
    designs = {"pasilla": {"adjust": ["batch"]}, "airway": {"block": "pair"}}
    cases = [(name, experiment(args.data, name, **design)) for name, design in designs.items()]
    show("relief alone", run_all(measure_relief, cases, args.processes))


if __name__ == "__main__":
    main()
