"""`rulemine report`, and the rendering that `run` shares."""

from pathlib import Path

from rulemine.errors import RulemineError
from rulemine.notes import tell
from rulemine.results.folder import Destination
from rulemine.results.record import Record


def render_again(folder: Path, formats: str, *, force: bool) -> str:
    wanted, result = report_formats(formats), Record.load(folder)
    if not wanted:
        raise RulemineError("--format none leaves nothing to render. Give html, pdf or html,pdf.")
    tell(result.edits)
    destination = Destination(folder, result.inputs, force)
    destination.check(f"report.{suffix}" for suffix in wanted)
    with destination.replacing(whole=False) as staging:
        written = render(result, staging, wanted)
    return "\n".join(f"Report: {folder / name}" for name in written)


def report_formats(text: str) -> list[str]:
    formats = [part.strip().lower() for part in text.split(",")]
    if formats != ["none"] and not set(formats) <= {"html", "pdf"}:
        raise RulemineError(f"--format must be html, pdf, html,pdf or none, not '{text}'.")
    return [] if formats == ["none"] else formats


def render(result: Record, staging: Path, formats: list[str]) -> list[str]:
    if not formats:
        return []
    from rulemine.report.render import write_reports  # matplotlib is slow to import

    return write_reports(result, staging, formats)
