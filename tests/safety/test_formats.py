"""Files as other programs read them, and as a kill leaves them."""

import os
import subprocess
import sys

import pandas as pd
import pytest

import rulemine
from tests import planted

KERNEL = """
from rulemine.compiled import kernel

@kernel
def double(x):
    return 2 * x

print(double(21))
"""


@pytest.fixture(scope="module")
def accented():
    frame = planted.claims().frame.rename(columns={"dose": "dawka żółta"})
    return planted.Case(frame.assign(id=frame["id"] + "é"), planted.claims().spec).mine()


def test_a_csv_worksheet_tells_excel_its_encoding_and_is_read_back(accented, tmp_path):
    sheet = accented.worksheet(tmp_path / "sheet.csv")
    assert (tmp_path / "sheet.csv").read_bytes().startswith(b"\xef\xbb\xbfid,")
    assert pd.read_csv(tmp_path / "sheet.csv")["id"].tolist() == sheet["id"].tolist()


def test_sql_in_a_file_is_utf8_whatever_the_locale(accented, tmp_path):
    accented.save(tmp_path)
    command = [sys.executable, "-m", "rulemine", "sql", tmp_path, "--dialect", "postgres"]
    written = subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True, check=True)
    assert '"dawka żółta"' in written.stdout.decode("utf-8")


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_an_empty_file_in_the_cache_of_kernels_is_compiled_again(tmp_path, suffix):
    (tmp_path / "doubling.py").write_text(KERNEL)

    def run():
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        return subprocess.check_output([sys.executable, tmp_path / "doubling.py"], env=environment, text=True)

    assert run() == "42\n"
    [file] = (tmp_path / "cache").rglob(f"*.{suffix}")
    file.write_bytes(b"")
    assert run() == "42\n"
    assert file.read_bytes()


@pytest.mark.parametrize(("kind", "shape"), [("table", (400_000, 30_000)), ("table", (900_000, 4_000))])
def test_a_large_sparse_matrix_is_refused_before_it_is_made_dense(kind, shape):
    from scipy import sparse

    class Cells:
        """As much of AnnData as is read."""

        X, raw, layers = sparse.csr_array(shape), None, ()
        obs, var = pd.DataFrame(index=range(shape[0])), pd.DataFrame(index=range(shape[1]))

    with pytest.raises(rulemine.RulemineError, match="the limit is"):
        rulemine.mine({"data": {"kind": kind}}, Cells())
