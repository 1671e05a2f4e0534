"""The one place that writes files. It replaces only what it wrote and nobody has changed, and never an input.

A result folder always holds one whole run. New files are written to a hidden folder first, and renaming that folder
commits them. The old files are then removed and the new ones moved into place, and whoever next opens the folder
finishes this if it was cut short. result.json goes first and comes last, so wherever it is, the rest of its run is too.
"""

import hashlib
import json
import os
import shutil
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from uuid import uuid4

from filelock import FileLock, Timeout
from pydantic import Field

from rulemine.errors import RulemineError, listing, warn
from rulemine.io.stored import Stored

SPEC_FILE = "spec.resolved.toml"
ALWAYS_WRITTEN = ("ranking.csv", "scorers.csv", "rule.json", SPEC_FILE, "details.json", "result.json")
_HASHES = ".rulemine-files.json"
_SOMETIMES_WRITTEN = ("rule.sql", "report.html", "report.pdf")
_DECLARED = ("entities.csv", "ranker.json", "queue.csv", "history.json.gz")  # in details.json, by the run that has them
FILES = (_HASHES, *_DECLARED, *_SOMETIMES_WRITTEN, *ALWAYS_WRITTEN)  # in the order in which they move in
_LOCK, _STAGING, _COMMITTED, _REMOVE = ".rulemine-lock", ".rulemine-writing-", ".rulemine-written", "remove.json"
_SET_ASIDE = "earlier-run"
_PATIENCE_SECONDS = 600  # several times what writing the largest result with its reports takes


class _Hashes(Stored):
    format: int = 1
    files: dict[str, str | None]  # the SHA-256 of each file as it was written; None where that is not known


class _SummaryMark(Stored):
    versions: dict[str, str]


class _DetailsMark(Stored):
    text_columns: list[str]
    tables: dict[str, list[str]] = Field(default={})
    files: list[str] = Field(default=[])


@dataclass(frozen=True)
class Destination:
    """A result folder, and what may be replaced in it."""

    folder: Path
    inputs: Collection[Path] = ()  # are never written to
    force: bool = False  # whether a file that the user made or edited is replaced

    def check(self, names: Iterable[str]) -> None:
        """Refuse, before any work is done, what writing these files would refuse."""
        with _writing(self.folder):
            nearest = next(path for path in (self.folder, *self.folder.absolute().parents) if path.exists())
            if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
                raise RulemineError(f"Cannot write to {self.folder}: {nearest} is not a folder that can be written to.")
            with reading(self.folder):
                self._refuse_losses(names, _recorded(self.folder))

    @contextmanager
    def replacing(self, *, whole: bool = True) -> Iterator[Path]:
        """Yield an empty folder, whose files move in on success. With `whole`, the earlier run's files all go."""
        self.check(())
        with _writing(self.folder):
            self.folder.mkdir(parents=True, exist_ok=True)
            with locked(self.folder):
                _finish(self.folder)
                for abandoned in self.folder.glob(f"{_STAGING}*"):
                    shutil.rmtree(abandoned, ignore_errors=True)
                with _staging(self.folder / _STAGING) as staging:
                    yield staging
                    self._commit(staging, whole)
                _finish(self.folder)

    def holds_input(self, name: str) -> bool:
        return is_among(self.folder / name, self.inputs)

    def _commit(self, staging: Path, whole: bool) -> None:
        recorded = _recorded(self.folder)
        written = {file.name: _sha256(file) for file in sorted(staging.iterdir())}
        self._refuse_losses([name for name in written if _sha256(self.folder / name) != written[name]], recorded)
        outdated = [name for name in recorded if (whole or name in written) and not self.holds_input(name)]
        self._set_aside([name for name in outdated if recorded[name] is None], staging)
        edited = [name for name in outdated if name not in written and self._is_changed(name, recorded)]
        if edited:
            warn(
                f"{listing(edited)} in {self.folder} changed since the earlier run and was kept. It is not of this run."
            )
        kept = {name: digest for name, digest in recorded.items() if name not in outdated}
        (staging / _HASHES).write_text(_Hashes(files=kept | written).model_dump_json(indent=1) + "\n")
        (staging / _REMOVE).write_text(json.dumps([name for name in outdated if name not in edited]))
        for file in staging.iterdir():
            _flush(file)
        staging.rename(self.folder / _COMMITTED)

    def _refuse_losses(self, names: Iterable[str], recorded: dict[str, str | None]) -> None:
        present = [name for name in names if os.path.lexists(self.folder / name)]
        if inputs := [name for name in present if self.holds_input(name)]:
            raise RulemineError(f"Writing to {self.folder} would overwrite the input {listing(inputs)}. Move it.")
        if folders := [name for name in present if (self.folder / name).is_dir()]:
            raise RulemineError(f"{self.folder} holds a folder named {listing(folders)}. Move it.")
        if not self.force and (others := [name for name in present if self._is_changed(name, recorded)]):
            raise RulemineError(
                f"{self.folder} holds {listing(others)}, which no run wrote or which was edited since. Move it, "
                "choose another folder, or give --force (in Python, force=True) to replace it."
            )

    def _is_changed(self, name: str, recorded: dict[str, str | None]) -> bool:
        return name not in recorded or recorded[name] not in (None, _sha256(self.folder / name))

    def _set_aside(self, names: list[str], staging: Path) -> None:
        """Copy the files of which nobody can tell whether they were edited."""
        if not names or self.force:
            return
        places = (self.folder / (_SET_ASIDE if number == 1 else f"{_SET_ASIDE}-{number}") for number in count(1))
        place = next(path for path in places if not os.path.lexists(path))
        copies = staging / _SET_ASIDE
        copies.mkdir()
        for name in names:
            shutil.copy2(self.folder / name, copies / name)
        copies.rename(place)
        warn(f"{self.folder} had no record of whether its files were edited, so the old ones were kept in {place}.")


@contextmanager
def reading(folder: Path) -> Iterator[None]:
    """Keep writers out of a result folder, and finish what one of them has left half done."""
    is_ours = any(os.path.lexists(folder / name) for name in (_HASHES, _COMMITTED))
    with _writing(folder), locked(folder) if is_ours and os.access(folder, os.W_OK) else nullcontext():
        _finish(folder)
        yield


@contextmanager
def writing_file(path: Path, may_replace: Callable[[Path], bool] | None = None, advice: str = "") -> Iterator[Path]:
    """Yield a path to write to. On success that file becomes `path`, whole.

    Args:
        path: The file to make.
        may_replace: Whether a file that is there already may go. Without it none may.
        advice: What else than another name would do, for the refusal.
    """

    def refuse_loss() -> None:
        if path.exists() and not path.is_file():  # a folder, or a device such as /dev/stdout
            raise RulemineError(f"Cannot write to {path}: it is not an ordinary file.")
        if path.exists() and not (may_replace and may_replace(path)):
            raise RulemineError(f"{path} exists and would be overwritten. Choose another name{advice}.")

    with _writing(path):
        refuse_loss()
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        with _staging(target.parent / ".rulemine-file-") as staging:
            yield staging / path.name
            _flush(staging / path.name)
            refuse_loss()  # somebody may have made it meanwhile
            (staging / path.name).replace(target)


def is_among(path: Path, others: Iterable[Path]) -> bool:
    """Whether the file is one of these, under any name."""
    return os.path.exists(path) and any(os.path.exists(other) and path.samefile(other) for other in others)


def _recorded(folder: Path) -> dict[str, str | None]:
    """The files of the folder's run that are still there, with their hashes."""
    try:
        files = _Hashes.model_validate_json((folder / _HASHES).read_bytes()).files
    except (OSError, ValueError):
        files = dict.fromkeys(_claimed(folder))
    return {name: digest for name, digest in files.items() if name in FILES and (folder / name).is_file()}


def _claimed(folder: Path) -> list[str]:
    """The names that a result without hashes claims; none if its content is not ours, whatever the files are called."""
    try:
        summary = _SummaryMark.model_validate_json((folder / "result.json").read_bytes())
        details = _DetailsMark.model_validate_json((folder / "details.json").read_bytes())
    except (OSError, ValueError):
        return []
    names = [*ALWAYS_WRITTEN, *_SOMETIMES_WRITTEN, *details.tables, *details.files]
    return names if "rulemine" in summary.versions else []


def _finish(folder: Path) -> None:
    """Move a committed set of files into place, if one is waiting."""
    committed = folder / _COMMITTED
    if (committed / _REMOVE).exists():
        outdated = json.loads((committed / _REMOVE).read_text())
        for name in reversed(FILES):
            if name in outdated:
                (folder / name).unlink(missing_ok=True)
        (committed / _REMOVE).unlink()
    for name in FILES:
        if (committed / name).exists():
            (committed / name).replace(folder / name)
    shutil.rmtree(committed, ignore_errors=True)


def _sha256(path: Path) -> str | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _flush(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())  # a full disk may show only now


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep every other rulemine out of a result folder."""
    try:
        with FileLock(folder.resolve() / _LOCK, timeout=_PATIENCE_SECONDS, is_singleton=True):
            yield
    except Timeout:
        raise RulemineError(f"Another rulemine is still writing to {folder}. Wait, or choose another folder.") from None


@contextmanager
def _staging(prefix: Path) -> Iterator[Path]:
    """A hidden folder with its parent's permissions. On Windows, files from one of `tempfile` would stay private."""
    staging = prefix.with_name(f"{prefix.name}{uuid4().hex[:8]}")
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
