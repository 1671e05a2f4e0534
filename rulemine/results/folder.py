"""Writing into a result folder so that it always holds one whole run, and nobody else's file is touched.

New files are written to a hidden folder first. Renaming that folder commits them. The old files are then removed and
the new ones moved into place, and whoever next opens the folder finishes this if it was cut short. result.json goes
first and comes last, so wherever it is, the rest of its run is too.
"""

import json
import os
import shutil
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from rulemine.errors import RulemineError, listing

REPORT_FILES = ("report.html", "report.pdf")
FILES = (
    "ranking.csv",
    "scorers.csv",
    "rule.json",
    "rule.sql",
    "spec.resolved.toml",
    "details.json",
    *REPORT_FILES,
    "result.json",
)

_STAGING, _COMMITTED, _REMOVE = ".rulemine-writing-", ".rulemine-written", "remove.json"


def check_writable(folder: Path) -> None:
    """Refuse early what `replacing` would refuse after the work is done."""
    with _writing(folder):
        nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
            raise RulemineError(f"Cannot write to {folder}: {nearest} is not a folder that can be written to.")
        finish(folder)
        present = [name for name in FILES if (folder / name).exists()]
        ours = {"result.json", "details.json"} <= set(present) and all((folder / name).is_file() for name in present)
        if present and not ours:
            raise RulemineError(
                f"{folder} holds {listing(present)} but no rulemine result. Move them, or choose another folder."
            )


@contextmanager
def replacing(folder: Path, names: Collection[str] = FILES) -> Iterator[Path]:
    """Yield an empty folder. On success `names` are removed from `folder`, and the new files move in."""
    check_writable(folder)
    with _writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        for abandoned in folder.glob(f"{_STAGING}*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        with tempfile.TemporaryDirectory(prefix=_STAGING, dir=folder) as name:
            staging = Path(name)
            yield staging
            (staging / _REMOVE).write_text(json.dumps(list(names)))
            for file in staging.iterdir():
                with file.open("rb+") as handle:
                    os.fsync(handle.fileno())  # a full disk may show only now
            staging.rename(folder / _COMMITTED)
        finish(folder)


def finish(folder: Path) -> None:
    """Move a committed set of files into place, if one is waiting."""
    committed = folder / _COMMITTED
    with _writing(folder):
        if (committed / _REMOVE).exists():
            stale = json.loads((committed / _REMOVE).read_text())
            for name in reversed(FILES):
                if name in stale:
                    (folder / name).unlink(missing_ok=True)
            (committed / _REMOVE).unlink()
        for name in FILES:
            if (committed / name).exists():
                (committed / name).replace(folder / name)
    shutil.rmtree(committed, ignore_errors=True)


@contextmanager
def replacing_file(path: Path) -> Iterator[Path]:
    """Yield a path to write to. On success that file takes the place of `path`."""
    with _writing(path):
        if path.exists() and not path.is_file():  # a folder, or a device such as /dev/stdout
            raise RulemineError(f"Cannot write to {path}: it is not an ordinary file.")
        path = path.resolve()
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=_STAGING, dir=path.parent) as staging:
            yield Path(staging, path.name)
            Path(staging, path.name).replace(path)


@contextmanager
def _writing(target: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RulemineError(f"Cannot write to {target}: {error.strerror or error}.") from None
