"""Reviewing cards, and the topics that need it."""

from typing import Any

from starlette.responses import Response

from steward.core.calls import paging
from steward.core.i18n.messages import _
from steward.serving.pages.page import Page
from steward.serving.pages.section import Form, View

TOPICS_ON_A_PAGE = 25


async def card(page: Page) -> dict[str, Any]:
    return {
        "deck": await page.call("due_cards", limit=2),
        "has_materials": bool((await page.call("complete_filename"))["values"]),
    }


async def cards(page: Page) -> Response:
    return page.render("study/cards.html", deck=await page.call("due_cards", limit=1))


async def review(page: Page) -> Response:
    await page.call("review_card", id=page.path["id"], **page.fields("rating"))
    return page.redirect("/study/cards")


async def edit(page: Page) -> Response:
    await page.call("edit_card", id=page.path["id"], **page.fields("questionText", "answerText"))
    return page.redirect("/study/cards", _("Saved."))


async def delete(page: Page) -> Response:
    await page.call("delete_card", id=page.path["id"])
    return page.redirect("/study/cards", _("Deleted."))


async def weak_topics(page: Page) -> Response:
    topics = (await page.call("weak_topics", limit=100))["topics"]
    shown, next_cursor = paging.slice_of(topics, page.query.get("cursor"), TOPICS_ON_A_PAGE)
    return page.render("study/weak.html", topics=shown, next_cursor=next_cursor)


async def clear(page: Page) -> Response:
    await page.call("clear_weak_topics", id=page.text("id") or "")
    return page.redirect("/study/weak", _("Cleared."))


ROUTES: list[View | Form] = [
    View("/study/cards", cards),
    Form("/study/cards/{id}/review", review, cards),
    Form("/study/cards/{id}/edit", edit, cards),
    Form("/study/cards/{id}/delete", delete, cards),
    View("/study/weak", weak_topics),
    Form("/study/weak/clear", clear, weak_topics),
]
