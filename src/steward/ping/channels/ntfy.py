"""ntfy: questions go out on one topic, and buttons answer on another."""

import json
import secrets
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing, asynccontextmanager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from steward.core.calls.call import Call
from steward.core.calls.service import Json
from steward.core.storage.database import Row
from steward.core.text import clip, printable, storable
from steward.ping.channels.ntfy_layout import OURS, notifications
from steward.ping.channels.transport import Undelivered, check, request

if TYPE_CHECKING:
    import httpx2

MAX_LINE_BYTES = 100_000
LOUD, SILENT = 4, 2


@dataclass(frozen=True)
class Phone:
    address: str
    secrets: dict[str, str]
    """`topic`, `reply_topic`, and for a server with a login, `authorization`."""

    @classmethod
    def of(cls, device: Row) -> "Phone":
        return cls(device.address, device.secrets)


@dataclass(frozen=True)
class Message:
    id: str
    time: int
    topic: str
    text: str
    sequence_id: str


def new_topics() -> dict[str, str]:
    return {"topic": f"steward-{secrets.token_hex(16)}", "reply_topic": f"reply-{secrets.token_hex(16)}"}


async def show(call: Call, phone: Phone, row: Row, *, buzz: bool, maybe_shown: bool) -> None:
    shown = set()
    # After a crash or a lost reply, look before sending, so that the phone does not buzz twice.
    if maybe_shown:
        async with messages(call, phone, int(row.created_at.timestamp()) - 600, follow=False) as backlog:
            shown = {message.sequence_id async for message in backlog}
    # The first part goes last, so that it lies on top.
    for number, part in reversed(list(enumerate(notifications(row, phone.address, phone.secrets)))):
        if part["sequence_id"] not in shown:
            await _publish(call, phone, part | {"priority": LOUD if buzz and number == 0 else SILENT})


async def withdraw(call: Call, phone: Phone, row: Row) -> None:
    for part in notifications(row, phone.address, phone.secrets):
        async with _request(call, phone, "DELETE", f"{phone.secrets['topic']}/{part['sequence_id']}"):
            pass


async def tell(call: Call, phone: Phone, text: str) -> None:
    note = {
        "title": "Steward",
        "message": clip(printable(text), 500),
        "sequence_id": OURS + secrets.token_hex(6),
    }
    await _publish(call, phone, note)


@asynccontextmanager
async def messages(
    call: Call, phone: Phone, since: int, *, follow: bool
) -> AsyncIterator[AsyncIterator[Message]]:
    """Both topics' messages from that time on: those in the cache and, with `follow`, those to come."""
    topics = f"{phone.secrets['topic']},{phone.secrets['reply_topic']}"
    path = f"{topics}/json?since={since if since > 1 else 'all'}&poll={int(not follow)}"
    async with _request(call, phone, "GET", path) as response, aclosing(_read(response)) as stream:
        yield stream


async def _read(response: "httpx2.Response") -> AsyncGenerator[Message, None]:
    rest = b""
    async for chunk in response.aiter_bytes():
        *lines, rest = (rest + chunk).split(b"\n")
        if len(rest) > MAX_LINE_BYTES:
            raise Undelivered("refused", "The service is no ntfy server. Check its address.")
        for line in lines:
            if message := _parsed(line):
                yield message


def _parsed(line: bytes) -> Message | None:
    with suppress(ValueError, RecursionError):
        match event := json.loads(line):
            case {
                "event": "message",
                "id": str(id),
                "time": int(time),
                "topic": str(topic),
                "message": str(text),
            }:
                if 0 < time < 2**33:
                    return Message(
                        storable(id), time, topic, storable(text), str(event.get("sequence_id", ""))
                    )
    return None


async def _publish(call: Call, phone: Phone, message: Json) -> None:
    # As JSON, so that no text is put in a header.
    body = json.dumps({"topic": phone.secrets["topic"], **message}, ensure_ascii=False).encode()
    async with _request(call, phone, "POST", "", body) as response:
        if "json" not in response.headers.get("content-type", ""):
            raise Undelivered("refused", "The service is no ntfy server. Check its address.")


@asynccontextmanager
async def _request(
    call: Call, phone: Phone, method: str, path: str, body: bytes = b""
) -> AsyncIterator["httpx2.Response"]:
    login = {"Authorization": phone.secrets["authorization"]} if "authorization" in phone.secrets else {}
    public_only = not (call.caller.admin or call.settings.allow_private_addresses)
    async with request(method, f"{phone.address}/{path}", login, body, public_only=public_only) as response:
        check(response.status_code, "Give a login that may use both topics.")
        yield response
