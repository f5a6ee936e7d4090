from contextlib import closing

import anyio

from steward.core.storage import preferences
from steward.core.storage.database import Database
from steward.ping.storage import devices, sealing
from tests.support.assistant import in_process

LOGIN, KEY = "Bearer tk_secret", "a private key"


def in_the_clear(tx):
    devices.add(tx, "ntfy", "phone", "http://127.0.0.1:1", {"topic": "a", "authorization": LOGIN})
    preferences.put(tx, sealing.PUSH_KEY, KEY)


def stored(tx):
    return [devices.of(tx)[0].secrets["authorization"], preferences.get(tx, sealing.PUSH_KEY)]


async def test_what_an_earlier_release_stored_is_encrypted_at_the_start(settings, database):
    with database.as_user("owner", write=True) as tx:
        in_the_clear(tx)
    async with in_process("ping", settings) as agent:
        agent.service.start_background()
        while LOGIN in (found := await agent.service.runtime.as_user("owner", stored)):
            await anyio.lowlevel.checkpoint()
    assert KEY not in found
    assert [sealing.unseal(settings, each) for each in found] == [LOGIN, KEY]


def test_they_travel_in_a_backup_to_a_computer_with_another_secret(settings, database, steward, tmp_path):
    with database.as_user("owner", write=True) as tx:
        in_the_clear(tx)
        sealing.seal_all(tx, settings)
    steward.quickly("backup", tmp_path / "mine.zip")
    other = steward.but(home=tmp_path / "other")
    assert other.quickly("restore", tmp_path / "mine.zip").exit_code == 0
    with closing(Database(other.settings)) as there, there.as_user("owner") as tx:
        found = stored(tx)
    assert not {LOGIN, KEY} & set(found)
    assert [sealing.unseal(other.settings, each) for each in found] == [LOGIN, KEY]
