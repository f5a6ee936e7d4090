import inspect
import os
import shutil
import signal
from datetime import timedelta

import anyio
import hypothesis
import pytest

from steward.core import clock
from steward.core.calls.caller import Caller
from steward.core.storage.database import Database
from steward.core.storage.tables import users
from tests.support import guard
from tests.support.home import move_home
from tests.support.installation import Installation
from tests.support.loopback import refusing
from tests.support.postgres import migrate, running_postgres
from tests.support.settings import Settings
from tests.support.web import web_server

guard.install()
for name in [name for name in os.environ if name.startswith("STEWARD_") or name.endswith("_API_KEY")]:
    del os.environ[name]
# No test may reach the keychain of whoever runs it.
os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
# A run that a shell put in the background ignores Ctrl-C, and its children would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

hypothesis.settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(hypothesis.HealthCheck),
)
hypothesis.settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_pyfunc_call(pyfuncitem):
    """An async test that hangs is cancelled, which shows where it waited. pytest-timeout cannot do that."""
    test = pyfuncitem.obj
    if inspect.iscoroutinefunction(test):
        own_limit = pyfuncitem.get_closest_marker("timeout")
        limit = pyfuncitem.config.getoption("timeout") or pyfuncitem.config.getini("timeout")

        async def in_time(**fixtures):
            with anyio.fail_after(0.8 * float(own_limit.args[0] if own_limit else limit)):
                await test(**fixtures)

        pyfuncitem.obj = in_time
    try:
        return (yield)
    finally:
        pyfuncitem.obj = test


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"


@pytest.fixture(autouse=True)
def _stays_on_loopback_and_never_crashes(caplog):
    yield
    attempts, guard.attempts[:] = list(guard.attempts), []
    assert not attempts
    crashes = [record for record in caplog.get_records("call") if record.name == "steward.core.logs"]
    assert not crashes, "An operation or a job crashed. A test that means it to calls caplog.clear()."


@pytest.fixture(autouse=True)
def _crashes_in_full(caplog):
    caplog.set_level("DEBUG", "steward.core.logs")


@pytest.fixture(scope="session")
def postgres():
    with running_postgres() as server:
        yield server


@pytest.fixture(scope="session")
def nowhere():
    """An address that refuses every connection."""
    with refusing() as address:
        yield address


@pytest.fixture(scope="session")
def migrated_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("migrated")
    migrate(Settings(home=folder))
    return folder


@pytest.fixture
def backend():
    """SQLite, unless the test is marked `both_databases`."""
    return "sqlite"


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("both_databases") and "backend" in metafunc.fixturenames:
        metafunc.parametrize("backend", ["sqlite", "postgresql"])


@pytest.fixture
def settings(request, backend, tmp_path, nowhere):
    """An empty installation. Its poll is too slow to hide a missing wake-up."""
    outside = dict.fromkeys(("wegmans_url", "algolia_url", "ntfy_url"), nowhere)
    common = {"home": tmp_path / "home", "poll_seconds": 3600, "embeddings": False, **outside}
    if backend == "sqlite":
        shutil.copytree(request.getfixturevalue("migrated_folder"), common["home"])
        yield Settings(**common)
    else:
        with request.getfixturevalue("postgres").database() as url:
            yield Settings(database_url=url, **common)


@pytest.fixture
def database(settings):
    database = Database(settings)
    yield database
    database.close()


@pytest.fixture
def stranger(database):
    """A second user, who is no admin."""
    with database.as_system(write=True) as tx:
        row = {
            "id": "stranger",
            "name": "stranger",
            "admin": False,
            "tier": "free",
            "created_at": clock.now(),
        }
        tx.insert(users, [row])
    return Caller("stranger", "stranger")


@pytest.fixture
def steward(settings):
    return Installation(settings)


@pytest.fixture
def home(settings, tmp_path, monkeypatch):
    """An empty home folder, with a space and an accent in its name."""
    return move_home(monkeypatch, tmp_path / "Zoë Nowak")


@pytest.fixture
def site(settings):
    """All that `steward serve` offers, on a thread of this process."""
    with web_server(None, settings) as server:
        yield server


@pytest.fixture
def later(monkeypatch):
    """`later(hours=2)` moves this process's clock on."""

    def move(**span):
        before = clock.now
        monkeypatch.setattr(clock, "now", lambda: before() + timedelta(**span))

    return move
