"""The catalogues, and putting a message into one reader's words."""

import gettext
import io
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from steward.core.i18n.messages import Audience, ByAudience, Joined, Message
from steward.core.manifest import manifests

if TYPE_CHECKING:
    from jinja2 import Environment

LANGUAGES = {"en": "English", "pl": "Polski"}


@dataclass(frozen=True)
class Reader:
    audience: Audience = "assistant"
    language: str = "en"

    def say(self, text: str) -> str:
        match text:
            case ByAudience():
                return self.say(text.wordings[self.audience])
            case Joined():
                return text.separator.join(filter(None, map(self.say, text.parts)))
            case Message():
                values = {name: self._value(value) for name, value in text.values.items()}
                words = translations(self.language)
                if text.plural:
                    return words.ngettext(text.template, text.plural, values["count"]).format_map(values)
                return words.gettext(text.template).format_map(values)
        return text

    def _value(self, value: Any) -> Any:
        return self.say(value) if isinstance(value, str) else value


def nearest_language(wanted: list[str]) -> str:
    """Given tags such as `pl-PL`, the most wanted first."""
    from babel import negotiate_locale

    return (negotiate_locale(wanted, LANGUAGES, sep="-") or "en").lower()


@cache
def translations(language: str) -> gettext.NullTranslations:
    """Steward's own `locale/LANGUAGE.po`, with that of each app. They are compiled here, and not shipped."""
    if language == "en":
        return gettext.NullTranslations()
    from importlib import resources

    from babel.messages import mofile, pofile
    from babel.support import Translations

    merged = []
    for package in ("steward", *(app.package for app in manifests().values())):
        if (source := resources.files(package) / "locale" / f"{language}.po").is_file():
            compiled = io.BytesIO()
            mofile.write_mo(compiled, pofile.read_po(io.BytesIO(source.read_bytes())))
            merged.append(Translations(io.BytesIO(compiled.getvalue())))
    for other in merged[1:]:
        merged[0].merge(other)
    return merged[0]


def speaking(templates: "Environment", language: str) -> "Environment":
    """Give the templates `_`, `ngettext` and `{% trans %}`, in one language."""
    templates.add_extension("jinja2.ext.i18n")
    templates.policies["ext.i18n.trimmed"] = True
    templates.install_gettext_translations(translations(language), newstyle=True)  # type: ignore[attr-defined]
    return templates
