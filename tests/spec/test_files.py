"""Reading and writing specs."""

import re
import tomllib
from contextlib import suppress
from pathlib import Path

import jsonschema
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel

from rulemine import limits
from rulemine.errors import RulemineError
from rulemine.spec import model
from rulemine.spec.files import dump_spec, json_schema, load_spec

ROOT = Path(__file__).parents[2]
SPEC = 'title = "Café µg"\n[data]\nkind = "table"\npath = "claims.csv"\n'
SECTIONS = [value for value in vars(model).values() if isinstance(value, type) and issubclass(value, BaseModel)]
KEYS = sorted({field.alias or name for section in SECTIONS for name, field in section.model_fields.items()})


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "spec.toml").write_bytes(text.encode(encoding))
        return load_spec(tmp_path / "spec.toml")

    return load


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_as_editors_save_it(load, tmp_path, encoding, line_end):
    spec, folder = load(SPEC.replace("\n", line_end), encoding)
    assert (spec.title, spec.data.path, folder) == ("Café µg", "claims.csv", tmp_path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "'data' is required"),
        ("[data]", "'data.kind' is required. It is one of 'conditions'"),
        (SPEC + "exlude = []", "unknown key 'data.exlude'. Did you mean 'exclude'"),
        (SPEC + "[rules]", "unknown key 'rules'. Did you mean 'rule'"),
        (SPEC + "seed = 1", "'seed' belongs at the top"),
        (SPEC + "precision = 0.9", r"'precision' belongs under \[rule]"),
        (SPEC + 'drop = [{ colum = "a", in = [1] }]', r"'data.drop\[1].colum'. Did you mean 'column'"),
        (SPEC + 'derived = { d = { ration = ["a", "b"] } }', "'data.derived.d.ration'. Did you mean 'ratio'"),
        (SPEC.replace("table", "Table"), "'data.kind' must be .*Did you mean 'table'"),
        (SPEC + "[rule]\nprecision = 90", "'rule.precision' must be less than 1, not 90"),
        (SPEC + "[null]\nsamples = 1_000_000", "'null.samples' must be less than or equal to 10000"),
        (SPEC + 'exclude = "a"', "'data.exclude' must be a list"),
        (SPEC + 'values = "counts"', "'values' applies to kind conditions, not table"),
        (SPEC + 'suspect = { a = "up" }', "suspect.a must be 'high', 'low'"),
        (SPEC + 'encoding = "klingon"', "not an encoding"),
        (SPEC + 'encoding = "hex"', "not an encoding"),
        ("version = 2\n" + SPEC, "Upgrade"),
        (SPEC.replace("claims", "data\\new"), "'data.path' reads as .*forward slashes"),
        (SPEC.replace("claims", "C:\\Users\\claims"), "line 4.*forward slashes"),
        (SPEC.replace('"table"', "\u201ctable\u201d"), "line 3.*curly quotes"),
        (SPEC.replace("kind =", "kind\u00a0="), "no-break space"),
        (SPEC.replace('"table"', "table"), "needs quotes"),
        (SPEC + "[rule]\nprecision = 0,9", "decimal point"),
        (f"```toml\n{SPEC}```", "backticks"),
    ],
    ids=lambda value: "" if "\n" in value else value,
)
def test_a_fault_is_named(load, text, message):
    with pytest.raises(RulemineError, match=message):
        load(text)


def test_a_mapping_may_hold_python_values():
    data = {"kind": "table", "path": Path("a.csv"), "id": None, "exclude": ("x",)}
    spec, _ = load_spec({"seed": np.int64(3), "data": data})
    assert (spec.seed, spec.data.path, spec.data.exclude) == (3, "a.csv", ["x"])


@pytest.mark.parametrize("path", sorted((ROOT / "specs").glob("*.toml")), ids=lambda path: path.stem)
def test_a_written_spec_reads_back_and_fits_the_schema(load, path):
    spec = load_spec(path)[0]
    assert load(dump_spec(spec))[0] == spec
    jsonschema.validate(tomllib.loads(dump_spec(spec)), json_schema())


scalars = st.sampled_from([0, 1, -1, 0.5, float("nan"), True, "", "\0", ",", "table", "high", "int", "utf-8"])
anything = st.recursive(
    scalars, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=2)
)


@settings(max_examples=300, derandomize=True, database=None, deadline=None)
@given(st.sampled_from(list(model.Spec.model_fields)), st.data(), anything)
def test_any_value_under_any_key_gives_a_spec_or_our_error(table, data, value):
    content, section = {"data": {"kind": "table"}}, model.Spec.model_fields[table].annotation
    if section in SECTIONS:
        content.setdefault(table, {})[data.draw(st.sampled_from(list(section.model_fields)))] = value
    else:
        content[table] = value
    with suppress(RulemineError):
        assert load_spec(content)[0].data.kind == "table"


def test_every_key_is_in_the_reference():
    documented = set(re.findall(r"`\[*(\w+)", (ROOT / "docs/spec.md").read_text(encoding="utf-8")))
    assert [key for key in KEYS if key not in documented] == []


@pytest.mark.parametrize("page", ["spec.md", "inputs.md"])
def test_the_whole_specs_in_the_docs_are_valid(page):
    blocks = re.findall(r"```toml\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.DOTALL)
    specs = [content for content in map(tomllib.loads, blocks) if "data" in content]
    assert specs
    assert all(load_spec(content)[0].data.kind == content["data"]["kind"] for content in specs)


def test_every_limit_is_in_the_docs():
    page = (ROOT / "docs/inputs.md").read_text(encoding="utf-8")
    assert [
        name for name, value in vars(limits).items() if name.startswith("MAX_") and f"| {value:,} |" not in page
    ] == []
