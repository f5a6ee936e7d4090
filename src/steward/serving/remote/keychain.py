"""The system's keychain, which may be absent, locked, or only pretending."""

import os
import secrets
import sys
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from threading import Thread
from typing import Any

SERVICE = "steward"
BUS = "DBUS_SESSION_BUS_ADDRESS"
# A locked keychain waits on a dialog, which nobody may be there to see.
SECONDS_TO_UNLOCK = 30

_REASONS = {
    "NoKeyringError": "This session has no system keychain.",
    "KeyringLocked": "The system keychain is locked.",
    "InitError": "The system keychain is not set up.",
}


class KeychainError(Exception):
    """Its message is a sentence for the user."""


def keychain_problem() -> str | None:
    """None if the keychain can keep a secret."""
    name = f"test-{secrets.token_hex(4)}"
    try:
        write(name, name)
        delete(name)
    except KeychainError as error:
        return str(error)
    return None


def read(name: str) -> str | None:
    secret: str | None = _use(lambda keyring: keyring.get_password(SERVICE, name))
    return secret


def write(name: str, secret: str) -> None:
    _use(lambda keyring: keyring.set_password(SERVICE, name, secret))
    if read(name) != secret:
        raise KeychainError("The system keychain does not keep what it is given.")


def delete(name: str) -> None:
    if read(name) is not None:
        _use(lambda keyring: keyring.delete_password(SERVICE, name))


def find_bus(earlier: str | None = None) -> None:
    """Linux's keychain is on the session's bus, whose address assistants do not pass to their servers."""
    if sys.platform != "linux" or os.environ.get(BUS):
        return
    folder = os.environ.get("XDG_RUNTIME_DIR") or f"/run/user/{os.getuid()}"
    for address in filter(None, (earlier, f"unix:path={folder}/bus")):
        path = address.partition("unix:path=")[2].partition(",")[0]
        if path and os.access(path, os.W_OK) and Path(path).stat().st_uid == os.getuid():
            os.environ[BUS] = address
            return


def _use(action: Callable[[Any], Any]) -> Any:
    outcome: Future[Any] = Future()

    def run() -> None:
        try:
            import keyring

            outcome.set_result(action(keyring))
        # Each back end has errors of its own.
        except Exception as error:
            kind = type(error).__name__
            outcome.set_exception(KeychainError(_REASONS.get(kind, f"The system keychain failed ({kind}).")))

    find_bus()
    Thread(target=run, daemon=True).start()
    try:
        return outcome.result(SECONDS_TO_UNLOCK)
    except TimeoutError:
        raise KeychainError("The system keychain was not unlocked in time.") from None
