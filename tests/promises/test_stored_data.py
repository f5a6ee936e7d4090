"""What any release stored opens, whole, in this one."""

import json
import shutil
import sqlite3
from contextlib import closing
from datetime import datetime
from types import SimpleNamespace

import httpx2
import pytest

from steward.core.calls import users
from steward.core.errors import StewardError
from steward.core.settings import load_settings
from steward.core.storage.database import Database
from steward.core.storage.formats import revisions
from tests.promises.data_folders import FOLDERS, stopped_clock, write
from tests.support.filler import operations, row_counts
from tests.support.oauth import post
from tests.support.postgres import migrate
from tests.support.web import web_server

ALL_FOLDERS = sorted(FOLDERS.glob("[0-9]*"))


@pytest.fixture(params=ALL_FOLDERS, ids=lambda folder: folder.name)
def old(request, tmp_path, monkeypatch, nowhere):
    """A copy of a release's folder, at the moment when it was written."""
    home = shutil.copytree(request.param, tmp_path / "old")
    expected = json.loads((home / "expected.json").read_bytes())
    # The phone's port was the writer's own, and may be anyone's now.
    with closing(sqlite3.connect(home / "steward.db")) as file, file:
        file.execute("UPDATE ping_devices SET address = ?", [nowhere])
    monkeypatch.setenv("STEWARD_HOME", str(home))
    settings = load_settings(embeddings=False, wegmans_url=nowhere, algolia_url=nowhere, ntfy_url=nowhere)
    with stopped_clock(datetime.fromisoformat(expected["written_at"])):
        yield SimpleNamespace(settings=settings, **expected)


def without_additions(found, expected):
    if isinstance(found, dict) and isinstance(expected, dict):
        return {name: without_additions(found[name], expected[name]) for name in expected if name in found}
    if isinstance(found, list) and isinstance(expected, list) and len(found) == len(expected):
        return list(map(without_additions, found, expected))
    return found


def rows_by_table(path):
    with closing(sqlite3.connect(path)) as file:
        tables = file.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        return {table: file.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for (table,) in tables}


async def test_everything_reads_as_it_did(old):
    assert {name: json.loads(old.settings.model_dump_json())[name] for name in old.config} == old.config
    with closing(Database(old.settings)) as database:
        assert all(old.rows.values())
        assert without_additions(row_counts(database), old.rows) == old.rows
    async with operations(old.settings) as call:
        for reading in old.readings:
            found = await call(reading["app"], reading["operation"], **reading["arguments"])
            assert without_additions(found, reading["result"]) == reading["result"], reading["operation"]
    with closing(sqlite3.connect(old.settings.data_folder / "steward.db")) as file:
        assert file.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert file.execute("PRAGMA foreign_key_check").fetchall() == []


async def test_work_goes_on_where_it_stopped(old):
    async with operations(old.settings) as call:
        assert (await call("cellar", "add_wine", **old.first_purchase))["id"] == old.ids["wine"]
        await call("cellar", "undo_change", change_id=old.ids["change"])
        wine = await call("cellar", "get_wine", id=old.ids["wine"])
        assert (wine["quantity"], wine["tasting_notes"]) == (3, [])

        assert (await call("study", "review_card", id=old.ids["card"], rating="easy"))["id"] == old.ids[
            "card"
        ]
        assert len((await call("study", "take_test", id=old.ids["result"]))["questions"]) == 2

        assert (await call("ping", "answer", notification_id=old.ids["ping"], response="Attic"))[
            "status"
        ] == "answered"
        with pytest.raises(StewardError, match="limit of 1 automatic"):
            await call("ping", "ping", message="May I deploy?", wait=False)


def test_its_token_still_signs_in(old):
    with web_server(None, old.settings) as site:
        headers = {"Authorization": f"Bearer {old.ids['token']}"}
        reply = httpx2.post(f"{site.url}/api/cellar", json={"tool": "list_wines"}, headers=headers)
    assert len(reply.json()["data"]["wines"]) == 3


def test_passwords_assistants_and_sealed_keys_still_work(old):
    if not (kept := getattr(old, "visitors", None)):
        pytest.skip("This format had no accounts.")
    with web_server(None, old.settings) as site:
        form = {"name": kept["name"], "password": kept["password"]}
        assert post(site, "/sign-in", data=form).status_code == 303
        form = {"client_id": kept["client_id"], "refresh_token": kept["refresh_token"]}
        renewed = post(site, "/oauth/token", data=form | {"grant_type": "refresh_token"}).json()
        assert renewed["scope"] == "cellar ping"
        assert httpx2.get(f"{site.url}/device?code={kept['user_code']}", headers=site.headers).is_success
    with closing(Database(old.settings)) as database, database.as_system() as tx:
        own = users.settings_of(users.by_name(tx, kept["name"]), old.settings)
    assert own.model_api_key.get_secret_value() == kept["model_key"]


def test_an_upgrade_drops_no_row_of_any_table(old):
    file = old.settings.data_folder / "steward.db"
    before = rows_by_table(file)
    assert all(before.values())
    migrate(old.settings)
    assert without_additions(rows_by_table(file), before) == before


@pytest.mark.slow
def test_a_new_folder_has_every_table_filled(tmp_path):
    write(tmp_path / "new")
    rows = rows_by_table(tmp_path / "new" / "steward.db")
    assert [table for table, count in rows.items() if not count] == []


def test_the_first_and_the_present_format_are_among_them_and_none_names_a_folder_of_its_writer():
    assert (ALL_FOLDERS[0].name, ALL_FOLDERS[-1].name) == ("0004", revisions()[-1])
    for path in FOLDERS.rglob("*.*"):
        assert not any(root in path.read_bytes() for root in (b"/tmp/", b"/home/", b"/Users/", b"/var/")), (
            path
        )
