"""What a call is doing now, for progress displays and for the message of a timeout."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from contextvars import ContextVar

from pincers.errors import PincersError

Listener = Callable[[str], None]

_listeners: ContextVar[tuple[Listener, ...]] = ContextVar("pincers_progress", default=())


def report(stage: str) -> None:
    """Announce a stage, worded to follow "while": `connecting to example.com`."""
    for listener in _listeners.get():
        listener(stage)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Hear the stages of the calls that start inside this block."""
    token = _listeners.set((*_listeners.get(), listener))
    try:
        yield
    finally:
        _listeners.reset(token)


@asynccontextmanager
async def time_limit(seconds: float, setting: str, *, until: float | None = None) -> AsyncIterator[None]:
    """End the block after `seconds`, with a `timeout` error that names the stage it was in.

    `until` is the `time.monotonic()` value at which they run out, when they began before the block.
    """
    stages = ["starting"]
    try:
        with listening(stages.append):
            async with asyncio.timeout(seconds if until is None else until - time.monotonic()):
                yield
    except TimeoutError:
        raise PincersError(
            "timeout",
            f"timed out after {seconds:.3g} s while {stages[-1]}",
            f"Try again later. The operator can raise {setting}.",
        ) from None
