"""Each user's chosen store. Reading it takes longer than most queries, so it is remembered while it holds."""

from steward.core.calls.call import Call
from steward.core.settings import Settings
from steward.core.storage import preferences
from steward.grocery.places import store_number_in

_PREFERENCE = "grocery.store"


async def choose(call: Call, store: str) -> None:
    await call.write(preferences.put, _PREFERENCE, store)


async def chosen_store(call: Call) -> str | None:
    remembered, version = call.runtime.singleton(_memory), call.runtime.database.version()
    seen_at, store = remembered.get(call.caller.id, (None, None))
    if version is None or version != seen_at:
        store = store_number_in(str(await call.read(preferences.get, _PREFERENCE)))
        remembered[call.caller.id] = version, store
    return store


def _memory(settings: Settings) -> dict[str, tuple[int | None, str | None]]:
    """By user, the database's version and the store."""
    return {}
