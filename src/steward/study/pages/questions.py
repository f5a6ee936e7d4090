"""Importing banks, and drawing tests from them."""

from starlette.responses import Response

from steward.core.i18n.messages import _
from steward.serving.pages.page import Page
from steward.serving.pages.section import Form, View


async def questions(page: Page) -> Response:
    names = (await page.call("list_exams"))["names"]
    return page.render("study/questions.html", names=names, **await page.call("list_banks"))


async def import_file(page: Page) -> Response:
    file = next(iter(await page.files("file")), None)
    outcome = await page.call("import_questions", file=file, **page.fields("category", "encoding"))
    return page.render("study/imported.html", **outcome)


async def delete(page: Page) -> Response:
    await page.call("delete_bank", **page.fields("name"))
    return page.redirect("/study/questions", _("Deleted."))


async def draw(page: Page) -> Response:
    files = list(page.fields("files").values())
    paper = await page.call("draw_test", files=files, **page.fields("kind", "plan", "count", "minutes"))
    return page.redirect(f"/study/history/{paper['id']}/test")


ROUTES: list[View | Form] = [
    View("/study/questions", questions),
    Form("/study/questions/import", import_file, questions),
    Form("/study/questions/delete", delete, questions),
    Form("/study/questions/draw", draw, questions),
]
