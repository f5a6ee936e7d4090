"""The storage behind the SDK's token, registration and revocation handlers."""

from collections.abc import Sequence
from contextlib import suppress

from mcp.server.auth.provider import (
    AccessToken,
    AuthorizationCode,
    RefreshToken,
    RegistrationError,
    TokenError,
)
from mcp.shared.auth import OAuthClientInformationFull, OAuthToken
from sqlalchemy import select

from steward.accounts import access_tokens, throttle, tokens
from steward.accounts.oauth import clients, devices, grants
from steward.accounts.oauth.clients import Client
from steward.accounts.oauth.grants import Scope
from steward.core.calls.runtime import Runtime
from steward.core.errors import StewardError
from steward.core.manifest import app_names
from steward.core.storage.database import Row, Transaction
from steward.core.storage.tables import users

# Hosted assistants register from a few addresses, once for each user.
REGISTRATIONS_FROM_AN_ADDRESS = 100


class Code(AuthorizationCode):
    subject: str


class Refresh(RefreshToken):
    subject: str
    grant_id: str


class Access(AccessToken):
    subject: str
    grant_id: str


class Provider:
    """For one request, which came from `peer` and knows this server as `issuer`."""

    def __init__(self, runtime: Runtime, issuer: str, peer: str) -> None:
        self._runtime = runtime
        self._issuer = issuer
        self._peer = peer

    async def get_client(self, client_id: str) -> Client | None:
        return await self._runtime.read_as_system(lambda tx: clients.find(tx, client_id))

    async def register_client(self, client: OAuthClientInformationFull) -> None:
        def register(tx: Transaction) -> None:
            throttle.attempt(tx, {f"registration from {self._peer}": REGISTRATIONS_FROM_AN_ADDRESS})
            clients.save(tx, client)

        try:
            await self._runtime.write_as_system(register)
        except StewardError as error:
            if error.code == "VALIDATION_ERROR":
                raise RegistrationError("invalid_redirect_uri", error.message) from None
            raise

    async def load_authorization_code(self, client: Client, code: str) -> Code | None:
        row = await self._runtime.read_as_system(lambda tx: tokens.find(tx, code, "authorization"))
        if row is None:
            return None
        expires_at = row.expires_at.timestamp()
        return Code(code=code, scopes=row.apps, expires_at=expires_at, subject=row.owner_id, **row.details)

    async def exchange_authorization_code(self, client: Client, code: Code) -> OAuthToken:
        key = await self._key_for(code.subject)

        def spend(tx: Transaction) -> tuple[Row, str] | None:
            if (row := tokens.find(tx, code.code, "authorization")) is None:
                return None
            if earlier := row.details.get("grant_id"):
                # Whoever used it first may have stolen it.
                tokens.revoke(tx, earlier)
                return None
            scope = Scope(row.apps, row.read_only)
            grant, refresh = grants.start(tx, key, client.client_id, row.name, scope, row.details["path"])
            tokens.change(tx, row.id, details=row.details | {"grant_id": grant.id})
            return grant, refresh

        if (started := await self._runtime.as_user(code.subject, spend, write=True)) is None:
            raise TokenError("invalid_grant", "That code is used. Sign in again.")
        return self._tokens(key, *started)

    async def load_refresh_token(self, client: Client, token: str) -> Refresh | None:
        row = await self._runtime.read_as_system(lambda tx: grants.find(tx, token))
        if row is None:
            return None
        # Asking for less is always allowed.
        scopes = [*row.apps, grants.READ_ONLY, "offline_access"]
        holder = row.details["client_id"]
        return Refresh(token=token, client_id=holder, scopes=scopes, subject=row.owner_id, grant_id=row.id)

    async def exchange_refresh_token(self, client: Client, token: Refresh, scopes: list[str]) -> OAuthToken:
        key = await self._key_for(token.subject)
        following, grant = await self._runtime.as_user(
            token.subject,
            lambda tx: (grants.rotate(tx, key, token.token), grants.find(tx, token.token)),
            write=True,
        )
        if following is None or grant is None:
            raise TokenError("invalid_grant", "That refresh token was used before. Sign in again.")
        return self._tokens(key, grant, following, [app for app in grant.apps if app in scopes])

    async def exchange_device_code(self, device_code: str) -> OAuthToken | devices.NotYet:
        request = await self._runtime.write_as_system(lambda tx: devices.redeem(tx, device_code))
        if isinstance(request, str):
            return request
        key, name = await self._key_for(request.user_id), f"{clients.COMMAND.name} on {request.name}"
        started = await self._runtime.as_user(
            request.user_id,
            lambda tx: grants.start(tx, key, clients.COMMAND.client_id, name, Scope.of(request.scope), ""),
            write=True,
        )
        return self._tokens(key, *started)

    async def load_access_token(self, token: str) -> Access | None:
        key = await access_tokens.signing_key(self._runtime)
        audiences = [self._issuer, *(f"{self._issuer}/mcp/{app}" for app in app_names())]
        with suppress(StewardError):
            claims = access_tokens.own_claims(token, key, audiences)
            holder, subject = claims["client_id"], claims["sub"]
            return Access(token=token, client_id=holder, scopes=[], subject=subject, grant_id=claims["sid"])
        return None

    async def revoke_token(self, token: Access | Refresh) -> None:
        await self._runtime.as_user(token.subject, lambda tx: tokens.revoke(tx, token.grant_id), write=True)

    async def _key_for(self, user_id: str) -> bytes:
        active = select(users.c.id).where(users.c.id == user_id, ~users.c.disabled)
        if not await self._runtime.read_as_system(lambda tx: tx.first(active)):
            raise TokenError("invalid_grant", "That account is disabled. Ask the server's operator.")
        return await access_tokens.signing_key(self._runtime)

    def _tokens(self, key: bytes, grant: Row, refresh_token: str, apps: Sequence[str] = ()) -> OAuthToken:
        scope, seconds = (
            Scope(apps or grant.apps, grant.read_only),
            self._runtime.settings.access_token_seconds,
        )
        return OAuthToken(
            access_token=access_tokens.sign(key, grant, self._issuer, scope.apps, seconds),
            expires_in=seconds,
            scope=str(scope),
            refresh_token=refresh_token,
        )
