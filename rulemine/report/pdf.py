"""HTML to PDF. WeasyPrint is imported only here, because its import fails where Pango is not installed."""

import sys
from collections.abc import Callable
from typing import Any

from rulemine.errors import RulemineError

INSTALL_PANGO = {
    "darwin": "brew install pango",
    "win32": "pacman -S mingw-w64-x86_64-pango (in MSYS2)",
}.get(sys.platform, "sudo apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0")

_SCALES = (1.0, 0.92, 0.84, 0.76, 0.68)  # each step frees about an eighth of the sheet; smaller text cannot be read


def to_pdf(html: Callable[..., str]) -> bytes | None:
    """None without Pango. `html(scale=, summary_only=)` gives the page; its summary shrinks until it fits one sheet."""
    try:
        import weasyprint
    except OSError:
        return None

    def laid_out(scale: float, summary_only: bool) -> Any:
        fetcher = weasyprint.URLFetcher(allowed_protocols={"data"})
        page = weasyprint.HTML(string=html(scale=scale, summary_only=summary_only), url_fetcher=fetcher)
        return page.render(font_config=fonts)

    try:
        from weasyprint.text.fonts import FontConfiguration

        fonts = FontConfiguration()  # loaded once for all layouts
        scale = next((scale for scale in _SCALES if len(laid_out(scale, True).pages) == 1), 1.0)
        return laid_out(scale, False).write_pdf()
    except (RulemineError, MemoryError):
        raise
    except Exception as error:
        raise RulemineError(
            f"The PDF could not be made ({type(error).__name__}: {error}). Use --format html to go without it."
        ) from None
