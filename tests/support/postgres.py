"""A real PostgreSQL server of the tests' own, on a Unix socket."""

import itertools
import os
import shutil
import subprocess
import tempfile
import threading
from contextlib import contextmanager
from pathlib import Path

import psycopg

from steward.core.storage.database import Database
from tests.support import needs
from tests.support.settings import Settings


def _programs():
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    return Path(debian[-1] if debian else needs.program("initdb", "postgresql")).parent


class Postgres:
    def __init__(self, folder):
        self.folder = folder
        self._programs = _programs()
        self._numbers = itertools.count()
        # PostgreSQL refuses to run as root.
        self._account = {"user": "nobody", "extra_groups": []} if os.geteuid() == 0 else {}
        if self._account:
            shutil.chown(folder, "nobody")
        self._run(
            "initdb", "-D", "data", "-A", "trust", "-U", "postgres", "-E", "UTF8", "--locale=C", "--no-sync"
        )

    def start(self):
        options = f"-k {self.folder} -c listen_addresses='' -c fsync=off -c max_connections=300"
        self._run("pg_ctl", "-D", "data", "-l", "log", "-w", "-o", options, "start")

    def stop(self):
        self._run("pg_ctl", "-D", "data", "-m", "immediate", "stop")

    def url(self, name):
        return f"postgresql://postgres@/{name}?host={self.folder}"

    def execute(self, statement):
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(statement)

    @contextmanager
    def database(self, template="migrated"):
        """The URL of a new database. With `template0` it has no tables."""
        name = f"test_{next(self._numbers)}"
        self.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        try:
            yield self.url(name)
        finally:
            self.execute(f"DROP DATABASE {name} WITH (FORCE)")

    def program(self, name):
        return self._programs / name

    @contextmanager
    def pooled(self, url):
        """The URL of PgBouncer in transaction mode, with two server connections for all its clients."""
        program = shutil.which("pgbouncer", path="/usr/sbin") or needs.program("pgbouncer", "pgbouncer")
        name = psycopg.conninfo.conninfo_to_dict(url)["dbname"]
        config = self.folder / "pooler.ini"
        config.write_text(
            f"[databases]\n{name} = host={self.folder} user=postgres\n"
            f"[pgbouncer]\nunix_socket_dir = {self.folder}\nlisten_port = 6432\nauth_type = any\n"
            "pool_mode = transaction\ndefault_pool_size = 2\nserver_round_robin = 1\n"
        )
        with subprocess.Popen(
            [program, config], stderr=subprocess.PIPE, text=True, **self._account
        ) as pooler:
            assert any("process up" in line for line in pooler.stderr)
            draining = threading.Thread(target=pooler.stderr.read)
            draining.start()
            try:
                yield f"{url}&port=6432"
            finally:
                pooler.terminate()
                draining.join()

    def _run(self, program, *arguments):
        command = [self.program(program), *arguments]
        subprocess.run(command, cwd=self.folder, check=True, stdout=subprocess.DEVNULL, **self._account)


def migrate(settings):
    database = Database(settings)
    with database.as_system():
        pass
    database.close()


@contextmanager
def running_postgres():
    # Not under pytest's folder: a socket's path must be short, and another account must reach it.
    with tempfile.TemporaryDirectory(prefix="steward-pg-") as folder:
        server = Postgres(Path(folder))
        server.start()
        try:
            server.execute("CREATE DATABASE migrated")
            migrate(Settings(database_url=server.url("migrated")))
            yield server
        finally:
            server.stop()
