"""Clients for outgoing HTTP. Importing this is slow."""

import ssl
from functools import cache
from typing import Any

import anyio
import httpx2

from steward.core.addresses import public_address
from steward.core.errors import StewardError
from steward.core.i18n.messages import _

DOCUMENT_SECONDS = 5
DOCUMENT_BYTES = 100_000


def http_client(*, public_only: bool = False, **options: Any) -> httpx2.AsyncClient:
    """`public_only` is for addresses that users give: a private one raises FORBIDDEN, and is not called."""
    hooks = {"request": [_pin_to_public_address]} if public_only else {}
    return httpx2.AsyncClient(verify=_certificates(), event_hooks=hooks, **options)


async def fetch_document(url: str, *, public_only: bool) -> bytes:
    """A small document that another server publishes, such as its keys. No redirect is followed."""
    body, headers = b"", {"Accept": "application/json", "Accept-Encoding": "identity"}
    try:
        with anyio.fail_after(DOCUMENT_SECONDS):
            async with (
                http_client(public_only=public_only) as http,
                http.stream("GET", url, headers=headers) as response,
            ):
                async for chunk in response.raise_for_status().aiter_raw():
                    if len(body := body + chunk) > DOCUMENT_BYTES:
                        raise StewardError(
                            "TOO_LARGE",
                            _(
                                "{url} is over {document_bytes:,} bytes.",
                                url=url,
                                document_bytes=DOCUMENT_BYTES,
                            ),
                            _("Check it."),
                        )
    except (httpx2.HTTPError, httpx2.InvalidURL, TimeoutError):
        raise StewardError(
            "SERVICE_UNAVAILABLE", _("Cannot read {url}.", url=url), _("Check it, and try again.")
        ) from None
    return body


async def _pin_to_public_address(request: httpx2.Request) -> None:
    # The Host header is set by now, and keeps the name.
    name = request.url.raw_host.decode()
    request.url = request.url.copy_with(host=await public_address(name))
    request.extensions = {**request.extensions, "sni_hostname": name}


@cache
def _certificates() -> ssl.SSLContext:
    # Loading them takes about 50 ms, which each new client would otherwise spend again.
    return httpx2.create_ssl_context()
