"""The settings page."""

from typing import Any

from starlette.responses import Response

from steward.accounts import passwords, sessions, tokens
from steward.accounts.operations.settings import set_by_variable
from steward.accounts.pages.signing_in import browser_of, with_session
from steward.backup import saving
from steward.core import clock
from steward.core.calls import users
from steward.core.calls.files import MEGABYTE
from steward.core.errors import StewardError
from steward.core.i18n.messages import _
from steward.core.i18n.translation import LANGUAGES
from steward.core.manifest import manifests
from steward.core.storage import preferences, quota
from steward.serving.http import cookies, downloads
from steward.serving.pages.page import Page


async def show(page: Page, **secret: Any) -> Response:
    runtime, user_id = page.runtime, page.caller.id
    if not page.caller.may_use(page.app):
        return page.render("account/limited.html")
    cookie = cookies.session_token(page.request) or ""
    session = await runtime.as_user(user_id, lambda tx: tokens.find(tx, cookie, "session"))
    return page.render(
        "account/settings.html",
        **await page.call("list_tokens", cursor=page.query.get("cursor")),
        **{"new_token": None, "phone_link": None} | secret,
        language=await runtime.as_user(user_id, lambda tx: preferences.get(tx, preferences.LANGUAGE)),
        has_password=await runtime.read_as_system(lambda tx: passwords.is_set(tx, user_id)),
        stored_mb=await runtime.as_user(user_id, quota.bytes_stored) / MEGABYTE,
        quota_mb=users.quota_mb(page.caller, runtime.settings),
        shortest_password=passwords.SHORTEST,
        server=runtime.settings_of(None),
        may_have_own_model=users.may_have_own_model(page.caller, runtime.settings),
        locked=set() if users.has_own_currency(page.caller, runtime.settings) else set_by_variable(),
        app_titles=[(name, app.title) for name, app in manifests().items()],
        languages=LANGUAGES,
        this_browser=session and session.id,
    )


async def save_model(page: Page) -> Response:
    return await _save_model(page, own=False)


async def save_own_model(page: Page) -> Response:
    return await _save_model(page, own=True)


async def save_password(page: Page) -> Response:
    typed = {name: str(page.form.get(name, "")) for name in ("password", "current")}
    await page.call("set_password", **typed)
    session = await sessions.start(page.runtime, page.caller.id, browser_of(page))
    response = page.redirect("/settings")
    cookies.set_flash(
        page.request, response, page.reader.say(_("The password is saved.")), "good", None, session
    )
    return with_session(page, response, session)


async def save_preferences(page: Page) -> Response:
    # One that was stored before currencies were checked must not stand in the way of the language.
    if (currency := page.text("currency")) and currency != page.settings.currency:
        await page.call("set_currency", currency=currency)
    await page.call("set_language", **page.fields("language"))
    return page.redirect("/settings", _("Saved."))


async def create_token(page: Page) -> Response:
    made = await page.call("create_token", **page.fields("name", "read_only", "app"))
    return await show(page, new_token=made["text"])


async def revoke_token(page: Page) -> Response:
    await page.call("revoke_token", id=page.path["id"])
    return page.redirect("/settings", _("Revoked."))


async def show_phone_link(page: Page) -> Response:
    return await show(page, phone_link=(await page.call("sign_in_link"))["text"])


async def download_backup(page: Page) -> Response:
    """No operation, since a result is held in memory and a backup may not fit there."""
    # It holds every app's data, and the secrets with which a phone answers.
    if page.caller.apps is not None or page.caller.read_only:
        raise StewardError(
            "FORBIDDEN", _("This sign-in does not cover that."), _("Sign in with your password or a link.")
        )
    file = await page.runtime.as_user(
        page.caller.id, lambda tx: saving.for_download(tx, page.caller, page.settings)
    )
    return downloads.streamed(file, f"steward-{clock.now():%Y-%m-%d}.zip")


async def delete_account(page: Page) -> Response:
    await page.call("delete_account", **page.fields("name"), current=str(page.form.get("current", "")))
    # The session's cookie opens nothing now. It stays, since it signs the message.
    return page.redirect("/sign-in", _("The account is deleted."))


async def _save_model(page: Page, *, own: bool) -> Response:
    typed = page.fields("model", "model_base_url", "model_api_key")
    await page.call("set_own_model" if own else "set_model", **typed)
    message = (
        (await page.call("try_model", own=own))["text"] if page.text("test") else _("The model is saved.")
    )
    return page.redirect("/settings", message)
