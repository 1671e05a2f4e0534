"""What the control groups of Linux allow this process, under cgroups v2 or v1."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

_UNSET = (OSError, ValueError)  # a file that is not mounted, or a limit of "max"


@dataclass(frozen=True)
class Container:
    membership: Path = Path("/proc/self/cgroup")
    root: Path = Path("/sys/fs/cgroup")

    def free_memory(self) -> list[int]:
        """The bytes left under each limit, after what all processes in its group use. Idle file cache is free."""
        free = []
        for folder, first_version in self._groups("memory"):
            limit, usage = ("limit_in_bytes", "usage_in_bytes") if first_version else ("max", "current")
            with suppress(*_UNSET):
                left = int((folder / f"memory.{limit}").read_text()) - int((folder / f"memory.{usage}").read_text())
                free.append(left + _idle_cache(folder, "total_inactive_file" if first_version else "inactive_file"))
        return free

    def cores(self) -> list[float]:
        """Each quota of processor time."""
        cores = []
        for folder, first_version in self._groups("cpu"):
            files = ("cpu.cfs_quota_us", "cpu.cfs_period_us") if first_version else ("cpu.max",)
            with suppress(*_UNSET):
                quota, period = (int(word) for file in files for word in (folder / file).read_text().split())
                if quota > 0:
                    cores.append(quota / period)
        return cores

    def _groups(self, controller: str) -> Iterator[tuple[Path, bool]]:
        """The folders of this process's group and of those above it, and whether each is of version 1."""
        for line in self.membership.read_text().splitlines() if self.membership.exists() else []:
            _, controllers, group = line.split(":", 2)
            if not controllers or controller in controllers.split(","):
                own, base = Path(group.lstrip("/")), self.root / controller if controllers else self.root
                for folder in (own, *own.parents):
                    yield base / folder, bool(controllers)


def _idle_cache(folder: Path, key: str) -> int:
    with suppress(*_UNSET):
        return int(dict(line.split() for line in (folder / "memory.stat").read_text().splitlines()).get(key, 0))
    return 0
