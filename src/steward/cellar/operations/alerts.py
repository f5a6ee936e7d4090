"""Sending alerts, now or every day."""

from typing import Annotated

from pydantic import Field

from steward.cellar.advice import alerts
from steward.core.calls import jobs
from steward.core.calls.call import Call
from steward.core.calls.models import Result
from steward.core.calls.operation import Operation

_KEY = "daily"


class Alerts(Result):
    alerts: list[alerts.Alert]
    daily: bool


def preview_alerts(call: Call) -> Alerts:
    """The alerts that have not been sent yet."""
    return Alerts(
        alerts=alerts.due(call.tx), daily=jobs.find_open(call.tx, alerts.DAILY_JOB, _KEY) is not None
    )


def set_daily_alerts(call: Call, on: Annotated[bool, Field(description="Whether to send them.")]) -> Alerts:
    """Have any running Cellar server send new alerts once a day."""
    if on:
        jobs.start(call.tx, alerts.DAILY_JOB, {}, key=_KEY)
    else:
        jobs.cancel(call.tx, alerts.DAILY_JOB, _KEY)
    return Alerts(alerts=[], daily=on)


def operations(notify: alerts.Notify) -> list[Operation]:
    async def send_alerts(call: Call) -> Alerts:
        """Send, through Ping, what the drinking plan has found since the last time."""
        sent = await alerts.send(call, notify)
        return Alerts(alerts=sent, daily=await call.read(jobs.find_open, alerts.DAILY_JOB, _KEY) is not None)

    return [
        Operation(preview_alerts, "reads"),
        Operation(set_daily_alerts, "changes", idempotent=True),
        Operation(send_alerts, "adds", idempotent=True, open_world=True),
    ]
