"""Reads through the gateway from 32 clients at once, beside a bare Starlette route that makes one query."""

import asyncio
import json
import re
import socket
import statistics
import subprocess
import sys
import time
from contextlib import contextmanager
from itertools import islice
from urllib.parse import urlsplit

from pydantic import SecretStr

from benchmarks import made_up
from benchmarks.servers import FLOORS, installation
from tests.ping.people import asked
from tests.support.assistant import in_process
from tests.support.postgres import running_postgres

CLIENTS, CALLS_IN_A_BLOCK, ROUNDS = 32, 10, 7
TARGETS = {"SQLite": (0.6, 0.4), "PostgreSQL": (0.5, 0.35)}


async def rate(url, body, token, calls):
    """Requests a second. The clients are bare sockets: an HTTP library would be slower than either server."""
    address, content = urlsplit(url), json.dumps(body)
    request = (
        f"POST {address.path} HTTP/1.1\r\nHost: {address.netloc}\r\nAuthorization: Bearer {token}\r\n"
        f"Content-Type: application/json\r\nContent-Length: {len(content)}\r\n\r\n{content}"
    ).encode()

    async def client():
        reader, writer = await asyncio.open_connection(address.hostname, address.port)
        for _ in range(calls):
            writer.write(request)
            head = await reader.readuntil(b"\r\n\r\n")
            answer = await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
            assert head.startswith(b"HTTP/1.1 200"), answer
        writer.close()

    started = time.perf_counter()
    await asyncio.gather(*(client() for _ in range(CLIENTS)))
    return CLIENTS * calls / (time.perf_counter() - started)


@contextmanager
def bare_route(database_url):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        command = [sys.executable, FLOORS / "bare_route.py", str(listener.fileno()), database_url]
        process = subprocess.Popen(command, pass_fds=[listener.fileno()])
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/wine"
    with process:
        try:
            yield url
        finally:
            process.terminate()


async def compare(bench, steward, database, database_url):
    async with in_process("cellar", steward.settings) as cellar:
        ids = await made_up.fill_cellar(cellar, list(islice(made_up.wines(), bench.size(1_000, 10))))
    async with in_process("ping", steward.settings) as agent:
        ping_id = await asked(agent)
    with steward.serve() as server, bare_route(database_url) as floor:
        reads = {
            "`get_ping` (one query)": (
                f"{server.url}/api/ping",
                {"tool": "get_ping", "args": {"notification_id": ping_id}},
            ),
            "`get_wine`": (f"{server.url}/api/cellar", {"tool": "get_wine", "args": {"id": ids[0]}}),
        }
        sides = reads | {"floor": (floor, {"owner": "owner", "id": ids[0]})}
        rates = {name: [] for name in sides}
        for _ in range(bench.size(1 + ROUNDS, 1)):
            for name, side in sides.items():
                rates[name].append(await rate(*side, server.token, bench.size(CALLS_IN_A_BLOCK, 1)))
    medians = {name: statistics.median(each[-ROUNDS:]) for name, each in rates.items()}
    for name, target in zip(reads, TARGETS[database], strict=True):
        what = f"Gateway on {database}, {name} / bare route"
        bench.ratio(what, medians[name], medians["floor"], "a second", at_least=target)


async def measure(bench):
    with installation() as steward:
        await compare(bench, steward, "SQLite", f"sqlite:///{steward.settings.data_folder}/steward.db")
    with bench.unless_absent("Gateway on PostgreSQL"), running_postgres() as postgres:
        url = postgres.url("migrated")
        with installation(database_url=SecretStr(url)) as steward:
            await compare(bench, steward, "PostgreSQL", url.replace("postgresql:", "postgresql+psycopg:"))
