"""Ping on a server that comes and goes: a wait reconnects, and a ping that cannot go now goes later, once."""

import logging
import secrets
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import anyio
from anyio.abc import TaskGroup

from steward.core.calls.arguments import validate
from steward.core.calls.caller import OWNER, Origin
from steward.core.calls.events import Event, Progress
from steward.core.calls.service import Json, Service, authorise
from steward.core.errors import HTTP_STATUS, StewardError
from steward.core.i18n.messages import joined
from steward.core.locks import backoff, folder_lock
from steward.core.settings import Settings
from steward.ping.offline.spool import PREFIX, Spool, SpooledPing
from steward.ping.operations.agent import refuse_options_of_a_notice

log = logging.getLogger(__name__)

FIRST_PAUSE_SECONDS, LONGEST_PAUSE_IN_A_WAIT, LONGEST_PAUSE = 0.5, 8, 60
# A wait that the server ends earlier than this before its time was ended by a stop.
SECONDS_OF_SLACK = 0.5

_SENDER = Origin(OWNER, "cli", 0)


class OfflineService:
    """Each ping has a `request_id`, so sending it again is safe even if the first try did arrive."""

    def __init__(self, server: Service, settings: Settings, tasks: TaskGroup) -> None:
        self.app = server.app
        self._server = server
        self._spool = Spool(settings)
        self._tasks = tasks
        self._is_retrying = False
        self._latest: str | None = None

    async def invoke(self, origin: Origin, name: str, arguments: Mapping[str, Any]) -> Json:
        operation = self.app.operation(name)
        authorise(origin.caller, operation)
        given = validate(operation.arguments, arguments).model_dump(mode="json", exclude_unset=True)
        if name == "ping":
            return await self._ping(origin, given)
        if name == "wait_for_response":
            return await self._wait(origin, given, _deadline(origin, given.pop("timeout_seconds", None)))
        if name == "cancel_ping" and given["notification_id"].startswith(PREFIX):
            return await self._cancel(origin, given["notification_id"])
        # A hook's question is not spooled: the agent would be held, with the person perhaps at the keyboard.
        if name == "ping_if_away" and given["kind"] in ("notice", "idle"):
            return await self._send(origin, name, given)
        if name == "inbox" and given.get("known") is not None:
            return await _reconnecting(
                origin, _deadline(origin, None), lambda now: self._server.invoke(now, name, given)
            )
        await self._send_spooled()
        return await self._server.invoke(origin, name, given)

    def start_background(self) -> None:
        if not self._is_retrying:
            self._is_retrying = True
            self._tasks.start_soon(self._retry_until_sent)

    async def _ping(self, origin: Origin, given: Json) -> Json:
        refuse_options_of_a_notice(
            given.get("notify_only", False), given.get("options") or given.get("questions", [])
        )
        waits, deadline = given.pop("wait", True), _deadline(origin, given.pop("timeout_seconds", None))
        # The id comes first, so that a wait that breaks can be taken up again.
        state = await self._send(origin, "ping", given | {"wait": False})
        if not given.get("notify_only"):
            self._latest = state["notification_id"]
        if waits and state["status"] == "pending" and "kept_locally" not in state:
            return await self._wait(origin, {"notification_id": state["notification_id"]}, deadline, state)
        return state

    async def _send(self, origin: Origin, name: str, given: Json) -> Json:
        given["request_id"] = given.get("request_id") or secrets.token_hex(16)
        try:
            await self._send_spooled()
            return await self._server.invoke(origin, name, given)
        except StewardError as error:
            if error.code != "SERVICE_UNAVAILABLE":
                raise
        async with folder_lock(self._spool.folder):
            return self._spool.add(SpooledPing.of(name, given)).state(origin.reader)

    async def _wait(self, origin: Origin, given: Json, deadline: float, known: Json | None = None) -> Json:
        if ping_id := given.get("notification_id") or self._latest:
            given["notification_id"] = ping_id

        async def look(now: Origin) -> Json:
            nonlocal known
            if (spooled_id := given.get("notification_id") or "").startswith(PREFIX):
                spooled = self._spool.find(spooled_id)
                known = None if spooled.sent_as else spooled.state(origin.reader)
                if not spooled.settled and spooled.status == "pending":
                    await self._send_spooled()
                    spooled, known = self._spool.find(spooled_id), None
                if not (sent_as := _sent_as(spooled)):
                    return spooled.state(origin.reader)
                given["notification_id"] = sent_as
                known = await self._server.invoke(replace(now, seconds=0), "wait_for_response", given)
            known = await self._server.invoke(now, "wait_for_response", given)
            given["notification_id"] = known["notification_id"]
            if known["status"] == "pending" and anyio.current_time() < deadline - SECONDS_OF_SLACK:
                raise StewardError("SERVICE_UNAVAILABLE", "The server is stopping.", "Try again.")
            return known

        try:
            return await _reconnecting(origin, deadline, look)
        except StewardError as error:
            if known is None or not _may_pass(error):
                raise
            return (
                known
                if "kept_locally" in known
                else known | {"note": origin.reader.say(joined(known["note"], error.message))}
            )

    async def _cancel(self, origin: Origin, spooled_id: str) -> Json:
        async with folder_lock(self._spool.folder):
            spooled = self._spool.find(spooled_id)
            if not spooled.settled:
                spooled.cancelled = True
                self._spool.put(spooled)
        if sent_as := _sent_as(spooled):
            return await self._server.invoke(origin, "cancel_ping", {"notification_id": sent_as})
        return spooled.state(origin.reader)

    async def _retry_until_sent(self) -> None:
        for pause in backoff(FIRST_PAUSE_SECONDS, LONGEST_PAUSE):
            with suppress(StewardError):
                await self._send_spooled()
            if not self._spool.unsent():
                self._is_retrying = False
                return
            await anyio.sleep(pause)

    async def _send_spooled(self) -> None:
        """Oldest first. It raises while the server takes none."""
        if self._spool.unsent():
            async with folder_lock(self._spool.folder):
                for spooled in self._spool.unsent():
                    await self._settle(spooled)
                    spooled.settled = True
                    self._spool.put(spooled)

    async def _settle(self, spooled: SpooledPing) -> None:
        try:
            if spooled.cancelled:
                request = {"request_id": spooled.arguments["request_id"]}
                await self._server.invoke(_SENDER, "withdraw_request", request)
            elif spooled.status == "pending":
                sent = await self._server.invoke(_SENDER, spooled.operation, spooled.as_of_now())
                spooled.sent_as = sent["notification_id"]
        except StewardError as error:
            if _may_pass(error) or HTTP_STATUS[error.code] == 401:
                raise
            log.warning("The server refused the spooled ping %s: %s", spooled.id, error.code)
            spooled.refusal = error.code, error.message


async def _reconnecting(origin: Origin, deadline: float, look: Callable[[Origin], Awaitable[Json]]) -> Json:
    started, back_off = anyio.current_time(), backoff(FIRST_PAUSE_SECONDS, LONGEST_PAUSE_IN_A_WAIT)

    def onward(event: Event) -> None:
        """Each connection counts its progress from nothing."""
        if isinstance(event, Progress):
            origin.listener(Progress(anyio.current_time() - started, deadline - started, event.message))

    while True:
        rest = max(0, round(deadline - anyio.current_time(), 3))
        try:
            return await look(replace(origin, seconds=rest, listener=onward))
        except StewardError as error:
            if not _may_pass(error) or (rest := deadline - anyio.current_time()) <= 0:
                raise
        onward(Progress(0, message="Reconnecting to the server"))
        await anyio.sleep(min(next(back_off), rest))


def _deadline(origin: Origin, timeout: float | None) -> float:
    return anyio.current_time() + (origin.seconds if timeout is None else min(origin.seconds, timeout))


def _may_pass(error: StewardError) -> bool:
    return error.code in ("SERVICE_UNAVAILABLE", "RATE_LIMIT_EXCEEDED")


def _sent_as(spooled: SpooledPing) -> str | None:
    if spooled.refusal:
        raise StewardError(*spooled.refusal)
    return spooled.sent_as
