"""Who a token stands for, and what it may do."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial

from sqlalchemy import bindparam

from steward.accounts import access_tokens, outside_issuer, tokens
from steward.core.calls import users
from steward.core.calls.caller import Caller
from steward.core.calls.runtime import Runtime
from steward.core.errors import StewardError
from steward.core.i18n.messages import _, by_audience
from steward.core.settings import Settings
from steward.core.storage.batches import Batches
from steward.core.storage.database import Row, prepared
from steward.core.storage.tables import users as users_table

_token = tokens.everyones.c
_HOLDERS = users.CALLERS.join(tokens.everyones, _token.owner_id == users_table.c.id).add_columns(
    _token.digest, _token.kind, _token.read_only, _token.apps, _token.expires_at
)
_BY_DIGESTS = prepared(_HOLDERS.where(_token.digest.in_(bindparam("digests", expanding=True))))
_BY_GRANT = prepared(_HOLDERS.where(_token.owner_id == bindparam("sub"), _token.id == bindparam("sid")))


async def caller_of(runtime: Runtime, token: str, audiences: Sequence[str]) -> Caller:
    """`audiences` are the addresses that a JWT may be meant for, to count in this request."""
    if token.startswith(tokens.PREFIX) or token.count(".") != 2:
        row = await runtime.singleton(_batches).get(tokens.digest_of(token), partial(_holders, runtime))
        if row is None or row.kind not in ("bearer", "session") or not tokens.is_live(row):
            raise StewardError(
                "INVALID_TOKEN",
                by_audience("This server does not know that token.", page=_("You are signed out.")),
                "Make one there: steward admin token NAME",
                page=_("Sign in again."),
            )
        return _caller(row, row.read_only, row.apps)
    if outside_issuer.is_from_it(runtime.settings, token):
        return _caller(await outside_issuer.user_of(runtime, token, audiences), False, None)
    claims = access_tokens.own_claims(token, await access_tokens.signing_key(runtime), audiences)
    # The signature would do, but then a revoked token would work until it expires.
    row = await runtime.read_as_system(lambda tx: tx.first(_BY_GRANT, claims))
    if row is None or row.kind != "grant":
        raise StewardError("INVALID_TOKEN", _("That token was revoked."), _("Sign in again."))
    return _caller(row, row.read_only, set(claims["scope"].split()) & set(row.apps))


def _batches(settings: Settings) -> Batches[str, Row]:
    return Batches()


async def _holders(runtime: Runtime, digests: list[str]) -> dict[str, Row]:
    rows = await runtime.read_as_system(lambda tx: tx.all(_BY_DIGESTS, {"digests": digests}))
    return {row.digest: row for row in rows}


def _caller(row: Row, read_only: bool, apps: Collection[str] | None) -> Caller:
    if row.disabled:
        raise StewardError("INVALID_TOKEN", _("That account is disabled."), _("Ask the server's operator."))
    return replace(users.caller_in(row), read_only=read_only, apps=None if apps is None else frozenset(apps))
