"""Encrypting what must be read again, with a secret that is never in the database."""

import base64
import hashlib
import secrets
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from steward.core.disk import private_folder, write_text
from steward.core.errors import StewardError
from steward.core.i18n.messages import _
from steward.core.settings import Settings

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

_NONCE_BYTES = 12


def server_secret(settings: Settings) -> bytes:
    """Empty on PostgreSQL without the setting, since a node's own file would not reach the other nodes."""
    if settings.secret_key:
        return settings.secret_key.get_secret_value().encode()
    return b"" if settings.database_url else _from_file(settings.data_folder / "secret.key")


def encrypt(settings: Settings, text: str) -> str:
    if not (secret := server_secret(settings)):
        raise StewardError(
            "SERVICE_UNAVAILABLE",
            _("This server has nothing to encrypt a key with."),
            "Ask its operator to set STEWARD_SECRET_KEY.",
            page=_("Ask its operator to give it a secret key."),
        )
    nonce = secrets.token_bytes(_NONCE_BYTES)
    return base64.b64encode(nonce + _cipher(secret).encrypt(nonce, text.encode(), None)).decode()


def decrypt(settings: Settings, sealed: str) -> str | None:
    """None if it was sealed with another secret."""
    from cryptography.exceptions import InvalidTag

    try:
        raw = base64.b64decode(sealed)
        return _cipher(server_secret(settings)).decrypt(raw[:_NONCE_BYTES], raw[_NONCE_BYTES:], None).decode()
    except (InvalidTag, ValueError):
        return None


def _cipher(secret: bytes) -> "AESGCM":
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

    return AESGCM(hashlib.sha256(b"sealing/" + secret).digest())


def _from_file(path: Path) -> bytes:
    with suppress(OSError):
        if secret := path.read_bytes():
            return secret
    from filelock import FileLock

    try:
        with FileLock(private_folder(path.parent) / "upgrade.lock"):
            if not (path.exists() and path.read_bytes()):
                write_text(path, secrets.token_hex(32), private=True)
            return path.read_bytes()
    except OSError as error:
        raise StewardError(
            "SERVICE_UNAVAILABLE",
            _("Cannot use {path}: {reason}.", path=path, reason=error.strerror),
            "Allow it, or set STEWARD_SECRET_KEY.",
            page=_("Ask the server's operator."),
        ) from None
