"""A user's tokens and password, and the end of their account."""

from anyio import to_thread

from steward.accounts import passwords, people, tokens
from steward.accounts.operations import Short, Text
from steward.backup import saving
from steward.core.calls.call import Call
from steward.core.calls.caller import OWNER
from steward.core.calls.models import Result
from steward.core.calls.paging import Cursor, offset_of, page_of
from steward.core.errors import StewardError
from steward.core.i18n.messages import _, by_audience
from steward.core.manifest import app_names

TOKENS_ON_A_PAGE = 25


class Tokens(Result):
    tokens: list[tokens.Token]
    next_cursor: str | None


def list_tokens(call: Call, cursor: Cursor = None) -> Tokens:
    offset = offset_of(cursor)
    page, next_cursor = page_of(tokens.listing(call.tx)[offset:], offset, TOKENS_ON_A_PAGE)
    return Tokens(tokens=page, next_cursor=next_cursor)


def create_token(call: Call, name: Short, read_only: bool = False, app: Short | None = None) -> Text:
    if app not in (None, *app_names()):
        raise StewardError(
            "VALIDATION_ERROR",
            by_audience(
                f"app: choose from {', '.join(app_names())}.", page=_("Choose one of those offered.")
            ),
            field="app",
        )
    return Text(text=tokens.issue(call.tx, name=name, read_only=read_only, apps=[app] if app else None))


def revoke_token(call: Call, id: Short) -> Text:
    if not tokens.revoke(call.tx, id):
        raise StewardError("NOT_FOUND", _("That token is gone already."))
    return Text()


def sign_in_link(call: Call) -> Text:
    if not call.settings.public_url:
        raise StewardError(
            "CONFLICT", _("A phone needs an address that it can reach."), _("Ask the server's operator.")
        )
    return Text(text=tokens.sign_in_link(call.tx, call.settings.public_url))


async def set_password(call: Call, password: str, current: str = "") -> Text:
    """Every browser is signed out."""
    user, runtime = call.caller, call.runtime
    await _check_password(call, current)
    password_hash = await to_thread.run_sync(passwords.hashed, password, limiter=passwords.limiter(runtime))
    await runtime.write_as_system(lambda tx: passwords.store(tx, user.id, user.name, password_hash))
    await call.write(tokens.revoke_all, "session")
    return Text()


async def delete_account(call: Call, name: Short, current: str = "") -> Text:
    if call.caller.id == OWNER.id:
        raise StewardError("CONFLICT", _("The owner's account is built in, and cannot be deleted."))
    if name.lower() != call.caller.name.lower():
        raise StewardError(
            "VALIDATION_ERROR", _("That is not your name here."), _("Nothing was deleted."), field="name"
        )
    await _check_password(call, current)
    await call.runtime.write_as_system(lambda tx: people.delete(tx, call.caller.id))
    await to_thread.run_sync(saving.delete_copies, call.caller.id, call.settings)
    return Text()


async def _check_password(call: Call, current: str) -> None:
    user, runtime = call.caller, call.runtime
    has_one = await runtime.read_as_system(lambda tx: passwords.is_set(tx, user.id))
    if has_one and await passwords.user_with(runtime, user.name, current, f"user {user.id}") is None:
        raise StewardError(
            "FORBIDDEN",
            _("The current password is wrong."),
            _("The server's operator can set a new one."),
            field="current",
        )
