"""The sample data of `steward demo`."""

from steward.core.calls.service import Invoke

SHOP = {"project": "shop", "branch": "checkout-redesign", "agent": "claude-code-7f2k"}
BLOG = {"project": "blog", "branch": "main", "agent": "codex-a91c"}
A_DAY = 24 * 3600


async def fill(call: Invoke) -> None:
    past = await call(
        "ping",
        message="Keep the old RSS address as a redirect?",
        options=["Keep it", "Drop it"],
        wait=False,
        **BLOG,
    )
    await call(
        "answer",
        notification_id=past["notification_id"],
        response="Keep it",
        comment="For a year.",
        via="page",
    )
    await call("ping", message="The image migration has finished: 1,204 files.", notify_only=True, **BLOG)
    await call(
        "ping",
        message="All 212 tests pass. Deploy the new checkout?",
        options=["Deploy", "Staging only", "Wait"],
        files=[{"name": "tests.log", "content": b"212 passed in 41.07s\n"}],
        wait=False,
        expires_in_seconds=A_DAY,
        **SHOP,
    )
    await call(
        "ping",
        message="What should the archive page be called?",
        wait=False,
        expires_in_seconds=A_DAY,
        **BLOG,
    )
    await call("check_in", asker="shop", state="working", **SHOP)
    await call("check_in", asker="blog", state="idle", **BLOG)
    await call("queue_add", text="Yes", match="run the tests", project="shop")
