"""`steward serve` outlasts clients that never finish."""

import logging
import socket
import sys
from functools import partial
from urllib.parse import urlsplit

import pytest

from steward.core import logs
from tests.support.installation import Installation

IMPATIENT = f"""#!{sys.executable}
from steward.serving.http import limits
limits.SECONDS_TO_SEND = 2

from steward.cli import main
main()
"""


@pytest.mark.slow
def test_unfinished_requests_are_ended_but_a_long_wait_is_not(settings, tmp_path):
    (command := tmp_path / "steward").write_text(IMPATIENT)
    command.chmod(0o700)
    with Installation(settings.model_copy(update={"max_wait_seconds": 4}), command).serve() as server:
        address = urlsplit(server.url)
        head = (
            f"POST /api/ping HTTP/1.1\r\nHost: {address.netloc}\r\nAuthorization: Bearer {server.token}\r\n"
        )
        beginnings = ["", head, f"{head}Content-Length: 99\r\n\r\n{{"]
        beginnings.append(f"GET /healthz HTTP/1.1\r\nHost: {address.netloc}\r\n\r\nGET /hea")
        clients = [socket.create_connection((address.hostname, address.port), 60) for _ in beginnings]
        for client, beginning in zip(clients, beginnings, strict=True):
            client.sendall(beginning.encode())
        assert server.post("ping", "ping", message="Deploy?").json()["data"]["status"] == "pending"
        # Each is read to its end, which comes only when the server closes it.
        endings = [b"".join(iter(partial(client.recv, 4096), b""))[:12] for client in clients]
        for client in clients:
            client.close()
    assert endings == [b"", b"", b"HTTP/1.1 504", b"HTTP/1.1 200"]


def test_a_fault_that_repeats_is_logged_only_so_often(capsys, monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    logs.start_logging("INFO")
    for _ in range(10_000):
        logging.getLogger("asyncio").error("out of system resource")
    # The minute may turn once.
    assert logs.REPEATS_A_MINUTE <= capsys.readouterr().err.count("resource") <= 2 * logs.REPEATS_A_MINUTE
