"""Web Push: a ping, encrypted for one browser and signed with the user's VAPID key."""

import base64
import json
from typing import Any
from urllib.parse import urlsplit

from anyio import to_thread

from steward.core import clock
from steward.core.addresses import public_address
from steward.core.calls.call import Call
from steward.core.errors import StewardError
from steward.core.settings import Settings
from steward.core.storage import preferences
from steward.core.storage.database import Row, Transaction
from steward.core.text import printable
from steward.ping import answers
from steward.ping.channels import wording
from steward.ping.channels.transport import Undelivered, check, request
from steward.ping.storage import records, sealing

# This much encrypts to the 4,096 bytes that every push service takes.
MAX_BYTES = 3_993
BUTTONS = 2
# A system shows only the start of a notification, and does not say so.
LETTERS_SHOWN, LINES_SHOWN, LETTERS_ON_A_BUTTON = 160, 4, 18


def public_key(tx: Transaction, settings: Settings) -> str:
    """What a browser subscribes with. The pair is made once: a new one would end every subscription."""
    from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
    from py_vapid import Vapid

    if (pem := _private_key(tx, settings)) is None:
        (vapid := Vapid()).generate_keys()
        pem = vapid.private_pem().decode()
        preferences.put(tx, sealing.PUSH_KEY, sealing.seal(settings, pem))
    point = Vapid.from_pem(pem.encode()).public_key.public_bytes(
        Encoding.X962, PublicFormat.UncompressedPoint
    )
    return base64.urlsafe_b64encode(point).decode().rstrip("=")


async def check_subscription(call: Call, endpoint: str, keys: dict[str, str]) -> None:
    if not call.settings.allow_private_addresses:
        if urlsplit(endpoint).scheme != "https":
            raise StewardError(
                "VALIDATION_ERROR",
                "A push endpoint starts with https://.",
                "Send the browser's own.",
                page="Use another browser, or ntfy.",
                field="endpoint",
            )
        await public_address(urlsplit(endpoint).hostname or "")
    await to_thread.run_sync(_encrypted, endpoint, keys, b"trial")


async def show(call: Call, device: Row, row: Row) -> None:
    if (pem := await call.read(_private_key, call.settings)) is None:
        raise Undelivered("refused", "Steward's secret key has changed. Subscribe this browser again.")
    payload = json.dumps(payload_of(row, device.secrets["site"]), ensure_ascii=False).encode()
    body = await to_thread.run_sync(_encrypted, device.address, device.secrets, payload)
    headers = {
        **_signed(pem, device.address, device.secrets["site"]),
        "Content-Encoding": "aes128gcm",
        "TTL": str(max(0, int((row.expires_at - clock.now()).total_seconds()))),
        "Urgency": "high" if row.status == "pending" else "normal",
        "Topic": row.id,
    }
    public_only = not call.settings.allow_private_addresses
    async with request("POST", device.address, headers, body, public_only=public_only) as response:
        if response.status_code in (404, 410):
            raise Undelivered(
                "gone", "The browser's subscription has ended, and was dropped. Subscribe again."
            )
        check(response.status_code, "Subscribe this browser again.")


def payload_of(row: Row, site: str) -> dict[str, Any]:
    """It has buttons only if the notification shows all that they mean. Else a tap opens the page."""
    ping = records.as_ping(row)
    text, offered = wording.body(ping), ping.described_options[:BUTTONS]
    is_whole = (
        len(text) <= LETTERS_SHOWN
        and text.count("\n") < LINES_SHOWN
        and all(len(option) <= LETTERS_ON_A_BUTTON and not description for option, description in offered)
        and not (ping.multi_select or ping.attachments)
    )
    buttons = [
        {"action": token, "title": printable(option)}
        for (option, _), token in zip(offered, answers.button_tokens(row), strict=False)
    ]
    payload = {
        "notification_id": row.id,
        "title": wording.heading(ping),
        "actions": buttons if ping.status == "pending" and is_whole else [],
        "silent": not wording.buzzes(row),
        "url": f"{site}/ping#{row.id}",
    }
    return payload | {"body": wording.shortened(text, MAX_BYTES - wording.json_size(payload | {"body": ""}))}


def _private_key(tx: Transaction, settings: Settings) -> str | None:
    stored = preferences.get(tx, sealing.PUSH_KEY)
    return sealing.unseal(settings, stored) if stored else None


def _encrypted(endpoint: str, keys: dict[str, str], payload: bytes) -> bytes:
    from http_ece import ECEException
    from pywebpush import WebPusher, WebPushException

    try:
        body: bytes = WebPusher({"endpoint": endpoint, "keys": dict(keys)}).encode(payload)["body"]
    except (WebPushException, ECEException, ValueError, IndexError):
        raise StewardError(
            "VALIDATION_ERROR",
            "The subscription's keys are broken.",
            "Send them as the browser gave them.",
            page="Use another browser, or ntfy.",
            field="keys",
        ) from None
    return body


def _signed(pem: str, endpoint: str, site: str) -> dict[str, str]:
    from py_vapid import Vapid

    service = urlsplit(endpoint)
    claims = {
        "aud": f"{service.scheme}://{service.netloc}",
        "sub": f"https://{urlsplit(site).hostname}",
        "exp": int(clock.after(12 * 3600).timestamp()),
    }
    # The library's own check of `sub` refuses some real host names.
    signer = Vapid.from_pem(pem.encode())
    signer.conf["no-strict"] = True
    return dict(signer.sign(claims))
