"""Random secrets that stand for a user. Only their digests are stored."""

import hashlib
import secrets
from collections.abc import Collection, Mapping
from datetime import datetime, timedelta
from typing import Any, Literal

from sqlalchemy import select

from steward.core import clock
from steward.core.calls.models import Result
from steward.core.storage.database import Row, Transaction
from steward.core.storage.ownership import across_owners, new_id
from steward.core.storage.tables import tokens

Kind = Literal["bearer", "session", "code", "authorization", "grant"]
"""A `code` signs a browser in once. An `authorization` is OAuth's code, which is traded for a `grant`."""

PREFIX = "stw_"
LIVES: dict[Kind, timedelta] = {
    "session": timedelta(days=90),
    "code": timedelta(hours=1),
    "authorization": timedelta(minutes=5),
    "grant": timedelta(days=90),
}

everyones = across_owners(tokens)


class Token(Result):
    id: str
    kind: str
    name: str | None
    read_only: bool
    apps: list[str] | None
    created_at: datetime
    expires_at: datetime | None


def issue(
    tx: Transaction,
    kind: Kind = "bearer",
    *,
    name: str | None = None,
    read_only: bool = False,
    apps: Collection[str] | None = None,
    life: timedelta | None = None,
    details: Mapping[str, Any] | None = None,
) -> str:
    now, token, life = clock.now(), PREFIX + secrets.token_urlsafe(24), life or LIVES.get(kind)
    tx.execute(tokens.delete().where(tokens.c.expires_at <= now))
    row = {"id": new_id(), "kind": kind, "name": name, "digest": digest_of(token), "details": details}
    rights = {"read_only": read_only, "apps": None if apps is None else sorted(set(apps))}
    tx.insert(tokens, [row | rights | {"created_at": now, "expires_at": life and now + life}])
    return token


def session_from(tx: Transaction, bearer: Row, browser: str) -> str:
    """It can do no more than that token, and ends with it."""
    life = LIVES["session"]
    if bearer.expires_at:
        life = min(life, bearer.expires_at - clock.now())
    rights = {"read_only": bearer.read_only, "apps": bearer.apps}
    return issue(tx, "session", name=browser, life=life, details={"made_from": bearer.id}, **rights)


def sign_in_link(tx: Transaction, address: str) -> str:
    return f"{address}/sign-in?code={issue(tx, 'code')}"


def find(tx: Transaction, token: str, kind: Kind) -> Row | None:
    """Anyone's, under `as_system`; under `as_user`, that user's."""
    among = tokens if tx.owner else everyones
    row = tx.first(select(among).where(among.c.digest == digest_of(token), among.c.kind == kind))
    return row if row and is_live(row) else None


def listing(tx: Transaction) -> list[Token]:
    lasting = select(tokens).where(tokens.c.kind.in_(["bearer", "session", "grant"]))
    rows = tx.all(lasting.order_by(tokens.c.created_at.desc()))
    return [Token.model_validate(row._mapping) for row in rows if is_live(row)]


def change(tx: Transaction, token_id: str, **values: Any) -> None:
    tx.execute(tokens.update().where(tokens.c.id == token_id).values(values))


def revoke(tx: Transaction, token_id: str) -> bool:
    tx.execute(tokens.delete().where(tokens.c.details["made_from"].as_string() == token_id))
    return bool(tx.execute(tokens.delete().where(tokens.c.id == token_id)).rowcount)


def revoke_all(tx: Transaction, kind: Kind | None = None) -> int:
    return tx.execute(tokens.delete().where(tokens.c.kind == kind) if kind else tokens.delete()).rowcount


def is_live(row: Row) -> bool:
    return row.expires_at is None or bool(row.expires_at > clock.now())


def digest_of(token: str) -> str:
    # A token is random and long, so a fast hash is as safe as a slow one.
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
