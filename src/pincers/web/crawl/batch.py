"""Many URLs at once, with bounded work in flight."""

import asyncio
import contextlib
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterable
from typing import Any, NamedTuple

from pincers import progress
from pincers.errors import OUR_FAULT, PincersError
from pincers.net.retry import BACKING_OFF
from pincers.url import parse_url
from pincers.web.crawl.politeness import Job, PoliteQueue
from pincers.web.result import Page


class Outcome(NamedTuple):
    """What became of one URL: a page, or an error."""

    url: str
    """As it was given."""
    page: Page | None
    error: PincersError | None

    def to_dict(self) -> dict[str, Any]:
        if self.page:
            return self.page.to_dict()
        return {"url": shown(self.url)} | (self.error.to_dict() if self.error else {})


async def fetch_many(
    fetch: Callable[[str], Awaitable[Page]], urls: Iterable[str], concurrency: int, per_host: int
) -> AsyncGenerator[Outcome]:
    """Outcomes in the order in which they finish. Nothing new starts while the caller is busy with one."""
    if min(concurrency, per_host) < 1 or isinstance(urls, str):
        hint = "Give a list of URLs, and a concurrency and per_host of at least 1."
        raise PincersError("invalid_argument", "the batch cannot start with these arguments", hint)
    queue = PoliteQueue(urls, per_host)
    running: dict[asyncio.Task[Outcome], Job] = {}
    finished: asyncio.Queue[asyncio.Task[Outcome]] = asyncio.Queue()
    try:
        while True:
            while len(running) < concurrency and (job := queue.take()):
                task = asyncio.create_task(_outcome(fetch, job))
                task.add_done_callback(finished.put_nowait)
                running[task] = job
            if not running and queue.is_empty:
                return
            done = None
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(queue.seconds_to_next_look()):
                    done = await finished.get()
            if done and queue.settle(running.pop(done), done.result().error):
                yield done.result()
    finally:
        for task in running:
            task.cancel()
        await asyncio.gather(*running, return_exceptions=True)


def shown(url: str) -> str:
    """In its normal spelling, and without its login."""
    try:
        return str(parse_url(str(url)))
    except PincersError:
        return str(url).rpartition("@")[2][:2000].encode(errors="replace").decode()


async def _outcome(fetch: Callable[[str], Awaitable[Page]], job: Job) -> Outcome:
    if job.refusal:
        return Outcome(job.url, None, job.refusal)
    try:
        with progress.listening(lambda stage: job.back_off(stage == BACKING_OFF)):
            return Outcome(job.url, await fetch(job.url), None)
    except PincersError as error:
        # A traceback would keep the body alive for as long as the caller keeps the outcome.
        return Outcome(job.url, None, error.replace())
    except Exception as error:
        message = f"Failed to fetch URL: unexpected {type(error).__name__}"
        return Outcome(job.url, None, PincersError("unreadable", message, OUR_FAULT))
