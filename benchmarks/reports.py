"""Time and size of the two reports, each written by a fresh process from a saved result."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks import simulate
from benchmarks.common import show

_SIZES = (20_000, 200_000)
_REPEATS = 3

# The clocks start where a run would go on to its reports, so they include importing matplotlib and WeasyPrint.
_RENDER = """
import json, sys, time
from pathlib import Path
from rulemine.results.record import Record
folder = Path(sys.argv[1])
result = Record.load(folder)
wall, cpu = time.perf_counter(), time.process_time()
from rulemine.report.render import write_reports
assert write_reports(result, folder, ["html", "pdf"]) == ["report.html", "report.pdf"], "Pango is missing"
print(json.dumps({"seconds": time.perf_counter() - wall, "CPU seconds": time.process_time() - cpu}))
"""


def measure(data: simulate.Simulated) -> dict[str, object]:
    result = data.mine(null={"samples": 20}, rule={"resamples": 5})  # fewer than usual; the report is the same size
    with tempfile.TemporaryDirectory() as folder:
        result.save(folder)
        command = [sys.executable, "-c", _RENDER, folder]
        times = pd.DataFrame(json.loads(subprocess.check_output(command)) for _ in range(_REPEATS))
        sizes = {f"{name.upper()} MB": Path(folder, f"report.{name}").stat().st_size / 1e6 for name in ("html", "pdf")}
    return {"lines": len(result.rule.terms) if result.rule else 0, **times.median(), **sizes}


def main() -> None:
    rows = {}
    for size in _SIZES:
        rows["conditions", size] = measure(simulate.genes(objects=size))
        rows["table", size] = measure(simulate.planted_table(rows=size))
    show(f"Both reports, median of {_REPEATS} (targets: 8 s, HTML under 5 MB)", pd.DataFrame.from_dict(rows, "index"))


if __name__ == "__main__":
    main()
