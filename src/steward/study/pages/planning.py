"""Today's work, the plan behind it, and coverage."""

from urllib.parse import urlencode

from starlette.responses import Response

from steward.core.i18n.messages import _
from steward.serving.pages.page import Page
from steward.serving.pages.section import Form, View


async def today(page: Page) -> Response:
    listing = await page.call("list_exams")
    ids = [each["id"] for each in listing["exams"]]
    plan = page.query.get("plan") if page.query.get("plan") in ids else None
    day = await page.call("get_today", plan=plan) if ids else None
    return page.render("study/today.html", today=day, names=listing["names"])


async def plan(page: Page) -> Response:
    chosen = [each for each in page.form.getlist("files") if isinstance(each, str)]
    day = await page.call("plan_exam", files=chosen, **page.fields("date", "minutes", "time_zone", "plan"))
    return page.redirect(f"/study/today?plan={day['id']}", _("Saved."))


async def delete(page: Page) -> Response:
    await page.call("delete_plan", plan=page.text("plan") or "")
    return page.redirect("/study/today", _("Deleted."))


async def mark(page: Page) -> Response:
    await page.call("mark_read", ids=(page.text("ids") or "").split(), **page.fields("read"))
    return page.redirect(page.text("next") or "/study/today")


async def make_items(page: Page) -> Response:
    made = await page.call("flashcards", **page.fields("context"))
    back = f"/study/today?{urlencode(page.fields('plan'))}"
    if made["id"]:
        return page.redirect(
            back, " ".join(made["notes"]) if made["pending"] else _("The cards are in your deck.")
        )
    return page.redirect(back, _("Nothing there was worth a card. Write your own under Cards."), tone="warn")


async def coverage(page: Page) -> Response:
    return page.render(
        "study/coverage.html", **await page.call("get_coverage", **page.fields("plan", "cursor"))
    )


ROUTES: list[View | Form] = [
    View("/study/today", today),
    Form("/study/today/plan", plan, today),
    Form("/study/today/delete", delete, today),
    Form("/study/today/read", mark, today),
    Form("/study/today/cards", make_items, today),
    View("/study/coverage", coverage),
]
