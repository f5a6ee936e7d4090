"""The notebook and its cells."""

from uuid import uuid4

from starlette.responses import HTMLResponse, Response

from steward.core.calls import paging
from steward.core.i18n.messages import _
from steward.serving.pages.page import Page, Tone
from steward.serving.pages.section import Form, View
from steward.study.line.commands import OFFERED
from steward.study.operations.page_data import CELLS_ON_A_PAGE


async def notebook(page: Page) -> Response:
    return page.render(
        "study/notebook.html",
        **await page.call("list_cells", cursor=page.query.get("cursor")),
        files=(await page.call("complete_filename"))["values"],
        purposes={name: page.reader.say(purpose) for name, purpose in OFFERED.items()},
    )


async def response(page: Page) -> Response:
    cell = await page.call("get_cell", id=page.path["id"])
    return HTMLResponse(page.draw("study/response.html", cell=cell))


async def add(page: Page) -> Response:
    return await _go_to(page, (await page.call("save_cell", **page.fields("type")))["id"])


async def ask(page: Page) -> Response:
    """Without the page's script, which streams the answer."""
    cell_id = page.path.get("id") or str(uuid4())
    asked = await page.call("ask", input=page.text("input") or "", cell_id=cell_id)
    failures = " ".join(f"/{name}: {each['message']}" for name, each in asked["errors"].items())
    return await _go_to(page, cell_id, failures, "warn" if asked["answer"] or asked["reports"] else "bad")


async def write(page: Page) -> Response:
    note = {"id": page.path["id"], "type": "note", "content": page.text("content") or ""}
    saved = await page.call("save_cell", **note, **page.fields("seen"))
    if saved["id"] == note["id"]:
        return await _go_to(page, saved["id"])
    warning = _("That note was changed in another tab. Yours is saved as a new note, and both are kept.")
    return await _go_to(page, saved["id"], warning, "warn")


async def move(page: Page) -> Response:
    await page.call("move_cell", id=page.path["id"], **page.fields("position"))
    return await _go_to(page, page.path["id"])


async def delete(page: Page) -> Response:
    order = (await page.call("get_notebook"))["order"]
    await page.call("delete_cell", id=page.path["id"])
    position = order.index(page.path["id"]) if page.path["id"] in order else 0
    return page.redirect(_page_of(max(position - 1, 0)), _("Deleted."))


async def _go_to(page: Page, cell_id: str, message: str = "", tone: Tone = "bad") -> Response:
    order = (await page.call("get_notebook"))["order"]
    position = order.index(cell_id) if cell_id in order else 0
    return page.redirect(f"{_page_of(position)}#cell-{position + 1}", message, tone=tone)


def _page_of(position: int) -> str:
    first = position - position % CELLS_ON_A_PAGE
    return f"/study?cursor={paging.encode_cursor(first)}" if first else "/study"


ROUTES: list[View | Form] = [
    View("/study", notebook),
    Form("/study/cells", add, notebook),
    Form("/study/ask", ask, notebook),
    # An assistant chooses its cells' ids, and one may hold a slash.
    Form("/study/cells/{id:path}/ask", ask, notebook),
    Form("/study/cells/{id:path}/write", write, notebook),
    Form("/study/cells/{id:path}/move", move, notebook),
    Form("/study/cells/{id:path}/delete", delete, notebook),
    View("/study/cells/{id:path}", response),
]
