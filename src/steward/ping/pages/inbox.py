"""Open questions, answering them, and past ones."""

from typing import Any

from starlette.responses import HTMLResponse, Response

from steward.core.errors import StewardError
from steward.serving.pages.page import Page
from steward.serving.pages.section import Form, View

QUESTIONS_ON_A_PAGE = 50


async def card(page: Page) -> dict[str, Any]:
    return await _open_questions(page) | {"devices": (await page.call("status"))["devices"]}


async def inbox(page: Page) -> Response:
    return page.render("ping/inbox.html", **await _open_questions(page), status=await page.call("status"))


async def questions(page: Page) -> Response:
    return HTMLResponse(page.draw("ping/questions.html", **await _open_questions(page)))


async def answer(page: Page) -> Response:
    # With an option, typed words are its comment.
    option, words = page.text("option"), page.text("words")
    if not (option or words):
        raise StewardError("VALIDATION_ERROR", "Type an answer first.", field="words")
    said = {"response": option, "comment": words} if option else {"response": words}
    ping = await page.call("answer", notification_id=page.path["id"], via="page", **said)
    return page.redirect("/ping", f"Answered: {ping['response']}")


async def dismiss(page: Page) -> Response:
    await page.call("dismiss", notification_id=page.path["id"])
    return page.redirect("/ping", "Dismissed.")


async def come_or_go(page: Page) -> Response:
    await page.call("away" if page.text("away") else "back")
    if page.text("away") and not (await page.call("status"))["devices"]:
        return page.redirect("/ping", "Nothing will buzz until you add a phone under Devices.", tone="warn")
    return page.redirect("/ping")


async def history(page: Page) -> Response:
    return page.render("ping/history.html", **await page.call("history", **page.fields("search", "cursor")))


async def _open_questions(page: Page) -> dict[str, Any]:
    pings = (await page.call("inbox", catch_up=False))["pings"]
    return {"pings": pings[:QUESTIONS_ON_A_PAGE], "ids": [ping["notification_id"] for ping in pings]}


ROUTES: list[View | Form] = [
    View("/ping", inbox),
    View("/ping/questions", questions),
    Form("/ping/questions/{id}/answer", answer, inbox),
    Form("/ping/questions/{id}/dismiss", dismiss, inbox),
    Form("/ping/presence", come_or_go, inbox),
    View("/ping/history", history),
]
