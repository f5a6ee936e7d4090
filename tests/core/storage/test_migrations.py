import sqlite3
import subprocess
import sys
from contextlib import closing
from importlib import import_module

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from steward import apps
from steward.core.errors import StewardError
from steward.core.manifest import app_names
from steward.core.storage import preferences
from steward.core.storage.database import Database
from steward.core.storage.formats import revisions
from steward.core.storage.ownership import metadata
from steward.core.storage.upgrade import upgrade
from tests.support.postgres import migrate
from tests.support.settings import Settings


@pytest.mark.both_databases
def test_the_migrations_make_the_tables_that_the_code_uses(database):
    import_module("steward.accounts.tables")
    for name in app_names():
        apps.build(name)
    with database.as_system() as tx:
        assert compare_metadata(MigrationContext.configure(tx.connection), metadata) == []


def test_an_older_file_is_copied_and_then_upgraded_with_its_rows(tmp_path):
    with closing(Database(Settings(home=tmp_path))) as old:
        upgrade(old.backend, "0001")
    with closing(sqlite3.connect(tmp_path / "steward.db")) as raw, raw:
        raw.execute("""INSERT INTO preferences VALUES ('owner', 'kept', '"yes"')""")

    with closing(Database(Settings(home=tmp_path))) as database, database.as_user("owner") as tx:
        assert preferences.get(tx, "kept") == "yes"
        assert tx.scalar(text("SELECT version_num FROM alembic_version")) == revisions()[-1]
        assert tx.scalar(text("PRAGMA foreign_keys")) == 1
    with closing(sqlite3.connect(tmp_path / "steward-0001.db.bak")) as copy:
        assert copy.execute("SELECT version_num, name FROM alembic_version, preferences").fetchall() == [
            ("0001", "kept")
        ]


@pytest.mark.both_databases
def test_data_from_a_newer_release_is_refused_untouched(settings, database):
    with database.as_system(write=True) as tx:
        tx.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with closing(Database(settings)) as again, pytest.raises(StewardError, match=r"newer Steward.*Upgrade"):
        again.as_system().__enter__()
    with database.backend.engine.connect() as connection:
        table = "steward.alembic_version" if settings.database_url else "alembic_version"
        assert connection.scalar(text(f"SELECT version_num FROM {table}")) == "9999"


def test_alembic_is_not_imported_for_a_current_schema(settings):
    script = (
        "import sys; from steward.core.storage.database import Database\n"
        "from steward.core.settings import Settings\n"
        "with Database(Settings(home=sys.argv[1])).as_system(): print('alembic' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script, settings.home], text=True) == "False\n"


def test_the_data_folder_is_private(tmp_path):
    home = tmp_path / "open"
    home.mkdir(mode=0o755)
    migrate(Settings(home=home))
    assert home.stat().st_mode & 0o777 == 0o700
    assert (home / "steward.db").stat().st_mode & 0o777 == 0o600


def test_a_damaged_file_is_named_and_kept(tmp_path):
    (tmp_path / "steward.db").write_bytes(b"not a database" * 100)
    with (
        closing(Database(Settings(home=tmp_path))) as database,
        pytest.raises(StewardError, match=r"SERVICE_UNAVAILABLE.*steward\.db.*Restore it"),
    ):
        database.as_system().__enter__()
    assert (tmp_path / "steward.db").read_bytes() == b"not a database" * 100


def test_postgresql_tables_stay_out_of_the_public_schema(postgres):
    with postgres.database("template0") as url:
        settings = Settings(database_url=url.replace("postgresql://", "postgres://"))
        with closing(Database(settings)) as database, database.as_system() as tx:
            schemas = tx.scalars(
                text("SELECT schemaname FROM pg_tables WHERE tablename IN ('users', 'alembic_version')")
            )
    assert schemas == ["steward", "steward"]
