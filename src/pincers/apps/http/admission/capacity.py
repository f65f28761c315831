"""Bounds the calls that one worker has under way, and the bytes of their requests."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable

from starlette.requests import Request

from pincers.errors import PincersError

_UPLOAD_SECONDS = 60


class Capacity:
    """`abandoned` counts the image jobs whose callers have left. Each keeps a place until it ends."""

    def __init__(self, max_calls: int, max_bytes: int, abandoned: Callable[[], int]) -> None:
        self._max_calls = max_calls
        self._spare_bytes = max_bytes
        self._calls = 0
        self._abandoned = abandoned

    @contextlib.asynccontextmanager
    async def admit(self, request: Request, max_bytes: int) -> AsyncIterator[bytes]:
        """Holds a place for the call, and gives its body."""
        if int(request.headers.get("content-length", 0)) > max_bytes:
            raise _too_large(max_bytes)
        if self._calls + self._abandoned() >= self._max_calls:
            raise _busy()
        self._calls += 1
        size, chunks = 0, []
        try:
            async with _upload_limit():
                async for chunk in request.stream():
                    size += len(chunk)
                    self._spare_bytes -= len(chunk)
                    if size > max_bytes:
                        raise _too_large(max_bytes)
                    if self._spare_bytes < 0:
                        raise _busy()
                    chunks.append(chunk)
            body = b"".join(chunks)
            chunks.clear()
            yield body
        finally:
            self._calls -= 1
            self._spare_bytes += size


@contextlib.asynccontextmanager
async def _upload_limit() -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(_UPLOAD_SECONDS):
            yield
    except TimeoutError:
        message = f"The request did not arrive within {_UPLOAD_SECONDS} s"
        raise PincersError("timeout", message, "Send it again.") from None


def _too_large(limit: int) -> PincersError:
    hint = "Send less. An image can be given as a URL."
    return PincersError("too_large", f"The request is larger than the limit of {limit:,} bytes", hint)


def _busy() -> PincersError:
    return PincersError("rate_limited", "The service is busy", "Try again in a second.", retryAfter=1)
