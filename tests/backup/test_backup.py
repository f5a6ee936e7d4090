import json
import shutil
import signal
import subprocess
import sys
import tempfile
import tracemalloc
import zipfile
from contextlib import closing
from pathlib import Path
from random import Random

import anyio
import pytest
from sqlalchemy import inspect, select

from steward.backup import rows, saving
from steward.core import clock
from steward.core.calls import jobs
from steward.core.calls.caller import OWNER
from steward.core.storage.database import Database
from steward.core.storage.formats import revisions
from steward.core.storage.tables import jobs as job_rows
from steward.core.storage.tables import own_settings, tokens, users
from steward.serving.terminal import Bar
from steward.study.tables import unread
from tests.promises.data_folders import stopped_clock
from tests.support.filler import FIRST_PURCHASE, fill, operations, row_counts
from tests.support.installation import Installation
from tests.support.reader import read_everything
from tests.support.settings import Settings
from tests.support.web import token_for

RELEASED = Path(__file__).parent / "data"


def stored(settings, user="owner"):
    """Every carried row as the apps read it, and not through the backup's own code."""
    with closing(Database(settings)) as database, database.as_user(user) as tx:
        return {
            table.name: sorted(repr(row[1:]).replace(user, "owner") for row in tx.all(select(table)))
            for table in rows.carried()
        }


def succeed(steward, *arguments):
    done = steward.quickly(*arguments, "--json")
    assert done.exit_code == 0, done.stderr
    return json.loads(done.stdout)


@pytest.fixture(scope="module")
def laptop(tmp_path_factory, migrated_folder, nowhere):
    """An installation with rows in every table, and its backup."""
    home = shutil.copytree(migrated_folder, tmp_path_factory.mktemp("laptop") / "home")
    settings = Settings(
        home=home, embeddings=False, ntfy_url=nowhere, wegmans_url=nowhere, algolia_url=nowhere
    )
    anyio.run(fill, settings)
    with closing(Database(settings)) as database, database.as_user("owner", write=True) as tx:
        scan = {"id": "scan", "name": "scan.pdf", "category": "x", "problem": "Blank.", "recognised": {}}
        tx.put(unread, content=Random(0).randbytes(50_000), **scan)
        tx.put(own_settings, model="openai:mine", sealed_key="sealed elsewhere", currency="CHF")
        tx.execute(job_rows.update().values(lease=None, attempts=0))
    laptop = Installation(settings)
    laptop.backup = home.parent / "laptop.zip"
    succeed(laptop, "backup", laptop.backup)
    return laptop


def repacked(source, target, changes):
    """The same archive, but `changes` maps a member's name to a function of its bytes, or to None."""
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        for name in old.namelist():
            if change := changes.get("files/" if name.startswith("files/") else name, bytes):
                new.writestr(name, change(old.read(name)))
    return target


def in_manifest(**changes):
    return {"manifest.json": lambda old: json.dumps(json.loads(old) | changes)}


def in_rows(table, **changes):
    def change(old):
        return "".join(json.dumps(json.loads(line) | changes) + "\n" for line in old.splitlines())

    return {f"tables/{table}.jsonl": change}


def test_every_table_with_an_owner_is_carried_but_the_tokens(database):
    with database.as_system() as tx:
        schema = inspect(tx.connection)
        names = schema.get_table_names()
        owned = {name for name in names if "owner_id" in [each["name"] for each in schema.get_columns(name)]}
    assert owned - {table.name for table in rows.carried()} == {"tokens"}


@pytest.mark.parametrize("backend", ["postgresql"])
def test_every_table_goes_to_postgresql_and_back(laptop, steward, database, stranger, tmp_path):
    original = stored(laptop.settings)
    assert [name for name, found in original.items() if not found] == []
    for name in ("stranger", "owner"):
        succeed(steward, "restore", laptop.backup, "--user", name)
        assert stored(steward.settings, name) == original
    assert row_counts(database, "stranger")["tokens"] == 0

    succeed(steward, "backup", tmp_path / "hosted.zip", "--user", "stranger")
    again = steward.but(database_url=None, home=tmp_path / "new laptop")
    succeed(again, "restore", tmp_path / "hosted.zip")
    assert stored(again.settings) == original


@pytest.mark.both_databases
async def test_the_apps_read_the_same_for_a_user_with_another_id(laptop, steward, stranger):
    await anyio.to_thread.run_sync(succeed, steward, "restore", laptop.backup, "--user", "stranger")
    shutil.copytree(laptop.settings.cache_folder, steward.settings.cache_folder)

    async def readings(settings, caller):
        read = [each for each in await read_everything(settings, caller) if each["app"] != "account"]
        return json.loads(json.dumps(read).replace(f'"{caller.id}"', '"someone"'))

    with stopped_clock(clock.now()):
        assert await readings(steward.settings, stranger) == await readings(laptop.settings, OWNER)
    async with operations(steward.settings, stranger) as call:
        assert (await call("cellar", "add_wine", **FIRST_PURCHASE))["user_id"] == "stranger"


def test_nothing_is_overwritten_unasked_and_what_is_replaced_is_kept(laptop, steward):
    succeed(steward, "cellar", "add", "Rioja")
    before = stored(steward.settings)
    assert "1 wine, " in steward.quickly("restore", laptop.backup).stderr
    assert "--replace" in steward.quickly("backup", laptop.backup).stderr
    assert "itself" in steward.quickly("backup", steward.settings.home / "steward.db", "--replace").stderr
    assert "add-user" in steward.quickly("restore", laptop.backup, "--user", "ola").stderr
    assert succeed(steward, "restore", laptop.backup, "--check")["rows"]["wines"] == 3
    assert stored(steward.settings) == before

    copy = succeed(steward, "restore", laptop.backup, "--replace")["replaced_data"]
    assert stored(steward.settings) == stored(laptop.settings)
    succeed(steward, "restore", copy, "--replace")
    assert stored(steward.settings) == before


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX modes")
def test_a_backup_is_private_even_in_the_place_of_a_public_file(steward, tmp_path):
    (file := tmp_path / "public.zip").touch()
    file.chmod(0o644)
    succeed(steward, "backup", file, "--replace")
    assert file.stat().st_mode & 0o777 == 0o600
    assert steward.quickly("backup", "-").exit_code == 2


def test_data_on_a_hosted_server_never_passes_for_saved(laptop, steward, tmp_path, nowhere):
    signed_in, file = steward.but(url=nowhere), tmp_path / "mine.zip"
    refused = signed_in.quickly("backup", file)
    assert (refused.exit_code, nowhere in refused.stderr, file.exists()) == (1, True, False)
    assert "auth logout --local" in signed_in.quickly("restore", laptop.backup).stderr
    saved = signed_in.quickly("backup", file)
    assert (saved.exit_code, "only what this computer has" in saved.stderr) == (0, True)


@pytest.mark.both_databases
def test_the_targets_sign_ins_stay_and_the_sources_do_not_come(laptop, steward, database):
    token_for(steward.settings)

    def account():
        with database.as_user("owner") as mine, database.as_system() as tx:
            return mine.all(select(tokens)), tx.all(select(users))

    before = account()
    succeed(steward, "restore", laptop.backup)
    assert account() == before


@pytest.mark.parametrize("folder", ["steward/", "Copy of steward\\"])
def test_a_backup_that_was_unpacked_and_packed_again_restores(laptop, steward, tmp_path, folder):
    with zipfile.ZipFile(laptop.backup) as old, zipfile.ZipFile(tmp_path / "again.zip", "w") as new:
        new.writestr("__MACOSX/steward/._manifest.json", "Finder's own")
        for name in old.namelist():
            edited = old.read(name) + b"\r\n" * name.endswith(".jsonl")
            new.writestr(folder + name.replace("/", folder[-1]), edited)
    succeed(steward, "restore", tmp_path / "again.zip")
    assert stored(steward.settings) == stored(laptop.settings)


@pytest.mark.both_databases
def test_a_cut_off_backup_is_refused_with_nothing_changed(laptop, steward, tmp_path):
    succeed(steward, "cellar", "add", "Rioja")
    before, whole = stored(steward.settings), laptop.backup.read_bytes()
    for length in (0, 100, len(whole) // 2, len(whole) - 30, len(whole) - 1):
        (tmp_path / "cut.zip").write_bytes(whole[:length])
        refused = steward.quickly("restore", tmp_path / "cut.zip", "--replace")
        assert (refused.exit_code, "cut off" in refused.stderr) == (1, True)
    assert stored(steward.settings) == before


def test_a_flipped_byte_is_noticed(laptop, steward, tmp_path):
    with zipfile.ZipFile(laptop.backup) as archive:
        largest = sorted(archive.infolist(), key=lambda member: member.compress_size)[-3:]
    for member in largest:
        damaged = bytearray(laptop.backup.read_bytes())
        damaged[member.header_offset + 300] ^= 1
        (tmp_path / "damaged.zip").write_bytes(damaged)
        assert "no whole Steward backup" in steward.quickly("restore", tmp_path / "damaged.zip").stderr


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"manifest.json": None}, "no manifest.json"),
        ({"manifest.json": lambda old: "[]"}, "another program's"),
        ({"manifest.json": lambda old: old[:-1]}, "its manifest is no JSON"),
        ({"tables/wines.jsonl": lambda old: old[1:]}, "row 1 of wines is no JSON"),
        (in_manifest(format=None), "wrong format"),
        (in_manifest(format=2), "Upgrade Steward"),
        (in_manifest(revision="9999"), "Upgrade Steward"),
        (in_manifest(rows={"tokens": 1}), "list of tables"),
        ({"tables/pings.jsonl": lambda old: old.partition(b"\n")[2]}, "pings has"),
        ({"files/": lambda old: old + b"!"}, "checksum"),
        (in_rows("wines", owner_id="stranger"), "wrong columns"),
        (in_rows("wines", vintage="soon"), "row 1 of wines: vintage"),
        (in_rows("wine_photos", content={"file": "../steward.db"}), "it has no ../steward.db"),
        (in_rows("tasting_notes", wine_id="nobodys"), "FOREIGN KEY"),
        (in_rows("stock_movements", movement_type="out"), "Nothing was changed"),
    ],
)
def test_an_altered_backup_is_refused(laptop, steward, tmp_path, changes, cause):
    refused = steward.quickly("restore", repacked(laptop.backup, tmp_path / "altered.zip", changes))
    assert (refused.exit_code, cause in refused.stderr) == (1, True), refused.stderr
    assert not any(stored(steward.settings).values())


@pytest.mark.parametrize("backend", ["postgresql"])
def test_a_row_that_only_postgresql_refuses_changes_nothing(laptop, steward, tmp_path):
    succeed(steward, "cellar", "add", "Rioja")
    before = stored(steward.settings)
    altered = repacked(laptop.backup, tmp_path / "altered.zip", in_rows("cellars", capacity=2**40))
    assert "refuses a row of cellars" in steward.quickly("restore", altered, "--replace").stderr
    assert stored(steward.settings) == before


def test_indexes_are_rebuilt_and_held_jobs_are_freed(laptop, steward, database, tmp_path):
    changes = (
        in_rows("wines", search_words="", quantity=99)
        | in_rows("study_segments", postings={"base64": ""})
        | in_rows("jobs", lease="theirs", state="open", due_at="2999-01-01T00:00:00+00:00")
    )
    succeed(steward, "restore", repacked(laptop.backup, tmp_path / "stale.zip", changes))
    with database.as_user("owner") as tx:
        assert not any(jobs.is_running(tx, job.kind, job.key) for job in tx.all(select(job_rows)))
    assert [wine["quantity"] for wine in succeed(steward, "cellar", "list", "rotie")["wines"]] == [3]
    assert "filters old red cells" in steward.quickly("study", "search", "spleen").stdout


@pytest.mark.both_databases
def test_a_backup_holds_one_moment_while_a_server_writes(steward, database, tmp_path):
    succeed(steward, "cellar", "add", "Rioja", "--quantity", "2")
    before, added = stored(steward.settings), []

    def add_a_wine(*progress):
        added.append(succeed(steward, "cellar", "add", f"Cuvée {len(added)}", "--quantity", "3"))

    with database.as_user("owner") as tx:
        saving.save(tx, OWNER, steward.settings, tmp_path / "busy.zip", add_a_wine)
    assert len(added) > 2
    succeed(steward, "restore", tmp_path / "busy.zip", "--replace")
    assert stored(steward.settings) == before


@pytest.mark.slow
@pytest.mark.both_databases
def test_memory_does_not_grow_with_the_number_of_uploads(steward, database, stranger, tmp_path):
    size, count = 5_000_000, 16
    with database.as_user("owner", write=True) as tx:
        for name in map(str, range(count)):
            tx.put(unread, id=name, name=name, category="", recognised={}, content=name.encode().ljust(size))
    steward.quickly("restore", RELEASED / "0005.zip", "--check")
    tracemalloc.start()
    try:
        succeed(steward, "backup", tmp_path / "large.zip")
        succeed(steward, "restore", tmp_path / "large.zip", "--user", "stranger")
        assert tracemalloc.get_traced_memory()[1] < size * count / 2
    finally:
        tracemalloc.stop()


@pytest.mark.both_databases
@pytest.mark.parametrize("file", sorted(RELEASED.glob("*.zip")), ids=lambda file: file.stem)
def test_a_backup_of_an_earlier_release_restores(steward, database, file):
    counts = succeed(steward, "restore", file)["rows"]
    # Its materials are queued to be read again.
    counts["jobs"] += 1
    assert counts.items() <= row_counts(database).items()
    assert succeed(steward, "cellar", "list", "rotie")["wines"][0]["price"] == FIRST_PURCHASE["price"]
    assert "filters old red cells" in steward.quickly("study", "search", "spleen").stdout


def test_rows_of_an_older_schema_are_migrated(steward, tmp_path):
    with zipfile.ZipFile(RELEASED / "0005.zip") as archive:
        counts = json.loads(archive.read("manifest.json"))["rows"]
    del counts["own_settings"]
    older = repacked(RELEASED / "0005.zip", tmp_path / "older.zip", in_manifest(revision="0004", rows=counts))
    assert succeed(steward, "restore", older)["revision"] < revisions()[-1]
    assert succeed(steward, "cellar", "list")["total"] == 3


def test_a_full_temporary_folder_is_not_blamed_on_the_backup(laptop):
    resource = pytest.importorskip("resource")

    def cap_file_sizes():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    command = [laptop.command, "restore", laptop.backup, "--check"]
    done = subprocess.run(
        command, env=laptop.environment, preexec_fn=cap_file_sizes, capture_output=True, text=True
    )
    assert done.stderr.startswith("SERVICE_UNAVAILABLE: Cannot check the backup, since the temporary folder")


@pytest.mark.parametrize("command", ["backup", "restore"])
def test_sigterm_leaves_no_copy_behind(laptop, tmp_path, monkeypatch, command):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    monkeypatch.setattr(Bar, "show", lambda *progress: signal.raise_signal(signal.SIGTERM))
    arguments = [scratch / "new.zip"] if command == "backup" else [laptop.backup, "--check"]
    assert laptop.quickly(command, *arguments).exit_code == 143
    assert list(scratch.iterdir()) == []
