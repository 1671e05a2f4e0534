"""One experiment in every layout, from `init` to the values and the design."""

import io

import numpy as np
import pandas as pd
import pytest

from rulemine.commands.init.starter import starter_spec
from rulemine.data.again import load_again
from rulemine.data.dataset import Column
from rulemine.errors import RulemineError
from rulemine.spec.files import load_spec
from tests.reading import load_dataset

GROUPS = ["WT"] * 3 + ["KO"] * 3
NAMES = [f"S{i}" for i in range(1, 7)]
RNG = np.random.default_rng(0)
WIDE = pd.DataFrame(
    (RNG.uniform(15, 25, (30, 1)) + RNG.normal(0, 0.2, (30, 6))).round(2),
    pd.Index([f"g{i}" for i in range(30)], name="gene"),
    NAMES,
)
BY_SAMPLE = WIDE.T.rename_axis(index="Sample", columns=None).reset_index()
BY_SAMPLE.insert(1, "Group", GROUPS)
LONG = BY_SAMPLE.melt(["Sample", "Group"], var_name="gene", value_name="level")
HEADER, BODY = WIDE.to_csv().split("\n", 1)


def workbook(frame):
    frame.to_excel(saved := io.BytesIO(), index=False, engine="openpyxl")
    return saved.getvalue()


def perseus():
    rows = [[*NAMES, "Score", "Protein"], ["#!{Type}E", *"EEEEENT"], ["#!{C:Class}WT", *GROUPS[1:], "", ""]]
    return "\n".join("\t".join(map(str, row)) for row in [*rows, *([*v, 7, g] for g, v in WIDE.iterrows())])


def gct():
    rows = [["#1.3"], [30, 6, 1, 2], ["id", "size", *NAMES], ["age", "na", *range(31, 37)], ["Group", "na", *GROUPS]]
    return "\n".join("\t".join(map(str, row)) for row in [*rows, *([g, 9, *v] for g, v in WIDE.iterrows())])


LAYOUTS = {
    "samples in rows": BY_SAMPLE.to_csv(index=False),
    "in rows, with a title and decimal commas": "Export\n\n" + BY_SAMPLE.to_csv(index=False, sep=";", decimal=","),
    "in rows, with an age": BY_SAMPLE.assign(age=range(31, 37)).to_csv(index=False),
    "in rows, by R": BY_SAMPLE.to_csv(index=False, sep="\t").removeprefix("Sample\t"),
    "in rows of a workbook": workbook(BY_SAMPLE),
    "in rows of Parquet": BY_SAMPLE.set_index("Sample").to_parquet(),
    "long": LONG.to_csv(index=False),
    "long and shuffled": LONG.sample(frac=1, random_state=0).to_csv(index=False),
    "long, by peptide": pd.concat([LONG.assign(RT=1.5), LONG.assign(RT=2.5)]).to_csv(index=False),
    "a row of labels": f"{HEADER}\nClass,{','.join(GROUPS)}\n{BODY}",
    "labels above the header": f",WT,,,KO,,\n{HEADER}\n{BODY}",
    "Perseus": perseus(),
    "GCT 1.3": gct(),
}


@pytest.fixture
def start(write):
    return lambda content: load_dataset(*load_spec(write(starter_spec([write(content)]), "spec.toml")))


def groups(dataset):
    return [dataset.body.design.conditions[label] for label in dataset.body.design.labels]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_init_finds_the_layout(start, cells, layout):
    dataset = start(LAYOUTS[layout])
    assert (cells(dataset), groups(dataset)) == (WIDE.to_dict(), GROUPS)


def test_numbers_can_label_the_groups(start, cells):
    dataset = start(f"{HEADER}\nLabel,0,0,0,1,1,1\n{BODY}")
    assert (cells(dataset), groups(dataset)) == (WIDE.to_dict(), list("000111"))


@pytest.mark.parametrize("drop", [[], [{"column": "gene", "in": ["Class"]}]])
def test_a_row_of_labels_is_no_data_under_stated_conditions(read, cells, drop):
    dataset = read(LAYOUTS["a row of labels"], conditions={"WT": NAMES[:3], "KO": NAMES[3:]}, drop=drop)
    assert cells(dataset) == WIDE.to_dict()
    assert any("row of group labels" in warning for warning in dataset.warnings) == (not drop)


@pytest.mark.parametrize(
    ("frame", "keys"),
    [
        (BY_SAMPLE, {"layout": "samples_in_rows"}),
        (LONG, {"layout": "long", "id": "gene", "sample_column": "Sample", "value_column": "level"}),
    ],
)
def test_a_dataframe_is_reshaped_and_drop_names_samples_also_for_new_data(read, cells, frame, keys):
    dataset = read(frame, kind="conditions", drop=[{"column": "Sample", "in": ["S1"]}], **keys)
    assert cells(dataset) == WIDE.drop(columns="S1").to_dict()
    again = load_again(dataset.spec, frame, [Column("S2", "numeric", np.empty(0))])
    assert dict(zip(again.ids, again.columns[0].values, strict=True)) == WIDE["S2"].to_dict()


def test_more_genes_in_columns_than_a_table_may_have(start):
    values = pd.DataFrame(RNG.integers(0, 99, (4, 5_100)), ["WT_1", "WT_2", "KO_1", "KO_2"]).add_prefix("g")
    dataset = start(values.to_csv().replace(",7,", ",NA,"))
    assert (len(dataset.ids), groups(dataset)) == (5_100, ["KO", "KO", "WT", "WT"])


def test_two_values_for_one_gene_and_sample_are_refused(read):
    content = LAYOUTS["long"] + "S1,WT,g0,1.5\n"
    with pytest.raises(RulemineError, match="several values for 'g0' in sample 'S1', on lines 2, 182"):
        read(content, kind="conditions", layout="long", id="gene", sample_column="Sample", value_column="level")


def test_a_run_without_the_key_points_to_it(read):
    assert 'layout = "samples_in_rows"' in read(pd.concat([BY_SAMPLE] * 2, ignore_index=True)).warnings[-1]
    with pytest.raises(RulemineError, match='layout = "long"'):
        read(LONG, id="gene")


def test_sales_by_shop_and_month_stay_a_table(start):
    sales = LONG.set_axis(["month", "region", "shop", "value"], axis=1)
    assert start(sales.to_csv(index=False)).spec.kind == "table"


def test_annotations_come_from_another_file(read, write):
    write("symbol,ensembl\nA,g0\nB,g1\nC,g1\nD,other\n", "genes.csv")
    dataset = read(WIDE, conditions={"WT": NAMES[:3], "KO": NAMES[3:]}, annotation_file="genes.csv")
    symbols = dict(zip(dataset.ids, dataset.annotations["symbol"], strict=True))
    assert [symbols[gene] for gene in ("g0", "g1", "g2")] == ["A", "B; C", ""]
    assert "no annotations for 28 of the 30 ids" in dataset.warnings[0]
    assert "genes.csv" in dataset.inputs


RUNS = [f"{group}_{i % 3 + 1}" for i, group in enumerate(GROUPS)]
INTENSITY = (2**WIDE).round()
# The columns in front, the name of the quantity to use, and those of the others.
PROGRAMS = {
    "MaxQuant": (["Protein IDs"], "LFQ intensity {run}", ["Intensity {run}", "MS/MS count {run}", "Peptides {run}"]),
    "FragPipe": (["Protein"], "{run} MaxLFQ Intensity", ["{run} Intensity", "{run} Unique Spectral Count"]),
    "DIA-NN": (["Protein.Group"], "D:\\runs\\2024031{i}_0{i}_{run}.raw", ["N.Sequences"]),
    "Spectronaut": (["PG.ProteinGroups"], "[{i}] {run}.raw.PG.Quantity", ["[{i}] {run}.raw.PG.NrOfPrecursors"]),
    "Proteome Discoverer": (["Master", "Accession"], "Abundance: F{i}: Sample, {group}", ["Abundances Count: F{i}"]),
    "PEAKS": (["Accession"], "Area {run}", ["#Spec {run}"]),
    "unknown": (["Protein"], "{run} signal", ["{run} hits"]),
}


@pytest.mark.parametrize("program", PROGRAMS)
def test_one_quantity_of_a_proteomics_program_is_compared(start, program):
    front, wanted, others = PROGRAMS[program]
    columns = dict.fromkeys(front, "yes") | {front[-1]: WIDE.index}
    for i, (run, group) in enumerate(zip(RUNS, GROUPS, strict=True)):
        columns |= {other.format(i=i, run=run): RNG.integers(1, 20, 30) for other in others}
        columns[wanted.format(i=i, run=run, group=group)] = INTENSITY.iloc[:, i].to_numpy()
    dataset = start(pd.DataFrame(columns).to_csv(index=False, sep="\t"))
    assert (dataset.spec.id, dataset.body.scale, dataset.body.design.conditions) == (
        front[-1],
        "intensity",
        ("WT", "KO"),
    )
    assert dataset.body.values[dataset.body.design.labels == 0].sum() == INTENSITY.iloc[:, :3].sum().sum()
    assert dataset.body.values.sum() == INTENSITY.sum().sum()


@pytest.mark.parametrize(("flag", "mark"), [("Decoy", "+"), ("Reverse", "+"), ("Contaminant", "TRUE"), (None, None)])
def test_decoys_and_contaminants_are_dropped(start, flag, mark):
    table = INTENSITY.set_axis(RUNS, axis=1).rename(index={"g0": "contam_g0"})
    table = table.assign(**{flag: [mark, *[""] * 29]}) if flag else table
    assert set(start(table.to_csv()).ids) == set(WIDE.index[1:])


def test_estimated_counts_are_counts(start):
    counts = RNG.poisson(np.geomspace(0.5, 900, 30)[:, None], (30, 6)).astype(float)
    counts[::3] *= 1.037
    assert start(pd.DataFrame(counts, WIDE.index, RUNS).to_csv()).body.scale == "counts"
