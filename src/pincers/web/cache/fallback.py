"""A store that never fails: while the real one does, memory stands in."""

import time
from collections.abc import Awaitable, Callable, Mapping
from typing import TypeVar

from pincers.web.cache.store import MemoryStore, Store, StoreError

T = TypeVar("T")

# A store that is away would otherwise cost every call its timeout.
_REST_SECONDS = 3


class FallbackStore:
    def __init__(self, store: Store, memory: MemoryStore) -> None:
        self._store = store
        self._memory = memory
        self._resting_until = 0.0

    async def get(self, key: str) -> bytes | None:
        return await self._memory.get(key) or await self._use(lambda store: store.get(key))

    async def put(self, entries: Mapping[str, bytes], seconds: float) -> None:
        for key in entries:
            self._memory.forget(key)
        await self._use(lambda store: store.put(entries, seconds))

    async def claim(self, key: str, owner: str, seconds: float) -> bool:
        if not await self._memory.claim(key, owner, seconds):
            return False
        return await self._use(lambda store: store.claim(key, owner, seconds))

    async def aclose(self) -> None:
        await self._store.aclose()

    async def _use(self, operation: Callable[[Store], Awaitable[T]]) -> T:
        if time.monotonic() >= self._resting_until:
            try:
                return await operation(self._store)
            except StoreError:
                self._resting_until = time.monotonic() + _REST_SECONDS
        return await operation(self._memory)
