"""PostgreSQL keeps users apart by itself, whatever role the URL names."""

import os
import subprocess
from contextlib import closing

import psycopg
import pytest
from pydantic import SecretStr
from sqlalchemy import text

from steward.core.errors import StewardError
from steward.core.storage import preferences
from steward.core.storage.database import Database
from steward.core.storage.upgrade import upgrade
from tests.support.filler import fill, row_counts


@pytest.fixture
def backend():
    return "postgresql"


def leaks(database, user):
    """The tables in which SQL with no WHERE shows this user a row that is not theirs, or could."""
    readable = """
        SELECT relname,
            relforcerowsecurity AND EXISTS (SELECT FROM pg_policy WHERE polrelid = oid_) AS guarded
        FROM (SELECT oid AS oid_, * FROM pg_class) c
        WHERE relnamespace = 'steward'::regnamespace AND relkind IN ('r', 'v', 'm', 'p')
        AND (has_table_privilege(oid_, 'SELECT')
             OR EXISTS (SELECT FROM pg_attribute WHERE attrelid = oid_ AND attname = 'owner_id'))
    """
    with database.as_user(user) as tx:
        return [
            table
            for table, guarded in tx.all(text(readable))
            if not guarded or set(tx.scalars(text(f'SELECT owner_id FROM "{table}"'))) != {user}
        ]


def login(postgres, url, name, powers):
    """The same database's URL, for a new role that may create a schema in it."""
    name = f"{name}_{psycopg.conninfo.conninfo_to_dict(url)['dbname']}"
    postgres.execute(f"CREATE ROLE {name} LOGIN {powers}")
    postgres.execute(f"GRANT CREATE ON DATABASE {psycopg.conninfo.conninfo_to_dict(url)['dbname']} TO {name}")
    return url.replace("postgres@", f"{name}@")


def opened(settings, url):
    return closing(Database(settings.model_copy(update={"database_url": SecretStr(url)})))


def two_users_see_only_their_own(database):
    with database.as_system(write=True) as tx:
        tx.execute(text("INSERT INTO users VALUES ('ola', 'ola', false, 'free', now())"))
    for user in ("owner", "ola"):
        with database.as_user(user, write=True) as tx:
            preferences.put(tx, "mine", user)
    with database.as_user("ola") as tx:
        assert tx.scalars(text("SELECT owner_id FROM preferences")) == ["ola"]
    with database.as_system() as tx:
        assert tx.scalar(text("SELECT count(*) FROM preferences")) == 2


@pytest.mark.slow
async def test_unscoped_sql_sees_only_the_callers_rows_in_every_table(settings, database, stranger):
    await fill(settings)
    await fill(settings, stranger)
    assert leaks(database, stranger.id) == []

    theirs = row_counts(database)
    with database.as_user(stranger.id, write=True) as tx:
        tx.execute(text(f"WITH {', '.join(f'{name}_ AS (DELETE FROM {name})' for name in theirs)} SELECT"))
    assert row_counts(database) == theirs

    with psycopg.connect(settings.database_url.get_secret_value()) as superuser:
        superuser.execute("CREATE TABLE steward.newcomer (owner_id text)")
    assert "newcomer" in leaks(database, "owner")


@pytest.mark.parametrize(
    "statement",
    [
        "INSERT INTO preferences VALUES ('owner', 'planted', '1')",
        "SELECT password_hash FROM users",
        "SELECT salt FROM signing_salts",
        "TRUNCATE preferences",
        "ALTER TABLE preferences DISABLE ROW LEVEL SECURITY",
    ],
)
def test_a_users_role_reaches_no_further(database, stranger, statement):
    with pytest.raises(StewardError) as refused, database.as_user(stranger.id, write=True) as tx:
        tx.execute(text(statement))
    assert isinstance(refused.value.__cause__.orig, psycopg.errors.InsufficientPrivilege)


@pytest.mark.parametrize(
    "powers", ["CREATEROLE BYPASSRLS", "CREATEROLE NOINHERIT", ""], ids=["supabase", "managed", "plain"]
)
def test_released_data_is_guarded_under_each_kind_of_login(postgres, settings, powers):
    with postgres.database("template0") as url:
        url = login(postgres, url, "app", powers)
        with opened(settings, url) as released:
            upgrade(released.backend, "0004")
            with released.backend.transaction("owner", write=True) as connection:
                connection.execute(text("INSERT INTO limit_overrides VALUES ('owner', 'kept', 7)"))
                connection.commit()
        with opened(settings, url) as database:
            two_users_see_only_their_own(database)
            with database.as_user("owner") as tx:
                assert tx.scalar(text("SELECT per_hour FROM limit_overrides")) == 7


def test_a_login_that_bypasses_and_can_make_no_role_is_told_what_to_run(postgres, settings):
    with (
        postgres.database("template0") as url,
        opened(settings, login(postgres, url, "app", "BYPASSRLS")) as database,
    ):
        with pytest.raises(StewardError, match="run: CREATE ROLE") as refused:
            database.as_system().__enter__()
        postgres.execute(refused.value.message.partition("run: ")[2])
        two_users_see_only_their_own(database)


def test_a_dump_is_whole_and_is_guarded_again_under_another_login(postgres, settings):
    with postgres.database("template0") as source, postgres.database("template0") as target:
        source, target = (login(postgres, url, "app", "CREATEROLE") for url in (source, target))
        with opened(settings, source) as database:
            two_users_see_only_their_own(database)
        dump = subprocess.check_output(
            [postgres.program("pg_dump"), "-Fc", "--schema=steward", "--enable-row-security", source],
            env=os.environ | {"PGOPTIONS": "-c steward.system=true"},
        )
        restore = [postgres.program("pg_restore"), "--no-owner", "--no-acl", "--dbname", target]
        subprocess.run(restore, input=dump, check=True)
        with opened(settings, target) as database, database.as_user("ola") as tx:
            assert tx.scalars(text("SELECT value FROM preferences")) == ["ola"]
