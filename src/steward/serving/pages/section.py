"""A section of the site: an app's routes, templates and static files."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from starlette.responses import Response

from steward.serving.pages.page import Page

Handler = Callable[[Page], Awaitable[Response]]


@dataclass(frozen=True)
class View:
    """A GET route."""

    path: str
    handler: Handler
    public: bool = False


@dataclass(frozen=True)
class Form:
    """A POST route. Without scripts, a refusal has `shown_on` draw its page again, with what was typed."""

    path: str
    handler: Handler
    shown_on: Handler
    public: bool = False


@dataclass(frozen=True)
class Section:
    app: str
    """Whose operations its pages call. Its templates are `APP/NAME.html`, its files `/static/APP/NAME`."""
    package: str
    """The package that holds its `templates` and `static` folders."""
    routes: Sequence[View | Form]
    _: KW_ONLY
    card: Callable[[Page], Awaitable[Mapping[str, Any]]] | None = None
    """The variables of `APP/card.html`, its part of the home page."""
    filters: Mapping[str, Callable[..., object]] = field(default_factory=dict)
    """Jinja filters of its own."""
    translated: bool = False
    """Whether its own pages are. The navigation and its card always are."""
