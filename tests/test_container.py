"""The limits of control groups, read from made-up files."""

import pytest

from rulemine.container import Container
from rulemine.execution import default_jobs

NESTED = {"jobs/42/memory.max": "max", "jobs/memory.max": "700", "jobs/memory.current": "300", "other/memory.max": "1"}
CACHED = {"memory.max": "500\n", "memory.current": "450\n", "memory.stat": "anon 50\ninactive_file 400\n"}
FIRST_VERSION = {"memory/memory.limit_in_bytes": "900", "memory/memory.usage_in_bytes": "100"}


def container(folder, membership, files):
    for name, text in (files | {"cgroup": membership}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return Container(folder / "cgroup", folder)


@pytest.mark.parametrize(
    ("membership", "files", "free"),
    [
        ("0::/jobs/42", NESTED, [400]),
        ("0::/", CACHED, [450]),
        ("3:cpu:/x\n2:memory:/docker/abc", FIRST_VERSION, [800]),
        ("0::/user", {}, []),
    ],
)
def test_what_other_processes_use_counts_against_a_limit(tmp_path, membership, files, free):
    assert container(tmp_path, membership, files).free_memory() == free
    assert Container(tmp_path / "absent", tmp_path).free_memory() == []


@pytest.mark.parametrize(
    ("membership", "files", "cores"),
    [
        ("0::/job", {"job/cpu.max": "150000 100000\n", "cpu.max": "max 100000\n"}, [1.5]),
        ("3:cpu,cpuacct:/", {"cpu/cpu.cfs_quota_us": "50000", "cpu/cpu.cfs_period_us": "100000"}, [0.5]),
        ("3:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, []),
    ],
)
def test_quotas_are_found_in_both_versions(tmp_path, membership, files, cores):
    assert container(tmp_path, membership, files).cores() == cores


def test_a_quota_caps_the_threads(monkeypatch):
    monkeypatch.setattr(Container, "cores", lambda _: [0.5])
    assert default_jobs() == 1
