"""Bounds the bytes that a client's downloads hold together, from their arrival until they have been read."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from pincers.waiting import Clock, Line

_SHARED_BYTES = 32 * 2**20
# An ordinary page never waits for large ones.
_FREE_BYTES = 2**20
# When the shared bytes are spent, these few downloads go on to their end, or none would ever free any.
_MOST_OVERDRAWN = 4


@dataclass(eq=False)
class _Account:
    budget: "ByteBudget"
    clock: Clock
    size: int = 0


_account: ContextVar[_Account | None] = ContextVar("pincers_budget", default=None)


class ByteBudget:
    def __init__(self) -> None:
        self._open: set[_Account] = set()
        self._overdrawn: set[_Account] = set()
        self._line = Line("waiting for other large downloads")

    @contextmanager
    def account(self, clock: Clock) -> Iterator[None]:
        """What the block downloads counts until the block ends."""
        account = _Account(self, clock)
        self._open.add(account)
        token = _account.set(account)
        try:
            yield
        finally:
            _account.reset(token)
            self._open.remove(account)
            self._overdrawn.discard(account)
            self._line.advance()

    async def _wait_for_room(self, account: _Account) -> None:
        def enter() -> bool:
            if account in self._overdrawn or sum(each.size for each in self._open) <= _SHARED_BYTES:
                return True
            if len(self._overdrawn) < _MOST_OVERDRAWN:
                self._overdrawn.add(account)
            return account in self._overdrawn

        if account in self._open:  # A task that the block started may outlive it.
            await self._line.wait(enter, account.clock)


async def spend(size: int) -> None:
    """Count bytes that have arrived, and wait until there is room for more."""
    if account := _account.get():
        account.size += size
        if account.size > _FREE_BYTES:
            await account.budget._wait_for_room(account)
