"""`steward cellar import` of 20,000 rows, beside the first release's."""

import compileall
import csv
import json
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from pydantic import SecretStr

from benchmarks import made_up
from benchmarks.servers import installation
from tests.support import released
from tests.support.installation import COMMAND, Installation
from tests.support.postgres import running_postgres

LOOK_SECONDS = 0.02
# A child's peak includes its parent's size at the fork, so a small process in between does the measuring.
USAGE = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print([used.ru_utime + used.ru_stime, used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)])"""


class Cost(NamedTuple):
    seconds: float
    locked_seconds: float
    processor_seconds: float
    peak: int


def sheet(folder, rows):
    wines = [
        wine | {"grapes": ", ".join(wine["grapes"]), "bin": f"Bin {number // 12}"}
        for number, wine in enumerate(islice(made_up.wines(), rows))
    ]
    with (path := folder / f"{rows}.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(wines[0]))
        writer.writeheader()
        writer.writerows(wines)
    return path


def is_locked(database):
    with closing(sqlite3.connect(database, timeout=0, isolation_level=None)) as connection:
        try:
            connection.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError:
            return True
    return False


def cost(file, flag, command=COMMAND, **settings):
    """Of one command on an empty cellar, while another connection tries for SQLite's write lock."""
    with installation(**settings) as ours:
        steward = Installation(ours.settings, command)
        steward.json("cellar", "list")
        database, locked = steward.settings.data_folder / "steward.db", 0
        words = [sys.executable, "-c", USAGE, command, "cellar", "import", file, flag, "--json"]
        started = looked = time.perf_counter()
        with subprocess.Popen(words, env=steward.environment, stdout=subprocess.PIPE) as process:
            while process.poll() is None:
                time.sleep(LOOK_SECONDS)
                before, looked = looked, time.perf_counter()
                locked += looked - before if database.exists() and is_locked(database) else 0
            used = json.load(process.stdout)
        assert steward.json("cellar", "list")["total"] == (int(file.stem) if flag == "--yes" else 0)
    return Cost(looked - started, locked, *used)


def beside_the_release(bench, file, folder):
    first = released.command_in(folder)
    compileall.compile_dir(first.parent, quiet=1)
    for what, flag, faster in (("Preview", "--dry-run", 8), ("Import", "--yes", 4)):
        old, new = cost(file, flag, first), cost(file, flag)
        bench.ratio(
            f"{what}, processor time: {released.RELEASE} / now",
            old.processor_seconds,
            new.processor_seconds,
            at_least=faster,
        )
        bench.ratio(
            f"{what}, the write lock held: now / {released.RELEASE}",
            new.locked_seconds,
            old.locked_seconds or LOOK_SECONDS,
            at_most=0.1,
        )
        bench.amount(f"{what}, peak memory", new.peak / 1e6, " MB", at_most=250)


def on_postgresql(bench, whole, tenth):
    seconds = []
    with running_postgres() as postgres:
        for file in (whole, tenth):
            with postgres.database() as url:
                seconds.append(cost(file, "--yes", database_url=SecretStr(url)).seconds)
    bench.ratio("Import on PostgreSQL, 20,000 rows / 2,000", *seconds, at_most=10)


async def measure(bench):
    with tempfile.TemporaryDirectory() as name:
        folder, rows = Path(name), bench.size(20_000, 100)
        whole = sheet(folder, rows)
        with bench.unless_absent("Beside the first release"):
            beside_the_release(bench, whole, folder)
        with bench.unless_absent("On PostgreSQL"):
            on_postgresql(bench, whole, sheet(folder, rows // 10))
