"""Limits on the rate of requests, which hold across nodes.

A node counts in memory, and adds to the shared count once per block. So most users cause no write at all, and
each further node lets at most two blocks more through.
"""

import logging
from collections import Counter
from contextlib import suppress
from functools import lru_cache, partial
from ipaddress import IPv6Address, ip_address, ip_network

from starlette.requests import HTTPConnection

from steward.core import clock
from steward.core.calls.caller import Caller
from steward.core.calls.runtime import Runtime
from steward.core.errors import StewardError
from steward.core.i18n.messages import _, by_audience
from steward.core.storage.database import Transaction
from steward.core.storage.tables import request_counts

log = logging.getLogger(__name__)

BLOCKS_PER_LIMIT = 20


class Rate:
    """Requests per key in each minute of the clock."""

    def __init__(self, runtime: Runtime, per_minute: int, whose: str) -> None:
        self._runtime = runtime
        self._per_minute = per_minute
        self._whose = whose
        self._block = max(1, per_minute // BLOCKS_PER_LIMIT)
        self._minute = 0
        self._shared: Counter[str] = Counter()
        self._unshared: Counter[str] = Counter()

    def is_spent(self, key: str) -> bool:
        self._turn_the_minute()
        return self._shared[key] + self._unshared[key] >= self._per_minute

    async def count(self, key: str) -> None:
        self._turn_the_minute()
        self._unshared[key] += 1
        if self._unshared[key] < self._block or self._runtime.admission.is_the_writer_busy:
            return
        shared, requests = self._shared, self._unshared.pop(key)
        shared[key] += requests
        # Without the database, each node still keeps the limit by itself.
        with suppress(StewardError):
            total = await self._runtime.write_as_system(partial(_share, self._minute, key, requests))
            shared[key] = max(shared[key], total)
        if shared[key] >= self._per_minute:
            log.warning("The limit on requests is reached", extra={"fields": {"by": key}})

    def refusal(self, request: HTTPConnection) -> StewardError:
        seconds = request.scope["retry_after"] = 60 - clock.now().second
        return StewardError(
            "RATE_LIMIT_EXCEEDED",
            by_audience(
                f"The limit of {self._per_minute:,} requests a minute {self._whose} is reached.",
                page=_("There were too many requests."),
            ),
            _("Try again in {seconds} s.", seconds=seconds),
        )

    def _turn_the_minute(self) -> None:
        if (minute := int(clock.now().timestamp()) // 60) != self._minute:
            self._minute, self._shared, self._unshared = minute, Counter(), Counter()


def _share(minute: int, key: str, requests: int, tx: Transaction) -> int:
    """Returns the count of all nodes."""
    counts = request_counts.c
    add = request_counts.update().where(counts.minute == minute, counts.key == key)
    if total := tx.scalar(add.values(total=counts.total + requests).returning(counts.total)):
        return int(total)
    tx.execute(request_counts.delete().where(counts.minute < minute - 1))
    tx.insert(request_counts, [{"minute": minute, "key": key, "total": requests}])
    return requests


class UserRate(Rate):
    def __init__(self, runtime: Runtime) -> None:
        super().__init__(runtime, runtime.settings.requests_per_minute, "for one user")

    async def admit(self, request: HTTPConnection, caller: Caller) -> None:
        if caller.admin:
            return
        if self.is_spent(caller.id):
            raise self.refusal(request)
        await self.count(caller.id)


def network_of(request: HTTPConnection) -> str:
    """The client's address. One IPv6 customer has a whole /64."""
    return _network(request.client.host if request.client else "")


@lru_cache(1024)
def _network(host: str) -> str:
    try:
        address = ip_address(host)
    except ValueError:
        return "unknown"
    if isinstance(address, IPv6Address):
        return str(address.ipv4_mapped or ip_network((int(address), 64), strict=False))
    return str(address)
