"""The pages on which a user lets an assistant or a terminal in."""

from starlette.responses import RedirectResponse, Response

from steward.core.calls.service import Json
from steward.core.errors import StewardError
from steward.serving.pages.page import Page
from steward.serving.pages.site import HEADERS


async def show_client(page: Page) -> Response:
    wish = await page.call("review_client", request=dict(page.query), issuer=page.address)
    response = page.render("account/consent.html", wish=wish)
    # Browsers hold every redirect that follows a form to `form-action`, and we cannot know the client's.
    policy = HEADERS["Content-Security-Policy"].replace("form-action 'self'; ", "")
    response.headers["Content-Security-Policy"] = policy
    return response


async def answer_client(page: Page) -> Response:
    back = await page.call("answer_client", request=dict(page.query), issuer=page.address, **_answer(page))
    return RedirectResponse(back["text"], 303)


async def show_device(page: Page) -> Response:
    wish = None
    if page.query.get("code") and not (page.error and page.error.code == "NOT_FOUND"):
        try:
            wish = await page.call("review_device", code=page.query["code"])
        except StewardError as error:
            page.error = error
    return page.render("account/device.html", wish=wish)


async def answer_device(page: Page) -> Response:
    outcome = await page.call("answer_device", code=page.query.get("code"), **_answer(page))
    return page.redirect("/settings", outcome["text"])


def _answer(page: Page) -> Json:
    return {"allow": "allow" in page.form, "apps": page.form.getlist("apps"), **page.fields("read_only")}
