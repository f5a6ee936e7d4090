"""The command's side of signing in: the device flow (RFC 8628), refreshing, and revoking."""

import socket
from collections.abc import Callable
from typing import Any, TypeVar

import anyio
import httpx2
from pydantic import BaseModel, Field

from steward.core import clock
from steward.core.errors import StewardError
from steward.core.text import clip
from steward.serving.http.device_flow import CLIENT_ID, DEVICE_GRANT
from steward.serving.remote.logins import Login

M = TypeVar("M", bound=BaseModel)

REFRESH_SECONDS_AHEAD = 60
SLOWER_BY_SECONDS = 5
TIME_LIMITS = httpx2.Timeout(10, connect=5)

_ENDINGS = {"access_denied": "The sign-in was refused.", "expired_token": "The code expired unused."}


class DeviceCodes(BaseModel):
    device_code: str
    user_code: str
    verification_uri: str
    verification_uri_complete: str | None = None
    interval: float = 5
    expires_in: float


class _Tokens(BaseModel):
    access_token: str
    refresh_token: str | None = None
    expires_in: float = Field(3600, gt=0)

    def login(self) -> Login:
        ahead = min(REFRESH_SECONDS_AHEAD, self.expires_in / 2)
        return Login(
            access_token=self.access_token,
            refresh_token=self.refresh_token,
            refresh_at=clock.after(self.expires_in - ahead),
            expires_at=clock.after(self.expires_in),
        )


class _Refusal(BaseModel):
    error: str
    error_description: str = ""

    def __str__(self) -> str:
        return (
            _ENDINGS.get(self.error) or f"The server said: {clip(self.error_description or self.error, 300)}"
        )


class OAuthClient:
    """Whatever may pass by itself is raised as SERVICE_UNAVAILABLE."""

    def __init__(self, server: str, http: httpx2.AsyncClient) -> None:
        self._server = server
        self._http = http

    async def sign_in(self, scope: str, show: Callable[[DeviceCodes], None]) -> Login:
        codes = await self._post("device", DeviceCodes, scope=scope, device_name=socket.gethostname())
        if isinstance(codes, _Refusal):
            raise StewardError("NOT_AUTHENTICATED", "The sign-in did not start.", str(codes))
        show(codes)
        pause, outcome = codes.interval, _ENDINGS["expired_token"]
        with anyio.move_on_after(codes.expires_in):
            while True:
                await anyio.sleep(pause)
                try:
                    reply = await self._post(
                        "token", _Tokens, grant_type=DEVICE_GRANT, device_code=codes.device_code
                    )
                except StewardError:
                    reply = _Refusal(error="slow_down")
                if isinstance(reply, _Tokens):
                    return reply.login()
                if reply.error == "slow_down":
                    pause += SLOWER_BY_SECONDS
                elif reply.error != "authorization_pending":
                    outcome = str(reply)
                    break
        raise StewardError("NOT_AUTHENTICATED", f"{outcome} To try again: steward auth login")

    async def refresh(self, refresh_token: str) -> Login:
        reply = await self._post("token", _Tokens, grant_type="refresh_token", refresh_token=refresh_token)
        if isinstance(reply, _Refusal):
            raise StewardError(
                "TOKEN_REFRESH_FAILED",
                f"Your sign-in to {self._server} has expired or was revoked.",
                "Run: steward auth login",
            )
        reply.refresh_token = reply.refresh_token or refresh_token
        return reply.login()

    async def revoke(self, token: str) -> bool:
        # The MCP SDK's route wants the field even from a client that has no secret.
        return (await self._send("revoke", token=token, client_secret="")).is_success

    async def _post(self, endpoint: str, model: type[M], **form: Any) -> M | _Refusal:
        response = await self._send(endpoint, **form)
        try:
            if response.is_success:
                return model.model_validate_json(response.content)
            refusal = _Refusal.model_validate_json(response.content)
            if response.status_code in (400, 401):
                return refusal
        except ValueError:
            raise foreign_reply(self._server, response.status_code) from None
        raise StewardError("SERVICE_UNAVAILABLE", f"Cannot sign in to {self._server} now.", str(refusal))

    async def _send(self, endpoint: str, **form: Any) -> httpx2.Response:
        try:
            url = f"{self._server}/oauth/{endpoint}"
            return await self._http.post(url, data={"client_id": CLIENT_ID, **form}, timeout=TIME_LIMITS)
        except httpx2.HTTPError:
            raise unavailable(self._server, "cannot be reached") from None


def foreign_reply(server: str, status: int) -> StewardError:
    """For a reply that is not Steward's: a proxy's, or another site's."""
    if status == 413:
        return StewardError("TOO_LARGE", "The server's proxy takes nothing this large.", "Tell its operator.")
    if status >= 500:
        return StewardError(
            "SERVICE_UNAVAILABLE",
            f"The server at {server} is down or restarting (HTTP {status} from its proxy).",
            "A call that was under way may have run. Try again shortly.",
        )
    return unavailable(server, f"gave no Steward reply (HTTP {status})")


def unavailable(server: str, what: str) -> StewardError:
    return StewardError(
        "SERVICE_UNAVAILABLE", f"The server at {server} {what}.", "Check that address, and try again."
    )
