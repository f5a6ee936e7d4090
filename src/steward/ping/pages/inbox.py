"""Open questions, answering them, and past ones."""

import base64
import html
import re
from collections import Counter
from contextlib import suppress
from typing import Any

from starlette.responses import HTMLResponse, PlainTextResponse, Response

from steward.core.calls.service import Json
from steward.core.errors import StewardError
from steward.core.text import clip, printable
from steward.ping.results import REFUSED_WITH_WORDS, Ping
from steward.serving.pages.page import Page
from steward.serving.pages.section import Form, View
from steward.serving.pages.templating import markdown

QUESTIONS_ON_A_PAGE = 50

_LIST_NUMBER_OR_LANGUAGE = re.compile(r"^[ >]*(\d{1,3}[.)] |(```|~~~)[\w+#-]{1,12}$)", re.MULTILINE)
_ENDINGS = {"dismissed": "Dismissed", "expired": "Expired", "cancelled": "Withdrawn", "sent": "Cleared"}


async def card(page: Page) -> dict[str, Any]:
    return await _open_questions(page) | {"devices": (await page.call("status"))["devices"]}


async def inbox(page: Page) -> Response:
    return page.render("ping/inbox.html", **await _open_questions(page), status=await page.call("status"))


async def questions(page: Page) -> Response:
    return HTMLResponse(page.draw("ping/questions.html", **await _open_questions(page)))


async def answer(page: Page) -> Response:
    # With an option, typed words are its comment.
    option, words = ", ".join(map(str, page.form.getlist("option"))), page.text("words")
    if not (option or words):
        raise StewardError("VALIDATION_ERROR", "Type an answer first.", field="words")
    said = {"response": option, "comment": words} if option else {"response": words}
    return _confirm(page, await page.call("answer", notification_id=page.path["id"], via="page", **said))


async def dismiss(page: Page) -> Response:
    return _confirm(
        page, await page.call("dismiss", notification_id=page.path["id"], comment=page.text("words"))
    )


async def outcome(page: Page) -> Response:
    return PlainTextResponse(_outcome(await page.call("get_ping", notification_id=page.path["id"])))


async def attachment(page: Page) -> Response:
    file = await page.call("get_attachment", notification_id=page.path["id"], number=page.path["number"])
    # A log or a diff is read in the browser, as plain text whatever it holds.
    with suppress(UnicodeDecodeError):
        return PlainTextResponse(base64.b64decode(file["content"]).decode())
    return page.picture(file)


async def come_or_go(page: Page) -> Response:
    await page.call("away" if page.text("away") else "back")
    here = page.text("next") or "/ping"
    if page.text("away") and not (await page.call("status"))["devices"]:
        return page.redirect(here, "Nothing will buzz until you add a phone under Devices.", tone="warn")
    return page.redirect(here)


async def history(page: Page) -> Response:
    return page.render("ping/history.html", **await page.call("history", **page.fields("search", "cursor")))


def renders_whole(source: str) -> bool:
    """Markdown drops a row's extra cells, and hides a link's address."""

    def words(text: str) -> Counter[str]:
        return Counter(re.findall(r"[^\W_]+", text))

    shown = html.unescape(re.sub("<[^>]*>", " ", markdown(source)))
    return words(_LIST_NUMBER_OR_LANGUAGE.sub("", source)) <= words(shown)


async def _open_questions(page: Page) -> dict[str, Any]:
    now = await page.call("inbox", catch_up=False)
    ids = [ping["notification_id"] for ping in now["pings"]]
    return {"pings": now["pings"][:QUESTIONS_ON_A_PAGE], "ids": ids, "notices": now["notices"]}


def _confirm(page: Page, ping: Json) -> Response:
    said = _outcome(ping)
    return PlainTextResponse(said) if page.text("in_place") else page.redirect("/ping", said)


def _outcome(closed: Json) -> str:
    """It names the question, so that a tap on the wrong one would be seen."""
    ping = Ping.model_validate(closed)
    name = f"“{clip(ping.gist, 50)}”"
    if ping.status == "answered":
        where = {"page": "", "terminal": " at the terminal"}.get(str(ping.answered_via), " elsewhere")
        said = REFUSED_WITH_WORDS if ping.is_refused_with_words else clip(printable(ping.response or ""), 60)
        return f"Answered {name}{where}: {said}"
    return f"{_ENDINGS.get(ping.status, 'Still open')}: {name}"


ROUTES: list[View | Form] = [
    View("/ping", inbox),
    View("/ping/questions", questions),
    View("/ping/questions/{id}/outcome", outcome),
    View("/ping/questions/{id}/files/{number}", attachment),
    Form("/ping/questions/{id}/answer", answer, inbox),
    Form("/ping/questions/{id}/dismiss", dismiss, inbox),
    Form("/ping/presence", come_or_go, inbox),
    View("/ping/history", history),
]
