"""A model that never answers, and a client that goes away in the middle of its call."""

import json
import socket
import struct
import threading
from urllib.parse import urlsplit

import pytest

from steward.core.errors import StewardError
from tests.faults.calling import HELLO, call_request
from tests.study.samples import HEART
from tests.support.filler import operations, photo
from tests.support.model import HANG, scripted_model

pytestmark = pytest.mark.slow

QUESTION = {"input": "@heart where does the mitral valve lie?"}
ANSWER = "It lies on the left. [1]"


async def test_a_model_that_hangs(settings):
    hanging = threading.Event()
    hanging.set()
    with scripted_model(settings, lambda request: HANG if hanging.is_set() else ANSWER) as model:
        async with operations(model.settings.model_copy(update={"model_timeout_seconds": 0.2})) as call:
            await call("study", "add_material", title="heart", text=HEART)
            await call("cellar", "add_wine", name="Cuvée Inconnue")
            for app, operation, arguments in [
                ("study", "ask", QUESTION),
                *(
                    ("study", name, {"context": "@heart"})
                    for name in ("quiz", "flashcards", "podsumuj", "tlumacz")
                ),
                ("cellar", "enrich_wine", {"id": "Inconnue"}),
                (
                    "cellar",
                    "identify_wine_from_label",
                    {"file": {"name": "a.png", "content": photo()}, "create": True},
                ),
            ]:
                try:
                    told = json.dumps(await call(app, operation, **arguments))
                except StewardError as error:
                    told = str(error)
                assert "STEWARD_MODEL_TIMEOUT_SECONDS" in told, (operation, told)
            assert (await call("cellar", "list_wines"))["total"] == 1
            assert (await call("study", "list_history"))["results"] == []
            hanging.clear()
            call.runtime.settings = model.settings.model_copy(update={"model_timeout_seconds": 150})
            assert (await call("study", "ask", **QUESTION))["answer"] == ANSWER


def connect_and_send(site, path, body, *, length=None, accept="application/json", **more):
    address = urlsplit(site.url)
    client = socket.create_connection((address.hostname, address.port))
    # Closing it then resets the connection, as a dead machine's router would.
    client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    headers = (
        site.headers
        | more
        | {"Host": address.netloc, "Accept": accept, "Content-Length": length or len(body)}
    )
    lines = [f"POST {path} HTTP/1.1", *(f"{name}: {value}" for name, value in headers.items()), "", body]
    client.sendall("\r\n".join(lines).encode())
    return client


def the_open_question(ask):
    while not (pings := ask()["pings"]):
        pass
    [ping] = pings
    return ping["notification_id"]


@pytest.mark.parametrize("accept", ["application/json", "text/event-stream"])
def test_a_client_that_vanishes_over_http(site, accept, caplog):
    def call(app, tool, /, **arguments):
        return site.post(app, tool, **arguments).json()["data"]

    purchase = json.dumps({"tool": "add_wine", "args": {"name": "Barolo", "request_id": "once"}})
    connect_and_send(site, "/api/cellar", purchase, length=len(purchase) + 1, accept=accept).close()
    assert call("cellar", "list_wines")["total"] == 0
    connect_and_send(site, "/api/cellar", purchase, accept=accept).close()
    assert call("cellar", "add_wine", name="Barolo", request_id="once")["quantity"] == 1

    question = json.dumps({"tool": "ping", "args": {"message": "Deploy?"}})
    with connect_and_send(site, "/api/ping", question, accept=accept):
        ping = the_open_question(lambda: call("ping", "inbox", known=[]))
    call("ping", "answer", notification_id=ping, response="Yes")
    assert call("ping", "wait_for_response", notification_id=ping)["response"] == "Yes"
    assert [record.message for record in caplog.records if record.levelname == "ERROR"] == []


def test_a_client_that_vanishes_on_stdio(steward):
    def ping(*words):
        return json.loads(steward.quickly("ping", *words, "--json").stdout)

    with steward.but(max_wait_seconds=3600).start("mcp", "ping") as server:
        hello = json.dumps({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": HELLO})
        print(hello, file=server.stdin, flush=True)
        server.stdout.readline()
        question = call_request(1, "ping", '{"message": "Deploy?"}', _meta={"progressToken": 1})
        print(question, file=server.stdin, flush=True)
        assert json.loads(server.stdout.readline())["method"] == "notifications/progress"
        server.stdout.close()
        server.stdin.close()
        assert server.wait() == 0
        assert "Traceback" not in server.stderr.read()
    assert ping("answer", the_open_question(lambda: ping("inbox")), "Yes")["status"] == "answered"
