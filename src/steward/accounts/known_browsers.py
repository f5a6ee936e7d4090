"""A browser in which a user has signed in has a throttle of its own, so a stranger cannot shut it out."""

import hmac
import secrets

from steward.accounts.access_tokens import signing_key
from steward.core.calls.runtime import Runtime


async def mark_for(runtime: Runtime, name: str) -> str:
    return await _mark(runtime, name, secrets.token_hex(8))


async def id_in(runtime: Runtime, name: str, mark: str) -> str | None:
    """None unless the mark was made for that name."""
    browser_id = mark.partition(".")[0]
    expected = await _mark(runtime, name, browser_id)
    return browser_id if hmac.compare_digest(mark.encode(), expected.encode()) else None


async def _mark(runtime: Runtime, name: str, browser_id: str) -> str:
    subject = f"known browser/{browser_id}/{name.lower()}".encode(errors="replace")
    return f"{browser_id}.{hmac.digest(await signing_key(runtime), subject, 'sha256').hex()}"
