"""Passwords, stored as argon2id hashes."""

import secrets
import unicodedata
from functools import cache

from anyio import CapacityLimiter, to_thread
from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from sqlalchemy import func, select

from steward.accounts import known_browsers, people, throttle
from steward.accounts.tokens import digest_of
from steward.core.calls.runtime import Runtime
from steward.core.errors import StewardError
from steward.core.i18n.messages import _
from steward.core.settings import Settings
from steward.core.storage.database import Row, Transaction
from steward.core.storage.tables import users

SHORTEST = 10
LONGEST = 1_000
TRIES_OF_A_NAME_FROM_AN_ADDRESS = 5
TRIES_OF_A_NAME = 20
TRIES_FROM_AN_ADDRESS = 50

_hasher = PasswordHasher()


def hashed(password: str) -> str:
    if not SHORTEST <= len(password) <= LONGEST:
        raise StewardError(
            "VALIDATION_ERROR",
            _("A password has {shortest} to {longest:,} characters.", shortest=SHORTEST, longest=LONGEST),
            _("Choose another."),
            field="password",
        )
    return _hasher.hash(_as_typed_anywhere(password))


def store(tx: Transaction, user_id: str, name: str, password_hash: str | None) -> None:
    people.change(tx, user_id, password_hash=password_hash)
    throttle.clear(tx, _key_of(name))


def is_set(tx: Transaction, user_id: str) -> bool:
    return tx.scalar(select(users.c.password_hash).where(users.c.id == user_id)) is not None


async def user_with(runtime: Runtime, name: str, password: str, address: str, mark: str = "") -> str | None:
    """The id of the user whose password this is. An unknown name takes as long, and is throttled alike."""
    limits = {
        f"{_key_of(name)}/{address}": TRIES_OF_A_NAME_FROM_AN_ADDRESS,
        _key_of(name): TRIES_OF_A_NAME,
        f"password from {address}": TRIES_FROM_AN_ADDRESS,
    }
    if browser_id := await known_browsers.id_in(runtime, name, mark):
        limits = {
            f"{_key_of(name)}/browser {browser_id}": TRIES_OF_A_NAME_FROM_AN_ADDRESS,
            # Whoever holds a token can have as many known browsers as they like.
            f"{_key_of(name)}/browsers": TRIES_OF_A_NAME,
        }

    def look_up(tx: Transaction) -> tuple[str, Row | None]:
        attempt = throttle.attempt(tx, limits)
        if not people.NAME.fullmatch(name):
            return attempt, None
        # A phone's keyboard capitalises the name. Should two users differ only so, it must be exact.
        alike = tx.all(select(users).where(func.lower(users.c.name) == func.lower(name), ~users.c.disabled))
        return attempt, next((user for user in alike if user.name == name or len(alike) == 1), None)

    attempt, user = await runtime.write_as_system(look_up)
    stored = user.password_hash if user else None
    if not await to_thread.run_sync(_matches, stored, password, limiter=limiter(runtime)):
        return None
    await runtime.write_as_system(lambda tx: throttle.forgive(tx, attempt))
    return user.id if user else None


def limiter(runtime: Runtime) -> CapacityLimiter:
    """For threads that hash, each of which takes 64 MB."""
    return runtime.singleton(_two_at_a_time)


def _matches(stored: str | None, password: str) -> bool:
    try:
        return _hasher.verify(stored or _of_nobody(), _as_typed_anywhere(password[: LONGEST + 1]))
    except VerificationError:
        return False


def _two_at_a_time(settings: Settings) -> CapacityLimiter:
    return CapacityLimiter(2)


def _key_of(name: str) -> str:
    # People type their password in the field for the name.
    return f"password of {digest_of(name.lower())}"


def _as_typed_anywhere(password: str) -> bytes:
    # Keyboards differ in how they compose "ż".
    return unicodedata.normalize("NFKC", password).encode(errors="replace")


@cache
def _of_nobody() -> str:
    return _hasher.hash(secrets.token_bytes())
