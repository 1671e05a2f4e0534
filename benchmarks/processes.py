"""What runs in a process of its own: `python -m benchmarks.processes stages|pyod|forest|surprises FILE`."""

import json
import re
import sys
import tempfile
import time
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any


def peak_gigabytes() -> float:
    """Unlike getrusage, this does not inherit the parent's peak."""
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) * 1024 / 1e9


def stages(spec: str) -> None:
    """Run a spec and save its result. Print each stage's seconds, and the peak memory by its end."""
    from rulemine import Result
    from rulemine.execution import executor
    from rulemine.pipeline import mine_job, read_job

    measured: dict[str, list[float]] = {}

    def timed(name: str, stage: Callable[..., Any], *args: Any) -> Any:
        start, value = time.perf_counter(), stage(*args)
        measured[name] = [time.perf_counter() - start, peak_gigabytes()]
        return value

    with executor() as workers, tempfile.TemporaryDirectory() as folder:
        job = timed("read", read_job, spec)
        record = timed("run", mine_job, job, workers)
        timed("save", Result(record).save, Path(folder))
    print(json.dumps(measured))


def pyod(table: str) -> None:
    """PyOD's seven detectors, each once, on the standardised table."""
    import pandas as pd
    from pyod.models import copod, ecod, hbos, iforest, knn, lof, pca

    frame = pd.read_csv(table, index_col=0)
    values = ((frame - frame.mean()) / frame.std()).to_numpy()
    for detector in (iforest.IForest, knn.KNN, lof.LOF, ecod.ECOD, copod.COPOD, hbos.HBOS, pca.PCA):
        detector().fit(values)


def forest(table: str) -> None:
    """scikit-learn's isolation forest, with pandas reading the table and writing the ranking."""
    import pandas as pd
    from sklearn.ensemble import IsolationForest

    frame = pd.read_csv(table, index_col=0)
    scores = -IsolationForest(random_state=0, n_jobs=-1).fit(frame).score_samples(frame)
    pd.Series(scores, frame.index).sort_values(ascending=False).to_csv(Path(table).with_name("forest.csv"))


def surprises(spec: str) -> None:
    """A spec's hunches in one query, their surprises summed in pandas, and the ranking written."""
    import duckdb
    import numpy as np

    weights = {}
    for block in tomllib.loads(Path(spec).read_text(encoding="utf-8"))["scorers"]:
        groups = block.get("group", [""])
        weights |= {block["score"].format(group=group): 1 / len(groups) for group in groups}
    selected = ", ".join(f"CAST({text} AS DOUBLE)" for text in weights)
    scores = duckdb.sql(f"SELECT id, {selected} FROM '{Path(spec).with_name('data.csv')}'").df().set_index("id")
    total = -np.log(scores.rank(ascending=False, pct=True)).fillna(-1) @ np.array(list(weights.values()))
    total.sort_values(ascending=False).to_csv(Path(spec).with_name("surprises.csv"))


if __name__ == "__main__":
    {"stages": stages, "pyod": pyod, "forest": forest, "surprises": surprises}[sys.argv[1]](sys.argv[2])
