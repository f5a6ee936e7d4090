"""The short-lived JWTs that this server signs, in the form of RFC 9068."""

import hmac
from collections.abc import Collection, Sequence
from typing import Any

import jwt
from sqlalchemy import select

from steward.accounts.tables import signing_salts
from steward.core import clock, encryption
from steward.core.calls.runtime import Runtime
from steward.core.errors import StewardError
from steward.core.i18n.messages import _, by_audience
from steward.core.settings import Settings
from steward.core.storage.database import Row
from steward.core.storage.ownership import new_id

_ALGORITHM = "HS256"
_FAULTS = {
    jwt.ExpiredSignatureError: "has expired",
    jwt.ImmatureSignatureError: "is not valid yet",
    jwt.InvalidAudienceError: "is for another address",
    jwt.InvalidIssuerError: "is from another issuer",
    jwt.InvalidAlgorithmError: "is signed in a way that this server does not allow",
    jwt.InvalidSignatureError: "is signed with another key",
    jwt.MissingRequiredClaimError: "lacks its issuer, audience, subject or expiry",
}


class _SigningKey:
    def __init__(self, settings: Settings) -> None:
        self.value = b""


async def signing_key(runtime: Runtime) -> bytes:
    """The database's salt gives all nodes one key. With the server's secret, a stolen database gives none."""
    key = runtime.singleton(_SigningKey)
    if not key.value:
        salt = await runtime.read_as_system(lambda tx: tx.scalar(select(signing_salts.c.salt)))
        key.value = hmac.digest(salt.encode(), encryption.server_secret(runtime.settings), "sha256")
    return key.value


def sign(key: bytes, grant: Row, issuer: str, apps: Collection[str], seconds: int) -> str:
    now = int(clock.now().timestamp())
    claims = {
        "iss": issuer,
        "aud": issuer + grant.details["path"],
        "sub": grant.owner_id,
        "client_id": grant.details["client_id"],
        "sid": grant.id,
        "scope": " ".join(apps),
        "iat": now,
        "exp": now + seconds,
        "jti": new_id(),
    }
    return jwt.encode(claims, key, _ALGORITHM, {"typ": "at+jwt"})


def own_claims(token: str, key: bytes, audiences: Sequence[str]) -> dict[str, Any]:
    return verified(token, key, [_ALGORITHM], issuers=audiences, audiences=audiences)


def verified(
    token: str, key: Any, algorithms: Sequence[str], *, issuers: Sequence[str], audiences: Sequence[str]
) -> dict[str, Any]:
    try:
        # `iat` is only information, and the clock of whoever signed may be ahead.
        return jwt.decode(
            token,
            key,
            algorithms,
            {"require": ["iss", "aud", "sub", "exp"], "verify_iat": False},
            issuer=issuers,
            audience=audiences,
        )
    except (jwt.PyJWTError, ValueError, OverflowError) as error:
        raise refusal(error) from None


def refusal(error: Exception) -> StewardError:
    fault = next((words for kind, words in _FAULTS.items() if isinstance(error, kind)), "is malformed")
    return StewardError(
        "INVALID_TOKEN",
        by_audience(f"That token {fault}.", page=_("That token is not valid here.")),
        "Refresh it, or sign in again.",
        page=_("Sign in again."),
    )
