from dataclasses import replace

import anyio
import pytest

from steward.core.calls.caller import OWNER
from steward.core.errors import StewardError
from tests.support.assistant import ERAS, in_process
from tests.support.notes import NOTES


@pytest.fixture
async def notes(settings):
    async with in_process(NOTES, settings) as assistant:
        yield assistant


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"name": "a", "txet": "b"}, "There is no argument txet. Did you mean text?"),
        ({"name": "a", "tags": [{"lable": "b"}]}, "There is no argument tags.0.lable. Did you mean label?"),
        ({}, "name is required."),
        ({"name": "a\0"}, "name holds a NUL"),
        ({"name": "a", "tags": '[{"label": "\\ud800"}]'}, "tags holds a NUL or a broken character"),
        ({"name": 10**30}, "name holds a number that is too large"),
        ({"name": "a", "tags": "[" * 50 + "]" * 50}, "tags is nested too deeply"),
        ({"name": "a", "tags": "[" * 50_000}, "tags: Input should be a valid list."),
    ],
)
async def test_bad_arguments_are_named(notes, arguments, message):
    assert (await notes.refused("append", **arguments)).startswith(f"VALIDATION_ERROR: {message}")


async def test_what_clients_really_send_is_accepted(notes):
    result = await notes.call("append", name=2019, text=None, tags='[{"label": 7}]')
    assert result == {"text": "", "value": ["7"]}


@pytest.mark.both_databases
async def test_a_repeated_request_returns_the_first_result(notes):
    results = []

    async def append():
        results.append(await notes.call("append", name="a", text="x", request_id="r"))

    async with anyio.create_task_group() as tasks:
        for _ in range(5):
            tasks.start_soon(append)
    assert [result["text"] for result in results] == ["x"] * 5
    assert (await notes.call("read", name="a"))["text"] == "x"
    assert "CONFLICT" in await notes.refused("append", name="a", text="y", request_id="r")


@pytest.mark.both_databases
async def test_request_ids_are_per_user(notes, settings, stranger):
    await notes.call("append", name="a", text="mine", request_id="r")
    async with in_process(NOTES, settings, caller=stranger) as theirs:
        assert (await theirs.call("append", name="a", text="theirs", request_id="r"))["text"] == "theirs"


@pytest.mark.both_databases
async def test_a_rate_limit_holds_across_processes_and_ends(notes, settings, later):
    await notes.call("append", name="a", limited=True)
    later(minutes=20)
    async with in_process(NOTES, settings) as other:
        await other.call("append", name="a", limited=True)
    assert await notes.refused("append", name="a", limited=True) == (
        "RATE_LIMIT_EXCEEDED: The limit of 2 notes an hour is reached. Try again in 40 minutes."
    )
    later(minutes=40)
    assert (await notes.call("append", name="a", text="x", limited=True))["text"] == "x"


@pytest.mark.both_databases
@pytest.mark.parametrize("era", ERAS)
async def test_a_write_wakes_a_waiter_in_another_process(notes, settings, era):
    async def write_once_it_waits(*_):
        await notes.call("append", name="a", text="here")

    patient = settings.model_copy(update={"max_wait_seconds": 3600})
    async with in_process(NOTES, patient, era=era) as waiter:
        assert (await waiter.call_and_meanwhile(write_once_it_waits, "wait", name="a"))["value"] == "here"


async def test_a_crash_is_logged_without_user_text_and_rolled_back(notes, caplog):
    caplog.set_level("INFO", "steward.core.logs")
    message = await notes.refused("append", name="dia" + "ry", text="crash")
    assert message.startswith("SERVER_ERROR")
    assert "ValueError" in caplog.text
    assert "diary" not in message + caplog.text
    assert "NOT_FOUND" in await notes.refused("read", name="diary")
    caplog.clear()


async def test_a_read_only_caller_neither_sees_nor_runs_writing_tools(settings):
    async with in_process(NOTES, settings, caller=replace(OWNER, read_only=True)) as notes:
        assert [tool.name for tool in (await notes.client.list_tools()).tools] == ["read", "wait", "measure"]
        assert (await notes.refused("append", name="a")).startswith("FORBIDDEN")


async def test_only_an_admin_runs_an_admins_operation(notes, settings, stranger):
    assert await notes.invoke("admin_names", prefix="") == {"values": []}
    async with in_process(NOTES, settings, caller=stranger) as theirs:
        with pytest.raises(StewardError, match="FORBIDDEN"):
            await theirs.invoke("admin_names", prefix="")


async def test_a_huge_number_is_refused_when_it_comes_as_text_too(notes):
    assert "times holds a number that is too large" in await notes.refused("read", name="a", times="9" * 30)


async def test_a_request_id_is_forgotten_after_seven_days(notes, later):
    await notes.call("append", name="a", text="x", request_id="once")
    later(days=6, hours=23)
    assert (await notes.call("append", name="a", text="x", request_id="once"))["text"] == "x"
    later(hours=2)
    assert (await notes.call("append", name="a", text="y", request_id="once"))["text"] == "xy"
