"""Searching Wegmans' Algolia application."""

import random
import re
from typing import Any

import anyio
from pydantic import BaseModel, ValidationError

from steward.core.errors import StewardError
from steward.core.i18n.messages import _, by_audience
from steward.core.text import clip
from steward.grocery.settings import GrocerySettings
from steward.grocery.wegmans.credentials import KEY, Credentials
from steward.grocery.wegmans.key import cached_key, find_key
from steward.grocery.wegmans.web import ADVICE, Reply, Web

MAX_HITS = 1000
"""Of one query, over all its pages."""
MAX_FACET_VALUES = 1000

_MAX_REPLY_BYTES = 100_000_000


class KeyRefusedError(StewardError):
    """Algolia answers alike to a wrong key, and to a right one for an index that it may not read."""


class Found(BaseModel, defer_build=True):
    hits: list[Any]
    nbHits: int
    facets: dict[str, dict[str, int]] = {}
    exhaustive: dict[str, Any] = {}

    @property
    def count_is_exact(self) -> bool:
        return self.exhaustive.get("nbHits") is not False

    @property
    def is_whole(self) -> bool:
        return len(self.hits) < MAX_HITS or (self.count_is_exact and self.nbHits <= MAX_HITS)


def hosts_of(settings: GrocerySettings, app_id: str) -> list[str]:
    if settings.algolia_url:
        return [settings.algolia_url, *(url.rstrip("/") for url in settings.algolia_fallback_urls)]
    name = app_id.lower()
    spares = [f"https://{name}-{number}.algolianet.com" for number in random.sample((1, 2, 3), 3)]
    return [f"https://{name}-dsn.algolia.net", *spares]


class Algolia:
    def __init__(self, web: Web, credentials: Credentials) -> None:
        self._web = web
        self._credentials = credentials
        self._renewals = 0
        self._renewing = anyio.Lock()

    @classmethod
    async def connect(cls, web: Web) -> "Algolia":
        return cls(web, cached_key(web.settings) or (await find_key(web))[0])

    async def search(self, index: str, filters: str, **parameters: Any) -> Found:
        """NOT_FOUND means that there is no such index."""
        quietly = {"analytics": False, "attributesToHighlight": [], "attributesToSnippet": []}
        query = {"indexName": index, "query": "", "filters": filters, **quietly, **parameters}
        renewals = self._renewals
        reply = await self._post(query)
        if reply.status in (401, 403):
            await self._renew_key(renewals)
            reply = await self._post(query)
        return _result_of(reply, index)

    async def _post(self, query: dict[str, Any]) -> Reply:
        app_id, key = self._credentials
        return await self._web.request(
            "POST",
            [f"{host}/1/indexes/*/queries" for host in hosts_of(self._web.settings, app_id)],
            _MAX_REPLY_BYTES,
            json={"requests": [query]},
            headers={"X-Algolia-Application-Id": app_id, "X-Algolia-API-Key": key},
        )

    async def _renew_key(self, renewals_before: int) -> None:
        """Requests that were refused together share one search for the key."""
        async with self._renewing:
            if self._renewals == renewals_before:
                self._credentials = (await find_key(self._web))[0]
                self._renewals += 1


def _result_of(reply: Reply, index: str) -> Found:
    body = reply.json()
    if reply.status == 404:
        raise StewardError(
            "NOT_FOUND",
            by_audience(
                f"The search service has no index {index}.", page=_("Wegmans' list of products is gone.")
            ),
            ADVICE,
        )
    if reply.status != 200:
        said = (
            ascii(clip(re.sub(KEY, "…", str(body.get("message"))), 200))
            if isinstance(body, dict)
            else "no reason"
        )
        what = "the site's own key" if reply.status in (401, 403) else "a query"
        refusal = KeyRefusedError if reply.status == 403 else StewardError
        cause = f"The search service refused {what} (HTTP {reply.status}, {said})."
        raise refusal(
            "SERVICE_UNAVAILABLE",
            by_audience(cause, page=_("Wegmans' search service refused to answer.")),
            ADVICE,
        )
    try:
        return Found.model_validate(body["results"][0])
    except (ValidationError, LookupError, TypeError):
        raise StewardError(
            "SERVICE_UNAVAILABLE", _("The search service's reply is unreadable."), ADVICE
        ) from None
