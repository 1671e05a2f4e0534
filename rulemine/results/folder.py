"""Writing into a result folder so that it always holds one whole run, and nobody else's file is touched.

New files are written to a hidden folder first. Renaming that folder commits them. The old files are then removed and
the new ones moved into place, and whoever next opens the folder finishes this if it was cut short. result.json goes
first and comes last, so wherever it is, the rest of its run is too.
"""

import json
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from pydantic import Field

from rulemine.errors import RulemineError, listing
from rulemine.io.stored import Stored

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
# Only some runs write these, so a file of that name is ours only if details.json says so.
_FURTHER_FILES = ("entities.csv", "ranker.json", "queue.csv")

_STAGING, _COMMITTED, _REMOVE = ".rulemine-writing-", ".rulemine-written", "remove.json"


class _SummaryMark(Stored):
    versions: dict[str, str]


class _DetailsMark(Stored):
    text_columns: list[str]
    tables: dict[str, list[str]] = Field(default={})
    files: list[str] = Field(default=[])


def check_writable(folder: Path) -> None:
    """Refuse early what `replacing` would refuse after the work is done."""
    with _writing(folder):
        nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
            raise RulemineError(f"Cannot write to {folder}: {nearest} is not a folder that can be written to.")
        finish(folder)
        _refuse_strangers(folder, FILES)


def files_of_run(folder: Path) -> list[str]:
    """The names that the folder's result claims; none if its content is not ours, whatever the files are called."""
    try:
        summary = _SummaryMark.model_validate_json((folder / "result.json").read_bytes())
        details = _DetailsMark.model_validate_json((folder / "details.json").read_bytes())
    except (OSError, ValueError):
        return []
    further = [name for name in (*details.tables, *details.files) if name in _FURTHER_FILES]
    return [*FILES, *further] if "rulemine" in summary.versions else []


def _refuse_strangers(folder: Path, names: Iterable[str]) -> None:
    ours = [name for name in files_of_run(folder) if (folder / name).is_file()]
    if strangers := [name for name in names if os.path.lexists(folder / name) and name not in ours]:
        raise RulemineError(
            f"{folder} holds {listing(strangers)} but no rulemine result that wrote them. Move them, or choose another "
            "folder."
        )


@contextmanager
def replacing(folder: Path, *, whole: bool = True) -> Iterator[Path]:
    """Yield an empty folder, whose files move in on success. With `whole`, the earlier run's files all go."""
    check_writable(folder)
    with _writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        for abandoned in folder.glob(f"{_STAGING}*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        with _staging(folder) as staging:
            yield staging
            _refuse_strangers(folder, [file.name for file in staging.iterdir()])
            (staging / _REMOVE).write_text(json.dumps(files_of_run(folder) if whole else []))
            for file in staging.iterdir():
                with file.open("rb+") as handle:
                    os.fsync(handle.fileno())  # a full disk may show only now
            staging.rename(folder / _COMMITTED)
        finish(folder)


def finish(folder: Path) -> None:
    """Move a committed set of files into place, if one is waiting."""
    committed, names = folder / _COMMITTED, (*_FURTHER_FILES, *FILES)
    with _writing(folder):
        if (committed / _REMOVE).exists():
            stale = json.loads((committed / _REMOVE).read_text())
            for name in reversed(names):
                if name in stale:
                    (folder / name).unlink(missing_ok=True)
            (committed / _REMOVE).unlink()
        for name in names:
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
        with _staging(path.parent) as staging:
            yield staging / path.name
            (staging / path.name).replace(path)


@contextmanager
def new_file(path: Path) -> Iterator[Path]:
    """As `replacing_file`, for a file that must not exist yet."""
    if os.path.lexists(path):
        raise RulemineError(f"{path} exists and is never overwritten. Choose another name.")
    with replacing_file(path) as staged:
        yield staged
        path.touch(exist_ok=False)  # in case somebody has made it meanwhile


@contextmanager
def _staging(parent: Path) -> Iterator[Path]:
    """A hidden folder with its parent's permissions. On Windows, files from one of `tempfile` would stay private."""
    staging = parent / f"{_STAGING}{uuid4().hex[:8]}"
    staging.mkdir()
    try:
        yield staging
    finally:
        shutil.rmtree(staging, ignore_errors=True)


@contextmanager
def _writing(target: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RulemineError(f"Cannot write to {target}: {error.strerror or error}.") from None
