"""Real gene and protein tables with known positives, beside limma, SAM and ROTS."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score

from benchmarks.common import NO_STABILITY, judge, options, peers, read_truth, run_all, show
from rulemine import Result
from rulemine.execution import executor
from rulemine.pipeline import mine_job, read_job
from rulemine.scorers.scorer import score_all


def measure(folder: Path) -> dict[str, Any]:
    values = pd.read_csv(folder / "data.csv", index_col=0)
    data = {"kind": "conditions", "path": folder / "data.csv", "samples": folder / "samples.csv"}
    job = read_job(
        {
            "data": data | {"values": "counts" if values.eq(values.round()).all(axis=None) else "log"},
            "rule": NO_STABILITY,
        }
    )
    with executor(1) as workers:
        result = Result(mine_job(job, workers))
    truth, rule = read_truth(folder, result), result.summary["rule"]
    row = {"set": folder.name, "verdict": result.verdict, "positives": truth.sum()}
    if not truth.any():
        return row
    row |= {
        "estimated": result.summary["positives"]["estimate"] or 0,
        "low": result.summary["positives"]["low"],
        "high": result.summary["positives"]["high"],
        "by overlap": result.summary["positives"]["by_overlap"],
    }
    scores = score_all([scorer.fitted(job.setup.view, 0) for scorer in job.pool], job.setup.view)
    ranks = pd.DataFrame(scores.T, job.dataset.ids).fillna(-np.inf).rank().loc[result.ranking["id"]]
    singles = {f"single:{s.name}": average_precision_score(truth, ranks[i]) for i, s in enumerate(job.pool)}
    average = average_precision_score(truth, ranks.mean(axis=1))
    return (
        row
        | judge(result, truth)
        | {"claimed": rule["precision"]["estimate"] if rule else 0, "plain average": average}
        | singles
    )


def main() -> None:
    args = options(__doc__, data="required")
    root = args.data / "conditions"
    runs = run_all(measure, [(truth.parent,) for truth in sorted(root.glob("*/truth.csv"))], args.processes).set_index(
        "set"
    )
    show("Sets without positives", runs.loc[runs["positives"] == 0, "verdict"])
    runs = runs[runs["positives"] > 0]
    singles = runs.filter(like="single:").dropna(axis=1)
    ranking = runs[["AP", "plain average"]].assign(**{singles.mean().idxmax(): singles[singles.mean().idxmax()]})
    ranking["best single, chosen with the truth"] = singles.max(axis=1)
    ranking = ranking.join(peers(root, "average_precision")[["limma", "sam", "rots"]])
    show(
        "Average precision",
        pd.concat([ranking, ranking.mean().to_frame("mean").T]),
    )
    precision, recall = peers(root, "precision")["limma"], peers(root, "recall")["limma"]
    rules = runs[["claimed", "precision", "recall", "F1"]].assign(
        limma_precision=precision, limma_F1=2 * precision * recall / (precision + recall)
    )
    show("The rule", pd.concat([rules, rules.mean().to_frame("mean").T]))
    within = {name: int((runs[name] / runs["positives"]).between(0.5, 2).sum()) for name in ("estimated", "by overlap")}
    show(
        f"Counts; sets within a factor of 2: {within}",
        runs[["verdict", "positives", "estimated", "low", "high", "by overlap"]],
    )


if __name__ == "__main__":
    main()
