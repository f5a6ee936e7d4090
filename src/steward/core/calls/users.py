"""Users, as callers, and the settings that they have chosen for themselves."""

from collections.abc import Sequence

from pydantic import SecretStr
from sqlalchemy import ColumnElement, select

from steward.core import encryption
from steward.core.calls.caller import OWNER, Caller, OwnSettings
from steward.core.errors import StewardError
from steward.core.settings import Settings
from steward.core.storage.database import Row, Transaction
from steward.core.storage.ownership import across_owners
from steward.core.storage.tables import own_settings, users

_own = across_owners(own_settings)

CALLERS = select(
    *users.c["id", "name", "admin", "tier", "disabled", "quota_mb"],
    *_own.c["model", "model_base_url", "sealed_key", "currency"],
).outerjoin_from(users, _own, _own.c.owner_id == users.c.id)


def by_id(tx: Transaction, user_id: str) -> Caller:
    return _one(tx, users.c.id == user_id, user_id)


def by_name(tx: Transaction, name: str) -> Caller:
    return _one(tx, users.c.name == name, name)


def ids(tx: Transaction) -> Sequence[str]:
    return tx.scalars(select(users.c.id))


def caller_in(row: Row) -> Caller:
    """Of a row of `CALLERS`."""
    own = OwnSettings(row.model, row.model_base_url, row.sealed_key, row.currency)
    return Caller(row.id, row.name, row.admin, row.tier, own=own, quota_mb=row.quota_mb)


def settings_of(caller: Caller, settings: Settings) -> Settings:
    """The server's settings, with the caller's own in their place."""
    own = caller.own
    if own.currency and has_own_currency(caller, settings):
        settings = settings.model_copy(update={"currency": own.currency})
    if own.model and may_have_own_model(caller, settings):
        key = SecretStr(encryption.decrypt(settings, own.sealed_key) or "") if own.sealed_key else None
        return settings.with_own_model(own.model, own.model_base_url, key, trusted=caller.admin)
    return settings


def quota_mb(caller: Caller, settings: Settings) -> int | None:
    return caller.quota_mb or (None if caller.admin else settings.quota_mb)


def has_own_currency(caller: Caller, settings: Settings) -> bool:
    """On one computer, an admin's is the installation's."""
    return settings.is_hosted or not caller.admin


def may_have_own_model(caller: Caller, settings: Settings) -> bool:
    """On one computer, the owner's is the installation's."""
    return settings.is_hosted or caller.id != OWNER.id


def _one(tx: Transaction, condition: ColumnElement[bool], wanted: str) -> Caller:
    row = tx.first(CALLERS.where(condition))
    if row is None:
        raise StewardError(
            "NOT_FOUND", f"There is no user {wanted!r}.", "Add one with: steward admin add-user NAME"
        )
    return caller_in(row)
