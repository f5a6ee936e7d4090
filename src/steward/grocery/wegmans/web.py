"""Gentle HTTP: few connections, pauses that double, and the next host when one fails."""

import json
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import anyio
import httpx2

from steward import __version__
from steward.core.errors import StewardError
from steward.core.http import http_client
from steward.core.settings import Settings
from steward.grocery.settings import GrocerySettings

CONNECTIONS = 3
PAUSES_AFTER_429 = 5
PAUSES_AFTER_FAILURE = 2
LONGEST_PAUSE_SECONDS = 30
LONGEST_REQUEST_SECONDS = 120
ADVICE = "steward grocery check names what changed."

_TIMEOUT = httpx2.Timeout(30, connect=5, pool=None)


class Reply(NamedTuple):
    status: int
    body: bytes
    retry_after: str = ""

    def json(self) -> Any:
        """None if the body is no JSON."""
        try:
            return json.loads(self.body)
        except (ValueError, RecursionError):
            return None

    @property
    def text(self) -> str:
        return self.body.decode(errors="replace")


class Web:
    def __init__(self, client: httpx2.AsyncClient, settings: Settings) -> None:
        self.settings = settings
        self._client = client
        self._failures: dict[str, float] = {}
        self._quiet_until = 0.0

    async def get(self, url: str, max_bytes: int = 4_000_000) -> Reply:
        return await self.request("GET", [url], max_bytes, follow_redirects=True)

    async def request(self, method: str, urls: Sequence[str], max_bytes: int, **options: Any) -> Reply:
        """The first reply that is neither a 429 nor a 5xx. `urls` are one resource on several hosts."""
        limited = failed = 0
        while True:
            await anyio.sleep_until(self._quiet_until)
            outcome = await self._try_hosts(method, urls, max_bytes, options)
            if isinstance(outcome, str):
                if failed == PAUSES_AFTER_FAILURE:
                    raise StewardError(
                        "SERVICE_UNAVAILABLE",
                        f"{urlsplit(urls[0]).netloc} {outcome}. Check the connection and try again.",
                    )
                await anyio.sleep(self._pause(failed))
                failed += 1
            elif outcome.status == 429:
                if limited == PAUSES_AFTER_429:
                    raise StewardError(
                        "RATE_LIMIT_EXCEEDED",
                        "Wegmans is limiting requests from here. Wait an hour and try again.",
                    )
                # The limit is on this machine, so every request waits.
                self._quiet_until = anyio.current_time() + self._pause(limited, outcome.retry_after)
                limited += 1
            else:
                return outcome

    def _pause(self, earlier_pauses: int, retry_after: str = "") -> float:
        asked = float(retry_after) if retry_after.isdecimal() else 0
        return min(
            max(self.settings.of(GrocerySettings).grocery_retry_seconds * 2.0**earlier_pauses, asked),
            LONGEST_PAUSE_SECONDS,
        )

    async def _try_hosts(
        self, method: str, urls: Sequence[str], max_bytes: int, options: dict[str, Any]
    ) -> Reply | str:
        """A reply, or what went wrong. The host that failed last is asked last."""
        for url in sorted(urls, key=lambda url: self._failures.get(url, 0)):
            try:
                with anyio.fail_after(LONGEST_REQUEST_SECONDS):
                    reply = await self._send(method, url, max_bytes, options)
                if reply.status < 500:
                    return reply
                problem = f"answered with error {reply.status}"
            except (httpx2.TimeoutException, TimeoutError):
                problem = "did not answer in time"
            except (httpx2.HTTPError, httpx2.InvalidURL):
                problem = "cannot be reached"
            self._failures[url] = anyio.current_time()
        return problem

    async def _send(self, method: str, url: str, max_bytes: int, options: dict[str, Any]) -> Reply:
        async with self._client.stream(method, url, **options) as response:
            body = bytearray()
            async for piece in response.aiter_bytes():
                body += piece
                if len(body) > max_bytes:
                    raise StewardError(
                        "SERVICE_UNAVAILABLE",
                        f"{urlsplit(url).netloc} sent over {max_bytes:,} bytes. {ADVICE}",
                    )
            return Reply(response.status_code, bytes(body), response.headers.get("Retry-After", ""))


@asynccontextmanager
async def open_web(settings: Settings) -> AsyncIterator[Web]:
    async with http_client(
        headers={"User-Agent": f"Mozilla/5.0 (compatible; Steward/{__version__})"},
        timeout=_TIMEOUT,
        limits=httpx2.Limits(max_connections=CONNECTIONS),
    ) as client:
        yield Web(client, settings)


async def store_records(web: Web) -> list[Any]:
    reply = await web.get(f"{web.settings.of(GrocerySettings).wegmans_url}/api/stores", 20_000_000)
    if reply.status != 200 or not isinstance(records := reply.json(), list):
        raise StewardError(
            "SERVICE_UNAVAILABLE", f"Wegmans sent no list of stores (HTTP {reply.status}). {ADVICE}"
        )
    return records
