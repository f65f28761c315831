"""A call's time, and its waiting for what it shares with other calls."""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from pincers import progress

_FOREVER_SECONDS = 1e6


class Clock:
    """The deadline of one call, as a `time.monotonic()` value.

    In a batch it stands still while the call waits for its turn: the batch made the line itself, and a URL
    must not fail for having been started early. `overtime` is added for reading a long document.
    """

    def __init__(self, seconds: float, *, in_batch: bool = False, overtime: float = 0) -> None:
        self.seconds = seconds
        self.deadline = time.monotonic() + seconds
        self.in_batch = in_batch
        self.overtime = overtime

    @property
    def seconds_left(self) -> float:
        return self.deadline - time.monotonic()

    def extend(self, seconds: float) -> None:
        self.deadline += seconds
        progress.postpone(seconds)

    @contextmanager
    def waiting(self) -> Iterator[None]:
        if not self.in_batch:
            yield
            return
        started = time.monotonic()
        self.extend(_FOREVER_SECONDS)
        try:
            yield
        finally:
            self.extend(time.monotonic() - started - _FOREVER_SECONDS)


class Line:
    """Calls that wait for room, which the earliest gets first."""

    def __init__(self, stage: str) -> None:
        self._stage = stage
        self._waiting: dict[asyncio.Future[None], Callable[[], bool]] = {}

    async def wait(self, enter: Callable[[], bool], clock: Clock) -> None:
        """Until `enter` has found room and taken it. It may have done so even if the wait fails."""
        if enter():
            return
        turn = asyncio.get_running_loop().create_future()
        self._waiting[turn] = enter
        try:
            async with progress.time_limit(clock.seconds, "timeout_seconds", until=clock.deadline):
                progress.report(self._stage)
                with clock.waiting():
                    await turn
        finally:
            del self._waiting[turn]

    def advance(self) -> None:
        """To be called whenever room has come free."""
        for turn, enter in self._waiting.items():
            if not turn.done() and enter():
                turn.set_result(None)
