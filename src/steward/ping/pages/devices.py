"""Phones and browsers, and when they may buzz."""

from typing import Any

from starlette.responses import HTMLResponse, Response

from steward.core.calls.service import Json
from steward.serving.pages.page import Page
from steward.serving.pages.section import Form, View


async def devices(page: Page, phone: dict[str, Any] | None = None) -> Response:
    test = await _test(page, page.query["test"]) if page.query.get("test") else None
    return page.render("ping/devices.html", status=await page.call("status"), phone=phone, test=test)


async def set_up_phone(page: Page) -> Response:
    password = page.form.get("password") or ""
    return await devices(
        page, await page.call("set_up_phone", password=password, **page.fields("server", "user", "phone"))
    )


async def remove_device(page: Page) -> Response:
    await page.call("remove_device", id=page.path["id"])
    return page.redirect("/ping/devices", "Removed.")


async def send_test(page: Page) -> Response:
    if not (await page.call("status"))["devices"]:
        return page.redirect("/ping/devices", "The test reached no device. Add one first.", tone="bad")
    return page.redirect(
        f"/ping/devices?test={(await page.call('try_devices', wait=False))['notification_id']}"
    )


async def follow_test(page: Page) -> Response:
    return HTMLResponse(page.draw("ping/test.html", test=await _test(page, page.path["id"])))


async def _test(page: Page, ping_id: str) -> Json:
    """How a test stands. It is green only once it has been tapped, or if every device has buzzed."""
    names = {device["id"]: device["name"] for device in (await page.call("status"))["devices"]}
    state = await page.call("get_state", notification_id=ping_id)
    statuses = {delivery["status"] for delivery in state["deliveries"]}
    outcomes = " ".join(
        f"{names.get(each['device_id'], 'A device')}: {each['detail'] or 'Sent.'}"
        for each in state["deliveries"]
    )
    is_open = state["status"] == "pending"
    if state["status"] == "answered":
        tone, words = "good", "The test went out and was tapped. The device works."
    elif "sending" in statuses and is_open:
        tone, words = "warn", "The test is being sent…"
    elif not statuses & {"sent", "silent", "held"}:
        tone, words, is_open = "bad", f"The test reached no device. {outcomes}", False
    elif not is_open:
        tone, words = "bad", "The test went out, but was not tapped."
    elif statuses == {"sent"}:
        tone, words = "good", "The test was sent, and has not been tapped yet. Tap its button on your device."
    else:
        tone, words = "warn", f"Not every device buzzes. {outcomes}"
    return {"tone": tone, "words": words, "is_open": is_open}


async def snooze(page: Page) -> Response:
    await page.call("snooze", **page.fields("minutes"))
    return page.redirect("/ping/devices")


async def set_quiet_hours(page: Page) -> Response:
    await page.call("set_quiet_hours", **page.fields("hours", "time_zone"))
    return page.redirect("/ping/devices", "Saved.")


ROUTES: list[View | Form] = [
    View("/ping/devices", devices),
    Form("/ping/devices", set_up_phone, devices),
    Form("/ping/devices/test", send_test, devices),
    View("/ping/devices/tests/{id}", follow_test),
    Form("/ping/devices/snooze", snooze, devices),
    Form("/ping/devices/quiet", set_quiet_hours, devices),
    Form("/ping/devices/{id}/remove", remove_device, devices),
]
