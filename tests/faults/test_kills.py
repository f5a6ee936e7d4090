"""`kill -9` in the middle of work: what was acknowledged is there, and nothing is half done."""

import itertools
import json
import re
import signal
import sys
import time
from collections import Counter

import pytest
import sqlalchemy as sa
from anyio import to_thread

from steward.backup import saving
from steward.core.calls.caller import OWNER
from steward.core.storage.database import Database
from tests.faults import work
from tests.faults.child import heard, started
from tests.faults.scale import amount
from tests.support.filler import operations

pytestmark = pytest.mark.slow

KILLS = amount(1, 20)
STORAGE = [
    work.Purchases,
    work.Questions,
    work.Imports,
    work.Materials,
    work.Banks,
    work.Photos,
    work.Restores,
]
CASES = [
    *itertools.product(STORAGE, amount(["sqlite"], ["sqlite", "postgresql"])),
    *amount([(work.Imports, "postgresql")], []),
    (work.SqliteUpgrades, "sqlite"),
    (work.PostgresUpgrades, "postgresql"),
]
_CHANGES_DATA = re.compile(r"\s*(INSERT|UPDATE|DELETE|CREATE TABLE|ALTER)\b")


async def victim(say, kind, first, fatal_commit=None):
    """Takes step after step. It says when each has changed something, and when it is acknowledged."""
    told, commits = False, itertools.count(1)

    def tell():
        nonlocal told
        if not told:
            told = True
            say(("writing", number, time.monotonic()))

    def on_statement(connection, cursor, statement, *_):
        if _CHANGES_DATA.match(statement) and "jobs" not in statement:
            connection.info["changed"] = True
            tell()

    def before_commit(connection):
        if connection.info.pop("changed", False) and next(commits) == fatal_commit:
            signal.raise_signal(signal.SIGKILL)

    def on_event(event, arguments):
        if event == "sqlite3.connect" and str(arguments[0]).endswith("draft.tmp"):
            tell()

    sa.event.listen(sa.Engine, "after_cursor_execute", on_statement)
    sa.event.listen(sa.Engine, "commit", before_commit)
    sys.addaudithook(on_event)
    async with operations(kind.settings) as call:
        for number in itertools.count(first):
            await kind.step(call, number)
            say(("acknowledged", number, time.monotonic()))
            told = False
            if fatal_commit:
                signal.raise_signal(signal.SIGKILL)


def kill_at(share, kind, first):
    """Times one step, and kills that far into the next. Returns the victim's last word."""
    with started(victim, kind, first) as (process, connection):
        words, times = heard(connection), []
        while len(times) < 3:
            last = next(words)
            if times or last[0] == "writing":
                times.append(last[2])
        time.sleep(share * (times[1] - times[0]))
        process.kill()
        return [last, *words][-1][:2]


def kill_before(commit, kind, first):
    """A step that makes fewer commits is killed once it is acknowledged."""
    with started(victim, kind, first, commit) as (_, connection):
        return list(heard(connection))[-1][:2]


async def prepared(kind):
    async with operations(kind.settings) as call:
        return await kind.prepare(call)


async def recover(kind, word, number):
    """Checks what a kill in that step left, and says where it landed."""
    async with operations(kind.settings) as call:
        stored = await kind.stored(call, begun=number + 1)
        if word == "acknowledged":
            # The next step may have begun to prepare, which for an upgrade of PostgreSQL undoes this one.
            assert stored == number + 1 or isinstance(kind, work.PostgresUpgrades)
            moment = "between steps"
        else:
            assert stored in (number, number + 1)
            moment = "before the commit" if stored == number else "after the commit"
        # The caller, who heard nothing, sends it again.
        await kind.step(call, number)
        assert await kind.stored(call, begun=number + 1) == number + 1
    return moment


@pytest.mark.parametrize(("kind", "backend"), [*CASES, (work.CatalogueSwaps, "sqlite")])
async def test_kills(kind, settings, random, report):
    kind, landed = kind(settings.model_copy(update={"grocery_query_seconds": 40})), Counter()
    done = await prepared(kind)
    while landed["before the commit"] + landed["after the commit"] < KILLS:
        word, number = await to_thread.run_sync(kill_at, random.random(), kind, done)
        landed[await recover(kind, word, number)] += 1
        done = number + 1
    report(dict(landed))


@pytest.mark.parametrize(("kind", "backend"), CASES)
async def test_a_kill_just_before_each_commit(kind, settings):
    """Work that is split between two commits leaves a gap too short for a random kill to be sure of."""
    kind, moments = kind(settings), []
    first = await prepared(kind)
    while "between steps" not in moments:
        word, number = await to_thread.run_sync(kill_before, len(moments) + 1, kind, first + len(moments))
        moments.append(await recover(kind, word, number))
    assert moments[0] == "before the commit"


def killed_backup(say, settings, file, at_row):
    def progress(done, *rest):
        if done == at_row:
            signal.raise_signal(signal.SIGKILL)

    with Database(settings).as_user(OWNER.id) as tx:
        saving.save(tx, OWNER, settings, file, progress)


@pytest.mark.both_databases
def test_a_killed_backup_leaves_the_earlier_one_whole(settings, steward, tmp_path, random):
    steward.quickly("cellar", "add", "Barolo 2016")
    rows = json.loads(steward.quickly("backup", file := tmp_path / "mine.zip", "--json").stdout)["rows"]
    earlier = file.read_bytes()
    for _ in range(KILLS):
        with started(killed_backup, settings, file, random.randint(1, sum(rows.values()))) as (process, _):
            process.join()
        assert (process.exitcode, file.read_bytes()) == (-signal.SIGKILL, earlier)
