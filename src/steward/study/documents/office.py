"""Reading PowerPoint and Word files, in the child process."""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, groupby, islice
from typing import Any, NamedTuple

from steward.core.errors import StewardError
from steward.core.i18n.messages import _
from steward.study.documents.credits import is_a_credit
from steward.study.documents.document import Heading, Page, broken, tidy, within_page_limit
from steward.study.documents.plain import paginated
from steward.study.documents.scripts import lowered, raised
from steward.study.documents.symbols import PRIVATE, as_drawn
from steward.study.documents.tables import Grid, row_lines, split_titles

LARGEST_LOGO = 0.02
"""As a share of the slide."""
MOST_PICTURES = 6
MOST_PARAGRAPHS = 100_000
MOST_XML_MB = 50
LONGEST_TERM = 60
FORMULA = "[formula]"
"""Stands for an equation, whose characters in a row would say something else: ½ is not 12."""

_PARAGRAPH = re.compile(rb"<[wa]:p[ />]")
# The library skips a shape that holds an equation.
_BESIDE_FORMULAS = ".//*[local-name() = 'Choice']/p:sp/p:txBody/a:p"
_WORD_RUNS = (
    "(. | w:hyperlink | w:ins | w:moveTo | w:smartTag | w:sdt/w:sdtContent)/w:r | (. | m:oMathPara)/m:oMath"
)
# The library skips these too. A table of contents and a prompt to type are better left so.
_CONTENT_CONTROLS = "w:body//w:sdt[not(w:sdtPr/w:docPartObj or w:sdtPr/w:showingPlcHdr)]"
# Word saves each box twice, the second time for older programs.
_IN_TEXT_BOXES = "self::w:p//w:txbxContent[not(ancestor::*[local-name() = 'Fallback'])]//w:p"
_NOTE_MARKS = (
    ".//w:r[not(ancestor::w:del or ancestor::*[local-name() = 'Fallback'])]"
    "/*[self::w:footnoteReference or self::w:endnoteReference]"
)
_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_RUN_CONTENT = [_W + name for name in ("t", "tab", "ptab", "br", "cr", "noBreakHyphen", "sym")]
_BITMAPS = ("jpeg", "jpg", "png", "gif", "bmp", "tiff")
_FURNITURE = ("dt", "ftr", "hdr", "sldNum")


class Run(NamedTuple):
    text: str
    shift: int = 0
    """Raised is 1, and lowered -1."""
    is_bold: bool = False


def read(kind: str, name: str, content: bytes) -> list[Page]:
    try:
        _check_size(name, content)
        return within_page_limit(name, (_slides if kind == "pptx" else _document)(io.BytesIO(content)))
    except (MemoryError, StewardError):
        raise
    except Exception:  # Damage surfaces as any error of zipfile, zlib, lxml or the library itself.
        raise broken(name) from None


def _check_size(name: str, content: bytes) -> None:
    """A few kilobytes can unpack to millions of paragraphs, which the library would all hold in memory."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = [each for each in archive.infolist() if each.filename.endswith(".xml")]
        if (
            sum(each.file_size for each in parts) > MOST_XML_MB * 10**6
            or sum(len(_PARAGRAPH.findall(archive.read(each))) for each in parts) > MOST_PARAGRAPHS
        ):
            cause = _(
                "{name} has over {paragraphs:,} paragraphs, or over {megabytes} MB of text and formatting.",
                name=name,
                paragraphs=MOST_PARAGRAPHS,
                megabytes=MOST_XML_MB,
            )
            raise StewardError("TOO_LARGE", cause, _("Split it."))


def _slides(file: io.BytesIO) -> Iterator[Page]:
    import pptx

    deck: Any = pptx.Presentation(file)
    for slide in deck.slides:
        page, title = Page([], has_figure=any(_pictures(deck, slide))), slide.shapes.title
        if title is not None and (name := " ".join(_frame_lines(title.text_frame))):
            page.add_heading(Heading(1, name))
        for shape in _ungrouped(slide.shapes):
            is_furniture = shape.is_placeholder and shape.element.ph.get("type") in _FURNITURE
            if shape.has_text_frame and shape != title and not is_furniture:
                for paragraph in shape.text_frame.paragraphs:
                    _add_line(page, list(_slide_runs(paragraph._p)))
            elif getattr(shape, "has_table", False):
                _add_table(page, _slide_grid(shape.table))
            elif getattr(shape, "has_chart", False):
                page.add_rows(_chart_rows(shape.chart))
        for paragraph in (*_in_diagrams(slide), *slide.element.xpath(_BESIDE_FORMULAS)):
            _add_line(page, list(_slide_runs(paragraph)))
        if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame) is not None:
            page.lines += ["", *_frame_lines(notes)]
        if slide.element.get("show") in ("0", "false"):
            # Its author withdrew it, so it can be read but answers nothing.
            page.headings, page.margins = {}, set(range(len(page.lines)))
        yield page


def _slide_grid(table: Any) -> Grid:
    """A merged cell's text stands in each place that it covers, as the library gives it for Word."""
    grid: Grid = []
    for row in table.rows:
        texts: list[str] = []
        for column, cell in enumerate(row.cells):
            if cell._tc.hMerge and texts:
                texts.append(texts[-1])
            elif cell._tc.vMerge and grid:
                texts.append(grid[-1][column])
            else:
                texts.append("; ".join(_frame_lines(cell.text_frame)))
        grid.append(texts)
    return grid


def pictures_on_slide(content: bytes, index: int) -> list[bytes]:
    import pptx

    deck = pptx.Presentation(io.BytesIO(content))
    return [part.blob for part in islice(_pictures(deck, deck.slides[index]), MOST_PICTURES)]


def _pictures(deck: Any, slide: Any) -> Iterator[Any]:
    """Without logos and icons, and without drawings that only PowerPoint can show."""
    smallest = LARGEST_LOGO * (deck.slide_width or 0) * (deck.slide_height or 0)
    for picture in slide.element.xpath(".//p:pic"):
        is_small = picture.cx and picture.cy and picture.cx * picture.cy < smallest
        if picture.blip_rId in slide.part.rels and not is_small:
            link = slide.part.rels[picture.blip_rId]
            if not link.is_external and link.target_part.content_type.endswith(_BITMAPS):
                yield link.target_part


def _chart_rows(chart: Any) -> Iterator[str]:
    """Its figures, by category. The library's own view of a chart fails on three-dimensional ones."""

    def points(series: Any, part: str) -> dict[str, str]:
        cached = series.xpath(f"c:{part}/*/*/c:pt | c:{part}/*/*/c:lvl[1]/c:pt")
        return {point.get("idx"): tidy(point.findtext("{*}v") or "") for point in cached}

    every = chart._chartSpace.xpath(".//c:ser[c:cat]")
    columns = [(points(each, "tx").get("0", ""), points(each, "val")) for each in every]
    categories = points(every[0], "cat") if every else {}
    rows = [[name, *(values.get(place, "") for _, values in columns)] for place, name in categories.items()]
    return row_lines(["", *(title for title, _ in columns)], rows)


def _in_diagrams(slide: Any) -> Iterator[Any]:
    """The paragraphs of SmartArt, which keeps them in a part of its own."""
    from pptx.oxml import parse_xml
    from pptx.oxml.ns import qn

    for link in slide.part.rels.values():
        if link.reltype.endswith("/diagramData") and not link.is_external:
            yield from parse_xml(link.target_part.blob).iter(qn("a:p"))


def _ungrouped(shapes: Iterable[Any]) -> Iterator[Any]:
    for shape in shapes:
        yield from _ungrouped(shape.shapes) if hasattr(shape, "shapes") else [shape]


def _frame_lines(frame: Any) -> list[str]:
    lines = (_line(_slide_runs(paragraph._p)) for paragraph in frame.paragraphs)
    return list(filter(None, lines))


def _slide_runs(paragraph: Any) -> Iterator[Run]:
    for run in paragraph.iterchildren("{*}r", "{*}br", "{*}fld", "{*}m"):
        style = getattr(run, "rPr", None)
        style = {} if style is None else style.attrib
        if run.tag.endswith("}m"):
            yield Run(FORMULA)
        elif style.get("strike", "noStrike") == "noStrike":
            rise = float(style.get("baseline", "0").rstrip("%"))
            yield Run(_slide_text(run), (rise > 0) - (rise < 0), style.get("b") in ("1", "true"))


def _slide_text(run: Any) -> str:
    """A run has one font for its letters, and another for its signs."""
    letters, signs = (run.find(f"{{*}}rPr/{{*}}{kind}") for kind in ("latin", "sym"))
    text: str = run.text
    if signs is not None:
        text = PRIVATE.sub(lambda sign: as_drawn(sign[0], signs.get("typeface")), text)
    return text if letters is None else as_drawn(text, letters.get("typeface"))


def _document(file: io.BytesIO) -> Iterator[Page]:
    import docx
    from docx.table import Table

    whole, document = Page([]), docx.Document(file)
    for control in document.element.xpath(_CONTENT_CONTROLS):
        for held in control.findall(f"{_W}sdtContent/*"):
            control.addprevious(held)
    notes, numbers = dict(_notes(document)), count(1)
    for block in document.iter_inner_content():
        below = _mark_notes(block._element, notes, numbers) if notes else []
        if isinstance(block, Table):
            _add_table(
                whole, [[""] * row.grid_cols_before + list(map(_cell_text, row.cells)) for row in block.rows]
            )
        elif line := _line(runs := list(_word_runs(block._p))):
            style, _, level = ((block.style and block.style.name) or "").partition(" ")
            if style == "Title" or (style == "Heading" and level.isdigit()):
                whole.add_heading(Heading(int(level) if level.isdigit() else 0, line))
            elif style == "List" or block._p.xpath("w:pPr/w:numPr"):
                _add_line(whole, [Run("- "), *runs])
            else:
                _add_line(whole, runs)
                whole.lines.append("")
        for boxed in block._element.xpath(_IN_TEXT_BOXES):
            _add_line(whole, list(_word_runs(boxed)))
        for note in below:
            if is_a_credit(note, in_a_bibliography=True):
                whole.margins.add(len(whole.lines))
            whole.lines += [note, ""]
    return paginated(whole)


def _notes(document: Any) -> Iterator[tuple[tuple[str, str], str]]:
    """Footnotes and endnotes, by the tag and the id of the mark that points at each."""
    from docx.oxml import parse_xml

    for link in document.part.rels.values():
        if link.reltype.endswith(("/footnotes", "/endnotes")) and not link.is_external:
            for note in parse_xml(link.target_part.blob):
                text = " ".join(_line(_word_runs(each)) for each in note.iter(f"{_W}p"))
                yield (f"{note.tag}Reference", note.get(f"{_W}id")), text


def _mark_notes(block: Any, notes: dict[tuple[str, str], str], numbers: Iterator[int]) -> list[str]:
    """Writes each note's number into the block, apart from what it follows, and returns the notes."""
    from docx.oxml import OxmlElement

    found = []
    for reference in block.xpath(_NOTE_MARKS):
        if text := notes.get((reference.tag, reference.get(f"{_W}id"))):
            mark, run = raised(str(next(numbers)), before=""), OxmlElement("w:r")
            run.text = f" {mark}"
            reference.getparent().addnext(run)
            found.append(f"{mark} {text}")
    return found


def _cell_text(cell: Any) -> str:
    """With that of the tables inside it."""
    return "; ".join(filter(None, (_line(_word_runs(each)) for each in cell._tc.xpath(".//w:p"))))


def _word_runs(paragraph: Any) -> Iterator[Run]:
    """Those in links and tracked insertions too, which the library's own list leaves out."""
    for run in paragraph.xpath(_WORD_RUNS):
        if run.tag.endswith("}oMath"):
            yield Run(FORMULA)
        elif (style := run.rPr) is None:
            yield Run(_word_text(run))
        elif not any(each is not None and each.val for each in (style.strike, style.dstrike, style.vanish)):
            is_bold = style.style == "Strong" or (style.b is not None and style.b.val)
            text = as_drawn(_word_text(run), style.rFonts_ascii)
            yield Run(text, bool(style.superscript) - bool(style.subscript), is_bold)


def _word_text(run: Any) -> str:
    """With what "Insert symbol" put there, which the library leaves out."""
    return "".join(
        as_drawn(chr(int(each.get(f"{_W}char", "20"), 16)), each.get(f"{_W}font"))
        if each.tag == f"{_W}sym"
        else str(each)
        for each in run.iterchildren(*_RUN_CONTENT)
    )


def _line(runs: Iterable[Run]) -> str:
    line = ""
    for shift, same in groupby(runs, key=lambda run: run.shift):
        text = "".join(run.text for run in same)
        line += raised(text, line) if shift > 0 else lowered(text) if shift < 0 else text
    return tidy(" ".join(line.split()))


def _add_line(page: Page, runs: Sequence[Run]) -> None:
    if line := _line(runs):
        bold = (_line(same) for is_bold, same in groupby(runs, key=lambda run: run.is_bold) if is_bold)
        if terms := [each for each in bold if 1 < len(each) <= LONGEST_TERM]:
            page.bold[len(page.lines)] = terms
        page.lines.append(line)


def _add_table(page: Page, grid: Grid) -> None:
    """A cell that is merged across the whole table is its caption, or the title of some rows."""
    grid = [row[:1] if len(set(row)) == 1 else row for row in grid if any(row)]
    if len(grid) > 1 and len(grid[0]) == 1 < len(grid[1]):
        page.lines.append(grid.pop(0)[0])
    if grid:
        page.add_rows(row_lines(*split_titles(grid)))
