"""The device flow of RFC 8628: a terminal shows a code, and its user approves that in any browser."""

import re
import secrets
from datetime import timedelta
from typing import Literal

from sqlalchemy import select

from steward.accounts import throttle
from steward.accounts.oauth.grants import Scope
from steward.accounts.tables import device_requests
from steward.accounts.tokens import digest_of
from steward.core import clock
from steward.core.storage.database import Row, Transaction

LIFE = timedelta(minutes=10)
POLL_SECONDS = 2
REQUESTS_FROM_AN_ADDRESS = 30
WRONG_CODES = 5

NotYet = Literal["authorization_pending", "slow_down", "access_denied", "expired_token", "invalid_grant"]

_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"
# Requests bunch up on their way, so a client that keeps to the interval can still seem a little early.
_PUNCTUAL = 0.5


def start(tx: Transaction, name: str, address: str, scope: Scope) -> tuple[str, str]:
    """The device's secret code, and the short one for its user."""
    throttle.attempt(tx, {f"device at {address}": REQUESTS_FROM_AN_ADDRESS})
    now = clock.now()
    tx.execute(device_requests.delete().where(device_requests.c.expires_at <= now - LIFE))
    device_code, user_code = (
        secrets.token_urlsafe(32),
        _grouped("".join(secrets.choice(_LETTERS) for _ in range(8))),
    )
    asked = {"user_code": user_code, "name": name, "address": address, "scope": str(scope)}
    waiting = {"state": "pending", "poll_seconds": POLL_SECONDS, "expires_at": now + LIFE}
    tx.insert(device_requests, [{"digest": digest_of(device_code)} | asked | waiting])
    return device_code, user_code


def pending(tx: Transaction, user_id: str, typed: str) -> Row | None:
    """The request with that code, in any case and spacing. A wrong code counts against the user."""
    attempt = throttle.attempt(tx, {f"device code of {user_id}": WRONG_CODES})
    request = tx.first(
        select(device_requests).where(
            device_requests.c.user_code == _grouped(re.sub("[^A-Z]", "", typed.upper())),
            device_requests.c.state == "pending",
            device_requests.c.expires_at > clock.now(),
        )
    )
    if request:
        throttle.forgive(tx, attempt)
    return request


def decide(tx: Transaction, request: Row, user_id: str, allowed: Scope | None) -> None:
    state = "approved" if allowed else "denied"
    _change(tx, request, state=state, user_id=user_id, scope=str(allowed or ""))


def redeem(tx: Transaction, device_code: str) -> Row | NotYet:
    """The approved request, once."""
    this_one = device_requests.c.digest == digest_of(device_code)
    now, request = clock.now(), tx.first(select(device_requests).where(this_one))
    if request is None:
        return "invalid_grant"
    if request.expires_at <= now:
        return "expired_token"
    if request.state != "pending":
        tx.execute(device_requests.delete().where(this_one))
        return request if request.state == "approved" else "access_denied"
    if request.polled_at and (now - request.polled_at).total_seconds() < request.poll_seconds * _PUNCTUAL:
        _change(tx, request, polled_at=now, poll_seconds=request.poll_seconds + 5)
        return "slow_down"
    _change(tx, request, polled_at=now)
    return "authorization_pending"


def _change(tx: Transaction, request: Row, **values: object) -> None:
    tx.execute(device_requests.update().where(device_requests.c.digest == request.digest).values(values))


def _grouped(letters: str) -> str:
    return f"{letters[:4]}-{letters[4:]}"
