"""Noticing a coding agent that was killed with its hooks, and so could not say that it ended."""

from datetime import timedelta

import anyio

from steward.core import clock
from steward.core.calls import jobs
from steward.core.calls.call import Call
from steward.core.storage.database import Row, Transaction
from steward.ping.arguments import Question
from steward.ping.prompts import HALTED
from steward.ping.storage import agents, outbox, presence, questions, records
from steward.ping.storage.tables import pings

JOB = "ping.watchdog"


def start(tx: Transaction) -> None:
    if not jobs.find_open(tx, JOB, JOB):
        jobs.start(tx, JOB, {}, key=JOB, delay=agents.HEARTBEAT_LASTS.total_seconds())


async def run_job(call: Call, job: jobs.Job) -> jobs.Again | None:
    if await call.read(_overdue):
        # A laptop that has just woken must have time for a heartbeat.
        await anyio.sleep(agents.HEARTBEAT_LASTS.total_seconds())
        await call.write(_give_up)
    watched = await call.read(agents.watched)
    return jobs.Again((watched[0].alive_until - clock.now()).total_seconds()) if watched else None


def _overdue(tx: Transaction, by: timedelta = timedelta()) -> list[Row]:
    return [agent for agent in agents.watched(tx) if agent.alive_until + by <= clock.now()]


def _give_up(tx: Transaction) -> None:
    for agent in _overdue(tx, agents.HEARTBEAT_LASTS):
        agents.presume_ended(tx, agent.id)
        questions.close_all(tx, "cancelled", pings.c.asker == agent.id, records.is_prompt())
        if presence.is_away(tx):
            who = {"asker": agent.id, "agent": agent.name, "project": agent.project, "branch": agent.branch}
            notice = Question(title="Has fallen silent", message=agents.FELL_SILENT, **who)
            questions.open_ping(tx, notice, "notice", subject=HALTED)
    outbox.hurry(tx)
