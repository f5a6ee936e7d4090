"""Each user's chosen store."""

from steward.core.calls.call import Call
from steward.core.storage import preferences
from steward.core.storage.database import Transaction
from steward.grocery.store.places import store_number_in

_PREFERENCE = "grocery.store"


async def choose(call: Call, store: str | None) -> None:
    await call.write(preferences.put, _PREFERENCE, store)


async def chosen_store(call: Call) -> str | None:
    return await call.read(stored_choice)


def stored_choice(tx: Transaction) -> str | None:
    return store_number_in(str(preferences.get(tx, _PREFERENCE)))
