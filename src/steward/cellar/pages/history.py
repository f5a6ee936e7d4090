"""Past changes, and taking one back."""

from collections.abc import Sequence

from starlette.responses import Response

from steward.core.calls.service import Json
from steward.serving.pages.page import Page
from steward.serving.pages.section import Form, View


def done(
    page: Page,
    result: Json,
    message: str,
    path: str,
    *,
    after_undo: str | None = None,
    caveats: Sequence[str] = (),
) -> Response:
    """Go on to `path`, with the outcome of a write and a button that undoes it."""
    undo = ("/cellar/history/undo", {"change_id": result["change_id"], "next": after_undo or path})
    warnings = [*result.get("warnings", []), *caveats]
    return page.redirect(
        path,
        " ".join([message, *warnings]),
        tone="warn" if warnings or not result["change_id"] else "good",
        undo=undo if result["change_id"] else None,
    )


async def history(page: Page) -> Response:
    return page.render("cellar/history.html", **await page.call("list_changes", **page.fields("cursor")))


async def undo(page: Page) -> Response:
    undone = await page.call("undo_change", change_id=page.text("change_id") or "")
    message = " ".join([f"Undone: {undone['summary']}", *undone["warnings"]])
    return page.redirect(
        page.text("next") or "/cellar/history", message, tone="warn" if undone["warnings"] else "good"
    )


ROUTES: list[View | Form] = [View("/cellar/history", history), Form("/cellar/history/undo", undo, history)]
