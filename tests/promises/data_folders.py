"""Data folders as releases wrote them. Run this module to add one in the present format."""

import json
import shutil
import sqlite3
import tempfile
from contextlib import closing, contextmanager
from datetime import timedelta
from pathlib import Path
from unittest import mock

import anyio

from steward.core import clock
from steward.core.settings import config
from steward.core.storage.database import Database
from steward.core.storage.formats import revisions
from tests.promises.visitors import visit
from tests.support.filler import FIRST_PURCHASE, fill, row_counts
from tests.support.loopback import refusing
from tests.support.reader import read_everything
from tests.support.settings import Settings

FOLDERS = Path(__file__).parent / "data"
CONFIG = {"currency": "EUR", "grocery_avoid": ["peanut"], "max_wait_seconds": 40}
# Worked out anew at each reading, by rules that a release may improve.
NOT_STORED = {"server", "score", "ranked_by"}


@contextmanager
def stopped_clock(moment):
    with mock.patch.object(clock, "now", return_value=moment):
        yield


def write(folder):
    real_now = clock.now
    # At this hour it is the same day in nearly every time zone.
    # It lies ahead, since the SDK checks an OAuth code's expiry by the real clock.
    shift = (real_now().replace(hour=10, minute=30) - real_now()) % timedelta(days=1)
    with (
        tempfile.TemporaryDirectory() as home,
        refusing() as nowhere,
        mock.patch.object(clock, "now", side_effect=lambda: real_now() + shift),
    ):
        settings = Settings.model_construct(
            home=Path(home), embeddings=False, ntfy_url=nowhere, wegmans_url=nowhere, algolia_url=nowhere
        )
        settings = settings.model_copy(update=config.save(settings, CONFIG))
        visitors = visit(settings)
        ids = anyio.run(fill, settings)
        with stopped_clock(clock.now()), closing(Database(settings)) as database:
            expected = {
                "written_at": clock.now().isoformat(),
                "config": CONFIG,
                "ids": ids,
                "visitors": visitors,
                "first_purchase": FIRST_PURCHASE,
                "rows": row_counts(database),
                "readings": _stored(anyio.run(read_everything, settings)),
            }
        # Freed pages would still hold the names of temporary folders.
        with closing(sqlite3.connect(Path(home, "steward.db"))) as file:
            file.execute("VACUUM")
        shutil.copytree(home, folder, ignore=shutil.ignore_patterns("*lock", "doorbells"))
    (folder / "expected.json").write_text(json.dumps(expected, indent=1, ensure_ascii=False) + "\n", "utf-8")


def _stored(value):
    if isinstance(value, dict):
        return {name: _stored(part) for name, part in value.items() if name not in NOT_STORED}
    return [_stored(part) for part in value] if isinstance(value, list) else value


if __name__ == "__main__":
    target = FOLDERS / revisions()[-1]
    if target.exists():
        raise SystemExit(f"Format {target.name} has its folder. A released one never changes.")
    write(target)
    print(f"Wrote the folder of format {target.name}.")
