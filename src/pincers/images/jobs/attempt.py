"""Gets one order from one model, in as many concurrent requests as it takes, paying for each image once."""

import asyncio
import itertools
import logging
import math
import pkgutil
import time
from typing import NamedTuple

from msgspec.structs import replace

from pincers import progress
from pincers.errors import PincersError
from pincers.images.catalogue.endpoints import Endpoint
from pincers.images.catalogue.geometry import edge_of
from pincers.images.delivery.deliver import Delivery, undelivered
from pincers.images.provider import Declined, Order, Overloaded, Picture, Reply
from pincers.images.providers.api import Api, Context
from pincers.images.replies import unclear
from pincers.net.retry import Backoff

# A reply is parsed whole, so large images are asked for a few at a time.
_PIXELS_PER_REPLY = 16_000_000
_MOST_IMAGES_PER_REPLY = 30
_LONGEST_RETRY_WAIT_SECONDS = 60
_BUSY_WAIT_SECONDS = 2

_log = logging.getLogger("pincers.images")
# The loop holds tasks only weakly, and these outlive a cancelled call.
_running: set[asyncio.Task[None]] = set()


class Failure(NamedTuple):
    error: PincersError
    images: int
    final: bool
    """Whether it forbids a fallback: money may have been spent, or the content was refused."""


class Batch:
    def __init__(self, endpoint: Endpoint, order: Order, stem: str, context: Context) -> None:
        self.delivery = Delivery(order, stem, context)
        self.failures: list[Failure] = []
        self.usages: list[object] = []
        self.orders = _split(order)
        self._endpoint = endpoint
        self._context = context
        self._apis = [Api(endpoint, context, each.count) for each in self.orders]
        self._waiting: dict[Api, dict[int, tuple[str, Picture]]] = {api: {} for api in self._apis}
        self._turns = asyncio.Semaphore(endpoint.settings.concurrency)
        self._quickest_seconds: float | None = None
        self._cancelled = False
        self._announced = 0

    async def run(self) -> None:
        """Cancelling this stops what is unsent. What is sent goes on to be saved, while the loop lives."""
        tasks = [
            asyncio.create_task(self._request(*pair)) for pair in zip(self._apis, self.orders, strict=True)
        ]
        for task in tasks:
            _running.add(task)
            task.add_done_callback(_running.discard)
        try:
            # A Ctrl-C that comes just as the loop falls asleep is not noticed until it wakes.
            while not all(task.done() for task in tasks):
                await asyncio.wait(tasks, timeout=0.5)
        except asyncio.CancelledError as interruption:
            self._cancelled, self._announced = True, len(self.delivery.images)
            for image in self.delivery.images:
                interruption.add_note(f"Saved: {image.path}")
            for task, api in zip(tasks, self._apis, strict=True):
                if not api.sent:
                    task.cancel()
                elif self._waiting[api]:
                    for address, _ in self._waiting[api].values():
                        interruption.add_note(f"Made, but not yet saved: {address}")
                elif not task.done():
                    job = f" (job {api.job_id!r})" if api.job_id else ""
                    interruption.add_note(
                        f"A request to {self._endpoint.id}{job} was sent, and may be billed."
                    )
            raise
        for task in tasks:
            task.result()

    async def _request(self, api: Api, order: Order) -> None:
        stages = ["waiting for a turn"]
        waiting = self._waiting[api]
        answered = False
        try:
            with progress.listening(stages.append):
                async with asyncio.timeout(self._context.deadline - time.monotonic()):
                    waiting |= self._unpack(api, order, await self._ask(api, order))
                    answered = True
                    api.body.close()
                    await asyncio.gather(*(self._fetch(api, waiting, key) for key in waiting))
        except (Exception, asyncio.CancelledError) as raised:
            error = self._explained(raised, stages[-1])
            for address, _ in waiting.values():
                self._fail(api, undelivered(api, address, error), 1)
            if not answered:
                self._unanswered(api, order, error)
            if isinstance(raised, asyncio.CancelledError):
                raise
        finally:
            api.body.close()
            if self._cancelled:
                for image in self.delivery.images[self._announced :]:
                    _log.warning("Saved after the call was cancelled: %s", image.path)
                self._announced = len(self.delivery.images)

    async def _ask(self, api: Api, order: Order) -> Reply:
        adapter = pkgutil.resolve_name(self._endpoint.provider.adapter)
        backoff = Backoff(self._context.settings.retries, self._context.deadline)
        async with self._turns:
            for tries in itertools.count():
                self._check_worth_sending()
                start = time.monotonic()
                try:
                    reply: Reply = await adapter(api, order)
                except PincersError as error:
                    busy = isinstance(error, Overloaded) or error.code == "rate_limited"
                    turned_away = busy and isinstance(error, Declined) and not api.job_id
                    if not error.retryable or (api.sent and not turned_away) or self._cancelled:
                        raise
                    api.sent = False
                    asked = error.details.get("retryAfter", _BUSY_WAIT_SECONDS * 2**tries if busy else 0)
                    if asked > _LONGEST_RETRY_WAIT_SECONDS or not await backoff.wait(asked):
                        raise
                else:
                    self._quickest_seconds = min(time.monotonic() - start, self._quickest_seconds or math.inf)
                    return reply
        raise AssertionError

    def _check_worth_sending(self) -> None:
        if self.delivery.disk_failed:
            hint = "The operator must free some space, or set image_dir."
            raise PincersError(
                "invalid_settings", "not sent, because the image folder cannot be written", hint
            )
        if time.monotonic() + (self._quickest_seconds or 0) >= self._context.deadline:
            hint = "Ask for the rest in another call. The operator can raise image_timeout_seconds."
            raise PincersError("timeout", "not sent, because it could not finish in the time left", hint)

    def _unpack(self, api: Api, order: Order, reply: Reply) -> dict[int, tuple[str, Picture]]:
        """Save what came inline, and return what is still to be fetched."""
        self.usages.append(reply.usage)
        if not reply.outcomes:
            raise unclear("the reply holds no image")
        if len(reply.outcomes) > _MOST_IMAGES_PER_REPLY:
            self.delivery.warnings.append(
                f"Only the first {_MOST_IMAGES_PER_REPLY} images of a reply were read."
            )
        waiting = {}
        for index, outcome in enumerate(reply.outcomes[:_MOST_IMAGES_PER_REPLY]):
            try:
                if isinstance(outcome, Declined):
                    self._fail(api, outcome, 1)
                elif address := self.delivery.take_inline(outcome):
                    waiting[index] = address, outcome
            except PincersError as error:
                self._fail(api, error, 1)
        if (missing := order.count - len(reply.outcomes)) > 0:
            # Asking again for the rest could pay twice: the request may have been billed in full.
            cause = f"the reply held only {len(reply.outcomes)} of {order.count} images"
            hint = "Ask for the rest in another call. For a server that ignores `n`, set max_count = 1."
            declined = [outcome for outcome in reply.outcomes if isinstance(outcome, Declined)]
            self._fail(api, declined[0] if declined else PincersError("provider_error", cause, hint), missing)
        return waiting

    async def _fetch(self, api: Api, waiting: dict[int, tuple[str, Picture]], key: int) -> None:
        try:
            await self.delivery.download(api, *waiting[key])
        except PincersError as error:
            self._fail(api, error, 1)
        del waiting[key]

    def _unanswered(self, api: Api, order: Order, error: PincersError) -> None:
        missing = order.count
        if api.sent and not isinstance(error, Declined):
            body = api.body.read()
            recovered = self.delivery.salvage(body, error.error)
            details = {} if recovered else self.delivery.keep(body)
            if body and not (recovered or details or api.job_id):
                details["reply"] = body[:20_000].decode(errors="replace")
            error = unclear(f"{error}; the image may have been made and billed", **error.details | details)
            missing -= recovered
        if missing > 0:
            self._fail(api, error, missing)

    def _explained(self, raised: BaseException, stage: str) -> PincersError:
        if isinstance(raised, PincersError):
            return raised
        if isinstance(raised, TimeoutError | asyncio.CancelledError):
            return _timed_out(self._context.settings.image_timeout_seconds, stage)
        # An adapter from another package may trip over a reply, and the other requests' images still count.
        _log.debug("The adapter of %s failed", self._endpoint.id, exc_info=raised)
        return PincersError(
            "provider_error", f"the adapter failed with {type(raised).__name__}", "Report this fault."
        )

    def _fail(self, api: Api, error: PincersError, images: int) -> None:
        ids = {"jobId": api.job_id, "requestId": api.request_id}
        error.details |= {name: value for name, value in ids.items() if value}
        final = error.code == "refused" or (api.sent and not isinstance(error, Declined))
        self.failures.append(Failure(error, images, final))


async def settle() -> None:
    """Wait for the requests that cancelled calls on this loop had already sent."""
    if tasks := [task for task in _running.copy() if task.get_loop() is asyncio.get_running_loop()]:
        await asyncio.wait(tasks)


def _timed_out(seconds: float, stage: str) -> PincersError:
    hint = "Try again later. The operator can raise image_timeout_seconds."
    return PincersError("timeout", f"timed out after {seconds:.3g} s while {stage}", hint)


def _split(order: Order) -> list[Order]:
    pixels = math.prod(order.size) if order.size else edge_of(order.resolution or "1K") ** 2
    most = max(1, min(order.abilities.max_count, int(_PIXELS_PER_REPLY // pixels)))
    # The same seed in every request would buy the same picture again.
    return [
        replace(
            order, count=min(most, order.count - done), seed=None if order.seed is None else order.seed + done
        )
        for done in range(0, order.count, most)
    ]
