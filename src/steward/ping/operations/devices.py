"""Setting up phones and browsers."""

import base64
from contextlib import suppress
from functools import partial
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import Field

from steward.core import clock
from steward.core.calls.call import Call
from steward.core.calls.models import Input
from steward.core.calls.operation import Operation
from steward.core.errors import StewardError
from steward.core.settings.types import WebAddress
from steward.core.storage.database import Row, Transaction
from steward.core.tasks import task_group
from steward.ping import long_poll
from steward.ping.arguments import Label, Question, Words
from steward.ping.channels import ntfy, webpush
from steward.ping.channels.transport import Undelivered, in_time
from steward.ping.jobs import delivery
from steward.ping.operations.agent import require_tier
from steward.ping.results import (
    CheckedDevice,
    CheckedDevices,
    Device,
    PhoneSetup,
    PingState,
    PushKey,
    Removed,
)
from steward.ping.settings import PingSettings
from steward.ping.storage import devices, outbox, questions, sealing


class BrowserKeys(Input):
    p256dh: Label
    auth: Label


async def set_up_phone(
    call: Call,
    server: Annotated[WebAddress, Field(max_length=200)] | None = None,
    user: Label | None = None,
    password: Annotated[str, Field(max_length=200)] = "",
    token: Annotated[str, Field(pattern=r"^[!-~]{1,200}$")] | None = None,
    new_topics: bool = False,
    phone: Literal["android", "iphone"] | None = None,
) -> PhoneSetup:
    """Make topics on an ntfy server, or keep those that it has, and send a first message."""
    known = await call.read(devices.of, "ntfy")
    server = server or (known[-1].address if known else call.settings.of(PingSettings).ntfy_url)
    address = urlsplit(server)
    if address.username is not None or address.query or address.fragment:
        raise StewardError(
            "VALIDATION_ERROR",
            "The address holds a login or a query, and would go into each button.",
            "Give the server's plain address, and the login apart.",
            terminal="Give --server the plain address, and the login with --user or --token.",
            field="server",
        )
    old = next((device for device in known if device.address == server), None)
    secrets = (old.secrets if old else {}) | (ntfy.new_topics() if new_topics or not old else {})
    if token or user:
        pair = base64.b64encode(f"{user}:{password}".encode()).decode()
        secrets[sealing.LOGIN] = sealing.seal(call.settings, f"Bearer {token}" if token else f"Basic {pair}")
    if phone:
        secrets["phone"] = phone
    await _try_out(call, ntfy.Phone(server, secrets))

    def save(tx: Transaction) -> Row:
        device = devices.add(tx, "ntfy", address.netloc, server, secrets)
        outbox.listen(tx)
        return device

    device = await call.write(save)
    plain = "?secure=false" if address.scheme == "http" else ""
    return PhoneSetup(
        **Device.model_validate(device._mapping).model_dump(),
        server=server,
        topic=secrets["topic"],
        reply_topic=secrets["reply_topic"],
        subscribe_url=f"ntfy://{address.netloc}{address.path}/{secrets['topic']}{plain}",
        has_login=sealing.LOGIN in secrets,
        phone=secrets.get("phone"),
        advice=_for_an_iphone(call, server, secrets["topic"]) if secrets.get("phone") == "iphone" else [],
    )


def push_key(call: Call) -> PushKey:
    """The `applicationServerKey` for a browser's `pushManager.subscribe`."""
    _https_site(call)
    return PushKey(public_key=webpush.public_key(call.tx, call.settings))


async def add_browser(
    call: Call,
    endpoint: Annotated[WebAddress, Field(max_length=2000)],
    keys: BrowserKeys,
    name: Label = "Browser",
) -> Device:
    """Keep a browser's push subscription."""
    site = _https_site(call)
    await webpush.check_subscription(call, endpoint, keys.model_dump())
    await call.write(webpush.public_key, call.settings)
    # The site is kept with the device, since the process that sends a ping need not be `serve`.
    device = await call.write(devices.add, "webpush", name, endpoint, keys.model_dump() | {"site": site})
    return Device.model_validate(device._mapping)


async def remove_device(call: Call, id: Label) -> Removed:
    """Stop sending to a device, and take the open questions off it. They stay open in the inbox."""

    def remove(tx: Transaction) -> list[tuple[ntfy.Phone, Row]]:
        phones = [ntfy.Phone.of(device) for device in devices.of(tx, "ntfy") if device.id == id]
        devices.remove(tx, id)
        return [(phone, row) for phone in phones for row in outbox.still_on(tx, id)]

    async def withdraw(phone: ntfy.Phone, row: Row) -> None:
        # No job can do this later, since the device's login is gone.
        with suppress(Undelivered, StewardError), in_time():
            await ntfy.withdraw(call, phone, row)

    async with task_group() as tasks:
        for phone, row in await call.write(remove):
            # Only a command, which is about to end, waits for it.
            (tasks if call.origin.via == "cli" else call.runtime.tasks).start_soon(withdraw, phone, row)
    return Removed(removed=1)


async def try_devices(
    call: Call,
    message: Words = "This is a test. Does it reach you?",
    wait: bool = True,
    expires_in_seconds: Annotated[float, Field(ge=0, le=3600)] = 300,
) -> PingState:
    """Send a question that takes the real path, but stays out of the inbox. `wait` is for its deliveries."""
    require_tier(call)
    question = Question(message=message, options=["It works"], agent="Steward")
    open_test = partial(questions.open_ping, question=question, kind="test", life=expires_in_seconds)
    if wait:
        await delivery.deliver_due(call, ping_id := await call.write(open_test))
    else:
        ping_id = await delivery.write_and_deliver(call, open_test)
    return await call.read(long_poll.state, ping_id)


async def check_devices(call: Call) -> CheckedDevices:
    """Whether each ntfy server lets its topics be read. Nothing is sent, so a browser cannot be tried."""
    checked = []
    for device in await call.read(devices.of):
        problem = None
        try:
            if device.channel == "ntfy":
                with in_time():
                    now = int(clock.now().timestamp())
                    async with ntfy.messages(call, ntfy.Phone.of(device), now, follow=False):
                        pass
        except Undelivered as failure:
            problem = failure.reason
        checked.append(CheckedDevice.model_validate({**device._mapping, "problem": problem}))
    return CheckedDevices(devices=checked)


async def _try_out(call: Call, phone: ntfy.Phone) -> None:
    try:
        with in_time():
            async with ntfy.messages(call, phone, 0, follow=False):
                pass
            await ntfy.tell(call, phone, "Your agents' questions will arrive here.")
    except Undelivered as failure:
        raise StewardError(
            "SERVICE_UNAVAILABLE", f"Nothing was set up on {phone.address}.", failure.reason
        ) from None


def _for_an_iphone(call: Call, server: str, topic: str) -> list[str]:
    site = call.settings.public_url
    page = f"Ping's inbox, {site}/ping" if site else f"ntfy's own page, {server}/{topic}"
    return [
        "In the iPhone's ntfy app, only the newest notification's buttons work, and you cannot type.",
        f"So tap the notification itself. It opens {page}, where every question can be answered.",
        "Open that page in Safari now" + (", sign in," if site else "") + " and add it to the Home Screen.",
    ]


def _https_site(call: Call) -> str:
    site = call.settings.public_url or ""
    if not site.startswith("https://"):
        raise StewardError(
            "CONFLICT",
            "Web Push needs an HTTPS address.",
            "Run: steward serve --public-url https://YOUR-ADDRESS",
            page="Ask the server's operator for one, or use ntfy.",
        )
    return site


OPERATIONS = [
    *(Operation(function, "changes") for function in (set_up_phone, push_key, add_browser, remove_device)),
    Operation(try_devices, "adds"),
    Operation(check_devices, "reads"),
]
