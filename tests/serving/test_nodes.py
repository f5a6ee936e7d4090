"""Several nodes on one PostgreSQL."""

import itertools
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, suppress
from dataclasses import replace

import anyio
import httpx2
import psycopg
import pytest
from pydantic import SecretStr
from sqlalchemy import event, select

from steward.core import clock
from steward.core.calls import jobs
from steward.core.storage.tables import jobs as job_rows
from steward.core.tasks import task_group
from tests.support.assistant import ERAS, in_process
from tests.support.installation import Installation
from tests.support.notes import NOTES
from tests.support.postgres import running_postgres

DAY = 24 * 3600


@pytest.fixture
def backend():
    return "postgresql"


@pytest.fixture
def deaf(settings, tmp_path):
    """As behind a transaction pooler, no NOTIFY arrives."""
    return settings.model_copy(update={"listen_url": SecretStr(f"postgresql://@/none?host={tmp_path}")})


class Load:
    """Clients who add wines on all nodes, and send each again until it is acknowledged."""

    def __init__(self, nodes):
        self.acknowledged = []
        self.is_over = False
        self._nodes = nodes
        self._changed = threading.Condition()

    def client(self, number):
        # A dead node's port may soon be another test's.
        nodes = (node for node in itertools.cycle(self._nodes) if node.process.poll() is None)
        with httpx2.Client(headers=self._nodes[0].headers, timeout=120, verify=False) as http:
            for count in itertools.count():
                name = f"Wine {number}x{count}"
                while not (self.is_over or self._added(http, next(nodes), name)):
                    pass
                if self.is_over:
                    return
                with self._changed:
                    self.acknowledged.append(name)
                    self._changed.notify_all()

    def goes_on(self):
        with self._changed:
            wanted = len(self.acknowledged) + 12
            assert self._changed.wait_for(lambda: len(self.acknowledged) >= wanted, 120)

    @staticmethod
    def _added(http, node, name):
        body = {"tool": "add_wine", "args": {"name": name, "request_id": name}}
        with suppress(httpx2.TransportError):
            answer = http.post(f"{node.url}/api/cellar", json=body)
            assert answer.status_code in (200, 503), answer.text
            return answer.is_success
        return False


@pytest.mark.slow
@pytest.mark.timeout(600)
async def test_two_nodes_outlive_a_kill_and_a_restart_of_postgresql(settings):
    async def answer_on(node, progress):
        (ping,) = node.post("ping", "inbox").json()["data"]["pings"]
        node.post("ping", "answer", notification_id=ping["notification_id"], response="Yes")

    with running_postgres() as postgres:
        url = postgres.url("migrated")
        steward = Installation(settings).but(database_url=SecretStr(url), log_level="ERROR")
        with steward.serve() as doomed, steward.serve() as survivor:
            for era in ERAS:
                async with doomed.mcp("ping", era) as agent:
                    state = await agent.call_and_meanwhile(
                        lambda progress: answer_on(survivor, progress), "ping", message="Deploy?"
                    )
                assert state["response"] == "Yes"

            load = Load([doomed, survivor])
            with ThreadPoolExecutor(4) as threads:
                clients = [threads.submit(load.client, number) for number in range(4)]
                try:
                    load.goes_on()
                    doomed.process.kill()
                    load.goes_on()
                    postgres.stop()
                    health = httpx2.get(f"{survivor.url}/healthz", timeout=120).status_code
                    postgres.start()
                    load.goes_on()
                finally:
                    load.is_over = True
            assert [client.result() for client in clients] == [None] * 4
            assert (health, httpx2.get(f"{survivor.url}/healthz", timeout=120).status_code) == (503, 200)
            with psycopg.connect(url) as connection:
                stored = connection.execute("SELECT name, quantity FROM steward.wines").fetchall()
            assert len(set(stored)) == len(stored)
            assert {(name, 1) for name in load.acknowledged} <= set(stored)

            # The poll is off, so the survivor must have begun to listen again.
            async with survivor.mcp("ping") as agent, in_process("ping", steward.settings) as person:

                async def answer(progress):
                    await person.invoke("answer", notification_id=progress.split()[-1], response="Again")

                assert (await agent.call_and_meanwhile(answer, "ping", message="Hm?"))["response"] == "Again"


async def test_a_daily_job_runs_once_a_day_across_nodes(settings, later):
    async def daily(call, job):
        runs.append(job.id)
        return jobs.Again(DAY)

    def all_rest(tx):
        return all(row.due_at > clock.after(DAY / 2) for row in tx.all(select(job_rows)))

    runs, app = [], replace(NOTES, jobs={"notes.daily": daily})
    patient = settings.model_copy(update={"poll_seconds": 0.05, "lease_seconds": 3600})
    async with AsyncExitStack() as stack:
        nodes = [(await stack.enter_async_context(in_process(app, patient))).service for _ in range(3)]
        runtime = nodes[0].runtime
        for node in nodes:
            node.start_background()
        ids = await runtime.as_user(
            "owner", lambda tx: [jobs.start(tx, "notes.daily", {}) for _ in range(5)], write=True
        )
        for day in (1, 2):
            with runtime.wakeups.watch(jobs.NEW_WORK) as watch:
                while not await runtime.as_user("owner", all_rest):
                    await watch.changed()
            assert sorted(runs) == sorted(ids * day)
            if day == 1:
                later(days=1, minutes=1)


async def test_without_notify_a_node_wakes_its_own_waiters(deaf):
    async def answer(progress):
        await agent.invoke("answer", notification_id=progress.split()[-1], response="Yes")

    async with in_process("ping", deaf.model_copy(update={"max_wait_seconds": 3600})) as agent:
        assert (await agent.call_and_meanwhile(answer, "ping", message="Deploy?"))["response"] == "Yes"


async def test_without_notify_one_poll_serves_all_waiting_pings(settings, deaf):
    async def ask(number):
        def listener(progress):
            waiting.add(progress.message.split()[-1])

        answers.append(
            (await node.invoke("ping", message=str(number), seconds=3600, listener=listener))["response"]
        )

    async def polls(count):
        statements.clear()
        while sum("FROM pings \nWHERE pings.owner_id IN" in each for each in statements) < count:
            await anyio.sleep(0.01)

    waiting, answers, statements = set(), [], []
    async with (
        in_process("ping", deaf.model_copy(update={"poll_seconds": 0.1})) as node,
        in_process("ping", settings) as other,
        task_group() as tasks,
    ):
        engine = node.service.runtime.database.backend.engine
        event.listen(engine, "before_cursor_execute", lambda *given: statements.append(given[2]))
        for number in range(10):
            tasks.start_soon(ask, number)
        while len(waiting) < 10:
            await polls(1)
        await polls(5)
        # A waiter may still have had one look to take from the start.
        assert sum("ping_outbox" in each for each in statements) <= 10
        for ping_id in waiting:
            await other.invoke("answer", notification_id=ping_id, response="Yes")
    assert answers == ["Yes"] * 10
