"""Signing a browser in and out."""

from collections.abc import Sequence

from steward.accounts import identity, outside_issuer, passwords, tokens
from steward.core.calls.runtime import Runtime
from steward.core.errors import StewardError
from steward.core.i18n.messages import _
from steward.core.storage.database import Transaction


async def start_with_password(
    runtime: Runtime, name: str, password: str, address: str, browser: str, mark: str
) -> str:
    user_id = await passwords.user_with(runtime, name, password, address, mark)
    if user_id is None:
        raise StewardError(
            "NOT_AUTHENTICATED",
            _("The name or the password is wrong."),
            _("The server's operator can set a new one."),
        )
    return await start(runtime, user_id, browser)


async def start_with_token(runtime: Runtime, token: str, audiences: Sequence[str], browser: str) -> str:
    """A sign-in code is spent by this. Any other token gives a session that can do no more than it can."""
    refused = StewardError(
        "INVALID_TOKEN", _("That link or token is used, expired or unknown."), _("Get a new one.")
    )
    if not token.startswith(tokens.PREFIX):
        # Our own access tokens are for assistants, and a session would outlive their revocation.
        if not outside_issuer.is_from_it(runtime.settings, token):
            raise refused
        return await start(runtime, (await identity.caller_of(runtime, token, audiences)).id, browser)
    row = await runtime.read_as_system(
        lambda tx: tokens.find(tx, token, "code") or tokens.find(tx, token, "bearer")
    )
    if row is None:
        raise refused

    def exchange(tx: Transaction) -> str:
        if tokens.find(tx, token, row.kind) is None:
            raise refused
        if row.kind == "code":
            tokens.revoke(tx, row.id)
            return tokens.issue(tx, "session", name=browser)
        return tokens.session_from(tx, row, browser)

    return await runtime.as_user(row.owner_id, exchange, write=True)


async def start(runtime: Runtime, user_id: str, browser: str) -> str:
    return await runtime.as_user(user_id, lambda tx: tokens.issue(tx, "session", name=browser), write=True)


def end(tx: Transaction, session: str) -> None:
    if row := tokens.find(tx, session, "session"):
        tokens.revoke(tx, row.id)
