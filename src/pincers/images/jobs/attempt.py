"""Gets one order from one model, in as many concurrent requests as it takes, paying for each image once."""

import asyncio
import functools
import logging
import math
import pkgutil
import time
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from typing import Any

from msgspec.structs import replace

from pincers import progress
from pincers.errors import PincersError
from pincers.images.catalogue.endpoints import Endpoint
from pincers.images.catalogue.geometry import edge_of
from pincers.images.delivery.deliver import Delivery, undelivered
from pincers.images.jobs.journal import Journal
from pincers.images.jobs.record import Failure, Link, Request
from pincers.images.provider import Declined, Order, Overloaded, Picture, Reply
from pincers.images.providers.api import Api, Context
from pincers.images.redaction import total_usage
from pincers.images.replies import unclear
from pincers.net.retry import Backoff

# A reply is parsed whole, so large images are asked for a few at a time.
_PIXELS_PER_REPLY = 16_000_000
_MOST_IMAGES_PER_REPLY = 30
_LONGEST_RETRY_WAIT_SECONDS = 60
_BUSY_WAIT_SECONDS = 2

_log = logging.getLogger("pincers.images")

_Ask = Callable[[Api, Request], Awaitable[Reply]]


class Batch:
    """Works through the requests of the journal's last attempt, and notes each step there."""

    def __init__(self, endpoint: Endpoint, order: Order, context: Context, journal: Journal) -> None:
        self._attempt = journal.record.attempts[-1]
        self._delivery = Delivery(order, self._attempt, context)
        self._endpoint = endpoint
        self._order = order
        self._context = context
        self._journal = journal
        self._turns = asyncio.Semaphore(endpoint.settings.concurrency)
        self._quickest_seconds: float | None = None

    async def send(self) -> None:
        await _together(self._see_through(request, self._pay) for request in self._attempt.requests)

    async def collect(self) -> None:
        """Take up the requests whose images the provider may still hold."""
        attempt = self._attempt
        requests = [each for each in attempt.requests if each.links or attempt.is_in_queue(each)]
        for request in requests:
            request.failures = [
                each for each in request.failures if request.answered and "imageUrl" not in each.error
            ]
        await _together(self._see_through(request, self._ask_queue) for request in requests)

    async def _see_through(self, request: Request, ask: _Ask) -> None:
        api = Api(self._endpoint, self._context, request, self._journal.save)
        stages = ["waiting for a turn"]
        unfetched = list(request.links)
        try:
            with progress.listening(stages.append):
                async with asyncio.timeout(self._context.deadline - time.monotonic()):
                    if not request.answered:
                        self._unpack(request, await ask(api, request))
                        api.body.close()
                        unfetched += request.links
                        self._journal.save()
                    await _together(self._fetch(api, request, link, unfetched) for link in request.links)
        except (Exception, asyncio.CancelledError) as raised:
            error = self._explained(raised, stages[-1])
            for link in unfetched:
                self._fail(request, undelivered(api, link.address, error), 1)
            if not request.answered:
                self._unanswered(api, request, error)
            if isinstance(raised, asyncio.CancelledError):
                raise
        finally:
            api.body.close()
            self._journal.save()

    async def _pay(self, api: Api, request: Request) -> Reply:
        adapter = pkgutil.resolve_name(self._endpoint.provider.adapter)
        api.before_sending = functools.partial(self._note_sending, request)
        backoff = Backoff(self._context.settings.retries, self._context.deadline)
        busy_wait = _BUSY_WAIT_SECONDS
        async with self._turns:
            while True:
                self._check_worth_sending()
                start = time.monotonic()
                try:
                    reply: Reply = await adapter(api, self._order_of(request))
                except PincersError as error:
                    busy = isinstance(error, Overloaded) or error.code == "rate_limited"
                    turned_away = busy and isinstance(error, Declined) and not api.job_id
                    if not error.retryable or (request.sent and not turned_away):
                        raise
                    request.sent = False
                    self._journal.save()
                    asked = error.details.get("retryAfter", busy_wait if busy else 0)
                    if asked > _LONGEST_RETRY_WAIT_SECONDS or not await backoff.wait(asked):
                        raise
                    busy_wait = min(2 * busy_wait, _LONGEST_RETRY_WAIT_SECONDS)
                else:
                    self._quickest_seconds = min(time.monotonic() - start, self._quickest_seconds or math.inf)
                    return reply

    async def _ask_queue(self, api: Api, request: Request) -> Reply:
        reply: Reply = await pkgutil.resolve_name(self._endpoint.provider.collector)(
            api, self._order_of(request)
        )
        return reply

    def _order_of(self, request: Request) -> Order:
        return replace(self._order, count=request.count, seed=request.seed)

    def _check_worth_sending(self) -> None:
        self._check_wanted()
        if self._delivery.disk_failed:
            hint = "The operator must free some space, or set image_dir."
            raise PincersError(
                "invalid_settings", "not sent, because the image folder cannot be written", hint
            )
        if time.monotonic() + (self._quickest_seconds or 0) >= self._context.deadline:
            hint = "Ask for the rest in another call. The operator can raise image_timeout_seconds."
            raise PincersError("timeout", "not sent, because it could not finish in the time left", hint)

    def _check_wanted(self) -> None:
        if not self._journal.is_wanted:
            raise PincersError("timeout", "not sent, because the caller had left", "Call again for the rest.")

    def _note_sending(self, request: Request) -> None:
        """The last moment at which nothing is spent."""
        self._check_wanted()
        request.sent = True
        try:
            self._journal.commit()
        except PincersError:
            request.sent = False
            raise

    def _unpack(self, request: Request, reply: Reply) -> None:
        """Save what came inline, and note what is still to be fetched."""
        request.usage, request.cost_usd = total_usage([reply.usage]), reply.cost_usd
        if not reply.outcomes:
            raise unclear("the reply holds no image")
        if len(reply.outcomes) > _MOST_IMAGES_PER_REPLY:
            self._attempt.warnings.append(
                f"Only the first {_MOST_IMAGES_PER_REPLY} images of a reply were read."
            )
        for outcome in reply.outcomes[:_MOST_IMAGES_PER_REPLY]:
            try:
                if isinstance(outcome, Declined):
                    self._fail(request, outcome, 1)
                else:
                    self._take(request, outcome)
            except PincersError as error:
                self._fail(request, error, 1)
        if (missing := request.count - len(reply.outcomes)) > 0:
            # Asking again for the rest could pay twice: the request may have been billed in full.
            cause = f"the reply held only {len(reply.outcomes)} of {request.count} images"
            hint = "Ask for the rest in another call. For a server that ignores `n`, set max_count = 1."
            declined = [outcome for outcome in reply.outcomes if isinstance(outcome, Declined)]
            shortfall = declined[0] if declined else PincersError("provider_error", cause, hint)
            self._fail(request, shortfall, missing)
        request.answered = True

    def _take(self, request: Request, picture: Picture) -> None:
        if picture.seed is None and request.count == 1:
            picture = picture._replace(seed=request.seed)
        if address := self._delivery.take_inline(picture):
            _, revised_prompt, needs_key, seed = picture
            link = Link(address=address, needs_key=needs_key, revised_prompt=revised_prompt, seed=seed)
            request.links.append(link)

    async def _fetch(self, api: Api, request: Request, link: Link, unfetched: list[Link]) -> None:
        try:
            await self._delivery.download(api, link)
        except PincersError as error:
            self._fail(request, error, 1)
        else:
            request.links.remove(link)
            self._journal.save()
        unfetched.remove(link)

    def _unanswered(self, api: Api, request: Request, error: PincersError) -> None:
        missing = request.count
        request.answered = isinstance(error, Declined)
        if request.sent and not request.answered:
            body = api.body.read()
            recovered = self._delivery.salvage(body, error.error)
            details = {} if recovered else self._delivery.keep(body)
            if body and not (recovered or details or api.job_id):
                details["reply"] = body[:20_000].decode(errors="replace")
            error = unclear(f"{error}; the image may have been made and billed", **error.details | details)
            missing -= recovered
            request.answered = bool(recovered)
        if missing > 0:
            self._fail(request, error, missing)

    def _explained(self, raised: BaseException, stage: str) -> PincersError:
        if isinstance(raised, PincersError):
            return raised
        if isinstance(raised, asyncio.CancelledError):
            return PincersError("timeout", f"interrupted while {stage}", "Call again.")
        if isinstance(raised, TimeoutError):
            hint = "Try again later. The operator can raise image_timeout_seconds."
            seconds = self._context.settings.image_timeout_seconds
            return PincersError("timeout", f"timed out after {seconds:.3g} s while {stage}", hint)
        # An adapter from another package may trip over a reply, and the other requests' images still count.
        _log.debug("The adapter of %s failed", self._endpoint.id, exc_info=raised)
        return PincersError(
            "provider_error", f"the adapter failed with {type(raised).__name__}", "Report this fault."
        )

    def _fail(self, request: Request, error: PincersError, count: int) -> None:
        ids = {"jobId": request.provider_job_id, "requestId": request.request_id}
        fields = error.to_dict() | {name: value for name, value in ids.items() if value}
        final = error.code == "refused" or (request.sent and not isinstance(error, Declined))
        request.failures.append(Failure(error=fields, count=count, final=final))


def split(order: Order) -> list[Request]:
    pixels = math.prod(order.size) if order.size else edge_of(order.resolution or "1K") ** 2
    most = max(1, min(order.abilities.max_count, int(_PIXELS_PER_REPLY // pixels)))
    # The same seed in every request would buy the same picture again.
    return [
        Request(count=min(most, order.count - done), seed=None if order.seed is None else order.seed + done)
        for done in range(0, order.count, most)
    ]


async def _together(steps: Iterable[Coroutine[Any, Any, None]]) -> None:
    """Unlike a plain gather, this has ended every step by the time that it raises."""
    for outcome in await asyncio.gather(*steps, return_exceptions=True):
        if isinstance(outcome, BaseException):
            raise outcome
