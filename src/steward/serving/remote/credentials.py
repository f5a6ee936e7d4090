"""The bearer token for each request to a server: the setting's, or a stored one that is kept fresh."""

from contextlib import suppress
from datetime import datetime
from itertools import islice

import anyio
import httpx2
from anyio import to_thread

from steward.core import clock
from steward.core.errors import StewardError
from steward.core.locks import backoff, folder_lock
from steward.core.settings import Settings
from steward.serving.remote.logins import Login, LoginStore
from steward.serving.remote.oauth_client import OAuthClient

REFRESH_RETRIES = 3
FIRST_PAUSE_SECONDS = 0.25
# A caller is waiting. And the server forgives a repeated refresh token for only a minute.
SECONDS_TO_RETRY = 4


class Credentials:
    def __init__(self, settings: Settings, http: httpx2.AsyncClient) -> None:
        self.store = LoginStore(settings)
        self._given = settings.token.get_secret_value().strip() if settings.token else None
        self.oauth = OAuthClient(self.store.server, http)
        self._login: Login | None = None

    async def token(self, refused: str | None = None) -> str:
        """`refused` is one that the server would not take. It comes back if there is no other."""
        if self._given:
            return fit_for_a_header(self._given)
        if self._login is None or _needs_refreshing(self._login, refused):
            # Whoever comes second finds the first one's new token, so each refresh token is used once.
            async with folder_lock(self.store.folder):
                self._login = await self._current(refused)
        return fit_for_a_header(self._login.access_token)

    async def replace(self, login: Login, *, in_file: bool) -> None:
        async with folder_lock(self.store.folder):
            await self._revoke()
            self.store.save(login, in_file=in_file)

    async def end(self) -> bool:
        """Forget the sign-in. Returns whether the server has revoked it too."""
        async with folder_lock(self.store.folder):
            revoked = await self._revoke()
            self.store.forget()
        return revoked

    async def _revoke(self) -> bool:
        with suppress(StewardError):
            # A pasted token may be in use elsewhere, so only a sign-in of our own is revoked.
            if (old := self.store.load()) and old.refresh_token:
                return await self.oauth.revoke(old.refresh_token)
        return False

    async def _current(self, refused: str | None) -> Login:
        login = await to_thread.run_sync(self.store.load)
        if login is None:
            raise StewardError(
                "NOT_AUTHENTICATED",
                f"Not signed in to {self.store.server}.",
                "Run steward auth login, or set STEWARD_TOKEN.",
            )
        if not (login.refresh_token and _needs_refreshing(login, refused)):
            return login
        still_works = login.access_token != refused and not _has_passed(login.expires_at)
        # The old refresh token is spent once the server has answered, so the new one must be stored.
        with anyio.CancelScope(shield=True):
            try:
                login = await self._refreshed(login.refresh_token)
            except StewardError as error:
                if not (still_works and error.code == "SERVICE_UNAVAILABLE"):
                    raise
            else:
                await to_thread.run_sync(self.store.save, login)
        return login

    async def _refreshed(self, refresh_token: str) -> Login:
        give_up_at = anyio.current_time() + SECONDS_TO_RETRY
        for pause in islice(backoff(FIRST_PAUSE_SECONDS, SECONDS_TO_RETRY), REFRESH_RETRIES):
            try:
                return await self.oauth.refresh(refresh_token)
            except StewardError as error:
                if error.code != "SERVICE_UNAVAILABLE" or anyio.current_time() > give_up_at:
                    raise
            await anyio.sleep(pause)
        return await self.oauth.refresh(refresh_token)


def fit_for_a_header(token: str) -> str:
    if not (token and token.isascii() and token.isprintable()):
        raise StewardError(
            "NOT_AUTHENTICATED",
            "That is no token.",
            "Use what `steward admin token NAME` prints on the server.",
        )
    return token


def _needs_refreshing(login: Login, refused: str | None) -> bool:
    return login.access_token == refused or _has_passed(login.refresh_at)


def _has_passed(moment: datetime | None) -> bool:
    return moment is not None and moment <= clock.now()
