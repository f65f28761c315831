"""The process that runs the jobs of the command and of the MCP server, and outlives them."""

import asyncio
import gc
import os
import pickle
import queue
import sys
import threading
from typing import IO, TYPE_CHECKING

from pincers.pipes import private_pipes

if TYPE_CHECKING:
    from pincers.images.jobs.work import Assignment
    from pincers.settings import Settings


def main() -> None:
    # It has a session of its own already. Some hosts also kill whatever descends from their server.
    if sys.platform != "win32" and os.fork():
        os._exit(0)
    gc.set_threshold(100_000)
    incoming, outgoing = private_pipes()
    try:
        asyncio.new_event_loop().run_until_complete(_serve(pickle.load(incoming), incoming, outgoing))
    finally:
        os._exit(0)  # A thread may still hang in a name lookup.


async def _serve(settings: "Settings", incoming: IO[bytes], outgoing: IO[bytes]) -> None:
    from pincers import progress
    from pincers.errors import OUR_FAULT, PincersError
    from pincers.images.jobs.hosting import READY, read_messages, write_messages
    from pincers.images.jobs.run import Runner
    from pincers.net.guard import Guard
    from pincers.net.transport import Transport

    loop, news = asyncio.get_running_loop(), queue.SimpleQueue[object]()
    outgoing.write(READY)
    threading.Thread(target=write_messages, args=(news, outgoing), daemon=True).start()
    runner: Runner | None = None

    async def carry_out(number: int, assignment: "Assignment") -> None:
        nonlocal runner
        try:
            runner = runner or Runner(settings, Transport(Guard(settings)))
            with progress.listening(lambda stage: news.put((number, stage))):
                news.put((number, await runner.carry_out(assignment)))
        except PincersError as error:
            news.put((number, error.to_dict()))
        except Exception as error:
            message = f"the job failed unexpectedly ({type(error).__name__})"
            news.put((number, PincersError("outcome_unknown", message, OUR_FAULT).to_dict()))

    async with asyncio.TaskGroup() as jobs:

        def start(message: "tuple[int, Assignment]") -> None:
            loop.call_soon_threadsafe(jobs.create_task, carry_out(*message))

        await asyncio.to_thread(read_messages, incoming, start)
