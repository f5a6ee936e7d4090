"""A disk that is full or read-only: a clear error, nothing lost, and the next call works."""

import ctypes
import resource
import shutil
from contextlib import closing, contextmanager

import anyio
import pytest
from anyio import to_thread

from steward.core import clock
from steward.core.storage.database import Database
from steward.serving import local_files
from tests.faults.calling import call_everything, outcome_of
from tests.faults.child import said_by
from tests.faults.scale import amount
from tests.faults.work import assert_sound
from tests.grocery.records import as_lines, small_store
from tests.promises.data_folders import FOLDERS, stopped_clock
from tests.study.samples import HEART
from tests.support.filler import fill, operations, photo, row_counts
from tests.support.installation import Installation
from tests.support.reader import read_everything

pytestmark = pytest.mark.slow

WRITES = [
    ("cellar", "add_wine", {"name": "Meursault"}),
    ("cellar", "keep_wine_photo", {"id": "Barolo", "photo": photo()}),
    ("study", "add_material", {"title": "long", "text": HEART * 50}),
    ("ping", "queue_add", {"text": "Yes"}),
    (
        "grocery",
        "load_store",
        {"storeNumber": "74", "file": {"name": "hits", "content": as_lines(small_store())}},
    ),
]


@contextmanager
def full_disk(settings, room=0):
    """No file may grow past `room` bytes. Unlike a small file system, this needs no privilege."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@contextmanager
def read_only_folder(settings):
    modes = {path: path.stat().st_mode for path in [settings.home, *settings.home.rglob("*")]}
    for path, mode in modes.items():
        path.chmod(mode & 0o500)
    try:
        yield
    finally:
        for path in [settings.home, *settings.home.rglob("*")]:
            path.chmod(modes.get(path, 0o700))


def give_up_privileges():
    """Without its capabilities, root is bound by a file's mode as anyone is. Later threads inherit that."""
    version_3, none = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
    assert ctypes.CDLL(None).capset(version_3, none) == 0


async def ride_out(say, outage, settings, ids, is_running):
    give_up_privileges()
    async with operations(settings) as call:
        if is_running:
            await call("cellar", "list_wines")
        with outage(settings):
            say([await outcome_of(call, *write) for write in WRITES])
            # On a runtime of its own, so that the jobs which it starts end before the outage does.
            async with operations(settings) as other:
                say(await call_everything(other, ids))
        with stopped_clock(ids["moment"]):
            say(await read_everything(settings))
        say([await outcome_of(call, *write) for write in WRITES])


@pytest.mark.parametrize(
    ("outage", "is_running", "advice"),
    [(full_disk, True, "disk"), (read_only_folder, False, "writ"), *amount([], [(full_disk, False, "disk")])],
)
async def test_a_disk_that_takes_no_writes(outage, is_running, advice, online, report):
    ids = await fill(online) | {"moment": clock.now()}
    with stopped_clock(ids["moment"]):
        before = await read_everything(online)
    refusals, codes, after, retries = await to_thread.run_sync(
        said_by, ride_out, outage, online, ids, is_running
    )
    for refusal in refusals:
        assert refusal.startswith("SERVICE_UNAVAILABLE")
        assert advice in refusal
        assert str(online.home) in refusal
    assert after == before
    assert retries == ["answered"] * len(WRITES)
    assert_sound(online.home / "steward.db")
    report(dict(codes))


async def fill_up(say, settings, room):
    async with operations(settings) as call:
        await call("cellar", "list_wines")
        with full_disk(settings, room):
            for number in range(1000):
                wines = [{"name": f"Lot {number}{part}", "notes": "x" * 3000} for part in "abc"]
                if (outcome := await outcome_of(call, "cellar", "add_wines", {"wines": wines})) != "answered":
                    break
        await call("cellar", "add_wine", name="Afterwards")
    say((number, outcome))


async def test_a_disk_that_fills_in_the_middle_of_a_write(settings, random):
    for _ in range(amount(1, 20)):
        home = shutil.copytree(settings.home, settings.home.with_name(str(random.random())))
        copy = settings.model_copy(update={"home": home})
        [(acknowledged, refusal)] = await to_thread.run_sync(
            said_by, fill_up, copy, random.randrange(40_000, 900_000)
        )
        assert refusal.startswith("SERVICE_UNAVAILABLE")
        with closing(Database(copy)) as reopened:
            rows = row_counts(reopened)
        assert (rows["wines"], rows["cellar_changes"]) == (3 * acknowledged + 1, acknowledged + 1)
        assert_sound(home / "steward.db")


async def upgrade_without_room(say, settings):
    async with operations(settings) as call:
        with full_disk(settings, 100_000):
            say(await outcome_of(call, "cellar", "list_wines", {}))
        say((await call("cellar", "list_wines"))["total"])


async def test_an_upgrade_on_a_full_disk(settings, tmp_path):
    home = shutil.copytree(FOLDERS / "0004", tmp_path / "old")
    refusal, wines = await to_thread.run_sync(
        said_by, upgrade_without_room, settings.model_copy(update={"home": home})
    )
    assert (refusal.partition(":")[0], wines) == ("SERVICE_UNAVAILABLE", 3)
    assert_sound(home / "steward-0004.db.bak")


def export_without_room(say, settings, words):
    real = local_files.save

    def on_a_full_disk(*arguments):
        with full_disk(settings, 10):
            real(*arguments)

    local_files.save = on_a_full_disk
    say(Installation(settings).quickly(*words).stderr)


@pytest.mark.parametrize("command", ["cellar export --force", "study export --format gift --output"])
def test_an_export_to_a_full_disk_leaves_the_earlier_one(command, settings, tmp_path):
    anyio.run(fill, settings)
    earlier = tmp_path / "exports" / "earlier"
    earlier.parent.mkdir()
    earlier.write_text("Last year's")
    for path in (earlier, earlier.with_name("new")):
        [refusal] = said_by(export_without_room, settings, [*command.split(), path])
        assert refusal.startswith(f"SERVICE_UNAVAILABLE: Cannot write {path}")
    assert {path: path.read_text() for path in earlier.parent.iterdir()} == {earlier: "Last year's"}
