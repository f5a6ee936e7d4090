"""HTML as the text that it shows."""

import re
from html.parser import HTMLParser
from typing import NamedTuple
from urllib.parse import unquote

from steward.study.documents.scripts import lowered, raised

_BLOCKS = ("blockquote", "br", "div", "h1", "h2", "h3", "h4", "hr", "li", "ol", "p", "pre", "tr", "ul")
_UNSEEN = ("script", "style", "del", "s", "strike")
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


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts = [""]
        self.pictures: list[str] = []
        self._within: str | None = None

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in (*_UNSEEN, "sup", "sub"):
            self._within = self._within or tag
        elif tag == "img":
            self.pictures.append(unquote(dict(attrs).get("src") or ""))
        elif tag in _BLOCKS:
            self.parts.append("\n")

    def handle_endtag(self, tag: str) -> None:
        if tag == self._within:
            self._within = None
        elif tag in (*_BLOCKS, "td", "th"):
            self.parts.append("\n" if tag in _BLOCKS else " ")

    def handle_data(self, data: str) -> None:
        text = data.replace("\n", " ")
        if self._within == "sup":
            self.parts.append(raised(text, self.parts[-1]))
        elif self._within == "sub":
            self.parts.append(lowered(text))
        elif not self._within:
            self.parts.append(text)
