"""Markdown and text. They have no pages of their own, so they get pages of about a printed one's length."""

import re
from collections.abc import Iterator

from steward.core.errors import StewardError
from steward.core.i18n.messages import _
from steward.study.documents.document import MOST_PAGES, Heading, Page, within_page_limit
from steward.study.documents.markup import visible_text
from steward.study.documents.tables import row_lines

PAGE_CHARACTERS = 3_000
MOST_LINES = 400_000
LONGEST_LINE = 10_000

_HASHES = re.compile(r" {0,3}(#{1,6})[ \t]+(\S.*)")
_UNDERLINE = re.compile(r"(={3,}|-{3,})\s*")
_RULE = re.compile(r"([-=*_] ?){3,}")
_TABLE_RULE = re.compile(r"(?=.*\|)[ |:]*-[-|: ]*")
_WRAPPED = re.compile(rf"\S.{{0,{PAGE_CHARACTERS - 2}}}\S(?!\S)|\S{{1,{PAGE_CHARACTERS}}}")
_FENCE = ("```", "~~~")


def read_pages(name: str, text: str, *, is_markdown: bool = True) -> list[Page]:
    """A form feed starts a page too."""
    if text.count("\n") >= MOST_LINES:
        cause = _("{name} has over {most:,} lines.", name=name, most=MOST_LINES)
        raise StewardError("TOO_LARGE", cause, _("Split it."))
    sheets = (visible_text(text) if is_markdown else text).strip().split("\f", MOST_PAGES)
    return within_page_limit(
        name, (page for sheet in sheets for page in paginated(_structured(list(_lines(sheet)))))
    )


def paginated(whole: Page) -> Iterator[Page]:
    page, size, has_body = Page([]), 0, False
    for number, line in enumerate(whole.lines):
        # A page ends soonest before a heading, later before a paragraph, and last before any line.
        share = 0.6 if number in whole.headings else 1 if line and not whole.lines[number - 1] else 2
        if has_body and size > share * PAGE_CHARACTERS:
            yield page
            page, size, has_body = Page([]), 0, False
        if number in whole.headings:
            page.headings[len(page.lines)] = whole.headings[number]
            has_body = False
        elif number in whole.margins or _RULE.fullmatch(line):
            page.margins.add(len(page.lines))
        elif line:
            has_body = True
        if number in whole.rows:
            page.rows.add(len(page.lines))
        if number in whole.bold:
            page.bold[len(page.lines)] = whole.bold[number]
        page.lines.append(line)
        size += len(line) + 1
    yield page


def _lines(text: str) -> Iterator[str]:
    for line in text.split("\n"):
        yield from _WRAPPED.findall(line) if len(line) > LONGEST_LINE else [line.rstrip()]


def _structured(lines: list[str]) -> Page:
    whole, headings = Page([]), dict(_headings(lines))
    number = 0
    while number < len(lines):
        end = number + 1
        if "|" in lines[number] and end < len(lines) and _TABLE_RULE.fullmatch(lines[end]):
            while end < len(lines) and "|" in lines[end]:
                end += 1
        if rows := [_cells(line) for line in lines[number + 2 : end]]:
            whole.add_rows(row_lines(_cells(lines[number]), rows))
        else:
            if number in headings:
                whole.headings[len(whole.lines)] = headings[number]
            whole.lines.append(lines[number])
        number = end
    return whole


def _cells(line: str) -> list[str]:
    cells = re.split(r"(?<!\\)\|", line.strip().removeprefix("|").removesuffix("|"))
    return [re.sub(r"<br ?/?>", "; ", cell).replace("\\|", "|").replace("**", "").strip() for cell in cells]


def _headings(lines: list[str]) -> Iterator[tuple[int, Heading]]:
    in_code = False
    for number, (line, below) in enumerate(zip(lines, [*lines[1:], ""], strict=True)):
        if line.lstrip().startswith(_FENCE):
            in_code = not in_code
        elif in_code:
            continue
        elif hashes := _HASHES.fullmatch(line):
            yield number, Heading(len(hashes[1]), hashes[2].rstrip("# ").strip("*_") or hashes[2])
        elif line[:1].isalnum() and _UNDERLINE.fullmatch(below) and not (number and lines[number - 1]):
            yield number, Heading(1 if below.startswith("=") else 2, line)
