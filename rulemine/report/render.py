"""A result to report.html and report.pdf."""

import gc
import io
import logging
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from functools import partial
from pathlib import Path

from rulemine.report.pdf import INSTALL_PANGO, to_pdf
from rulemine.report.templating import Templates
from rulemine.results.record import Record
from rulemine.spec.model import Spec


def check_templates(spec: Spec, folder: Path) -> None:
    """Refuse before the run what would stop its report."""
    Templates(spec, folder).check()


def write_reports(result: Record, staging: Path, formats: list[str]) -> list[str]:
    """Write the reports in `formats`, and return their names. Without Pango the HTML stands in for the PDF."""
    templates, files = Templates(result.spec, result.folder), {}
    with _hushed(), _without_collection():
        from rulemine.report.view import view  # matplotlib speaks up as it is imported

        html = partial(templates.render, view(result))
        pdf = to_pdf(partial(html, pdf=True)) if "pdf" in formats else None
    without_pango = "pdf" in formats and pdf is None
    if "html" in formats or without_pango:
        files["report.html"] = html(pdf=False, scale=1.0, summary_only=False).encode(errors="replace")
    if pdf is not None:
        files["report.pdf"] = pdf
    for name, content in files.items():
        (staging / name).write_bytes(content)
    if without_pango:
        warnings.warn(
            f"The report was written as HTML only, because a PDF needs the Pango library. Install it with "
            f"`{INSTALL_PANGO}`, then run `rulemine report` on the result folder.",
            stacklevel=2,
        )
    return list(files)


@contextmanager
def _without_collection() -> Iterator[None]:
    """Layout makes very many objects that all stay in use; searching them for garbage would add a sixth to the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@contextmanager
def _hushed() -> Iterator[None]:
    """Silence notices about fonts and caches. Fontconfig writes its own straight to the file descriptor."""
    with ExitStack() as stack:
        stack.enter_context(redirect_stdout(io.StringIO()))
        stack.enter_context(warnings.catch_warnings(action="ignore", category=UserWarning))
        stack.callback(logging.disable, logging.root.manager.disable)
        logging.disable()
        with suppress(OSError, AttributeError):  # there may be no standard error
            sys.stderr.flush()
            saved = os.dup(2)
            stack.callback(os.close, saved)
            stack.callback(os.dup2, saved, 2)
            with open(os.devnull, "wb") as nowhere:
                os.dup2(nowhere.fileno(), 2)
        yield
