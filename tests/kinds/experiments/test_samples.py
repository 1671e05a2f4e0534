"""Gene tables as tools write them, and their sample sheets."""

import pytest

from rulemine.errors import RulemineError

SAMPLES = ["A.1", "A.2", "B.1", "B.2"]
GROUPS = {"a": ["*A.?*"], "b": ["*B.?*"]}
SHEET = "sample,condition\nA.1,ctl\nA.2,ctl\nB.1,trt\nB.2,trt\n"


def table(header, row, separator="\t"):
    """Twelve genes. In `header`, {} stands for the sample names, and in `row` for the values of gene {i}."""
    rows = [row.format(separator.join(str(100 * i + j + 1) for j in range(4)), i=i) for i in range(12)]
    return "\n".join([header.format(separator.join(SAMPLES)), *rows, ""])


@pytest.fixture
def read(read):
    return lambda *arguments, values="counts", **keys: read(*arguments, values=values, **keys)


GENES = table("gene\t{}", "g{i}\t{}")
TOOLS = {
    "R": table("{}", '"g{i}" {}', " "),
    "R with row numbers": table(",gene,{}", "{i},g{i},{}", ","),
    "featureCounts": table(
        '# Program:featureCounts v2.0.1; Command:"featureCounts" "-a" "a.gtf"\nGeneid\tChr\tStart\tStrand\tLength\t{}',
        "g{i}\t1;1\t{i}0;{i}5\t+;+\t9{i}\t{}",
    ),
    "GCT": table("#1.2\n12\t4\nName\tDescription\t{}", "g{i}\tna\t{}"),
    "padded GCT": table("#1.2\t\t\t\t\t\n12\t4\t\t\t\t\nName\tDescription\t{}", "g{i}\tkinase, putative\t{}"),
    "GEO": table(
        '!Series_title\t"A, B"\n\n!Sample_title\t"w"\t"x"\t"y"\t"z"\n!series_matrix_table_begin\n"ID_REF"\t{}',
        '"g{i}"\t{}',
    )
    + "!series_matrix_table_end\n",
}


@pytest.mark.parametrize("tool", TOOLS)
def test_files_of_tools_are_read_as_they_are(read, cells, tool):
    found = cells(read(TOOLS[tool], conditions=GROUPS, values="counts"))
    assert found == {name: {f"g{i}": 100 * i + j + 1 for i in range(12)} for j, name in enumerate(SAMPLES)}


def test_numeric_columns_that_are_not_samples_are_named(read):
    assert "'Length'" in read(TOOLS["featureCounts"], conditions=GROUPS).left_out[0]


def test_maxquant(read, cells):
    names = "\t".join(f"LFQ intensity {dose}_{i}" for dose in (50, 250, 500) for i in (1, 2))
    rows = [
        f'"P{i};Q{i}"\t{i}\t{i - 1 if i else 7}\t{i + 1}e6\t2e6\t3e6\t4e6\t5e6\t{"+" * (i == 3)}\t{i}'
        for i in range(12)
    ]
    content = "\r\n".join([f"Protein IDs\tPeptides\t{names}\tReverse\tid", *rows])
    conditions = {"low": ["LFQ intensity 50_*"], "high": ["LFQ intensity 500_*"]}
    dataset = read(content, conditions=conditions, values="intensity", drop=[{"column": "Reverse", "in": ["+"]}])
    assert [column["P1;Q1"] for column in cells(dataset).values()] == [4e6, 5e6, None, 2e6]
    assert (dataset.dropped, dataset.body.design.conditions) == (1, ("low", "high"))


def test_a_geo_record_without_rows(read):
    with pytest.raises(RulemineError, match=r"header on line 5 but no rows.*supplementary"):
        read(TOOLS["GEO"].split('"g0"')[0] + "!series_matrix_table_end\n", conditions=GROUPS)


@pytest.mark.parametrize(
    "sheet",
    [
        SHEET,
        "Condition ; SAMPLE\r\n ctl;a.2\r\ntrt; B.2\r\n\r\ntrt;b.1 \r\nctl;A. 1\r\n",
        "My samples\n\n" + SHEET,
        SHEET.replace(",", "\t").encode("utf-16"),
        SHEET.removeprefix("sample"),
        "RIN,Run,Treatment\n9.1,A.1,ctl\n8.2,A.2,ctl\n7.3,B.1,trt\n9.4,B.2,trt\n",
        "sample,fastq,condition\n"
        + "".join(row.replace(",", f",L{i},") + "\n" for row in SHEET.split()[1:] for i in "12"),
        SHEET.replace("\nA", "\n/data/A")
        .replace("\nB", "\n/data/B")
        .replace(",ctl", ".bam,ctl")
        .replace(",trt", ".bam,trt"),
        SHEET.replace("\n", ",NA\n").replace("NA", "block", 1),
    ],
)
def test_a_sheet_is_joined_by_name(read, write, sheet):
    dataset = read(GENES, samples=write(sheet, "samples.csv"))
    assert (dataset.body.samples, dataset.body.design.labels.tolist()) == (tuple(SAMPLES), [0, 0, 1, 1])
    assert dataset.body.design.plain
    assert (dataset.understood["condition ctl"], dataset.understood["condition trt"]) == ("A.1, A.2", "B.1, B.2")


@pytest.mark.parametrize("column", ["F:\\A.1\\{}.d", "star/{}/Aligned.out.bam", "{}.sorted.bam", "[3] {}.raw.Quantity"])
def test_a_name_in_the_sheet_finds_the_column_of_its_file(read, write, column):
    columns = [column.format(sample) for sample in SAMPLES]
    body = read(GENES.replace("\t".join(SAMPLES), "\t".join(columns)), samples=write(SHEET, "samples.csv")).body
    assert dict(zip(body.samples, body.design.labels, strict=True)) == dict(zip(columns, [0, 0, 1, 1], strict=True))


def test_conditions_in_two_letter_cases_are_one_and_said_so(read, write):
    dataset = read(GENES, samples=write(SHEET.replace("ctl", "Ctl", 1), "samples.csv"))
    assert dataset.body.design.conditions == ("ctl", "trt")
    assert "'Ctl' was read as 'ctl'" in dataset.warnings[0]


def test_genotypes_that_differ_only_in_letter_case_stay_apart(read, write):
    sheet = write(SHEET.replace("ctl", "AA").replace("trt", "aa"), "samples.csv")
    assert read(GENES, samples=sheet).body.design.conditions == ("AA", "aa")


def test_samples_named_by_numbers(read, write):
    sheet = write("sample,condition\n07,x\n19,x\n03,y\n40,y\n", "samples.csv")
    body = read(GENES.replace("\t".join(SAMPLES), "07\t19\t03\t40"), samples=sheet).body
    assert dict(zip(body.samples, body.design.labels, strict=True)) == {"07": 0, "19": 0, "03": 1, "40": 1}


def test_reference_and_blocks(read):
    body = read(GENES, conditions=GROUPS, reference="B", blocks={"one": ["*1"], "two": ["*2"]}).body
    assert (body.design.conditions, body.design.labels.tolist(), body.design.blocks.tolist()) == (
        ("b", "a"),
        [1, 1, 0, 0],
        [0, 1, 0, 1],
    )


def with_blocks(*blocks):
    return "".join(f"{line},{block}\n" for line, block in zip(SHEET.split(), ["block", *blocks], strict=True))


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        (SHEET.replace(".", "-"), r"'A-1', 'A-2'.*'A\.1', 'A\.2'.*For 'A-1': Did you mean 'A\.1'"),
        (SHEET.replace("trt", "ctl"), "only one condition"),
        (SHEET.replace("B.1,trt", "B.1,ctl"), r"'trt' has only one replicate, 'B\.2'"),
        (SHEET.replace("B.1,trt", "B.1,NA"), "no 'condition' on line 4"),
        (SHEET + "A.1,trt\n", r"'A\.1' more than once, on lines 2, 6"),
        (with_blocks(1, 2, 1, 2).replace("condition", "x").replace("block", "y"), r"'x', 'y'.*design\.condition"),
        (SHEET.replace("sample", "run").replace(".", "-"), r"design\.sample"),
        (with_blocks(1, 2, 1, 3), "as many terms as samples"),
        (with_blocks(1, 1, 2, 2), "confounded"),
    ],
    ids=lambda value: "" if "\n" in value else value,
)
def test_a_faulty_sheet_is_refused_with_its_cause(read, write, sheet, message):
    with pytest.raises(RulemineError, match=message):
        read(GENES, samples=write(sheet, "samples.csv"))


@pytest.mark.parametrize(
    ("conditions", "message"),
    [({"a": ["A*"], "b": ["C*"]}, r"data\.conditions\.b .*'C\*'"), ({"a": ["A*"], "b": ["*1"]}, r"'A\.1' in both")],
)
def test_an_empty_or_overlapping_match(read, conditions, message):
    with pytest.raises(RulemineError, match=message):
        read(GENES, conditions=conditions)


def test_the_scale_is_checked(read):
    logs = table("gene\t{}", "g{i}\t0.5\t1.5\t2.5\t{i}.5").replace("0.5", "-0.5", 1)
    assert 'values = "counts"' in read(GENES, conditions=GROUPS, values="log").warnings[0]
    assert not read(GENES, conditions=GROUPS, values="counts").warnings
    assert 'values = "log"' in read(logs, conditions=GROUPS, values="intensity").warnings[0]
    with pytest.raises(RulemineError, match=r"line 2.*cannot be negative"):
        read(logs, conditions=GROUPS, values="counts")


def test_a_stray_word_in_a_sample(read):
    with pytest.raises(RulemineError, match=r"line 3: column 'A\.2' holds 'pending'"):
        read(GENES.replace("\t102\t", "\tpending\t"), conditions=GROUPS)
