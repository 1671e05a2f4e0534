"""The paths in a spec: where they lead, and how results spell them."""

import glob
import os
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import Any

from rulemine.errors import RulemineError
from rulemine.limits import MAX_FILES
from rulemine.spec.model import Spec

PATH_KEYS = {
    ("data", "path"),
    ("data", "samples"),
    ("data", "files", "path"),
    ("data", "annotation_file"),
    ("data", "lookups", "path"),
    ("review", "files"),
    ("null", "path"),
    ("report", "templates"),
}


def locate(folder: Path, written: str) -> Path:
    """The file that a path in the spec means, also when it was written on Windows."""
    path = folder / os.path.expanduser(written)
    return path if os.path.exists(path) else folder / os.path.expanduser(written.replace("\\", "/"))


def matching_files(folder: Path, written: str) -> list[str]:
    """The files that a glob stands for, in order. Any other path, and a glob without a match, stands for itself."""
    if os.path.exists(locate(folder, written)) or glob.escape(written) == written:
        return [written]
    found = glob.iglob(os.path.expanduser(written.replace("\\", "/")), root_dir=folder)
    # Excel keeps a file such as ~$March.xlsx beside a workbook that is open.
    files = (Path(name) for name in found if (folder / name).is_file() and not Path(name).name.startswith("~$"))
    names = sorted(file.as_posix() for file in islice(files, MAX_FILES + 1))
    if len(names) > MAX_FILES:
        raise RulemineError(f"'{written}' matches more than {MAX_FILES:,} files, which is the limit.")
    return names or [written]


def with_globs_expanded(spec: Spec, folder: Path) -> Spec:
    """So each of a table's files is an input of its own, and a result folder's spec names those of its run."""
    files = list(dict.fromkeys(file for written in spec.data.paths for file in matching_files(folder, written)))
    if spec.data.kind != "table" or files == spec.data.paths:
        return spec
    if len(files) > MAX_FILES:
        raise RulemineError(f"data.path matches {len(files):,} files; the limit is {MAX_FILES:,}.")
    return spec.model_copy(update={"data": spec.data.model_copy(update={"path": files})})


def relative(path: Path, folder: Path) -> str:
    """The way from the folder to the file."""
    path, folder = path.resolve(), folder.resolve()
    return Path(os.path.relpath(path, folder) if path.drive == folder.drive else path).as_posix()


def written_paths(spec: Spec) -> list[str]:
    return list(_paths(spec.model_dump(by_alias=True, exclude_none=True), ()))


def with_paths(spec: Spec, change: Callable[[str], str]) -> Spec:
    """The spec with each of its paths changed."""
    return Spec.model_validate(_changed(spec.model_dump(by_alias=True, exclude_none=True), (), change))


def public_names(spec: Spec, folder: Path) -> dict[str, str]:
    """What reports and JSON files call each path of the spec.

    The folders above a project are named after users and clients. So a file that lies neither below the spec's folder
    nor below its parent goes by as little of its path as tells it from the others.
    """
    names = {}
    for written in written_paths(spec):
        is_absolute = Path(written).expanduser().is_absolute()
        names[written] = relative(locate(folder, written), folder) if is_absolute else written
    parts = {written: PurePosixPath(name.replace("\\", "/")).parts for written, name in names.items()}
    for written, own in parts.items():
        if own[:2] == ("..", "..") or Path(names[written]).is_absolute():
            others = [other for other in parts.values() if other != own]
            length = next(n for n in range(1, len(own) + 2) if all(other[-n:] != own[-n:] for other in others))
            names[written] = "/".join(own[-length:])
    return names


def _paths(value: Any, at: tuple[str, ...]) -> Iterator[str]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _paths(item, (*at, key))
    elif isinstance(value, list):
        for item in value:
            yield from _paths(item, at)
    elif at in PATH_KEYS:
        yield value


def _changed(value: Any, at: tuple[str, ...], change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: _changed(item, (*at, key), change) for key, item in value.items()}
    if isinstance(value, list):
        return [_changed(item, at, change) for item in value]
    return change(value) if at in PATH_KEYS else value
