"""Trusting the tokens of Supabase, or of any OpenID Connect provider."""

import json
import logging
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import anyio
import jwt

from steward.accounts import access_tokens, people
from steward.core import clock
from steward.core.calls import users
from steward.core.calls.runtime import Runtime
from steward.core.errors import StewardError
from steward.core.http import fetch_document
from steward.core.i18n.messages import _, by_audience
from steward.core.settings import Settings
from steward.core.storage.database import Row, Transaction
from steward.core.storage.ownership import new_id
from steward.core.storage.tables import users as users_table
from steward.core.text import clip

log = logging.getLogger(__name__)

SECONDS_TO_KEEP_KEYS = 600
# Anyone can send a token with an unknown key id, and that must not set us on the issuer.
SECONDS_BETWEEN_FETCHES = 10
LONGEST_SUBJECT = 255

_SHARED = ("HS256", "HS384", "HS512")


class PublishedKeys:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._keys: list[jwt.PyJWK] = []
        self._fetched_at = self._tried_at = float("-inf")
        self._fetching = anyio.Lock()

    async def find(self, key_id: object) -> jwt.PyJWK:
        if self._is_stale() or not self._named(key_id):
            async with self._fetching:
                if clock.now().timestamp() - self._tried_at >= SECONDS_BETWEEN_FETCHES:
                    await self._fetch()
        if self._is_stale():
            raise StewardError(
                "SERVICE_UNAVAILABLE",
                _("Cannot get the keys of that token's issuer."),
                _("Try again shortly."),
            )
        if key := self._named(key_id):
            return key
        raise access_tokens.refusal(jwt.InvalidSignatureError())

    def _is_stale(self) -> bool:
        return clock.now().timestamp() - self._fetched_at > SECONDS_TO_KEEP_KEYS

    def _named(self, key_id: object) -> jwt.PyJWK | None:
        return next((key for key in self._keys if key_id in (None, key.key_id)), None)

    async def _fetch(self) -> None:
        try:
            published = await fetch_document(await self._address(), public_only=False)
            keys = jwt.PyJWKSet.from_dict(json.loads(published)).keys
        except (StewardError, jwt.PyJWTError, ValueError, AttributeError) as error:
            log.warning("The issuer's keys are unusable. Set STEWARD_JWT_JWKS_URL or its secret. %s", error)
        else:
            self._keys = [key for key in keys if key.key_type != "oct" and key.public_key_use != "enc"]
            self._fetched_at = clock.now().timestamp()
        self._tried_at = clock.now().timestamp()

    async def _address(self) -> str:
        if self._settings.jwt_jwks_url:
            return self._settings.jwt_jwks_url
        known = f"{(self._settings.jwt_issuer or '').rstrip('/')}/.well-known"
        with suppress(StewardError, ValueError, LookupError, TypeError):
            discovery = await fetch_document(f"{known}/openid-configuration", public_only=False)
            return str(json.loads(discovery)["jwks_uri"])
        return f"{known}/jwks.json"


def is_from_it(settings: Settings, token: str) -> bool:
    """By the token's own word. That only chooses which key must prove it."""
    if not settings.jwt_issuer:
        return False
    try:
        return bool(jwt.decode(token, options={"verify_signature": False}).get("iss") == settings.jwt_issuer)
    except (jwt.PyJWTError, ValueError):
        return False


async def user_of(runtime: Runtime, token: str, own_addresses: Sequence[str]) -> Row:
    """A row of `users.CALLERS`."""
    claims = await _claims(runtime, token, own_addresses)
    subject = claims["sub"]
    if not (subject and subject.isprintable() and len(subject) <= LONGEST_SUBJECT):
        raise access_tokens.refusal(jwt.InvalidTokenError())
    user = await runtime.read_as_system(lambda tx: _by_subject(tx, subject))
    # Supabase signs tokens for visitors who never signed up, too.
    if user is None and runtime.settings.jwt_adds_users and not claims.get("is_anonymous"):
        user = await runtime.write_as_system(lambda tx: _by_subject(tx, subject) or _add(tx, claims))
    if user is None:
        raise StewardError(
            "INVALID_TOKEN",
            by_audience(
                f"That token is good, but its subject {clip(subject, 80)!a} has no account here.",
                page=_("That token is good, but it has no account here."),
            ),
            "The operator can add one: steward admin add-user NAME --subject SUBJECT",
            page=_("Ask the server's operator."),
        )
    return user


async def _claims(runtime: Runtime, token: str, own_addresses: Sequence[str]) -> dict[str, Any]:
    settings, header = runtime.settings, jwt.get_unverified_header(token)
    allowed = settings.jwt_algorithms or (["HS256"] if settings.jwt_secret else ["RS256", "ES256"])
    algorithm = header.get("alg")
    # A public key must never be taken for a shared secret.
    if algorithm not in allowed or algorithm == "none" or (algorithm in _SHARED and not settings.jwt_secret):
        raise access_tokens.refusal(jwt.InvalidAlgorithmError())
    key: str | jwt.PyJWK
    if settings.jwt_secret and algorithm in _SHARED:
        key = settings.jwt_secret.get_secret_value()
    else:
        key = await runtime.singleton(PublishedKeys).find(header.get("kid"))
    audiences = [settings.jwt_audience] if settings.jwt_audience else own_addresses
    return access_tokens.verified(
        token, key, allowed, issuers=[settings.jwt_issuer or ""], audiences=audiences
    )


def _by_subject(tx: Transaction, subject: str) -> Row | None:
    return tx.first(users.CALLERS.where(users_table.c.subject == subject))


def _add(tx: Transaction, claims: dict[str, Any]) -> Row | None:
    # A name that is taken is someone else's, whatever the token says of its e-mail address.
    wishes = (claims.get("email"), claims.get("preferred_username"), claims["sub"], new_id())
    name = next(
        name
        for name in wishes
        if isinstance(name, str) and people.NAME.fullmatch(name) and not people.exists(tx, name)
    )
    people.set_subject(tx, people.add(tx, name), claims["sub"])
    return _by_subject(tx, claims["sub"])
