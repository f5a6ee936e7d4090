import json
import subprocess
from functools import partial

import anyio
import pytest

from steward.core.calls import jobs
from steward.core.calls.call import Call
from steward.core.calls.caller import OWNER, Origin
from tests.ping.people import asked, once, open_questions, status_of
from tests.support.loopback import Reply, serving


@pytest.mark.parametrize(
    ("operation", "arguments", "printed", "code"),
    [
        ("answer", {"response": "1"}, "yes\n", 0),
        ("answer", {"response": "no"}, "no\n", 5),
        ("answer", {"response": "yes: but not before the backup"}, "yes\n", 5),
        ("dismiss", {}, "", 4),
    ],
)
async def test_a_script_asks(steward, agent, operation, arguments, printed, code):
    with steward.start(
        "ping", "ask", "Deploy?", "--option", "yes", "--option", "no", "--expect", "yes"
    ) as script:
        (question,) = await open_questions(agent, 1)
        await agent.invoke(operation, notification_id=question["notification_id"], **arguments)
        assert (script.stdout.read(), script.wait()) == (printed, code)


def test_a_script_that_gives_up_withdraws_its_question(steward):
    done = steward.quickly("ping", "ask", "Deploy?", "--timeout", "0.01")
    assert (done.exit_code, done.stdout) == (3, "")
    assert "cancelled" in steward.quickly("ping", "history").stdout


async def test_watch_shows_questions_and_takes_answers(steward, agent):
    with steward.start("ping", "watch") as watch:
        ping_id = await asked(agent, "Deploy\x1b[2J?", project="shop")
        assert watch.stdout.readline().startswith(f"{ping_id[:4]}  shop")
        assert watch.stdout.readline() == "    Deploy\ufffd[2J?\n"
        watch.stdin.write(f"{ping_id[:4]} go ahead\n")
        watch.stdin.flush()
        assert "go ahead (via terminal)" in watch.stdout.readline() + watch.stdout.readline()
        assert await status_of(agent, ping_id) == "answered"


def test_the_queue_belongs_to_the_repository_that_it_is_added_in(steward, tmp_path, monkeypatch):
    def project(*flags):
        return json.loads(steward.quickly("ping", "queue", "add", "ok", "--json", *flags).stdout)["project"]

    monkeypatch.chdir(tmp_path)
    assert project() is None
    subprocess.run(["git", "init", "-q", "shop"], check=True)
    monkeypatch.chdir("shop")
    assert [project(), project("--project", "blog"), project("--any-project")] == ["shop", "blog", None]
    assert steward.quickly("ping", "ask", "Deploy?").stdout == "ok\n"
    assert "Used: “ok” answered “Deploy?”" in steward.quickly("ping", "queue", "list").stdout
    assert steward.quickly("ping", "queue", "clear").stdout == "Removed 3 answers.\n"


def test_setup_shows_a_qr_code_and_test_takes_the_real_path(steward, ntfy):
    assert "reached no device" in steward.quickly("ping", "test").stderr
    setup = steward.but(ntfy_url=ntfy.url).quickly("ping", "setup")
    assert "▄" in setup.stdout
    assert "Topic:  steward-" in setup.stdout
    assert "phone cannot reach" in setup.stderr
    assert "ntfy: sent" in steward.quickly("ping", "test", "Hello", "--timeout", "0").stderr
    assert steward.quickly("ping", "inbox").stdout == ""
    (device,) = json.loads(steward.quickly("ping", "devices", "list", "--json").stdout)["devices"]
    assert device["id"] in steward.quickly("ping", "devices").stdout
    steward.quickly("ping", "devices", "remove", device["id"])
    assert "Devices: none" in steward.quickly("ping", "status").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["setup"], "cannot be reached"),
        (["setup", "--server", "ntfy.example"], "http://"),
        (["answer", "zzzz", "yes"], "no ping 'zzzz'"),
        (["quiet", "25:00-7"], "like 22:00-07:00"),
        (["quiet", "10-7am"], "10pm-7am"),
        (["quiet", "22-7", "--time-zone", "Mars/Base"], "no time zone"),
        (["queue", "remove", "x"], "queue list"),
    ],
)
def test_a_mistake_is_explained(steward, arguments, message):
    done = steward.quickly("ping", *arguments)
    assert done.exit_code == 1
    assert message in done.stderr


def test_a_script_waits_through_a_server_that_is_down(steward):
    def gateway(request):
        tools.append(request.json()["tool"])
        state = {"notification_id": "k7f2", "status": "pending", "deliveries": [], "comment": None}
        if len(tools) == 2:
            return None
        answer = {"status": "answered", "response": "yes"} if len(tools) > 2 else {}
        return Reply({"success": True, "data": state | answer})

    tools = []
    with serving(gateway) as url:
        assert steward.but(url=url, token="t").quickly("ping", "ask", "Deploy?").stdout == "yes\n"
    assert tools == ["ping", "wait_for_response", "wait_for_response"]


async def test_a_script_that_is_told_to_stop_withdraws_its_question(steward, agent, database):
    with database.as_user("owner", write=True) as tx:
        job_id = jobs.start(tx, "ping.deliver", {})
    with steward.start("ping", "ask", "Deploy?") as script:
        # A script takes on background work only once it is waiting.
        call = Call(agent.service.runtime, Origin(OWNER, "cli", 120), start_worker=lambda: None)
        await jobs.follow(call, job_id)
        script.terminate()
        assert script.wait() == 3
    assert (await agent.invoke("history"))["pings"][0]["status"] == "cancelled"


def test_several_questions_and_a_file_at_the_terminal(steward, settings, tmp_path):
    checks = {
        "message": "Checks?",
        "options": ["Lint", "Tests"],
        "descriptions": ["Quick"],
        "multi_select": True,
    }
    log = {"name": "build.log", "content": b"3 failed"}
    anyio.run(
        partial(
            once,
            settings,
            "ping",
            message="Ready.",
            questions=[checks, {"message": "Name?"}],
            files=[log],
            wait=False,
        )
    )
    first, second = steward.quickly("ping", "inbox").stdout.split("Attached: build.log")
    assert "      1. Lint: Quick\n      2. Tests\n" in first
    assert "Question (2 of 2)" in second
    steward.quickly("ping", "attachment", first[:4], "--output", tmp_path / "saved")
    assert (tmp_path / "saved").read_text() == "3 failed"
    assert "Lint, Tests" in steward.quickly("ping", "answer", first[:4], "2,1").stdout


@pytest.mark.parametrize(
    ("typed", "hours"),
    [
        ("10pm-7am", "22:00-07:00"),
        ("10:30 PM to 6.15 a.m.", "22:30-06:15"),
        ("midnight–8am", "00:00-08:00"),
        ("12am-12pm", "00:00-12:00"),
        ("22-7am", "22:00-07:00"),
        ("OFF", None),
    ],
)
def test_quiet_hours_as_people_write_them(steward, typed, hours):
    done = steward.quickly("ping", "quiet", typed, "--time-zone", "Asia/Tokyo", "--json")
    assert json.loads(done.stdout)["quiet_hours"] == hours
