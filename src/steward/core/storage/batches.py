"""Look-ups that many requests make at once, such as of their tokens, as one statement."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable, Mapping
from typing import Generic, TypeVar

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")


class Batches(Generic[K, V]):
    """Nothing is remembered: a key is always looked up after it was asked for."""

    def __init__(self) -> None:
        self._turn = asyncio.Lock()
        self._keys: set[K] = set()
        self._next: asyncio.Task[Mapping[K, V]] | None = None

    async def get(self, key: K, look_up: Callable[[list[K]], Awaitable[Mapping[K, V]]]) -> V | None:
        self._keys.add(key)
        self._next = self._next or asyncio.create_task(self._run(look_up))
        return (await asyncio.shield(self._next)).get(key)

    async def _run(self, look_up: Callable[[list[K]], Awaitable[Mapping[K, V]]]) -> Mapping[K, V]:
        async with self._turn:
            keys, self._keys, self._next = list(self._keys), set(), None
            return await look_up(keys)
