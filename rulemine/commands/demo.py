"""`rulemine demo`: a bundled example, copied out."""

import tomllib
from pathlib import Path

from rulemine.bundled import bundled
from rulemine.errors import RulemineError, listing
from rulemine.results.folder import ALWAYS_WRITTEN, Destination, writing_file


def write_example(name: str, out: Path, *, force: bool) -> Path:
    """Copy an example's spec and data into `out`, and return the spec's path."""
    specs = {path.stem: path for path in sorted(bundled("specs").glob("*.toml"))}
    if name not in specs:
        raise RulemineError(f"There is no example '{name}'; there are {listing(specs)}.")
    text = specs[name].read_text(encoding="utf-8")
    data = tomllib.loads(text)["data"]
    source = bundled("examples") / Path(data.get("path") or data["files"][0]["path"]).parent.name
    files = {out / "data" / file.name: file.read_bytes() for file in source.iterdir() if file.is_file()}
    files[out / specs[name].name] = text.replace(f"../examples/{source.name}/", "data/").encode()
    Destination(out, force=force).check(ALWAYS_WRITTEN)
    lacking = {path: content for path, content in files.items() if not path.is_file() or path.read_bytes() != content}
    if not force and (edited := [path for path in lacking if path.exists()]):
        raise RulemineError(
            f"{edited[0]} differs from the example's file and would be overwritten. Choose another folder, or give "
            "--force."
        )
    for path, content in lacking.items():
        with writing_file(path, may_replace=lambda _: force) as staged:
            staged.write_bytes(content)
    return out / specs[name].name
