"""Each row of docs/limits.md, tried just above its value in a process with little memory and time."""

import math
import resource
import shutil
import time
from importlib import import_module

import pytest

from steward import apps
from steward.core.calls.caller import OWNER
from steward.core.errors import StewardError
from steward.core.manifest import app_names
from steward.serving import local_files
from tests.faults.child import said_by
from tests.faults.limits.trials import TRIALS, documented
from tests.faults.scale import FULL
from tests.support.filler import operations
from tests.support.settings import Settings

for module in ("shared", "server", *app_names()):
    import_module(f"tests.faults.limits.{module}")

MEGABYTES, SECONDS_TO_REFUSE, SECONDS_TO_WORK = 1500, 20, 300


class Calls:
    """What a trial calls with. Each call gets its own allowance of processor time."""

    def __init__(self, call, stranger, seconds):
        self.runtime, self.user, self.stranger = call.runtime, OWNER, stranger
        self._call, self._seconds = call, seconds
        self.begin()

    def begin(self):
        self.began = time.process_time()
        lower(resource.RLIMIT_CPU, math.ceil(self.began + self._seconds))

    async def __call__(self, app, operation, **arguments):
        self.begin()
        return await self._call(app, operation, caller=self.user, **arguments)

    async def on_this_machine(self, app, operation, **arguments):
        self.begin()
        operation = apps.build(app).operation(operation)
        completed = local_files.resolve_local_arguments(operation, arguments, None, self.runtime.settings)
        return await self(app, operation.name, **completed)


def lower(limit, value):
    resource.setrlimit(limit, (value, resource.getrlimit(limit)[1]))


async def attempt(row, value, settings, stranger, seconds):
    """What came of it, and the processor time since its last call began."""
    home = shutil.copytree(
        settings.home, settings.home.with_name(f"{list(TRIALS).index(row.what)} at {value}")
    )
    async with operations(settings.model_copy(update={"home": home, "grocery_query_seconds": 40})) as call:
        calls = Calls(call, stranger, seconds)
        try:
            outcome = "handled" if await TRIALS[row.what].run(calls, value) is False else "taken"
        except StewardError as error:
            outcome = error.code
        return outcome, time.process_time() - calls.began


async def try_rows(say, rows, settings, stranger):
    lower(resource.RLIMIT_CORE, 0)
    lower(resource.RLIMIT_DATA, MEGABYTES * 1_000_000)
    for row in rows:
        trial = TRIALS[row.what]
        outcome, seconds = await attempt(row, row.limit + trial.step, settings, stranger, SECONDS_TO_REFUSE)
        say((row.what, "past", outcome, row.refusal or "handled", seconds if row.refusal else 0))
        if trial.within == "always" or (trial.within == "full" and FULL):
            outcome, _ = await attempt(row, row.limit, settings, stranger, SECONDS_TO_WORK)
            say((row.what, "at", outcome, "taken", 0))


def test_the_table_and_the_trials_match():
    rows = documented()
    assert sorted(row.what for row in rows) == sorted(TRIALS)
    set_by = [row for row in rows if row.setting]
    assert [Settings.model_fields[row.setting].default for row in set_by] == [row.limit for row in set_by]


@pytest.mark.slow
@pytest.mark.parametrize("part", dict.fromkeys(row.part for row in documented()))
def test_limits(part, settings, database, stranger, report):
    database.close()
    results = said_by(try_rows, [row for row in documented() if row.part == part], settings, stranger)
    assert [result[:3] for result in results if result[2] != result[3]] == []
    sides = [result[1] for result in results]
    what, *_, seconds = max(results, key=lambda result: result[-1])
    report(f"{sides.count('past')} past, {sides.count('at')} at; slowest refusal {seconds:.2f} s ({what})")
