"""What a call is doing now, for progress displays and for the message of a timeout."""

import asyncio
import time
import weakref
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from contextvars import ContextVar

from pincers.errors import PincersError

Listener = Callable[[str], None]

_listeners: ContextVar[tuple[Listener, ...]] = ContextVar("pincers_progress", default=())
# Weak, since an idle connection keeps a copy of the context, and a timeout would keep its task's result.
_limits: ContextVar[tuple[weakref.ref[asyncio.Timeout], ...]] = ContextVar("pincers_limits", default=())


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


def postpone(seconds: float) -> None:
    """Move the end of every `time_limit` around the caller."""
    for limit in filter(None, (reference() for reference in _limits.get())):
        with suppress(RuntimeError):  # It has ended already.
            limit.reschedule((limit.when() or 0) + seconds)


@asynccontextmanager
async def time_limit(seconds: float, setting: str, *, until: float | None = None) -> AsyncIterator[None]:
    """End the block after `seconds`, with a `timeout` error that names the stage it was in.

    `until` is the `time.monotonic()` value at which they run out, when they began before the block.
    """
    stages = ["starting"]
    try:
        with listening(stages.append):
            async with asyncio.timeout(seconds if until is None else until - time.monotonic()) as limit:
                token = _limits.set((*_limits.get(), weakref.ref(limit)))
                try:
                    yield
                finally:
                    _limits.reset(token)
    except TimeoutError:
        raise PincersError(
            "timeout",
            f"timed out after {seconds:.3g} s while {stages[-1]}",
            f"Try again later. The operator can raise {setting}.",
        ) from None
