"""ntfy: questions go out on one topic, and buttons answer on another."""

import json
import secrets
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing, asynccontextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING
from urllib.parse import urlencode, urlsplit

from steward.core.addresses import is_loopback
from steward.core.calls.call import Call
from steward.core.calls.service import Json
from steward.core.storage.database import Row
from steward.core.text import printable, storable
from steward.ping.channels import wording
from steward.ping.channels.ntfy_layout import BUTTONS, MAX_BYTES, OURS, Layout, lay_out, sequence_id
from steward.ping.channels.transport import Undelivered, check, request
from steward.ping.storage import attachments, quota, sealing

if TYPE_CHECKING:
    import httpx2

MAX_LINE_BYTES = 100_000
LOUD, SILENT = 4, 2
DAILY_LIMIT_REACHED = 42908


@dataclass(frozen=True)
class Phone:
    address: str
    secrets: dict[str, str]
    """`topic`, `reply_topic`, and for a server with a login, `authorization`. `phone` is its kind."""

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
    has_attachment: bool
    is_decorated: bool
    """It has a title or tags, which a reply that is simply typed has not."""

    @property
    def given_at(self) -> datetime:
        return datetime.fromtimestamp(self.time, UTC)


def new_topics() -> dict[str, str]:
    return {"topic": f"steward-{secrets.token_hex(16)}", "reply_topic": f"reply-{secrets.token_hex(16)}"}


async def show(call: Call, phone: Phone, row: Row, *, buzz: bool, maybe_shown: bool) -> None:
    """In order, so that no button arrives before all that it would approve."""
    shown = set()
    # After a crash or a lost reply, look before sending, so that the phone does not buzz twice.
    if maybe_shown:
        async with messages(call, phone, int(row.created_at.timestamp()) - 600, follow=False) as backlog:
            shown = {message.sequence_id async for message in backlog}
    has_files = [await _attach(call, phone, row, number, shown) for number in _file_numbers(row)]
    layout = _layout(call, phone, row)
    for part in layout.notifications:
        if part["sequence_id"] not in shown and (all(has_files) or part not in layout.more_buttons):
            priority = LOUD if buzz and part is layout.main else SILENT
            await _publish(
                call, phone, part | {"priority": priority} | ({} if all(has_files) else {"actions": []})
            )


async def buzz_again(call: Call, phone: Phone, row: Row) -> None:
    """For a question that was shown in silence. Its earlier parts are there already."""
    if row.attachments:
        await show(call, phone, row, buzz=True, maybe_shown=False)
    else:
        await _publish(call, phone, _layout(call, phone, row).main | {"priority": LOUD})


async def withdraw(call: Call, phone: Phone, row: Row, tapped_option: int | None = None) -> None:
    """Each deletion costs a message. A tap clears its own notification, so then only other buttons go."""
    layout = _layout(call, phone, row)
    ids = [part["sequence_id"] for part in (layout.main, *layout.more_buttons)]
    if tapped_option is None:
        ids += [part["sequence_id"] for part in layout.earlier_parts]
        ids += [sequence_id(row, f"f{number}") for number in _file_numbers(row)]
    else:
        ids = [each for each in ids if each != sequence_id(row, tapped_option // BUTTONS)]
    for each in ids:
        async with _request(call, phone, "DELETE", f"{phone.secrets['topic']}/{each}"):
            pass


async def tell(call: Call, phone: Phone, text: str) -> None:
    message = wording.shortened(printable(text), MAX_BYTES)
    await _publish(
        call, phone, {"title": "Steward", "message": message, "sequence_id": OURS + secrets.token_hex(6)}
    )


async def mind_the_quota(call: Call, phone: Phone) -> str | None:
    """Ask the server for its count, unless it has no limit, and warn the phone once. Returns any warning."""
    if (known := (await call.read(quota.of, phone.address)).limit) != 0:
        await call.write(quota.update, phone.address, **await _account(call, phone) or {"limit": known or 0})
    today = await call.read(quota.of, phone.address)
    if (
        today.warning
        and not today.warned
        and (warning := await call.write(quota.claim_warning, phone.address))
    ):
        await tell(call, phone, warning)
    return today.warning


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
                        storable(id),
                        time,
                        topic,
                        storable(text),
                        str(event.get("sequence_id", "")),
                        has_attachment="attachment" in event,
                        is_decorated="title" in event or "tags" in event,
                    )
    return None


def _layout(call: Call, phone: Phone, row: Row) -> Layout:
    """Its link leads to Steward's page if that has a public address, or else to ntfy's own."""
    site = call.settings.public_url
    link = f"{site}/ping#{row.id}" if site else f"{phone.address}/{phone.secrets['topic']}"
    # A phone cannot open this machine's loopback.
    is_reachable = not is_loopback(urlsplit(link).hostname or "")
    return lay_out(row, phone.address, phone.secrets, link if is_reachable else None)


def _file_numbers(row: Row) -> range:
    return range(1, len(row.attachments or []) + 1)


async def _attach(call: Call, phone: Phone, row: Row, number: int, shown: set[str]) -> bool:
    """Whether the phone has the file. If the server takes none, the person is told so."""
    if (own_id := sequence_id(row, f"f{number}")) in shown:
        return True
    file = await call.read(attachments.get, row, number)
    name, title = printable(file.name), f"Attached to #{row.id[:4]}"
    query = urlencode({"filename": name, "message": name, "title": title, "priority": SILENT})
    try:
        async with _request(call, phone, "PUT", f"{phone.secrets['topic']}/{own_id}?{query}", file.content):
            return True
    except Undelivered as failure:
        if failure.outlook != "refused":
            raise
    await tell(
        call, phone, f"ntfy did not take {name}, so #{row.id[:4]} has no buttons. See it in Ping's inbox."
    )
    return False


async def _account(call: Call, phone: Phone) -> Json:
    """The server's own count, which includes what others at this address have sent."""
    with suppress(Undelivered):
        async with _request(call, phone, "GET", "v1/account") as response:
            match await _small_json(response):
                case {"limits": {"messages": int(limit)}, "stats": {"messages": int(used)}}:
                    return {"limit": limit, "used": used}
    return {}


async def _small_json(response: "httpx2.Response") -> object:
    content = b""
    async with aclosing(response.aiter_bytes()) as chunks:
        async for chunk in chunks:
            if len(content := content + chunk) > MAX_LINE_BYTES:
                return None
    with suppress(ValueError, RecursionError):
        return json.loads(content)
    return None


async def _publish(call: Call, phone: Phone, message: Json) -> None:
    # As JSON, so that no text is put in a header.
    body = json.dumps({"topic": phone.secrets["topic"], **message}, ensure_ascii=False).encode()
    async with _request(call, phone, "POST", "", body) as response:
        if "json" not in response.headers.get("content-type", ""):
            raise Undelivered("refused", "The service is no ntfy server. Check its address.")


def _login(call: Call, phone: Phone) -> dict[str, str]:
    if sealing.LOGIN not in phone.secrets:
        return {}
    if (login := sealing.unseal(call.settings, phone.secrets[sealing.LOGIN])) is None:
        raise Undelivered("refused", "Steward's secret key has changed, so give the login for ntfy again.")
    return {"Authorization": login}


@asynccontextmanager
async def _request(
    call: Call, phone: Phone, method: str, path: str, body: bytes = b""
) -> AsyncIterator["httpx2.Response"]:
    login = _login(call, phone)
    public_only = not (call.caller.admin or call.settings.allow_private_addresses)
    async with request(method, f"{phone.address}/{path}", login, body, public_only=public_only) as response:
        if response.status_code == 429:
            match await _small_json(response):
                case {"code": code} if code == DAILY_LIMIT_REACHED:
                    await call.write(quota.update, phone.address, used_up=True)
                    raise Undelivered("refused", (await call.read(quota.of, phone.address)).warning or "")
        check(response.status_code, "Give a login that may use both topics.")
        if method != "GET":
            await call.write(quota.spend, phone.address, used_up=False)
        yield response
