"""Where a job runs: as a task of the caller's event loop, or in a process that outlives the caller's."""

import asyncio
import contextlib
import contextvars
import functools
import itertools
import logging
import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import IO, TYPE_CHECKING, Any, NamedTuple

from pincers import progress
from pincers.errors import PincersError
from pincers.settings import Settings

if TYPE_CHECKING:
    from pincers.images.jobs.record import Record
    from pincers.images.jobs.run import Runner
    from pincers.images.jobs.work import Assignment
    from pincers.net.transport import Transport

_START = "import sys; sys.path[:] = sys.argv[1:]; from pincers.images.jobs.worker import main; main()"
READY = b"\0"
"""The worker's first byte. Anything before it was printed while Python started."""

_log = logging.getLogger("pincers.images")


class WorkerEnded(Exception):
    pass


class InProcess:
    def __init__(self, settings: Settings, transport: Callable[[], "Transport"], *, shared: bool) -> None:
        self._settings = settings
        self._transport = transport
        self._shared = shared

    def prepare(self) -> None:
        """There is nothing to start."""

    def launch(self, assignment: "Assignment") -> "asyncio.Future[Record]":
        return asyncio.create_task(self._runner.carry_out(assignment))

    def close(self) -> None:
        """The transport belongs to the client."""

    @functools.cached_property
    def _runner(self) -> "Runner":
        from pincers.images.jobs.run import Runner

        return Runner(self._settings, self._transport(), shared=self._shared)


class Detached:
    """One worker runs all of a client's jobs. It ends when the client has gone and its jobs are done."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._worker: _Worker | None = None

    def prepare(self) -> "_Worker":
        """Called early, so that the worker loads its modules while the caller reads the references."""
        if not self._worker or self._worker.has_ended:
            self._worker = _Worker(self._settings)
        return self._worker

    def launch(self, assignment: "Assignment") -> "asyncio.Future[Record]":
        return self.prepare().ask(assignment)

    def close(self) -> None:
        if self._worker:
            self._worker.close()
        self._worker = None


class _Waiter(NamedTuple):
    record: "asyncio.Future[Record]"
    context: contextvars.Context
    """Holds the caller's listeners for progress."""


class _Worker:
    """The settings, keys included, reach the worker through its pipe, and so never touch the disk."""

    def __init__(self, settings: Settings) -> None:
        self.has_ended = False
        self._loop = asyncio.get_running_loop()
        self._numbers = itertools.count()
        self._waiters: dict[int, _Waiter] = {}
        self._outgoing: queue.SimpleQueue[object] = queue.SimpleQueue()
        self._outgoing.put(settings)
        process = _spawn()
        assert process.stdin
        threading.Thread(target=write_messages, args=(self._outgoing, process.stdin), daemon=True).start()
        threading.Thread(target=self._listen, args=(process,), daemon=True).start()

    def ask(self, assignment: "Assignment") -> "asyncio.Future[Record]":
        number = next(self._numbers)
        waiter = self._waiters[number] = _Waiter(self._loop.create_future(), contextvars.copy_context())
        self._outgoing.put((number, assignment))
        return waiter.record

    def close(self) -> None:
        self._outgoing.put(None)
        for waiter in self._waiters.values():
            waiter.record.cancel()
        self._waiters.clear()

    def _listen(self, process: "subprocess.Popen[bytes]") -> None:
        assert process.stdout
        # RuntimeError: the loop has closed, and nobody is left to tell.
        with process.stdout as incoming, contextlib.suppress(RuntimeError):
            while incoming.read(1) not in (READY, b""):
                pass
            if sys.platform != "win32":
                process.wait()  # It has forked, and only its child goes on.
            read_messages(incoming, lambda message: self._loop.call_soon_threadsafe(self._hear, *message))
            self._loop.call_soon_threadsafe(self._end)

    def _hear(self, number: int, news: "str | dict[str, Any] | Record") -> None:
        if number not in self._waiters:
            return
        if isinstance(news, str):
            self._waiters[number].context.run(progress.report, news)
        elif isinstance(news, dict):
            self._waiters.pop(number).record.set_exception(PincersError.from_dict(news))
        else:
            self._waiters.pop(number).record.set_result(news)

    def _end(self) -> None:
        self.has_ended = True
        self._outgoing.put(None)
        while self._waiters:
            self._waiters.popitem()[1].record.set_exception(WorkerEnded())


def write_messages(messages: "queue.SimpleQueue[object]", pipe: IO[bytes]) -> None:
    """Until None. It has a thread of its own, since the other side may be slow, stopped or dead."""
    with contextlib.suppress(OSError), pipe:
        while (message := messages.get()) is not None:
            pickle.dump(message, pipe)
            pipe.flush()


def read_messages(pipe: IO[bytes], hear: Callable[[Any], object]) -> None:
    """Until the pipe ends. Both of its ends are this program, so pickles are safe."""
    with contextlib.suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            hear(pickle.load(pipe))


def _spawn() -> "subprocess.Popen[bytes]":
    def start(**options: Any) -> "subprocess.Popen[bytes]":
        options |= {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        return subprocess.Popen([sys.executable, "-c", _START, *sys.path], **options)

    try:
        if sys.platform != "win32":
            return start(start_new_session=True)
        flags = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
        try:
            return start(creationflags=flags | subprocess.CREATE_BREAKAWAY_FROM_JOB)
        except PermissionError:
            _log.warning("This host lets no process outlive it, so an image is lost if it ends during one.")
            return start(creationflags=flags)
    except OSError as error:
        message = f"the process that makes images cannot be started: {error.strerror}"
        raise PincersError(
            "invalid_settings", message, "Nothing was sent. The operator must look into it."
        ) from None
