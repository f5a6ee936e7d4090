"""Saved results: their history, taking a test, and export."""

from collections.abc import Iterator

from starlette.responses import Response

from steward.core.calls.service import Json
from steward.core.i18n.messages import _
from steward.serving.pages.page import Page
from steward.serving.pages.section import Form, View


async def history(page: Page) -> Response:
    return page.render("study/history.html", **await page.call("list_history", **page.fields("cursor")))


async def result(page: Page) -> Response:
    return page.render(
        "study/result.html", result=await page.without_waiting().call("get_result", id=page.path["id"])
    )


async def delete(page: Page) -> Response:
    await page.call("delete_result", id=page.path["id"])
    return page.redirect("/study/history", _("Deleted."))


async def take_test(page: Page) -> Response:
    return page.render("study/test.html", paper=await page.call("take_test", id=page.path["id"]))


async def score_test(page: Page) -> Response:
    paper = await page.call("take_test", id=page.path["id"])
    answers = [
        ",".join(map(str, page.form.getlist(f"answer{each['number']}"))) for each in paper["questions"]
    ]
    score = await page.call("score_test", id=paper["id"], answers=answers)
    page.told += _outcome(paper, score)
    return page.render(
        "study/score.html", paper=paper, score=score, exams=(await page.call("list_exams"))["exams"]
    )


def _outcome(paper: Json, score: Json) -> Iterator[str]:
    yield f'Took the test "{paper["title"]}" ({paper["id"]}): {score["correct"]} of {score["total"]} right.'
    for asked, mark in zip(paper["questions"], score["marks"], strict=True):
        if not mark["correct"]:
            chosen = "; ".join(asked["options"][each] for each in (mark["chosen"] or "").split(", ") if each)
            yield f"Missed: {asked['question']} Chose: {chosen or 'nothing'}. Right: {mark['right']}."


async def export(page: Page) -> Response:
    return page.download(await page.call("export_result", **page.fields("format", "id")))


ROUTES: list[View | Form] = [
    View("/study/history", history),
    View("/study/history/{id}", result),
    Form("/study/history/{id}/delete", delete, history),
    View("/study/history/{id}/test", take_test),
    Form("/study/history/{id}/test", score_test, take_test),
    View("/study/export", export),
]
