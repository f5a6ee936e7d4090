"""How an app says which of its pages a chat may show."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from string import Formatter
from typing import Any
from urllib.parse import quote, urlencode

from steward.core.calls.service import Json
from steward.core.errors import StewardError
from steward.core.i18n.messages import _, by_audience
from steward.serving.pages.section import Form, Section, View

CANNOT_BE_SHOWN = _("The assistant asked for something that cannot be shown.")


@dataclass(frozen=True)
class ChatView:
    """A page that the assistant can open."""

    name: str
    path: str
    operation: str | None = None
    """One that reads. The view takes its arguments, and the assistant is given its result."""
    query: Callable[[Json], Mapping[str, Any]] = dict
    """Those arguments under the page's own names. What the path does not take goes in the query."""

    def address(self, arguments: Json) -> str:
        values = {name: value for name, value in self.query(arguments).items() if value is not None}
        names = [name for _, name, _, _ in Formatter().parse(self.path) if name]
        if missing := next((name for name in names if name not in values), None):
            cause = by_audience(f"That view needs {missing}. Give it in arguments.", page=CANNOT_BE_SHOWN)
            raise StewardError("VALIDATION_ERROR", cause)
        path = self.path.format_map({name: quote(str(values.pop(name)), safe="") for name in names})
        words = {
            name: str(value).lower() if isinstance(value, bool) else value for name, value in values.items()
        }
        return f"{path}?{urlencode(words)}".rstrip("?")


@dataclass(frozen=True)
class Views:
    section: Section
    views: Sequence[ChatView]
    """The first is shown when a host does not say what was asked for, so it needs no arguments."""
    _: KW_ONLY
    description: str
    """For the assistant: the arguments of each view."""
    paths: Sequence[str]
    """The routes that a view may reach. `*` stands for anything."""
    scripts: Sequence[str] = ()
    """Static files that run in a chat too. They import nothing, and get `pageshow` at each redrawing."""

    @cached_property
    def routes(self) -> list[View | Form]:
        return [
            route
            for route in self.section.routes
            if any(fnmatchcase(route.path, each) for each in self.paths)
        ]
