"""This user's sign-in to a server. Its file holds the tokens, or says that the keychain does."""

import hashlib
import logging
import os
from contextlib import suppress
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from steward.core.disk import read_bytes, write_text
from steward.core.errors import StewardError
from steward.core.settings import Settings
from steward.serving.remote import keychain
from steward.serving.remote.keychain import KeychainError

log = logging.getLogger(__name__)

Place = Literal["keychain", "file"]


class Login(BaseModel):
    access_token: str = Field(repr=False)
    refresh_token: str | None = Field(None, repr=False)
    refresh_at: datetime | None = None
    expires_at: datetime | None = None


class _Record(BaseModel):
    server: str
    login: Login | None = None
    stays_in_file: bool = False
    bus: str | None = None


class LoginStore:
    """Take `folder_lock(store.folder)` around any use but `place`."""

    def __init__(self, settings: Settings) -> None:
        self.server = settings.url or ""
        self.folder = settings.data_folder / "logins"
        self.path = self.folder / f"{hashlib.sha256(self.server.encode()).hexdigest()[:16]}.json"
        self.why_in_a_file: str | None = None
        self._name = f"{self.server} for {settings.data_folder.resolve()}" if settings.home else self.server

    def place(self) -> Place | None:
        record = self._record()
        return None if record is None else "file" if record.login else "keychain"

    def load(self) -> Login | None:
        """A sign-in that is in the file moves to the keychain, if there is one now."""
        if (record := self._record()) is None:
            return None
        keychain.find_bus(record.bus)
        if record.login:
            if not (record.stays_in_file or self.why_in_a_file or self._moved_to_keychain(record.login)):
                log.warning("%s The token stays in %s.", self.why_in_a_file, self.path)
            return record.login
        try:
            return Login.model_validate_json(keychain.read(self._name) or "")
        except ValueError:
            problem = "The system keychain no longer has your sign-in. Run: steward auth login"
        except KeychainError as error:
            problem = f"{error} Your sign-in is in it. Unlock it, or do without: steward auth login --file"
        raise StewardError("NOT_AUTHENTICATED", problem)

    def save(self, login: Login, *, in_file: bool | None = None) -> None:
        """`in_file` is kept as it was, unless it is given."""
        record = self._record()
        if in_file is None:
            in_file = bool(record and record.stays_in_file)
        if in_file or not self._moved_to_keychain(login):
            self._write(_Record(server=self.server, login=login, stays_in_file=in_file))
            if in_file and record and not record.login:
                self._leave_keychain()

    def forget(self) -> None:
        if self.place() == "keychain":
            self._leave_keychain()
        self.path.unlink(missing_ok=True)

    def _moved_to_keychain(self, login: Login) -> bool:
        try:
            keychain.write(self._name, login.model_dump_json())
        except KeychainError as error:
            self.why_in_a_file = str(error)
            return False
        self.why_in_a_file = None
        self._write(_Record(server=self.server, bus=os.environ.get(keychain.BUS)))
        return True

    def _leave_keychain(self) -> None:
        with suppress(KeychainError):
            keychain.delete(self._name)

    def _record(self) -> _Record | None:
        """A damaged file counts as none, so that signing in again mends it."""
        try:
            return _Record.model_validate_json(read_bytes(self.path))
        except ValueError:
            return None

    def _write(self, record: _Record) -> None:
        write_text(self.path, record.model_dump_json(exclude_defaults=True), private=True)
