"""What is deleted leaves the disk."""

import shutil
import sqlite3
from contextlib import closing
from random import Random

import pytest

from tests.promises.data_folders import FOLDERS
from tests.support.filler import operations
from tests.support.installation import Installation


@pytest.fixture
def upgraded(settings, tmp_path):
    return settings.model_copy(update={"home": shutil.copytree(FOLDERS / "0006", tmp_path / "old")})


async def test_a_deleted_upload_gives_its_space_back_while_the_server_runs(upgraded):
    file = upgraded.data_folder / "steward.db"
    text = " ".join(Random(0).choices(["liver", "bile", "spleen", "Ossobuco."], k=300_000))
    async with operations(upgraded) as call:
        await call("study", "list_materials")
        before = file.stat().st_size
        await call("study", "add_material", title="large", text=text)
        assert file.stat().st_size > before + len(text)
        await call("study", "delete_material", filename="large.md")
        assert file.stat().st_size < before + 200_000
    assert b"Ossobuco" not in file.read_bytes()


def test_a_deleted_user_leaves_the_copy_from_before_an_upgrade(upgraded):
    def others():
        with closing(sqlite3.connect(upgraded.data_folder / "steward-0006.db.bak")) as copy:
            return copy.execute("SELECT id, name FROM users WHERE id != 'owner'").fetchall()

    steward = Installation(upgraded)
    steward.quickly("admin", "list-users")
    [(user_id, name)] = others()
    assert steward.quickly("admin", "delete-user", name, "--yes").exit_code == 0
    assert user_id.encode() not in (upgraded.data_folder / "steward-0006.db.bak").read_bytes()
