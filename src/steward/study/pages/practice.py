"""Reviewing cards, and the topics that need it."""

from typing import Any

from starlette.responses import Response

from steward.core.calls import paging
from steward.core.errors import StewardError
from steward.core.i18n.messages import _
from steward.serving.pages.page import Page
from steward.serving.pages.section import Form, View

TOPICS_ON_A_PAGE = 25


async def card(page: Page) -> dict[str, Any]:
    return {
        "today": await page.call("get_today") if (await page.call("list_exams"))["exams"] else None,
        "deck": await page.call("due_cards", limit=2),
        "has_materials": bool((await page.call("complete_filename"))["values"]),
    }


async def cards(page: Page) -> Response:
    chosen = {name: page.query[name] for name in ("which", "plan", "category") if page.query.get(name)}
    return page.render(
        "study/cards.html", deck=await page.call("due_cards", limit=1, **chosen), chosen=chosen
    )


async def review(page: Page) -> Response:
    try:
        card = await page.call("review_card", id=page.path["id"], **page.fields("rating", "showing"))
    except StewardError as error:
        if error.code != "CONFLICT":
            raise
        return page.redirect(
            _back(page), _("That card was graded already. The first grade stands."), tone="warn"
        )
    page.told.append(f"Graded a card {page.text('rating')}: {card['questionText']}")
    return page.redirect(_back(page))


async def deck(page: Page) -> Response:
    listing = await page.call(
        "list_cards", search=page.query.get("search", ""), cursor=page.query.get("cursor")
    )
    return page.render("study/deck.html", **listing)


async def add(page: Page) -> Response:
    await page.call("add_card", **page.fields("questionText", "answerText", "category"))
    return page.redirect("/study/cards/deck", _("Saved."))


async def edit(page: Page) -> Response:
    sides = page.fields("questionText", "answerText", "shown_questionText", "shown_answerText")
    await page.call("save_card", id=page.path["id"], **sides)
    return page.redirect(_back(page), _("Saved."))


async def delete(page: Page) -> Response:
    await page.call("delete_card", id=page.path["id"])
    return page.redirect(_back(page), _("Deleted."))


async def picture(page: Page) -> Response:
    return page.picture(await page.call("get_picture", id=page.path["id"]))


def _back(page: Page) -> str:
    return page.text("next") or "/study/cards"


async def weak_topics(page: Page) -> Response:
    topics = (await page.call("weak_topics", limit=100))["topics"]
    shown, next_cursor = paging.slice_of(topics, page.query.get("cursor"), TOPICS_ON_A_PAGE)
    return page.render("study/weak.html", topics=shown, next_cursor=next_cursor)


async def clear(page: Page) -> Response:
    await page.call("clear_weak_topics", id=page.text("id") or "")
    return page.redirect("/study/weak", _("Cleared."))


ROUTES: list[View | Form] = [
    View("/study/cards", cards),
    View("/study/cards/deck", deck),
    Form("/study/cards/deck", add, deck),
    View("/study/pictures/{id}", picture),
    Form("/study/cards/{id}/review", review, cards),
    Form("/study/cards/{id}/edit", edit, cards),
    Form("/study/cards/{id}/delete", delete, cards),
    View("/study/weak", weak_topics),
    Form("/study/weak/clear", clear, weak_topics),
]
