"""Phones and browsers, and when they may buzz."""

from typing import Any

from starlette.responses import Response

from steward.core.calls.service import Json
from steward.serving.pages.page import Page
from steward.serving.pages.section import Form, View


async def devices(page: Page, phone: dict[str, Any] | None = None) -> Response:
    return page.render("ping/devices.html", status=await page.call("status"), phone=phone)


async def set_up_phone(page: Page) -> Response:
    password = page.form.get("password") or ""
    return await devices(
        page, await page.call("set_up_phone", password=password, **page.fields("server", "user"))
    )


async def remove_device(page: Page) -> Response:
    await page.call("remove_device", id=page.path["id"])
    return page.redirect("/ping/devices", "Removed.")


async def send_test(page: Page) -> Response:
    question = {"message": "This is a test. Does it reach you?", "options": ["It works"], "agent": "Steward"}
    names = {device["id"]: device["name"] for device in (await page.call("status"))["devices"]}
    state = await page.call("ping", **question, wait=False, use_queue=False)
    statuses = {delivery["status"] for delivery in state["deliveries"]}
    outcomes = " ".join(
        f"{names.get(each['device_id'], 'A device')}: {_outcome(each)}" for each in state["deliveries"]
    )
    if statuses == {"sent"}:
        return page.redirect("/ping/devices", "The test was sent. Tap its button on your device.")
    if statuses & {"sent", "silent", "held"}:
        return page.redirect("/ping/devices", f"Not every device buzzes. {outcomes}", tone="warn")
    # Left open, it would buzz whenever the service came back.
    await page.call("cancel_ping", notification_id=state["notification_id"])
    return page.redirect(
        "/ping/devices", f"The test reached no device. {outcomes or 'Add one first.'}", tone="bad"
    )


def _outcome(delivery: Json) -> str:
    return delivery["detail"] or ("Sent." if delivery["status"] == "sent" else "Not sent yet.")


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
    Form("/ping/devices/snooze", snooze, devices),
    Form("/ping/devices/quiet", set_quiet_hours, devices),
    Form("/ping/devices/{id}/remove", remove_device, devices),
]
