"""What is particular to PostgreSQL. Settings and locks last one transaction, as poolers require."""

import asyncio
import logging
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import anyio
import sqlalchemy as sa
from anyio import to_thread

from steward.core.errors import StewardError, database_outage
from steward.core.extras import require_extra
from steward.core.storage import row_security
from steward.core.storage.formats import STORED_FORMAT, check_format

log = logging.getLogger(__name__)

_ENTER = (
    "set_config('role', %(role)s, true), set_config('search_path', 'steward', true), "
    "set_config('steward.owner', %(owner)s, true), set_config('steward.system', (%(owner)s = '')::text, true)"
)
# One writer per user at a time, as on SQLite, so that "check, then write" is safe on both.
_LOCK = "pg_advisory_xact_lock(hashtextextended('steward/' || %(owner)s, 0))"
_FORMAT = f"({STORED_FORMAT.replace('FROM ', 'FROM steward.')})"
_BEGIN_READING = f"BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT {_FORMAT}, {_ENTER}"
_BEGIN_WRITING = f"BEGIN; SELECT {_FORMAT}, {_ENTER}, {_LOCK}"
_BEGIN_UPGRADING = f"BEGIN; SELECT NULL, {_ENTER}, {_LOCK}"
_NOTIFY = sa.text("SELECT pg_notify('steward', :signal)")
SECONDS_BEFORE_LISTENING_AGAIN = 1


class Postgres:
    IS_A_FILE = False

    def __init__(self, url: str, listen_url: str | None, connections: int) -> None:
        require_extra("postgres", "psycopg", "PostgreSQL")
        self._url = _parsed(url, "STEWARD_DATABASE_URL")
        self._listen_url = _parsed(listen_url, "STEWARD_LISTEN_URL") if listen_url else self._url
        self._wake_here: Callable[[str], object] | None = None
        self.engine = sa.create_engine(
            self._url.set(drivername="postgresql+psycopg"),
            connect_args={"connect_timeout": 10, "client_encoding": "utf8"},
            # `_begin` sends its own BEGIN, in one round trip with the role and the owner.
            isolation_level="AUTOCOMMIT",
            # A connection above the pool's size would be closed after each transaction, and made again.
            pool_size=connections - 1,
            max_overflow=0,
            pool_use_lifo=True,
            hide_parameters=True,
        )
        sa.event.listen(self.engine, "connect", _drop_notices)
        sa.event.listen(self.engine, "connect", _prepare_nothing_behind_a_pooler)
        sa.event.listen(self.engine, "do_execute", _execute)
        self._roles: row_security.Roles | None = None

    @contextmanager
    def transaction(self, owner: str, write: bool) -> Iterator[sa.Connection]:
        assert self._roles is not None, "`upgrade` comes first."
        role = self._roles.user if owner else self._roles.system
        with self._begin(_BEGIN_WRITING if write else _BEGIN_READING, role, owner) as connection:
            yield connection

    def _begin(self, entry: str, role: str, owner: str, may_retry: bool = True) -> sa.Connection:
        import psycopg

        connection = self.engine.connect()
        driver: Any = connection.connection.dbapi_connection
        try:
            connection.begin()
            cursor = psycopg.ClientCursor(driver).execute(entry, {"role": role, "owner": owner})
            cursor.nextset()
            check_format(next(cursor)[0])
        except BaseException as error:
            if is_dead := driver.broken:
                connection.invalidate()
            connection.close()
            # This first statement does the work of a ping: after a restart, the pool's connections are dead.
            if is_dead and may_retry:
                self.engine.dispose()
                return self._begin(entry, role, owner, may_retry=False)
            if isinstance(error, psycopg.Error):
                raise sa.exc.DBAPIError(None, None, error) from error
            raise
        return connection

    def commit(self, connection: sa.Connection, signals: Collection[str]) -> None:
        for signal in signals:
            connection.execute(_NOTIFY, {"signal": signal})
        connection.commit()
        # Behind a transaction pooler no NOTIFY comes back, so this process's own waiters are told directly.
        if wake := self._wake_here:
            for signal in signals:
                wake(signal)

    async def listen(self, on_signal: Callable[[str | None], None]) -> None:
        """Pass on each signal. None means that any signal may have been missed."""
        loop = asyncio.get_running_loop()
        self._wake_here = lambda signal: loop.call_soon_threadsafe(on_signal, signal)
        on_signal(None)
        try:
            await self._keep_listening(on_signal)
        finally:
            self._wake_here = None

    async def _keep_listening(self, on_signal: Callable[[str | None], None]) -> None:
        import psycopg

        url = self._listen_url.set(drivername="postgresql").render_as_string(hide_password=False)

        def connect() -> psycopg.Connection[Any]:
            """Not psycopg's async connection, which refuses the default event loop on Windows."""
            connection = psycopg.connect(url, autocommit=True, connect_timeout=10)
            try:
                connection.execute("LISTEN steward")
            except psycopg.Error:
                connection.close()
                raise
            return connection

        while True:
            try:
                connection = await to_thread.run_sync(connect)
                try:
                    on_signal(None)
                    while True:
                        await anyio.wait_readable(connection.fileno())
                        connection.pgconn.consume_input()
                        while notice := connection.pgconn.notifies():
                            on_signal(notice.extra.decode())
                finally:
                    connection.pgconn.finish()
            except psycopg.Error as error:
                log.debug("Not listening for wake-ups: %s", error)
                await anyio.sleep(SECONDS_BEFORE_LISTENING_AGAIN)

    def is_ready(self, revision: str) -> bool:
        """Never, since `upgrading` also finds the roles and checks the policies."""
        return False

    @contextmanager
    def upgrading(self) -> Iterator[sa.Connection]:
        with self._begin(_BEGIN_UPGRADING, "none", "") as connection:
            yield connection
            self._roles = row_security.enforce(connection)
            connection.commit()

    def begin_upgrade(self, connection: sa.Connection, revision: str | None) -> None:
        if not sa.inspect(connection).has_schema("steward"):
            connection.execute(sa.schema.CreateSchema("steward"))

    def is_outage(self, error: BaseException) -> bool:
        import psycopg

        refusals = (psycopg.errors.InsufficientPrivilege, psycopg.errors.ReadOnlySqlTransaction)
        return isinstance(error, (psycopg.OperationalError, sa.exc.TimeoutError, *refusals))

    def outage(self, error: BaseException) -> StewardError:
        return database_outage(
            "Cannot use the PostgreSQL database; the log has its reason.",
            "Try again, or check STEWARD_DATABASE_URL and that the server runs.",
        )

    def damage(self) -> None:
        """PostgreSQL reports its own."""


def _parsed(url: str, variable: str) -> sa.URL:
    with suppress(sa.exc.ArgumentError, ValueError):
        if (parsed := sa.make_url(url)).get_backend_name() in ("postgres", "postgresql"):
            return parsed
    raise StewardError("VALIDATION_ERROR", f"{variable} must look like postgresql://USER:PASSWORD@HOST/NAME.")


def _drop_notices(connection: Any, record: object) -> None:
    """A pooler hands the session that ran LISTEN to any client, and psycopg would keep all that it hears."""
    connection.add_notify_handler(lambda notice: None)


def _prepare_nothing_behind_a_pooler(connection: Any, record: object) -> None:
    """There the next transaction may get another session. A pooler makes up the process id that it tells."""
    (process,) = connection.execute("SELECT pg_backend_pid()").fetchone()
    connection.rollback()
    if process != connection.info.backend_pid:
        connection.prepare_threshold = None


def _execute(cursor: Any, statement: str, parameters: object, context: Any) -> bool:
    """See `prepared`. True tells SQLAlchemy that it is done."""
    if context.execution_options.get("stream_results"):
        return False  # A cursor on the server takes no word about preparing.
    cursor.execute(statement, parameters, prepare=context.execution_options.get("prepare", False))
    return True
