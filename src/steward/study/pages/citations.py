"""From a citation to its page, with the quote marked."""

import re
from itertools import zip_longest
from urllib.parse import urlencode

from markupsafe import Markup

from steward.core.calls.service import Json
from steward.serving.pages.templating import markdown

# Private-use characters carry the marks through Markdown and escaping.
_OPEN, _CLOSE = "\ue000", "\ue001"
_TIMES = "\ue002"
_UNMARKED = str.maketrans("", "", _OPEN + _CLOSE)
_MULTIPLICATION = re.compile(r"(?<=[^\W_]|\))\*(?=[^\W_]|\()")
_LINE = re.compile(r"^( *(?:(?:[-*+>]|#+|\d+[.)]) +)?)(\S.*)$", re.MULTILINE)
_NUMBER = re.compile(r"\[(\d{1,3})\]")


def address(source: Json) -> str:
    place = {name: source[name] for name in ("file", "category", "page", "quote") if source.get(name)}
    # A PDF's page has the mark in its picture, which comes first.
    is_in_the_text = "quote" in place and not place["file"].lower().endswith(".pdf")
    return f"/study/materials/read?{urlencode(place)}{'#quote' if is_in_the_text else ''}"


def prose(text: str) -> Markup:
    """Markdown, in which `2*weight*0.1` is a formula."""
    return markdown(_MULTIPLICATION.sub(_TIMES, text)).replace(_TIMES, "*")


def with_sources_cited(answer: str, citations: list[Json]) -> Markup:
    """Extracts as they stand. Our number is the one that ends an extract, and any other is the source's."""
    drawn, rest = Markup(), answer
    for cited, following in zip_longest(citations, citations[1:]):
        next_extract = re.escape(f"\n\n{following['quote']}") if following else "$"
        if mark := re.search(rf"\[{cited['number']}\](?={next_extract}|$)", rest):
            drawn += Markup('{}<a href="{}">{}</a>').format(rest[: mark.start()], address(cited), mark[0])
            rest = rest[mark.end() :]
    return Markup('<p class="lines">{}{}</p>').format(drawn, rest)


def with_citations(answer: str, citations: list[Json]) -> Markup:
    """What a model wrote."""
    links = {str(each["number"]): rf"[\[{each['number']}\]]({address(each)})" for each in citations}
    return prose(_NUMBER.sub(lambda mark: links.get(mark[1], mark[0]), answer))


def with_quote_marked(page: Json) -> Markup:
    """Each line has a mark of its own, so that none crosses a paragraph or a list item."""
    text = page["text"].translate(_UNMARKED)
    if page["quote"]:
        quote = page["quote"].translate(_UNMARKED)
        text = text.replace(quote, _LINE.sub(rf"\1{_OPEN}\2{_CLOSE}", quote), 1)
    is_markdown = page["file"].lower().endswith((".md", ".markdown"))
    drawn = prose(text) if is_markdown else Markup('<p class="lines">{}</p>').format(text)
    # No quotation marks, since the place could be inside a link's title.
    first = drawn.replace(_OPEN, Markup("<mark id=quote>"), 1)
    return first.replace(_OPEN, Markup("<mark>")).replace(_CLOSE, Markup("</mark>"))
