"""What the speed benchmark runs in a process of its own: `python -m benchmarks.processes stages|pyod FILE`."""

import json
import re
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any


def peak_gigabytes() -> float:
    """Unlike getrusage, this does not inherit the parent's peak."""
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) * 1024 / 1e9


def stages(spec: str) -> None:
    """Run a spec and save its result. Print each stage's seconds, and the peak memory by its end."""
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
        timed("save", record.save, Path(folder))
    print(json.dumps(measured))


def pyod(table: str) -> None:
    """PyOD's seven detectors, each once, on the standardised table."""
    import pandas as pd
    from pyod.models import copod, ecod, hbos, iforest, knn, lof, pca

    frame = pd.read_csv(table, index_col=0)
    values = ((frame - frame.mean()) / frame.std()).to_numpy()
    for detector in (iforest.IForest, knn.KNN, lof.LOF, ecod.ECOD, copod.COPOD, hbos.HBOS, pca.PCA):
        detector().fit(values)


if __name__ == "__main__":
    {"stages": stages, "pyod": pyod}[sys.argv[1]](sys.argv[2])
