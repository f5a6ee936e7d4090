"""Damage that SQLite itself does not notice is still named as damage."""

import re
import sqlite3
from contextlib import closing

import pytest

from steward.core.errors import StewardError
from tests.study.samples import HEART
from tests.support.filler import operations


def spoil(path, script):
    with closing(sqlite3.connect(path)) as file:
        file.executescript(script)


@pytest.mark.parametrize(
    ("damage", "advice"),
    [
        ("DELETE FROM alembic_version", "format number is lost. Restore it"),
        ("UPDATE study_materials SET name = CAST(x'ff' AS TEXT)", "damaged text. Restore it"),
        ("UPDATE preferences SET value = '{'", "damaged text. Restore it"),
        ("UPDATE study_segments SET passages = x''", "index of heart.md is damaged. Delete"),
    ],
)
async def test_damage_that_sqlite_reads_without_complaint(settings, damage, advice):
    async with operations(settings) as call:
        await call("study", "add_material", title="heart", text=HEART)
    spoil(settings.home / "steward.db", damage)
    async with operations(settings) as call:
        with pytest.raises(StewardError, match=f"SERVICE_UNAVAILABLE.*{advice}"):
            await call("study", "search_materials", query="mitral")


async def test_a_crash_on_a_damaged_file_is_put_down_to_the_damage(settings):
    async with operations(settings) as call:
        await call("study", "podsumuj", context=HEART)
        moment = (await call("study", "list_history"))["results"][0]["created_at"][:10].encode()
    file = settings.home / "steward.db"
    # The date is in the row and in an index, and each copy is spoiled in its own way.
    content = file.read_bytes()
    file.write_bytes(re.sub(moment, lambda found: b"%10d" % found.start(), content))
    async with operations(settings) as call:
        with pytest.raises(StewardError, match=r"steward\.db is damaged. Restore it"):
            await call("study", "list_history")
