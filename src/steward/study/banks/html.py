"""HTML as the text that it shows."""

import re
from collections.abc import Iterator
from html.parser import HTMLParser
from itertools import count
from string import ascii_lowercase
from typing import NamedTuple
from urllib.parse import unquote

from steward.study.documents.scripts import lowered, raised
from steward.study.documents.symbols import as_drawn
from steward.study.documents.tables import SEPARATOR

DEEPEST = 100

_BLOCKS = ("blockquote", "br", "div", "h1", "h2", "h3", "h4", "hr", "li", "ol", "p", "pre", "tr", "ul")
_EMPTY = ("br", "col", "hr", "img", "input", "link", "meta", "wbr")
_EFFECTS = dict.fromkeys(("script", "style", "del", "s", "strike"), "unseen") | {
    "sup": "raised",
    "sub": "lowered",
}
# What is pasted from a word processor has styles in place of those tags.
_STYLES = {"unseen": "line-through", "raised": r"vertical-align: *super", "lowered": r"vertical-align: *sub"}
_FAMILY = re.compile(r"""font-family:[ '"]*([\w -]+)""")
_LIST_STYLES = {"lower-alpha": "a", "upper-alpha": "A", "lower-roman": "i", "upper-roman": "I"}
_LIST_MARKS = {"a": list(ascii_lowercase), "i": ["i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x"]}
# A bare "<" is text, as in "pH <a little under 7".
_NO_TAG = re.compile(r"<(?![a-zA-Z/!][^<>]*>)")


class Shown(NamedTuple):
    text: str
    pictures: list[str]


def shown(html: str) -> Shown:
    reader = _Reader()
    reader.feed(_NO_TAG.sub("&lt;", html))
    reader.close()
    lines = (" ".join(line.split()) for line in "".join(reader.parts).split("\n"))
    return Shown("\n".join(filter(None, lines)), list(dict.fromkeys(reader.pictures)))


class _Open(NamedTuple):
    """An element, and how the text inside it is drawn."""

    tag: str = ""
    effect: str | None = None
    font: str | None = None
    labels: Iterator[str] | None = None
    """Of a numbered list's points."""


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts = [""]
        self.pictures: list[str] = []
        self._open = [_Open()]
        self._label = ""
        """What stands before the next text: a point's number, or the bar between two cells."""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given, outer = {name: value or "" for name, value in attrs}, self._open[-1]
        style = given.get("style", "").lower()
        if tag == "img":
            self.pictures.append(unquote(given.get("src", "")))
        elif tag in _BLOCKS:
            self._break(tag)
        if tag == "li" and outer.tag == "li":
            self._open.pop()
            outer = self._open[-1]
        if tag == "li" and outer.labels:
            self._label = f"{next(outer.labels, '')}. "
        if tag not in _EMPTY and len(self._open) < DEEPEST:
            styled = (effect for effect, pattern in _STYLES.items() if re.search(pattern, style))
            effect = outer.effect or _EFFECTS.get(tag) or next(styled, None)
            family = _FAMILY.search(style)
            font = family[1].strip() if family else given.get("face", outer.font)
            self._open.append(_Open(tag, effect, font, _labels(given, style) if tag == "ol" else None))

    def handle_endtag(self, tag: str) -> None:
        if places := [place for place, each in enumerate(self._open) if each.tag == tag]:
            del self._open[places[-1] :]
        if tag in ("td", "th"):
            self._label = SEPARATOR
        elif tag in _BLOCKS:
            self._break(tag)

    def handle_data(self, data: str) -> None:
        effect, font = self._open[-1].effect, self._open[-1].font
        text = as_drawn(data.replace("\n", " "), font)
        if effect == "unseen":
            return
        if self._label and text.strip():
            self.parts.append(self._label)
            self._label = ""
        self.parts.append(
            raised(text, self.parts[-1]) if effect == "raised" else lowered(text) if effect else text
        )

    def _break(self, tag: str) -> None:
        if tag == "tr":
            self._label = ""
        self.parts.append("\n")


def _labels(attributes: dict[str, str], style: str) -> Iterator[str]:
    """Options refer to them, as in "1 and 3 only"."""
    kind = next((mark for name, mark in _LIST_STYLES.items() if name in style), attributes.get("type", "1"))
    start = int(first) if re.fullmatch(r"[1-9]\d{0,3}", first := attributes.get("start", "")) else 1
    if not (marks := _LIST_MARKS.get(kind.lower())):
        return map(str, count(start))
    return (mark.upper() if kind.isupper() else mark for mark in marks[start - 1 :])
