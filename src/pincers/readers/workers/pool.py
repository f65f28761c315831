"""Reads without stalling the event loop: quick work here, the rest in worker processes."""

import asyncio
import time
from typing import TYPE_CHECKING

from pincers.errors import PincersError
from pincers.readers import sniff
from pincers.readers.document import Document, Source, View
from pincers.readers.read import check, read
from pincers.readers.workers import messages
from pincers.readers.workers.cores import cores

if TYPE_CHECKING:
    from pincers.readers.workers.process import Worker

# The largest bodies that are read on the event loop, by format.
_QUICK_BYTES = {"html": 512_000, "feed": 128_000, "csv": 256_000, "markdown": 256_000}
_QUICK_TEXT_BYTES = 1_000_000
_QUICK_TAGS = 12_000
# Below this, handing a page of a batch to a worker costs more than reading it.
_TINY_BYTES = 16_000
# A batch stays on the loop until it has cost what starting workers would: a short one never pays for them.
_START_SECONDS = 0.25
# The caller's own timeout, which knows the stage, gets to speak first.
_GRACE_SECONDS = 0.1


class Readers:
    """Workers start on first need, at most one a core, and stay warm."""

    def __init__(self) -> None:
        self._places = asyncio.Semaphore(cores())
        self._idle: list[Worker] = []
        self._busy: set[Worker] = set()
        self._batch_seconds = 0.0

    async def read(self, source: Source, view: View, *, deadline: float, parallel: bool = False) -> Document:
        """`deadline` is a `time.monotonic()` value. `parallel` says that many reads are on their way."""
        format = source.format
        check(format, source, view)
        if _is_quick(format, source.body):
            if not (parallel and format.name == "html" and len(source.body) > _TINY_BYTES and cores() > 1):
                return read(source, view)
            if not (self._idle or self._busy) and self._batch_seconds < _START_SECONDS:
                return self._read_timed(source, view)
        try:
            async with asyncio.timeout(deadline - time.monotonic() + _GRACE_SECONDS), self._places:
                reply = await self._ask(messages.Request(source, view, deadline))
        except TimeoutError:
            hint = "Ask for fewer pages." if format.name == "pdf" else "Raise timeout_seconds."
            raise PincersError("timeout", f"time ran out while reading {format.media_type}", hint) from None
        if reply.document is None:
            raise PincersError.from_dict(reply.error or {})
        return reply.document

    async def aclose(self) -> None:
        """Ends the workers. A read under way fails; a later one starts a worker again."""
        for worker in self._busy:
            worker.process.kill()
        self._busy.clear()
        while self._idle:
            self._idle.pop().close()

    def _read_timed(self, source: Source, view: View) -> Document:
        started = time.perf_counter()
        document = read(source, view)
        self._batch_seconds += time.perf_counter() - started
        return document

    async def _ask(self, request: messages.Request) -> messages.Response:
        from pincers.readers.workers.process import Worker, WorkerEnded

        while True:  # Until a worker takes the request: a warm one may have died while idle.
            warm = bool(self._idle)
            worker = self._idle.pop() if warm else Worker()
            self._busy.add(worker)
            try:
                reply = await worker.ask(request)
            except WorkerEnded as ended:
                if warm and not ended.accepted and worker in self._busy:
                    continue
                raise _crash(ended.accepted) from None
            else:
                self._idle.append(worker)
                return reply
            finally:
                self._busy.discard(worker)


def _is_quick(format: sniff.Format, body: bytes) -> bool:
    if format.is_document or len(body) > _QUICK_BYTES.get(format.name, _QUICK_TEXT_BYTES):
        return False
    return format.name != "html" or body.count(b"<") <= _QUICK_TAGS


def _crash(accepted: bool) -> PincersError:
    if not accepted:
        return PincersError("unreadable", "the reader process did not start", "Run `pincers doctor`.")
    return PincersError(
        "unreadable",
        "the reader crashed or ran out of memory on this file",
        "The file is probably damaged or malicious. Look for another copy or another format.",
    )
