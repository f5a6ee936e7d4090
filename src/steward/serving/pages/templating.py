"""Jinja, with everything escaped, and the filters that all sections share."""

from collections.abc import Sequence
from datetime import datetime
from functools import cache
from typing import TYPE_CHECKING

from jinja2 import ChoiceLoader, Environment, PackageLoader, PrefixLoader, StrictUndefined
from markupsafe import Markup

from steward.core.decoding import OFFERED_ENCODINGS
from steward.core.i18n.translation import Reader, speaking
from steward.core.manifest import manifests
from steward.core.storage.ownership import new_id
from steward.core.text import clip, counted, printable
from steward.serving.pages.section import Section

if TYPE_CHECKING:
    from markdown_it import MarkdownIt


def environment(sections: Sequence[Section], language: str) -> Environment:
    reader = Reader("page", language)

    def shown(value: object) -> object:
        return reader.say(value) if isinstance(value, str) else "" if value is None else value

    own = PrefixLoader({section.app: PackageLoader(section.package) for section in sections})
    templates = Environment(
        loader=ChoiceLoader([own, PackageLoader(__package__)]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        finalize=shown,
    )
    templates.globals |= {
        "new_id": new_id,
        "apps": manifests(),
        "encodings": OFFERED_ENCODINGS,
        "say": reader.say,
    }
    templates.filters |= {
        "clip": clip,
        "counted": counted,
        "markdown": markdown,
        "moment": moment,
        "printable": printable,
        "qr_code": qr_code,
    }
    for section in sections:
        templates.filters |= section.filters
    return speaking(templates, language)


def accents() -> str:
    """The apps' colours, as CSS."""
    return "".join(
        f'[data-app="{name}"] {{ --accent: light-dark({", ".join(app.colours)}); }}\n'
        for name, app in manifests().items()
    )


def markdown(text: str) -> Markup:
    """Raw HTML stays text, no picture is fetched, and a script's address makes no link."""
    return Markup(_markdown().render(text))


def moment(timestamp: str) -> Markup:
    """In UTC, until the page's script puts it in the reader's own time."""
    shown = f"{datetime.fromisoformat(timestamp):%Y-%m-%d %H:%M} UTC"
    return Markup('<time datetime="{}" data-local>{}</time>').format(timestamp, shown)


def qr_code(text: str) -> str:
    """An address for an `img`."""
    import segno

    return segno.make(text, micro=False).svg_data_uri(scale=5, light="white")


@cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("js-default", {"breaks": True}).disable("image")
