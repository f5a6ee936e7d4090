"""Work to be killed in. Each kind has numbered steps, and can tell how many of them are stored, whole."""

import shutil
import sqlite3
import tempfile
from contextlib import closing
from unittest import mock

import psycopg

from steward.backup import restoring, saving
from steward.backup.staging import staged
from steward.core.calls.caller import OWNER
from tests.grocery.records import as_lines, hit
from tests.promises.data_folders import FOLDERS
from tests.study.samples import HEART
from tests.support.filler import photo, row_counts
from tests.support.postgres import migrate


class Rows:
    """Every step adds as many rows to each table as the second did. Any other count is half a step."""

    def __init__(self, settings):
        self.settings = settings

    async def prepare(self, call):
        self._counts = []
        for number in range(2):
            await self.step(call, number)
            self._counts.append(self._count(call))
        return 2

    async def stored(self, call, begun):
        (first, second), now = self._counts, self._count(call)
        growth = {table: second[table] - first[table] for table in now}
        steps = 1 + max((now[table] - first[table]) // rows for table, rows in growth.items() if rows)
        assert now == {table: first[table] + (steps - 1) * growth[table] for table in now}
        await self.read(call, steps - 1)
        if not self.settings.database_url:
            assert_sound(self.settings.data_folder / "steward.db")
        return steps

    def _count(self, call):
        # PostgreSQL may still be committing for the dead process, and holds the user's lock until it has.
        with call.runtime.database.as_user("owner", write=True):
            pass
        return row_counts(call.runtime.database) | {"jobs": 0}


class Purchases(Rows):
    async def step(self, call, number):
        wines = [
            {"name": f"Lot {number}{part}", "winery": f"Estate {number}", "quantity": 2} for part in "abc"
        ]
        await call("cellar", "add_wines", wines=wines, request_id=f"step {number}")

    async def read(self, call, number):
        assert (await call("cellar", "cellar_stats"))["bottles"] == 6 * (number + 1)


class Questions(Rows):
    async def step(self, call, number):
        await call("ping", "ping", message=f"Step {number}?", wait=False, request_id=f"step {number}")

    async def read(self, call, number):
        assert (await call("ping", "history", limit=1))["pings"][0]["message"] == f"Step {number}?"
        assert (await call("ping", "status"))["counters"]["pings"] == number + 1


class Imports(Rows):
    async def step(self, call, number):
        rows = (f"Estate {number},Lot {number}x{row},2019,3,12.50,Bin {row}" for row in range(40))
        content = "\n".join(["Winery,Name,Vintage,Quantity,Price,Bin", *rows]).encode()
        file = {"name": "wines.csv", "content": content}
        await call("cellar", "import_wines", file=file, mode="add", request_id=f"step {number}")

    async def read(self, call, number):
        assert (await call("cellar", "cellar_stats"))["bottles"] == 120 * (number + 1)


class Materials(Rows):
    def _text(self, number):
        return f"Lecture{number:06}\n\n{HEART * 100}"

    async def step(self, call, number):
        await call("study", "add_material", title=f"lecture {number}", text=self._text(number))

    async def read(self, call, number):
        assert (await call("study", "download_material", filename=f"lecture {number}.md"))["content"]
        found = await call("study", "search_materials", query=f"Lecture{number:06}", limit=1)
        assert found["passages"][0]["file"] == f"lecture {number}.md"


class Banks(Rows):
    async def step(self, call, number):
        blocks = (
            f"Step {number}, {row}? {{=yes ~no}}\n\nCard {number}, {row}? {{=yes}}" for row in range(40)
        )
        await call(
            "study", "import_questions", file={"name": "bank.gift", "content": "\n\n".join(blocks).encode()}
        )

    async def read(self, call, number):
        [bank] = (await call("study", "list_banks"))["banks"]
        assert bank["questions"] == bank["cards"] == 40 * (number + 1)


class Photos(Rows):
    async def step(self, call, number):
        arguments = {
            "name": f"Lot {number}x",
            "sources": {},
            "photo": photo(),
            "request_id": f"step {number}",
        }
        await call("cellar", "add_checked_wine", **arguments)

    async def read(self, call, number):
        assert (await call("cellar", "get_wine_photo", id=f"Lot {number}x"))["media_type"] == "image/jpeg"


class Restores:
    """An even step restores a cellar of 10 wines, and an odd one a cellar of 20."""

    def __init__(self, settings):
        self.settings = settings

    async def prepare(self, call):
        self._counts = []
        for number in range(2):
            await call("cellar", "add_wines", wines=[{"name": f"Lot {number}x{each}"} for each in range(10)])
            with call.runtime.database.as_user(OWNER.id) as tx:
                saving.save(tx, OWNER, self.settings, self._file(number), no_progress)
            self._counts.append(row_counts(call.runtime.database))
        return 2

    async def step(self, call, number):
        # A kill leaves the scratch database behind.
        with (
            mock.patch.object(tempfile, "tempdir", str(self.settings.home.parent)),
            staged(self._file(number), self.settings, no_progress) as backup,
        ):
            database = call.runtime.database
            restoring.restore(backup, database, OWNER, self.settings, replace=True, progress=no_progress)

    async def stored(self, call, begun):
        with call.runtime.database.as_user(OWNER.id, write=True):
            pass
        restored = self._counts.index(row_counts(call.runtime.database))
        assert (await call("cellar", "cellar_stats"))["bottles"] == 10 * (restored + 1)
        return begun if restored != begun % 2 else begun - 1

    def _file(self, number):
        return self.settings.home.with_name(f"{number % 2}.zip")


def no_progress(*progress):
    pass


class CatalogueSwaps:
    """In step N, every product costs N + 1."""

    def __init__(self, settings):
        self.settings = settings

    async def prepare(self, call):
        await self.step(call, 0)
        return 1

    async def step(self, call, number):
        content = as_lines([hit(product, price=number + 1) for product in range(1, 101)])
        await call("grocery", "load_store", storeNumber="74", file={"name": "hits", "content": content})

    async def stored(self, call, begun):
        sql = "SELECT count(*), min(price_in_store), max(price_in_store) FROM products"
        [[count, least, most]] = (await call("grocery", "query", sql=sql, storeNumber="74"))["rows"]
        assert (count, least) == (100, most)
        for snapshot in self.settings.cache_folder.glob("grocery/74/*.db"):
            assert_sound(snapshot)
        return int(most)


class SqliteUpgrades:
    """Each step upgrades a folder of its own: an empty one, or a copy of the first release's."""

    def __init__(self, settings):
        self.settings = settings

    async def prepare(self, call):
        self._old = contents(FOLDERS / "0004" / "steward.db")
        self._new = []
        for number in range(2):
            await self.step(call, number)
            self._new.append(contents(self._home(number) / "steward.db"))
        return 2

    async def step(self, call, number):
        home = self._home(number)
        if number % 2 and not home.exists():
            draft = home.with_suffix(".copying")
            shutil.copytree(FOLDERS / "0004", draft, dirs_exist_ok=True).rename(home)
        migrate(self.settings.model_copy(update={"home": home}))

    async def stored(self, call, begun):
        for number in (begun - 2, begun - 1):
            file = self._home(number) / "steward.db"
            if not file.exists():
                return number
            assert_sound(file)
            if (found := contents(file)) != self._new[number % 2]:
                assert found == (self._old if number % 2 else {})
                return number
        return begun

    def _home(self, number):
        return self.settings.home.with_name(f"upgrade-{number}")


class PostgresUpgrades:
    """Each step drops the schema, and makes it again."""

    def __init__(self, settings):
        self.settings = settings

    async def prepare(self, call):
        await self.step(call, 0)
        self._whole = self._columns()
        return 1

    async def step(self, call, number):
        with psycopg.connect(self.settings.database_url.get_secret_value()) as connection:
            connection.execute("DROP SCHEMA IF EXISTS steward CASCADE")
        migrate(self.settings)

    async def stored(self, call, begun):
        found = self._columns()
        assert found in ([], self._whole)
        return begun if found else begun - 1

    def _columns(self):
        sql = "SELECT table_name, column_name FROM information_schema.columns WHERE table_schema = 'steward'"
        with psycopg.connect(self.settings.database_url.get_secret_value()) as connection:
            return sorted(connection.execute(sql))


def assert_sound(path):
    with closing(sqlite3.connect(path)) as file:
        assert file.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert file.execute("PRAGMA foreign_key_check").fetchall() == []


def contents(path):
    """Each table's columns and number of rows. A committed file is opened without leaving a journal."""
    with closing(
        sqlite3.connect(f"{path.as_uri()}?immutable={int(FOLDERS in path.parents)}", uri=True)
    ) as file:
        tables = [name for (name,) in file.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        return {
            table: (
                file.execute(f"PRAGMA table_info({table})").fetchall(),
                *file.execute(f"SELECT count(*) FROM {table}"),
            )
            for table in tables
        }
