"""Text that can still be put another way.

Each kind here is a `str` that holds the English for an assistant, so code that cares for neither audience nor
language uses it as it is. An f-string or `+` makes plain text of it: use a placeholder, or `joined`.
"""

from collections.abc import Mapping
from typing import Any, Literal

Audience = Literal["assistant", "terminal", "page"]


class Message(str):
    template: str
    plural: str | None
    values: Mapping[str, Any]


class ByAudience(str):
    wordings: Mapping[Audience, str]


class Joined(str):
    parts: tuple[str, ...]
    separator: str


def _(template: str, /, **values: Any) -> str:
    """Mark text for translation. Its `{placeholders}` are those of `str.format`, and may take messages."""
    return _message(template, None, values)


def ngettext(singular: str, plural: str, count: int, /, **values: Any) -> str:
    """As `_`, for text whose form depends on its `{count}`."""
    return _message(singular, plural, values | {"count": count})


def by_audience(assistant: str, *, terminal: str | None = None, page: str | None = None) -> str:
    """An audience without a wording of its own gets the assistant's."""
    text = ByAudience(assistant)
    text.wordings = {
        "assistant": assistant,
        "terminal": assistant if terminal is None else terminal,
        "page": assistant if page is None else page,
    }
    return text


def joined(*parts: str, separator: str = " ") -> str:
    """A part that is empty for some reader is left out for them."""
    text = Joined(separator.join(filter(None, parts)))
    text.parts, text.separator = parts, separator
    return text


def as_data(text: object) -> Any:
    """JSON from which `from_data` makes the text again, for storing what any reader may come to see."""
    match text:
        case Message():
            values = {name: as_data(value) for name, value in text.values.items()}
            return {"template": text.template, "plural": text.plural, "values": values}
        case ByAudience():
            return {audience: as_data(wording) for audience, wording in text.wordings.items()}
        case Joined():
            return {"parts": [as_data(part) for part in text.parts], "separator": text.separator}
    return text if isinstance(text, int | float) else str(text)


def from_data(data: Any) -> Any:
    match data:
        case {"template": template, "plural": plural, "values": values}:
            return _message(template, plural, {name: from_data(value) for name, value in values.items()})
        case {"assistant": assistant, "terminal": terminal, "page": page}:
            return by_audience(from_data(assistant), terminal=from_data(terminal), page=from_data(page))
        case {"parts": parts, "separator": separator}:
            return joined(*map(from_data, parts), separator=separator)
    return data


def _message(template: str, plural: str | None, values: Mapping[str, Any]) -> Message:
    text = Message((plural if plural and values["count"] != 1 else template).format_map(values))
    text.template, text.plural, text.values = template, plural, values
    return text
