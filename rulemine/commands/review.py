"""`rulemine review`."""

from pathlib import Path

from rulemine.api import Result


def write_next(folder: Path, out: Path, size: int, at_random: bool) -> str:
    sheet = Result.load(folder).worksheet(out, size=size, random=at_random)
    return (
        f"{len(sheet):,} to review: {out}\n"
        "Put yes or no under `positive`, add the file to `files` under [review] in the spec, and run it again."
    )
