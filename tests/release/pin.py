"""Write the fixtures of a release. Run it once, in a checkout of that release, and never edit what it wrote.

python -m tests.release.pin FOLDER

Each archive holds a spec, its data, the result folder, and what `apply --scores` gave on the data.
"""

import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

import openpyxl
import pandas as pd
import tomli_w

from rulemine.bundled import bundled
from tests import planted

THINNED = {"golub": 10, "golub_scores": 10, "treatment": 4}  # every so many rows are kept


def rulemine(*arguments):
    subprocess.run([sys.executable, "-m", "rulemine", *map(str, arguments)], check=True)


def shipped(name, folder):
    """A bundled spec, with its files beside it."""
    spec = tomllib.loads((bundled("specs") / f"{name}.toml").read_text())
    folder.mkdir()
    places = [(spec["data"], "path"), (spec["data"], "samples"), (spec.get("null", {}), "path")]
    for section, key in [*places, *((file, "path") for file in spec["data"].get("files", []))]:
        if key not in section:
            continue
        source = bundled("specs") / section[key]
        section[key] = source.name.removesuffix(".gz")
        if name in THINNED and key == "path":
            table = pd.read_csv(source, dtype=str, keep_default_na=False)
            table[:: THINNED[name]].to_csv(folder / section[key], index=False)
        else:
            shutil.copy(source, folder / section[key])
    (folder / "spec.toml").write_text(tomli_w.dumps(spec))
    return folder / "spec.toml"


def run(spec, formats="none"):
    rulemine("run", spec, "--out", spec.parent / "result", "--format", formats)


def review(spec, sheet, is_positive, *options):
    """One round: write a worksheet, fill it in, name it in the spec, and run again."""
    path = spec.parent / sheet
    rulemine("review", spec.parent / "result", "--out", path, *options)
    if path.suffix == ".csv":
        table = pd.read_csv(path, dtype=str, keep_default_na=False)
        table.assign(positive=["yes" if is_positive(name) else "no" for name in table["id"]]).to_csv(path, index=False)
    else:
        book = openpyxl.load_workbook(path)
        for name, answer, *_ in book.active.iter_rows(min_row=2):
            answer.value = "yes" if is_positive(name.value) else "no"
        book.save(path)
    content = tomllib.loads(spec.read_text())
    content.setdefault("review", {"files": []})["files"].append(sheet)
    spec.write_text(tomli_w.dumps(content))
    run(spec)


def reviewed(folder):
    spec = planted.claims().write(folder)
    run(spec)
    review(spec, "round1.xlsx", lambda name: int(name[1:]) < 60)
    review(spec, "round2.csv", lambda name: int(name[1:]) < 50, "--random")


def without_ids(folder):
    """The rows are numbered, and so are those of the worksheet."""
    case = planted.claims()
    data = {key: value for key, value in case.spec["data"].items() if key != "id"}
    spec = planted.Case(case.frame.drop(columns="id"), case.spec | {"data": data}).write(folder)
    run(spec)
    review(spec, "round1.csv", lambda name: int(name) <= 50)


def score_again(folder):
    """A rule from several files takes one table, which ranking.csv can supply."""
    data = tomllib.loads((folder / "spec.toml").read_text())["data"]
    if "files" in data:
        ranking = pd.read_csv(folder / "result/ranking.csv").set_index("id").filter(like="column:")
        ranking.rename(columns=lambda name: name.removeprefix("column:")).rename_axis(data["id"]).to_csv(
            folder / "new.csv"
        )
    elif folder.name == "payments":
        shutil.copy(bundled("examples") / "payments/next_month.csv", folder / "new.csv")
    else:
        shutil.copy(folder / data["path"], folder / "new.csv")
    rulemine("apply", folder / "result", folder / "new.csv", "--scores", "--out", folder / "scored.csv")


def main(target):
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        for spec in sorted(bundled("specs").glob("*.toml")):
            run(shipped(spec.stem, root / spec.stem), "html" if spec.stem == "golub_scores" else "none")
        run(planted.CASES["claims by scorers"]().changed(scorers=[{"family": "knn"}]).write(root / "neighbours"))
        run(planted.genes().write(root / "gaps"))
        reviewed(root / "reviewed")
        without_ids(root / "without_ids")
        for folder in sorted(root.iterdir()):
            score_again(folder)
            shutil.make_archive(str(target.absolute() / folder.name), "xztar", folder, owner="root", group="root")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
