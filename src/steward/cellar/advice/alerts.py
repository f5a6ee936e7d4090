"""Telling the owner what the drinking plan has found, once for each wine and occasion."""

import hashlib
import logging
from collections.abc import Awaitable, Callable

from pydantic import Field
from sqlalchemy import select

from steward.cellar.advice import plan
from steward.cellar.collection import lookup
from steward.cellar.fields import today
from steward.cellar.tables import sent_alerts
from steward.core.calls import jobs
from steward.core.calls.call import Call
from steward.core.calls.models import Result
from steward.core.errors import StewardError
from steward.core.storage.database import Transaction
from steward.core.text import clip, counted

log = logging.getLogger(__name__)

Notify = Callable[[Call, str, str, str], Awaitable[None]]
"""Sends the caller a title and a message, once for each request id (the last argument)."""

DAILY_JOB = "cellar.alerts"
DAY_SECONDS = 24 * 3600
RETRY_SECONDS = 3600
MAX_WINES_NAMED = 12


class Alert(Result):
    title: str
    message: str
    occasions: list[str] = Field(exclude=True)


def due(tx: Transaction) -> list[Alert]:
    """One alert for each kind of news, so that a new year brings three notices and not three hundred."""
    found, sent = plan.make(tx, years=1), set(tx.scalars(select(sent_alerts.c.id)))
    year, labels = today().year, {wine.id: wine.label for wine in lookup.in_stock(tx)}
    news = {
        "Ready to drink": {
            f"entering/{wine.id}/{year}": labels[wine.id]
            for wine in found.entering
            if wine.window.start == year
        },
        "Drink soon": {
            f"leaving/{wine.id}/{wine.window.end}": (
                f"{labels[wine.id]}: may be fading"
                if wine.window.may_be_fading(year)
                else f"{labels[wine.id]}: by {wine.window.end}"
            )
            for wine in found.leaving
        },
        "More than you will drink in time": {
            f"at_risk/{wine.id}/{wine.window.end}": f"{labels[wine.id]}: {counted(left, 'bottle')} too many"
            for wine, left in found.at_risk
        },
    }
    unsent = {
        title: {each: line for each, line in lines.items() if each not in sent}
        for title, lines in news.items()
    }
    return [_alert(title, lines) for title, lines in unsent.items() if lines]


async def send(call: Call, notify: Notify) -> list[Alert]:
    alerts = await call.read(due)
    for alert in alerts:
        # After a crash between these two steps, the same request id keeps the notice from going out again.
        request_id = hashlib.sha256(" ".join(sorted(alert.occasions)).encode()).hexdigest()
        await notify(call, alert.title, alert.message, request_id)
        await call.write(_mark_sent, alert)
    return alerts


def daily(notify: Notify) -> jobs.JobHandler:
    async def send_and_repeat(call: Call, job: jobs.Job) -> jobs.Again:
        try:
            await send(call, notify)
        except StewardError as error:
            log.warning("Cellar's alerts were not sent: %s", error.code)
            return jobs.Again(RETRY_SECONDS)
        return jobs.Again(DAY_SECONDS)

    return send_and_repeat


def _alert(title: str, lines: dict[str, str]) -> Alert:
    named = [clip(line, 120) for line in list(lines.values())[:MAX_WINES_NAMED]]
    if len(lines) > len(named):
        named.append(f"And {len(lines) - len(named)} more, which are in the drinking plan.")
    return Alert(
        title=f"{title}: {counted(len(lines), 'wine')}", message="\n".join(named), occasions=list(lines)
    )


def _mark_sent(tx: Transaction, alert: Alert) -> None:
    for occasion in alert.occasions:
        tx.put(sent_alerts, id=occasion)
