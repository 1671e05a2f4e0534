"""Running where nothing but the results can be written, and the examples as a user runs them."""

import os
import resource
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import rulemine
from rulemine.bundled import bundled
from tests import planted

CHECKED_RUN = """
import os, rulemine.cli
assert rulemine.__file__.startswith(os.environ["PYTHONPATH"])
assert not any(os.access(folder, os.W_OK, effective_ids=True) for folder in (os.environ["HOME"], *rulemine.__path__))
rulemine.cli.main()
"""


def test_a_read_only_install_without_a_writable_home_writes_a_report_and_no_noise(tmp_path):
    as_user = []
    if os.geteuid() == 0:  # root ignores permissions unless it gives up that right
        if not shutil.which("setpriv"):
            pytest.skip("as root this needs setpriv: apt install util-linux")
        as_user = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
    site, home = tmp_path / "site", tmp_path / "home"
    shutil.copytree(Path(rulemine.__file__).parent, site / "rulemine", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copytree(bundled("templates"), site / "rulemine/_bundled/templates", dirs_exist_ok=True)
    home.mkdir()
    arguments = ["run", planted.noise().write(tmp_path), "--out", tmp_path / "out", "--format", "html"]
    environment = {"PATH": os.environ["PATH"], "HOME": str(home), "PYTHONPATH": str(site)}
    subprocess.run(["chmod", "-R", "a-w", site, home], check=True)
    try:
        command = [*as_user, sys.executable, "-c", CHECKED_RUN, *arguments]
        ran = subprocess.run(command, cwd=home, env=environment, capture_output=True, text=True)
    finally:
        subprocess.run(["chmod", "-R", "u+w", site, home], check=True)
    assert ran.returncode == 0, ran.stderr
    result = rulemine.Result.load(tmp_path / "out")
    assert ran.stderr.splitlines() == [f"Warning: {warning}" for warning in result.summary["warnings"]]
    assert (tmp_path / "out/report.html").stat().st_size > 0


def test_a_kernel_is_cached_and_runs_even_when_the_disk_is_too_full_for_that(tmp_path, monkeypatch):
    monkeypatch.setattr("numba.config.CACHE_DIR", "")
    source = tmp_path / "kernels.py"
    source.write_text("from rulemine.compiled import kernel\n@kernel\ndef twice(x):\n    return 2 * x\n")
    twice, limits = runpy.run_path(str(source))["twice"], resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
    try:
        answer = twice(2)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (answer, list(tmp_path.rglob("*.nbc"))) == (4, [])
    assert twice(0.5) == 1
    assert list(tmp_path.rglob("*.nbc"))


@pytest.mark.usefixtures("own_registry")
@pytest.mark.parametrize(
    ("script", "printed"), [("mine_dataframe.py", "P2-"), ("own_family.py", "worst_replicate(direction=down)")]
)
def test_an_example_runs(capsys, script, printed):
    runpy.run_path(str(bundled("examples") / script), run_name="__main__")
    assert printed in capsys.readouterr().out
