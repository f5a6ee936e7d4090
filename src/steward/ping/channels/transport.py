"""Requests to a device's service, and the ways in which they fail."""

from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import aclosing, asynccontextmanager, contextmanager
from typing import TYPE_CHECKING, Literal

import anyio

from steward.core.errors import StewardError

if TYPE_CHECKING:
    import httpx2

SECONDS_PER_PING = 10
# How long someone who only answers is kept waiting by a service. A job does what is left.
SECONDS_OF_PATIENCE = 1.5
# ntfy speaks every 45 seconds, so a longer silence on a stream means that the connection is dead.
SECONDS_OF_SILENCE = 100


class Undelivered(Exception):  # noqa: N818 - named for the outcome
    """It may work `later`, its fate is `unknown`, it is `refused` for good, or the device is `gone`.

    The `reason` is stored as it is, so it must suit an assistant, a terminal and a page alike.
    """

    def __init__(self, outlook: Literal["later", "unknown", "refused", "gone"], reason: str) -> None:
        self.outlook = outlook
        self.reason = reason


@contextmanager
def in_time() -> Iterator[None]:
    with anyio.move_on_after(SECONDS_PER_PING) as scope:
        yield
    if scope.cancelled_caught:
        raise Undelivered("unknown", f"The service did not reply within {SECONDS_PER_PING} s.")


@asynccontextmanager
async def request(
    method: str, address: str, headers: Mapping[str, str], body: bytes = b"", *, public_only: bool
) -> AsyncIterator["httpx2.Response"]:
    """A streamed response. No reason quotes the address, whose path is a secret."""
    import httpx2

    from steward.core.http import http_client

    try:
        async with http_client(timeout=SECONDS_OF_SILENCE, public_only=public_only) as http:
            try:
                asked = http.build_request(method, address, headers=headers, content=body)
                response = await http.send(asked, stream=True)
            except StewardError as error:
                raise Undelivered(
                    "refused" if error.code == "FORBIDDEN" else "later", error.message
                ) from None
            async with aclosing(response):
                yield response
    except httpx2.InvalidURL:
        raise Undelivered("refused", "The address is malformed.") from None
    except (httpx2.ConnectError, httpx2.ConnectTimeout):
        raise Undelivered("later", "The service cannot be reached.") from None
    except httpx2.HTTPError:
        raise Undelivered("unknown", "The connection broke off.") from None


def check(status: int, login_advice: str) -> None:
    if status in (401, 403):
        raise Undelivered("refused", f"The service refused ({status}). {login_advice}")
    if status in (408, 429) or status >= 500:
        raise Undelivered("later", f"The service is busy or down ({status}).")
    if status >= 300:
        raise Undelivered("refused", f"The service refused ({status}). Check its address.")
