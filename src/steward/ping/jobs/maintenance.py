"""Expiry and clean-up."""

from datetime import timedelta

from sqlalchemy import func, select

from steward.core import clock
from steward.core.calls import jobs
from steward.core.calls.call import Call
from steward.core.storage.database import Transaction
from steward.ping.jobs import delivery, replies
from steward.ping.results import Cleaned
from steward.ping.storage import agents, questions, queue
from steward.ping.storage.tables import heard_replies, pings

HISTORY = timedelta(days=90)
SECONDS_BETWEEN_ROUNDS = 24 * 3600


async def clean_up(call: Call) -> Cleaned:
    await replies.catch_up(call)
    cleaned = await call.write(_clean)
    await delivery.deliver_due(call)
    return cleaned


async def maintenance_job(call: Call, job: jobs.Job) -> jobs.Again:
    await clean_up(call)
    soonest = select(func.min(pings.c.expires_at)).where(pings.c.status == "pending")
    expiry = await call.read(lambda tx: tx.scalar(soonest))
    return jobs.Again((expiry - clock.now()).total_seconds() if expiry else SECONDS_BETWEEN_ROUNDS)


def _clean(tx: Transaction) -> Cleaned:
    now = clock.now()
    expired = questions.close_all(tx, "expired", pings.c.expires_at <= now)
    tx.execute(heard_replies.delete().where(heard_replies.c.time < int((now - HISTORY).timestamp())))
    agents.remove_old(tx)
    return Cleaned(
        expired_pings=len(expired),
        expired_queue_items=queue.remove_expired(tx),
        removed_pings=tx.execute(pings.delete().where(pings.c.created_at < now - HISTORY)).rowcount,
    )
