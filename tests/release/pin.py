"""Write the fixtures of a release. Run it once, in a checkout of that release, and never edit what it wrote.

python -m tests.release.pin FOLDER
"""

import gzip
import shutil
import sys
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import tomli_w

import rulemine
from examples.own_family import WorstReplicate
from rulemine.bundled import bundled
from tests import planted

GENE_FAMILIES = ["empirical_bayes", "moderated_t", "anova", "sam", "welch", "mean_diff", "median_diff", "wilcoxon"]
GENE_FAMILIES += ["rank_product", "relief"]
TABLE_FAMILIES = ["knn", "lof", "centroid", "mahalanobis", "pca_residual", "tail", "histogram"]


def example(name, folder):
    """A bundled spec on an evenly spaced part of its data."""
    spec = tomllib.loads((bundled("specs") / f"{name}.toml").read_text())
    folder.mkdir(parents=True)
    for section, key in [("data", "path"), ("data", "samples"), ("null", "path")]:
        if key in spec.get(section, {}):
            source = bundled("specs") / spec[section][key]
            table = pd.read_csv(source, dtype=str, keep_default_na=False)
            step = 1 if key == "samples" or name == "breast_cancer" else 10
            spec[section][key] = source.name.removesuffix(".gz")
            table[::step].to_csv(folder / spec[section][key], index=False)
    (folder / "spec.toml").write_text(tomli_w.dumps(spec))
    return folder / "spec.toml"


def paired_counts():
    frame = planted.genes().frame.drop(columns="symbol").set_index("id")
    frame = (2**frame).round()
    blocks = {f"pair {i + 1}": [frame.columns[i], frame.columns[i + 5]] for i in range(5)}
    case = planted.genes().changed(data={"annotations": [], "values": "counts", "blocks": blocks})
    return planted.Case(frame.reset_index(), case.spec)


def doses():
    frame = planted.genes().frame.drop(columns="symbol")
    conditions = {f"dose {i}": list(frame.columns[1 + 2 * i : 3 + 2 * i]) for i in range(5)}
    return planted.Case(frame, {"data": {"kind": "conditions", "id": "id", "conditions": conditions}})


def derived():
    case = planted.claims()
    power = np.where(case.frame.index < 64, 1.6, 1)
    frame = case.frame.assign(speed=(case.frame["speed"] * power).round())
    return planted.Case(frame, case.spec).changed(data={"exclude": ["torque", "speed"]})


def keep(spec):
    """Run a spec, and store its result with what its rule selects."""
    result = rulemine.mine(spec, jobs=1)
    result.save(spec.parent / "result")
    print(spec.parent.name, result)


def keep_rule(case, scorer, folder):
    """A rule over one scorer, with the ids that it selects."""
    result = case.changed(scorers=[scorer], rule={"predicates": "scorers", "resamples": 0}).mine()
    rule = result.rule.to_json().encode()
    (folder / f"{scorer['family']}.json.gz").write_bytes(gzip.compress(rule, mtime=0))
    (folder / f"{scorer['family']}.txt").write_text("\n".join(sorted(planted.members(result.ranking))) + "\n")


def main(root):
    rulemine.register(WorstReplicate)
    runs = root / "runs"
    for name in ("golub", "breast_cancer", "golub_scores"):
        keep(example(name, runs / name))
    cases = {
        "genes": planted.genes(),
        "genes_by_columns": planted.CASES["genes by columns"](),
        "paired_counts": paired_counts(),
        "doses": doses(),
        "claims": planted.claims(),
        "derived": derived(),
        "scores": planted.scores(),
        "scores_by_scorers": planted.CASES["scores by scorers"](),
        "no_signal": planted.noise(),
        "own_family": planted.genes().changed(scorers=[{"family": "worst_replicate", "direction": ["up", "down"]}]),
    }
    for name, case in cases.items():
        keep(case.write(runs / name))
    shutil.copytree(bundled("templates"), root / "templates")
    for name, families in (("genes", GENE_FAMILIES), ("claims", TABLE_FAMILIES)):
        (root / "rules" / name).mkdir(parents=True)
        for family in families:
            keep_rule(cases[name], {"family": family}, root / "rules" / name)
    keep_rule(cases["claims"], {"family": "isolation_forest", "tree_rows": 16}, root / "rules" / "claims")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
