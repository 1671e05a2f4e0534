"""The Jinja sandbox: the user's templates first, then ours."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from jinja2 import ChoiceLoader, FileSystemLoader, PrefixLoader, StrictUndefined, TemplateNotFound, TemplateSyntaxError
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markupsafe import Markup

from rulemine.bundled import bundled
from rulemine.errors import RulemineError
from rulemine.spec.model import Spec
from rulemine.spec.paths import locate

_SUFFIXES = (".j2", ".html", ".css", ".js")


class Templates:
    """Ours are also there as `rulemine/NAME`, so that an override can include the file it replaces."""

    def __init__(self, spec: Spec, folder: Path) -> None:
        self.own = None if spec.report.templates is None else locate(folder, spec.report.templates)
        if self.own and not self.own.is_dir():
            raise RulemineError(f"report.templates: there is no folder '{spec.report.templates}' ({self.own}).")
        ours = FileSystemLoader(bundled("templates"))
        loaders = [FileSystemLoader(self.own, "utf-8-sig")] if self.own else []
        self.environment = ImmutableSandboxedEnvironment(
            loader=ChoiceLoader([*loaders, ours, PrefixLoader({"rulemine": ours})]),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        # A library's minified code would be taken for Jinja's own marks.
        self.environment.globals["verbatim"] = lambda name: Markup(ours.get_source(self.environment, name)[0])

    def check(self) -> None:
        for name in FileSystemLoader(self.own).list_templates() if self.own else []:
            if name.endswith(_SUFFIXES) and not any(part.startswith(".") for part in name.split("/")):
                with self._blaming(f"The template '{name}'"):
                    self.environment.get_template(name)

    def render(self, context: Mapping[str, object], **more: object) -> str:
        with self._blaming("A template"):
            return self.environment.get_template("report.html.j2").render(context, **more)

    @contextmanager
    def _blaming(self, what: str) -> Iterator[None]:
        """A user's template can raise anything, and that is a fault in the input. In ours it is a bug."""
        try:
            yield
        except Exception as error:
            if not self.own:
                raise
            reason = f"there is no template '{error}'" if isinstance(error, TemplateNotFound) else str(error)
            if isinstance(error, TemplateSyntaxError):
                what, reason = f"The template '{error.name}'", f"line {error.lineno}: {error.message}"
            raise RulemineError(f"{what} in {self.own} cannot be used: {reason.rstrip('.')}.") from None
