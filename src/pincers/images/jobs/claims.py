"""Tells a retry from a wish for another image.

A job is unclaimed until a caller has its result. A call that asks for the same as an unclaimed job takes
that job over, unless the job's caller is still waiting.
"""

import asyncio
import os
import time
from pathlib import Path
from types import TracebackType

from pincers.errors import PincersError
from pincers.images.jobs.locks import Lock
from pincers.images.jobs.store import JobStore, recording

UNCLAIMED_SECONDS = 3600
# A retry can overtake the news that its first try was given up, so it waits a moment for that.
_LONGEST_GRACE_SECONDS = 0.3
_STEP_SECONDS = 0.01


class Claim:
    """The right to a job's result. Used as a context, it marks the result as delivered at the end."""

    def __init__(self, file: Path, lock: Lock | None = None) -> None:
        self.job_id = file.suffix[1:]
        self._lock = lock or Lock(file, None)

    def give_up(self) -> None:
        self._lock.release()

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: type[BaseException] | None, error: object, trace: TracebackType | None) -> None:
        # An error that is raised or printed has reached the caller too.
        if kind is None or issubclass(kind, PincersError | SystemExit):
            self._lock.remove()
        else:
            self.give_up()


async def claim_for(store: JobStore, fingerprint: str) -> Claim:
    """On the oldest job that was abandoned by such a call, or else on a new one."""
    waited = 0.0
    while twins := [each for each in store.unclaimed(fingerprint) if _is_worth_taking(store, *each)]:
        for _, file in twins:
            with recording():
                lock = Lock.take(file, create=False)
            # Its caller may have got the result, and removed the file, just before.
            if lock and file.exists():
                return Claim(file, lock)
            if lock:
                lock.release()
        # Calls that arrive together are wishes for several images, and are not kept waiting.
        if waited > min(time.time() - waited - twins[0][0], _LONGEST_GRACE_SECONDS):
            break
        waited += _STEP_SECONDS
        await asyncio.sleep(_STEP_SECONDS)
    file = store.claim_file(fingerprint, os.urandom(10).hex())
    with recording():
        # Another call may take the new file before this one has locked it, and then has that job.
        while not (lock := Lock.take(file)):
            file = store.claim_file(fingerprint, os.urandom(10).hex())
    return Claim(file, lock)


def _is_worth_taking(store: JobStore, created: float, file: Path) -> bool:
    job_id = file.suffix[1:]
    try:
        record = store.read(job_id)
    except PincersError:
        record = None
    if record and any(not store.locate(image.path).exists() for image in record.images):
        return False  # Somebody has found the image, and moved or deleted it.
    return time.time() - (record.updated if record else created) < UNCLAIMED_SECONDS or store.is_running(
        job_id
    )
