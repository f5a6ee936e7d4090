"""What the pages show that no tool does: cells with their results, a line as it is typed, a cited page."""

from contextlib import suppress
from typing import Annotated

from pydantic import Field

from steward.core.calls import paging
from steward.core.calls.call import Call
from steward.core.calls.models import Result
from steward.core.calls.operation import Operation
from steward.core.errors import StewardError
from steward.core.i18n.messages import _
from steward.study.ask import notebook
from steward.study.ask.notebook import Cell
from steward.study.items.citations import Locator
from steward.study.items.quotes import find_quote
from steward.study.library import catalogue, contents
from steward.study.library.catalogue import Selection
from steward.study.library.contents import Passage
from steward.study.line import completion
from steward.study.operations.arguments import Category, CellId
from steward.study.operations.materials import Filename, material_named
from steward.study.practice import history
from steward.study.results import Generated, Source

CELLS_ON_A_PAGE = 20
MOST_ENDINGS = 8

Typed = Annotated[str, Field(max_length=4000)]


class ShownCell(Cell):
    results: list[Generated]
    """As they are now: a job may have added to one since the response, or the user deleted it."""


class Cells(Result):
    cells: list[ShownCell]
    first: int
    total: int
    next_cursor: str | None


class Preview(Result):
    resources: list[str]
    commands: list[str]
    unfinished: str
    endings: list[str]


class CitedPage(Result):
    file: str
    page: int
    page_label: str | None
    total_pages: int
    text: str
    quote: str | None
    """As the text has it, or None if it is not on the page."""
    has_picture: bool


def list_cells(call: Call, cursor: paging.Cursor = None) -> Cells:
    """A page of the notebook."""
    cells = notebook.in_order(call.tx)
    page, next_cursor = paging.slice_of(cells, cursor, CELLS_ON_A_PAGE)
    return Cells(
        cells=[_with_results(call, cell) for cell in page],
        first=paging.offset_of(cursor),
        total=len(cells),
        next_cursor=next_cursor,
    )


def get_cell(call: Call, id: CellId) -> ShownCell:
    """A cell, with what its last line saved."""
    return _with_results(call, notebook.get(call.tx, id))


def preview_line(call: Call, before: Typed = "", after: Typed = "") -> Preview:
    """What a line uses so far, and the ways to finish the @file or /command before the caret."""
    from steward.study.line import parser

    known, parsed = catalogue.load(call.tx), parser.Line()
    start, endings = completion.endings(before, known.names)
    for text in (before + after, before[:start] + after):
        # Half a name is no mistake yet.
        with suppress(StewardError):
            parsed = parser.parse(text, known)
            break
    return Preview(
        resources=parsed.resources,
        commands=parsed.command_names,
        unfinished=before[start:],
        endings=[] if endings == [before[start:]] else endings[:MOST_ENDINGS],
    )


def get_page(
    call: Call,
    filename: Filename,
    page: Annotated[int, Field(ge=1, le=999_999)] = 1,
    quote: Annotated[str, Field(max_length=5000)] = "",
    category: Category = None,
) -> CitedPage:
    """One page of a file, and a quote as it stands there. A quote that has moved is followed."""
    cited = Source(
        file=filename,
        category=category or material_named(call, filename).category,
        page=page,
        page_label=None,
        heading=None,
        quote=quote,
    )
    cited = Locator(call.tx).follow(cited)
    if cited.gone == "file" and category:
        cause = _("{name} is no longer among your materials.", name=filename)
        raise StewardError("NOT_FOUND", cause, _("Add it again."))
    material = material_named(call, cited.file or filename)
    page = min(page, material.pages) if cited.gone == "quote" else cited.page or page
    with catalogue.blaming("page"):
        (row,) = contents.pages_in(call.tx, Selection.of(material, str(page)))
    found = find_quote(quote, [Passage(row.text)])
    on_it = contents.passages_in(call.tx, [Selection(material, page, page)])
    return CitedPage(
        file=material.file,
        page=page,
        page_label=row.label,
        total_pages=material.pages,
        text=row.text,
        quote=found.quote if found else None,
        has_picture=material.type in ("pdf", "photo") or any(each.has_figure for each in on_it),
    )


def _with_results(call: Call, cell: Cell) -> ShownCell:
    if not (response := cell.response):
        return ShownCell(**vars(cell), results=[])
    response.citations = list(map(Locator(call.tx).follow, response.citations))
    saved = (history.find(call.tx, each) for each in (*response.resultIds.values(), *response.startedIds))
    return ShownCell(**vars(cell), results=[generated for generated in saved if generated])


OPERATIONS = [Operation(function, "reads") for function in (list_cells, get_cell, preview_line, get_page)]
