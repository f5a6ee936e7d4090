"""ntfy's login and the push key are encrypted in the database. A backup has them in the clear."""

import json
from typing import Any

from sqlalchemy import select

from steward.core import encryption
from steward.core.settings import Settings
from steward.core.storage import preferences
from steward.core.storage.database import Transaction
from steward.ping.storage.tables import devices

LOGIN, PUSH_KEY = "authorization", "ping.vapid_key"

_SEALED = "sealed:"


def seal(settings: Settings, secret: str) -> str:
    """A server with no secret key of its own keeps it as it is."""
    if secret.startswith(_SEALED) or not encryption.server_secret(settings):
        return secret
    return _SEALED + encryption.encrypt(settings, secret)


def unseal(settings: Settings, stored: str) -> str | None:
    """None if the server's secret key has changed since."""
    return (
        encryption.decrypt(settings, stored.removeprefix(_SEALED)) if stored.startswith(_SEALED) else stored
    )


def seal_all(tx: Transaction, settings: Settings) -> None:
    """Whatever a backup or an earlier release has left in the clear."""
    for device in tx.all(select(devices)):
        if login := device.secrets.get(LOGIN):
            secrets = device.secrets | {LOGIN: seal(settings, login)}
            tx.execute(devices.update().where(devices.c.id == device.id).values(secrets=secrets))
    if key := preferences.get(tx, PUSH_KEY):
        preferences.put(tx, PUSH_KEY, seal(settings, key))


def for_backup(table: str, record: dict[str, Any], settings: Settings) -> dict[str, Any]:
    def opened(stored: str) -> str:
        return unseal(settings, stored) or stored

    if table == devices.name and LOGIN in (secrets := json.loads(record["secrets"])):
        return record | {"secrets": json.dumps(secrets | {LOGIN: opened(secrets[LOGIN])})}
    if table == "preferences" and record["name"] == PUSH_KEY:
        return record | {"value": json.dumps(opened(json.loads(record["value"])))}
    return record


def has_any_in_the_clear(tx: Transaction) -> bool:
    logins = [secrets.get(LOGIN) for secrets in tx.scalars(select(devices.c.secrets))]
    return any(each and not each.startswith(_SEALED) for each in (*logins, preferences.get(tx, PUSH_KEY)))
