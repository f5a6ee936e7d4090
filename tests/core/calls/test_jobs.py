import anyio
import pytest

from steward.core import clock
from steward.core.calls import jobs
from steward.core.storage.tables import jobs as rows
from tests.support.assistant import in_process
from tests.support.notes import NOTES

pytestmark = pytest.mark.both_databases


async def test_a_job_runs_as_its_owner_and_its_result_is_kept(settings, stranger):
    async with in_process(NOTES, settings, caller=stranger) as notes:
        assert await notes.call("start", steps=[]) == {
            "text": "done",
            "value": {"runs": 1, "owner": "stranger"},
        }


async def test_a_failed_job_says_why(settings):
    async with in_process(NOTES, settings) as notes:
        assert await notes.call("start", steps=["fail"]) == {
            "text": "failed",
            "value": "CONFLICT: It went wrong.",
        }


async def test_a_job_can_ask_to_run_again(settings):
    async with in_process(NOTES, settings) as notes:
        assert (await notes.call("start", steps=["again"]))["value"]["runs"] == 2


async def test_a_stopped_process_hands_its_job_to_the_next(settings):
    async with in_process(NOTES, settings) as first:
        job_id = (await first.call("start", steps=["hang"], follow=False))["text"]
        await first.call("wait", name="runs")
    async with in_process(NOTES, settings) as second:
        assert (await second.invoke("result", job_id=job_id))["value"]["runs"] == 2


async def test_a_killed_process_loses_its_job_when_the_lease_ends(settings, database, later):
    with database.as_user("owner", write=True) as tx:
        job_id = jobs.start(tx, "notes.work", {"steps": []})
        tx.execute(rows.update().values(lease="of the dead", due_at=clock.after(600)))
    async with in_process(NOTES, settings) as notes:
        assert (await notes.invoke("result", job_id=job_id, seconds=0))["text"] == "open"
    later(seconds=601)
    async with in_process(NOTES, settings) as notes:
        assert (await notes.invoke("result", job_id=job_id))["value"]["runs"] == 1


async def test_starting_a_running_job_again_runs_it_once_more(settings):
    async with in_process(NOTES, settings) as notes:
        job_id = (await notes.call("start", steps=["wait"], key="k", follow=False))["text"]
        await notes.call("wait", name="runs")
        assert (await notes.call("start", steps=["wait"], key="k", follow=False))["text"] == job_id
        await notes.call("append", name="go", text="!")
        assert (await notes.invoke("result", job_id=job_id))["value"]["runs"] == 2


async def test_two_processes_run_each_job_once(settings):
    async with in_process(NOTES, settings) as one, in_process(NOTES, settings) as other:
        async with anyio.create_task_group() as tasks:
            for notes in [one, other] * 6:
                tasks.start_soon(lambda notes=notes: notes.call("start", steps=[]))
        assert (await one.call("read", name="runs"))["text"] == "x" * 12
