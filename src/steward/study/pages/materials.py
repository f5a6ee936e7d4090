"""Adding, searching and reading materials."""

from starlette.responses import Response

from steward.core.i18n.messages import _
from steward.serving.pages.page import Page, Tone
from steward.serving.pages.section import Form, View

PASSAGES_SHOWN = 20
STATUSES = {
    "sending": _("Sending"),
    "reading": _("Being read"),
    "added": _("Added"),
    "replaced": _("Replaced"),
    "unchanged": _("Unchanged"),
    "refused": _("Refused"),
}


async def materials(page: Page) -> Response:
    listing = await page.call("list_materials", cursor=page.query.get("cursor"))
    statuses = {status: page.reader.say(label) for status, label in STATUSES.items()}
    return page.render("study/materials.html", statuses=statuses, **listing)


async def upload(page: Page) -> Response:
    """Without the page's script, which shows each file's progress."""
    files = await page.files("files")
    outcomes = (await page.call("add_material", files=files, **page.fields("category", "encoding")))["files"]
    tone: Tone = "warn" if any(each["note"] for each in outcomes) else "good"
    if all(each["status"] == "refused" for each in outcomes):
        tone = "bad"
    # The banner is cut to fit a cookie, so what needs attention comes first.
    report = (
        f"{each['file']}: {page.reader.say(STATUSES[each['status']])}. {each['note'] or ''}".strip()
        for each in sorted(outcomes, key=lambda each: not each["note"])
    )
    return page.redirect("/study/materials", " ".join(report), tone=tone)


async def paste(page: Page) -> Response:
    notes = page.fields("title", "text", "category")
    (outcome,) = (await page.call("add_material", **notes, replace=bool(page.text("replace"))))["files"]
    if outcome["note"]:
        return page.redirect("/study/materials", outcome["note"], tone="warn")
    return page.redirect(
        "/study/materials", _("Replaced.") if outcome["status"] == "replaced" else _("Saved.")
    )


async def delete(page: Page) -> Response:
    await page.call("delete_material", **page.fields("filename"))
    return page.redirect("/study/materials", _("Deleted."))


async def search(page: Page) -> Response:
    if not (query := page.fields("query")):
        return page.redirect("/study/materials")
    return page.render(
        "study/search.html", **await page.call("search_materials", **query, limit=PASSAGES_SHOWN)
    )


async def read(page: Page) -> Response:
    cited = await page.call(
        "get_page", filename=page.query.get("file", ""), **page.fields("page", "quote", "category")
    )
    return page.render("study/read.html", cited=cited)


async def picture(page: Page) -> Response:
    wanted = page.fields("page", "quote")
    return page.picture(await page.call("get_page_image", filename=page.query.get("file", ""), **wanted))


async def original(page: Page) -> Response:
    return page.download(await page.call("download_material", filename=page.query.get("file", "")))


ROUTES: list[View | Form] = [
    View("/study/materials", materials),
    Form("/study/materials/upload", upload, materials),
    Form("/study/materials/paste", paste, materials),
    Form("/study/materials/delete", delete, materials),
    View("/study/materials/search", search),
    View("/study/materials/read", read),
    View("/study/materials/picture", picture),
    View("/study/materials/original", original),
]
