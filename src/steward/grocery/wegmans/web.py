"""Gentle HTTP: few connections, pauses that double, and the next host when one fails."""

import json
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager
from itertools import islice
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import anyio
import httpx2

from steward import __version__
from steward.core.errors import StewardError
from steward.core.http import http_client
from steward.core.i18n.messages import _, by_audience
from steward.core.locks import backoff
from steward.grocery.settings import GrocerySettings

CONNECTIONS = 3
RETRIES_AFTER_429 = 5
RETRIES_AFTER_FAILURE = 2
LONGEST_PAUSE_SECONDS = 30
LONGEST_REQUEST_SECONDS = 120
ADVICE = by_audience(
    "steward grocery check names what changed.",
    page=_("Try again later. If it stays so, Wegmans has changed its site."),
)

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
    def __init__(self, client: httpx2.AsyncClient, settings: GrocerySettings) -> None:
        self.settings = settings
        self._client = client
        self._failures: dict[str, float] = {}
        self._quiet_until = 0.0

    async def get(self, url: str, max_bytes: int = 4_000_000) -> Reply:
        return await self.request("GET", [url], max_bytes, follow_redirects=True)

    async def request(self, method: str, urls: Sequence[str], max_bytes: int, **options: Any) -> Reply:
        """The first reply that is neither a 429 nor a 5xx. `urls` are one resource on several hosts."""
        after_failure, after_429 = self._backoff(RETRIES_AFTER_FAILURE), self._backoff(RETRIES_AFTER_429)
        while True:
            await anyio.sleep_until(self._quiet_until)
            outcome = await self._try_hosts(method, urls, max_bytes, options)
            if isinstance(outcome, str):
                if (pause := next(after_failure, None)) is None:
                    raise StewardError(
                        "SERVICE_UNAVAILABLE", outcome, _("Check the connection and try again.")
                    )
                await anyio.sleep(pause)
            elif outcome.status == 429:
                if (pause := next(after_429, None)) is None:
                    raise StewardError(
                        "RATE_LIMIT_EXCEEDED",
                        _("Wegmans is limiting requests from here."),
                        _("Wait an hour and try again."),
                    )
                asked = float(outcome.retry_after) if outcome.retry_after.isdecimal() else 0
                self._hold_all_requests(min(max(pause, asked), LONGEST_PAUSE_SECONDS))
            else:
                return outcome

    def _backoff(self, retries: int) -> Iterator[float]:
        first = min(self.settings.grocery_retry_seconds, LONGEST_PAUSE_SECONDS)
        return islice(backoff(first, LONGEST_PAUSE_SECONDS), retries)

    def _hold_all_requests(self, seconds: float) -> None:
        """A rate limit is on this machine, and not on one request."""
        self._quiet_until = anyio.current_time() + seconds

    async def _try_hosts(
        self, method: str, urls: Sequence[str], max_bytes: int, options: dict[str, Any]
    ) -> Reply | str:
        """A reply, or what went wrong. The host that failed last is asked last."""
        for url in sorted(urls, key=lambda url: self._failures.get(url, 0)):
            host = urlsplit(url).netloc
            try:
                with anyio.fail_after(LONGEST_REQUEST_SECONDS):
                    reply = await self._send(method, url, max_bytes, options)
                if reply.status < 500:
                    return reply
                problem = _("{host} answered with error {status}.", host=host, status=reply.status)
            except (httpx2.TimeoutException, TimeoutError):
                problem = _("{host} did not answer in time.", host=host)
            except (httpx2.HTTPError, httpx2.InvalidURL):
                problem = _("{host} cannot be reached.", host=host)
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
                        _("{host} sent over {size:,} bytes.", host=urlsplit(url).netloc, size=max_bytes),
                        ADVICE,
                    )
            return Reply(response.status_code, bytes(body), response.headers.get("Retry-After", ""))


@asynccontextmanager
async def open_web(settings: GrocerySettings) -> AsyncIterator[Web]:
    async with http_client(
        headers={"User-Agent": f"Mozilla/5.0 (compatible; Steward/{__version__})"},
        timeout=_TIMEOUT,
        limits=httpx2.Limits(max_connections=CONNECTIONS),
    ) as client:
        yield Web(client, settings)


async def store_records(web: Web) -> list[Any]:
    reply = await web.get(f"{web.settings.wegmans_url}/api/stores", 20_000_000)
    if reply.status != 200 or not isinstance(records := reply.json(), list):
        raise StewardError(
            "SERVICE_UNAVAILABLE",
            _("Wegmans sent no list of stores (HTTP {status}).", status=reply.status),
            ADVICE,
        )
    return records
