"""Work whose caller has left stops, and rolls back."""

import json
import sys
import threading

import anyio
import httpx2
import pytest
from anyio import to_thread

from steward.core.calls.runtime import running
from steward.core.storage import preferences
from tests.faults.test_hanging import connect_and_send
from tests.support.installation import Installation

pytestmark = pytest.mark.slow

SIGNALLED_AT_A_STATEMENT = """#!{python}
import os, signal, time
import sqlalchemy as sa
from steward.cli import main
from steward.core.storage.database import Transaction

execute = Transaction.execute

def held_up(tx, statement, *rest):
    result = execute(tx, statement, *rest)
    if {once}:
        # asyncio sleeps through a Ctrl-C that comes just as it is about to wait.
        time.sleep(0.5)
        os.kill(os.getpid(), signal.{signal})
        while True:
            tx.stop_if_abandoned()
            time.sleep(0.01)
    return result

Transaction.execute = held_up
main()
"""


def inserting_into(table):
    return f"statement.is_insert and statement.table.name == {table!r}"


def signalled(settings, tmp_path, name, once):
    """Steward, but `once` that holds of a statement, it is sent the signal and goes on only to be stopped."""
    command = tmp_path / "steward"
    command.write_text(SIGNALLED_AT_A_STATEMENT.format(python=sys.executable, once=once, signal=name))
    command.chmod(0o700)
    return Installation(settings, command)


@pytest.mark.both_databases
def test_ctrl_c_during_an_import_stores_nothing_and_says_so(settings, steward, tmp_path):
    (sheet := tmp_path / "wines.csv").write_text("Name,Vintage,Quantity\nBarolo,2016,3\nChablis,2020,6\n")
    done = signalled(settings, tmp_path, "SIGINT", inserting_into("cellar_changes")).run(
        "cellar", "import", sheet, "--yes"
    )
    assert (done.returncode, done.stderr.strip()) == (130, "Interrupted. Nothing was changed.")
    assert steward.json("cellar", "list")["total"] == 0


def test_ctrl_c_during_a_restore_keeps_the_data_and_does_not_blame_the_backup(settings, steward, tmp_path):
    steward.json("cellar", "add", "Barolo 2016")
    steward.json("backup", file := tmp_path / "backup.zip")
    steward.json("cellar", "add", "Chablis 2020")
    done = signalled(settings, tmp_path, "SIGINT", inserting_into("wines")).run("restore", file, "--replace")
    assert done.returncode == 130
    assert done.stderr.strip() == "Interrupted. A restore takes effect whole or not at all."
    assert steward.json("cellar", "list")["total"] == 2


def test_a_hang_up_during_a_backup_leaves_no_file(settings, steward, tmp_path):
    steward.json("cellar", "add", "Barolo 2016")
    (folder := tmp_path / "backups").mkdir()
    hanging_up = signalled(settings, tmp_path, "SIGHUP", f"any(os.scandir({str(folder)!r}))")
    assert hanging_up.run("backup", folder / "backup.zip").returncode == 129
    assert list(folder.iterdir()) == []


def test_sigterm_rolls_back_an_upload_that_does_not_end(settings, steward, tmp_path):
    with signalled(settings, tmp_path, "SIGTERM", inserting_into("study_passages")).serve() as server:
        assert server.post("study", "add_material", title="liver", text="It makes bile.").is_error
        assert server.process.wait(60) == 0
    assert steward.json("study", "list")["materials"] == []


@pytest.mark.both_databases
async def test_a_cancelled_write_rolls_back(settings):
    has_written, may_go_on = threading.Event(), threading.Event()

    def work(tx):
        preferences.put(tx, "a", 1)
        has_written.set()
        may_go_on.wait()

    async with running(settings) as runtime:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(lambda: runtime.as_user("owner", work, write=True))
            await to_thread.run_sync(has_written.wait)
            tasks.cancel_scope.cancel()
            may_go_on.set()
        assert await runtime.as_user("owner", lambda tx: preferences.get(tx, "a")) is None


def test_a_long_call_stops_when_its_program_hangs_up(site):
    def is_running():
        metrics = httpx2.get(f"{site.url}/metrics", headers=site.headers).text
        return 'steward_calls_running{app="ping",tool="ping"} 1' in metrics

    question = json.dumps({"tool": "ping", "args": {"message": "Deploy?"}})
    with connect_and_send(site, "/api/ping", question, **{"Steward-Wait": 3600}):
        while not is_running():
            pass
    while is_running():
        pass
    assert len(site.post("ping", "inbox").json()["data"]["pings"]) == 1
