"""From a PDF's printed lines to paragraphs and headings."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import reduce

from steward.core.text import fold
from steward.study.documents.document import Heading, Page, tidy
from steward.study.documents.language import WORD
from steward.study.documents.pdf.raw import RawPage, RawPdf
from steward.study.documents.tables import TABLE_MARK, Grid, row_lines, split_titles

LONGEST_TITLE = 100
LARGER = 1.15
SLIDE_LINES = 15

# PDFium joins a word that was split over two lines, and leaves this mark in place of the hyphen.
_SPLIT = re.compile("[\ufffe\x02]")
_BULLET = re.compile(r"[•◦▪■●○‣➢✓\ue000-\uf8ff]|[-–*] |\d{1,2}[.)] |[a-z]\) ")
_NUMBERED = re.compile(r"\d{1,2}((?:\.\d{1,2})+)\.? +[A-ZĄĆĘŁŃÓŚŹŻ][^.=]*[^\d.,=]")
_ENTRY = re.compile(r"[A-ZĄĆĘŁŃÓŚŹŻ][\w -]{2,40}(?: [–—-]|:) ")


def lay_out(pdf: RawPdf) -> list[Page]:
    everything = " ".join(page.text for page in pdf.pages).lower()
    compounds = {word.strip(".,;:()") for word in everything.split() if "-" in word}
    printed = [_lines(page.text, compounds) for page in pdf.pages]
    margins = _running_heads(pdf.pages, printed)
    body_height = _commonest_height(pdf.pages, printed)
    outline = defaultdict(list)
    for index, level, title in pdf.outline:
        if title := " ".join(tidy(title).split()):
            outline[index].append(Heading(level, title))
    pages = []
    for index, (raw, lines) in enumerate(zip(pdf.pages, printed, strict=True)):
        page = Page(lines, tidy(raw.label) or None, margins=margins[index])
        if pdf.outline:
            _place_outline(page, outline[index])
        else:
            _find_headings(page, raw.heights, body_height)
        pages.append(_reflowed(page, compounds))
    return list(_with_tables(pages, pdf.pages, compounds))


def _with_tables(pages: list[Page], printed: list[RawPage], compounds: set[str]) -> Iterator[Page]:
    """A table that opens a page goes on from one as wide that closed the page before, under its titles."""
    titles: list[str] = []
    rows: Grid = []
    for marked, raw in zip(pages, printed, strict=True):
        grids = [[[_lines(cell, compounds)[0] for cell in row] for row in grid] for grid in raw.tables]
        page = Page([], marked.label, has_figure=raw.has_figure or raw.is_scan)
        for place, line in enumerate(marked.lines):
            if place in marked.headings:
                page.headings[len(page.lines)] = marked.headings[place]
            elif place in marked.margins:
                page.margins.add(len(page.lines))
            before, *after_each_table = line.split(TABLE_MARK)
            if before or not after_each_table:
                page.lines.append(before)
                rows = rows if place in marked.margins or before.isdigit() else []
            for after in after_each_table if grids else ():
                grid, subject = grids.pop(0), ""
                if rows and not page.rows and len(grid[0]) == len(rows[0]):
                    subject = next((row[0] for row in reversed(rows) if row[0]), "")
                    rows = grid[grid[0] == titles :]
                else:
                    titles, rows = split_titles(grid)
                page.add_rows(row_lines(titles, rows, subject))
                page.lines += filter(None, [after.strip()])
        yield page


def _lines(text: str, compounds: set[str]) -> list[str]:
    joined = reduce(lambda start, end: _rejoined(start, end, compounds), _SPLIT.split(text))
    return [" ".join(line.split()) for line in tidy(joined).split("\r\n")]


def _rejoined(start: str, end: str, compounds: set[str]) -> str:
    """A split word keeps its hyphen if the document writes it so elsewhere, as with "beta-blocker"."""
    left, right = WORD.findall(start[-30:]), WORD.match(end)
    is_compound = left and right and f"{left[-1]}-{right[0]}".lower() in compounds
    return f"{start}-{end}" if is_compound else start + end


def _running_heads(pages: list[RawPage], printed: list[list[str]]) -> list[set[int]]:
    """First and last lines that carry the page's number, if many pages have one."""
    found = []
    for number, (page, lines) in enumerate(zip(pages, printed, strict=True), 1):
        edges = {place: lines[place].split(" ") for place in (0, len(lines) - 1)}
        label = page.label or str(number)
        found.append({place for place, words in edges.items() if label in (words[0], words[-1])})
    is_a_habit = sum(map(bool, found)) >= max(3, len(pages) / 3)
    return found if is_a_habit else [set() for _ in pages]


def _commonest_height(pages: list[RawPage], printed: list[list[str]]) -> float:
    letters: Counter[float] = Counter()
    for page, lines in zip(pages, printed, strict=True):
        for height, line in zip(page.heights, lines, strict=False):
            letters[height] += len(line)
    return max(letters, key=letters.__getitem__, default=0)


def _place_outline(page: Page, headings: list[Heading]) -> None:
    """A heading that is not found in print gets an empty line, after the heading before it."""
    start = 0
    for heading in headings:
        title = _letters(heading.title)
        places = (
            place
            for place in range(start, len(page.lines))
            if len(page.lines[place]) < len(heading.title) + 15
            and place not in page.margins
            and _letters(page.lines[place]) == title
        )
        if (place := next(places, None)) is None:
            place = start
            page.lines.insert(place, "")
            page.margins = {line + (line >= place) for line in page.margins}
        page.headings[place] = heading
        start = place + 1


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, fold(text)))


def _find_headings(page: Page, heights: list[float], body_height: float) -> None:
    large = LARGER * body_height
    if 1 < len(heights) < SLIDE_LINES and heights[0] > min(heights):
        # Sizes change from slide to slide, but the title comes first and is the largest.
        large = min(large, max(heights))
    for place, (line, height) in enumerate(zip(page.lines, heights, strict=False)):
        if (
            place in page.margins
            or TABLE_MARK in line
            or len(line) > LONGEST_TITLE
            or len(_letters(line)) < max(3, len(line) / 2)
        ):
            continue
        if numbered := _NUMBERED.fullmatch(line):
            page.headings[place] = Heading(1 + numbered[1].count("."), line)
        elif height >= large and line[0].isalnum() and line[-1] not in ".,;":
            if place - 1 in page.headings and height == heights[place - 1]:
                line = page.lines[place] = f"{page.headings.pop(place - 1).title} {line}"
                page.lines[place - 1] = ""
            if not line[0].islower():
                page.headings[place] = Heading(1, line)


def _reflowed(printed: Page, compounds: set[str]) -> Page:
    """One line for each paragraph, list item and heading."""
    lengths = sorted(map(len, printed.lines))
    full_line = max(0.8 * lengths[len(lengths) * 2 // 3], 40)
    page = Page([], printed.label)
    above = ""
    for place, line in enumerate(printed.lines):
        if place in printed.headings:
            page.headings[len(page.lines)] = printed.headings[place]
        elif place in printed.margins:
            page.margins.add(len(page.lines))
        elif not line:
            continue
        elif above and _continues(above, line, full_line):
            if above.endswith("-") and above[-2:-1].isalpha():
                page.lines[-1] = _rejoined(page.lines[-1][:-1], line, compounds)
            else:
                page.lines[-1] += f" {line}"
            above = line
            continue
        page.lines.append(line)
        above = "" if place in printed.headings or place in printed.margins else line
    return page


def _continues(above: str, line: str, full_line: float) -> bool:
    if TABLE_MARK in above + line or _BULLET.match(line) or _ENTRY.match(line):
        return False
    return len(above) >= full_line or (line[0].islower() and above[-1] not in ".!?:")
