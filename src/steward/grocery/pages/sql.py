"""The SQL box."""

from textwrap import dedent
from urllib.parse import urlencode

from starlette.responses import Response

from steward.core.calls.paging import slice_of
from steward.grocery.sql.guide import EXAMPLES
from steward.serving.pages.page import Page
from steward.serving.pages.section import View

ROWS_ON_A_PAGE = 50

_EXAMPLE_LINKS = {
    each.question: f"/grocery/sql?{urlencode({'sql': dedent(each.sql).strip(), 'database': each.database})}"
    for each in EXAMPLES
}


async def box(page: Page) -> Response:
    asked = page.fields("sql", "database")
    table = await page.try_call("query", **asked) if "sql" in asked else None
    rows, next_cursor = slice_of(table["rows"] if table else [], page.query.get("cursor"), ROWS_ON_A_PAGE)
    return page.render(
        "grocery/sql.html",
        **await page.call("current_store"),
        table=table,
        rows=rows,
        next_cursor=next_cursor,
        examples=_EXAMPLE_LINKS,
        schema=(await page.call("get_schema"))["text"],
    )


ROUTES = [View("/grocery/sql", box)]
