"""What a user has allowed a client, and the refresh token that keeps it going.

A refresh token is `FAMILY.STEP`. The family finds the grant, and the step changes at each use. An old step
means that two parties hold the token, so the grant is revoked.
"""

import hmac
from collections.abc import Sequence
from dataclasses import dataclass

from steward.accounts import tokens
from steward.core import clock
from steward.core.manifest import app_names
from steward.core.storage.database import Row, Transaction

READ_ONLY = "read-only"
# A client whose reply was lost must be able to ask again.
SECONDS_TO_REPEAT = 60


@dataclass(frozen=True)
class Scope:
    apps: Sequence[str]
    read_only: bool

    @classmethod
    def of(cls, text: str | None) -> "Scope":
        """Clients send words of their own, such as `offline_access`, which mean nothing here."""
        words = (text or "").split()
        return cls([app for app in app_names() if app in words] or app_names(), READ_ONLY in words)

    def __str__(self) -> str:
        return " ".join([*self.apps, *[READ_ONLY] * self.read_only])


def start(tx: Transaction, key: bytes, client_id: str, name: str, scope: Scope, path: str) -> tuple[Row, str]:
    """The grant and its first refresh token. A `path` is the one place where its tokens count."""
    details = {"client_id": client_id, "path": path}
    family = tokens.issue(tx, "grant", name=name, read_only=scope.read_only, apps=scope.apps, details=details)
    grant = find(tx, family)
    assert grant is not None
    return grant, _move_on(tx, grant, _successor(key, family))


def find(tx: Transaction, refresh_token: str) -> Row | None:
    return tokens.find(tx, refresh_token.partition(".")[0], "grant")


def rotate(tx: Transaction, key: bytes, refresh_token: str) -> str | None:
    """The next refresh token, or None if the grant is over."""
    if (grant := find(tx, refresh_token)) is None:
        return None
    following = _successor(key, refresh_token)
    if tokens.digest_of(refresh_token) == grant.details["step"]:
        return _move_on(tx, grant, following)
    is_recent = clock.now().timestamp() - grant.details["rotated_at"] < SECONDS_TO_REPEAT
    if is_recent and tokens.digest_of(following) == grant.details["step"]:
        return following
    tokens.revoke(tx, grant.id)
    return None


def _successor(key: bytes, refresh_token: str) -> str:
    """Derived, so that a repeat gets the same one although none is stored."""
    step = hmac.digest(key, b"refresh/" + refresh_token.encode(errors="replace"), "sha256").hex()[:40]
    return f"{refresh_token.partition('.')[0]}.{step}"


def _move_on(tx: Transaction, grant: Row, refresh_token: str) -> str:
    now = clock.now()
    details = grant.details | {"step": tokens.digest_of(refresh_token), "rotated_at": now.timestamp()}
    tokens.change(tx, grant.id, details=details, expires_at=now + tokens.LIVES["grant"])
    return refresh_token
