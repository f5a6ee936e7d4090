import threading

import anyio
import pytest
from sqlalchemy import select, text

from steward.core.calls.runtime import running
from steward.core.errors import StewardError
from steward.core.storage import preferences

pytestmark = pytest.mark.both_databases


def look(tx):
    return tx.scalar(select(1))


@pytest.mark.parametrize("write", [True, False])
async def test_one_users_backlog_takes_no_thread_and_no_connection_from_another(settings, stranger, write):
    may_finish, finished = threading.Event(), []

    async def heavy_work():
        finished.append(await runtime.as_user("owner", lambda tx: may_finish.wait(), write=write))

    async with running(settings) as runtime, anyio.create_task_group() as tasks:
        await runtime.read_as_system(look)
        for _ in range(100):
            tasks.start_soon(heavy_work)
        try:
            await anyio.wait_all_tasks_blocked()
            assert await runtime.as_user(stranger.id, look) == await runtime.read_as_system(look) == 1
            assert not finished
        finally:
            may_finish.set()
    assert finished == [True] * 100


async def test_a_running_process_stops_at_a_newer_format(settings, database):
    async with running(settings) as runtime:
        await runtime.as_user("owner", look)
        with database.as_system(write=True) as tx:
            tx.execute(text("UPDATE alembic_version SET version_num = '9999'"))
        with pytest.raises(StewardError, match=r"newer Steward.*Restart"):
            await runtime.as_user("owner", lambda tx: preferences.put(tx, "a", 1), write=True)
        with pytest.raises(StewardError, match=r"newer Steward.*Restart"):
            await runtime.as_user("owner", look)
