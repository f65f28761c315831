"""Orders the stages: policy, cache, route, reader, whole document, cache, slice or query, result."""

import asyncio
import functools
import time
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from pincers import progress
from pincers.errors import PincersError
from pincers.net.credentials import Credentials, Sites
from pincers.net.policy.rules import Policy
from pincers.readers.document import Document, Source, View
from pincers.settings import Settings
from pincers.settings.secrets import find_secrets
from pincers.url import parse_url
from pincers.web.arguments import FetchArguments, ReadArguments
from pincers.web.cache.coalescing import Coalescer
from pincers.web.cache.pages import Cached, Entry, PageCache
from pincers.web.cache.version import Copy
from pincers.web.masking import failing_to, without_echoes
from pincers.web.request import Reply, Route, Visit
from pincers.web.result import Page, page_of
from pincers.web.routes.github import raw_file_address
from pincers.web.views import excerpt

if TYPE_CHECKING:
    from pincers.net.transport import Transport
    from pincers.readers.workers.pool import Readers

Strings = Mapping[str, str]

# Searching more than this would hold up the other calls on the event loop.
_QUICK_CHARS = 300_000
_SHIFTED = "The page was read anew, so offsets from an earlier call may have shifted."


class _Loaded(NamedTuple):
    copy: Copy
    document: Document
    cached: bool
    source: Source | None = None
    screenshot: bytes | None = None


class Fetcher:
    """The routes, the readers and the transport are made on first need: a cache hit imports none of them."""

    def __init__(self, settings: Settings, transport: "Callable[[], Transport]") -> None:
        self._settings = settings
        self._transport = transport
        self._policy = Policy(settings)
        self._sites = Sites(settings)
        self._secrets = settings.secrets()
        self._coalescer: Coalescer[_Loaded] = Coalescer()

    async def fetch(
        self,
        arguments: FetchArguments,
        headers: Strings | None = None,
        cookies: Strings | None = None,
        *,
        in_batch: bool = False,
    ) -> Page:
        return (await self._fetch(arguments, headers, cookies, in_batch=in_batch))[0]

    async def fetch_with_source(self, arguments: FetchArguments) -> tuple[Page, Source]:
        """Also the body that the page was read from, for a caller who wants several views of one download."""
        page, source = await self._fetch(arguments, None, None, keep_source=True)
        assert source
        return page, source

    async def convert(self, source: Source, arguments: ReadArguments) -> Page:
        from pincers.web import walls

        with failing_to("convert", self._secrets):
            deadline = time.monotonic() + self._settings.timeout_seconds
            view, reply = self._view(arguments), Reply(source, 200, "direct")
            document = await self.read(source, view)
            try:
                document.warnings += walls.check(reply, view, document)
            except PincersError as wall:
                # The caller chose these bytes, so their text is the right answer; but it should know.
                document.warnings.append(f"This may not be the real page: {wall.error}.")
            return await self._page(source.url, _Loaded(Copy.of(reply), document, False), arguments, deadline)

    async def read(self, source: Source, view: View) -> Document:
        """Read a body that is already here, within the limits that a download has."""
        from pincers.readers import sniff

        is_document = sniff.identify(source.body, source.content_type, source.filename).is_document
        setting = "max_document_bytes" if is_document else "max_response_bytes"
        if len(source.body) > (limit := getattr(self._settings, setting)):
            message = f"it is larger than the limit of {limit:,} bytes"
            raise PincersError("too_large", message, f"Raise {setting}.")
        seconds = self._settings.timeout_seconds
        async with progress.time_limit(seconds, "timeout_seconds"):
            progress.report("reading the file")
            return await self._readers.read(source, view, deadline=time.monotonic() + seconds)

    async def aclose(self) -> None:
        made = vars(self)
        for part in (*made.pop("_routes", ()), made.pop("_readers", None), made.pop("_cache", None)):
            if part:
                await part.aclose()

    @functools.cached_property
    def _cache(self) -> PageCache:
        return PageCache(self._settings)

    @functools.cached_property
    def _readers(self) -> "Readers":
        from pincers.readers.workers.pool import Readers

        return Readers()

    @functools.cached_property
    def _routes(self) -> list[Route]:
        from pincers.web.routes.browser.route import BrowserRoute
        from pincers.web.routes.direct import DirectRoute, HonestRoute
        from pincers.web.routes.firecrawl import FirecrawlRoute

        kinds = (DirectRoute, HonestRoute, BrowserRoute, FirecrawlRoute)
        return [kind(self._settings, self._transport()) for kind in kinds]

    async def _fetch(
        self,
        arguments: FetchArguments,
        headers: Strings | None,
        cookies: Strings | None,
        *,
        in_batch: bool = False,
        keep_source: bool = False,
    ) -> tuple[Page, Source | None]:
        secrets = [*self._secrets]
        with failing_to("fetch URL", secrets):
            url = parse_url(arguments.url)
            self._policy.check_host(url.host, url.port)
            credentials = Credentials(self._sites, url, headers, cookies)
            secrets += find_secrets(credentials.given._asdict())
            wants_the_page = arguments.selector or arguments.screenshot or arguments.render == "always"
            target = url if wants_the_page else raw_file_address(url)
            visit = Visit(
                target,
                self._view(arguments),
                credentials,
                deadline=time.monotonic() + self._settings.timeout_seconds,
                private=credentials.extras(target).private,
                render=arguments.render,
                screenshot=arguments.screenshot,
                fresh=arguments.fresh,
                keep_source=keep_source,
                in_batch=in_batch,
                continues=arguments.offset > 0,
            )
            entry = self._cache.entry(visit)
            loaded = await self._coalescer.join((entry.key, *visit.wants), lambda: self._load(entry, visit))
            page = await self._page(str(url), loaded, arguments, visit.deadline)
            if visit.continues and not loaded.cached:
                page.warnings.append(_SHIFTED)
            if loaded.screenshot:
                from pincers.web.screenshots import save

                page.screenshot = str(save(loaded.screenshot, self._settings.images_folder, url.host))
            return page, loaded.source

    async def _load(self, entry: Entry, visit: Visit) -> _Loaded:
        try:
            async with progress.time_limit(self._settings.timeout_seconds, "timeout_seconds"):
                cached = await entry.get()
                if cached and cached.document and not cached.expired:
                    return _Loaded(cached.copy, cached.document, True, cached.source)
                async with entry.turn():
                    cached = await entry.get()  # Whoever had the turn before may have filled it.
                    if cached and not cached.expired:
                        if loaded := await self._reuse(entry, visit, cached):
                            return loaded
                    elif cached:
                        visit.conditions = cached.copy.conditions
                    return await self._try_routes(entry, visit, cached)
        except PincersError as error:
            from pincers.web.failures import all_failed

            already_told = visit.failures and visit.failures[-1][1] is error
            raise all_failed(visit.failures + ([] if already_told else [(visit.route, error)])) from None

    async def _try_routes(self, entry: Entry, visit: Visit, cached: Cached | None) -> _Loaded:
        for route in self._routes:
            if not await route.can_help(visit):
                continue
            visit.route = route.name
            try:
                reply = await route.get(visit)
                if reply.status == 304 and cached and visit.conditions:
                    if loaded := await self._reuse(entry, visit, cached._replace(copy=cached.copy.renewed())):
                        return loaded
                    visit.conditions = {}
                    reply = await route.get(visit)
                document = await self._read_reply(reply, visit)
            except PincersError as error:
                visit.failures.append((route.name, error))
                continue
            copy = Copy.of(reply, visit.url.fragment)
            if "no-store" in reply.headers.get("cache-control", "").lower():
                await entry.drop()
            else:
                await entry.put(copy, document, reply.source.body)
            return _Loaded(copy, document, False, reply.source, reply.screenshot)
        raise visit.failures[-1][1]

    async def _reuse(self, entry: Entry, visit: Visit, cached: Cached) -> _Loaded | None:
        """The wanted view of a cached download. None when this view needs more than that download holds."""
        copy, document, source, expired = cached
        if document is None:
            try:
                document = await self._read_reply(msgspec.structs.replace(copy.reply, source=source), visit)
            except PincersError as error:
                if error.code not in ("needs_javascript", "login_required"):
                    raise
                return None
        if expired or document is not cached.document:
            await entry.put(copy, document)
        return _Loaded(copy, document, True, source)

    async def _read_reply(self, reply: Reply, visit: Visit) -> Document:
        from pincers.web import walls
        from pincers.web.failures import check_status

        progress.report("reading the page")
        try:
            check_status(reply, visit)
            document = await self._readers.read(
                reply.source, visit.view, deadline=visit.deadline, parallel=visit.in_batch
            )
        except PincersError:
            # An error status, or a selector that finds nothing, may only be what a wall looks like.
            walls.check(reply, visit.view, None)
            raise
        document.warnings += [*reply.warnings, *walls.check(reply, visit.view, document)]
        document.title = reply.title or document.title
        if visit.private:
            shown = [document.content, document.title, document.metadata]
            masked = without_echoes(shown, self._secrets, document.warnings)
            document.content, document.title, document.metadata = masked
        return document

    def _view(self, arguments: ReadArguments) -> View:
        full_page = arguments.full_page or not self._settings.main_content
        return View(arguments.extract_mode, full_page, arguments.selector, pages=arguments.pages)

    async def _page(self, url: str, loaded: _Loaded, arguments: ReadArguments, deadline: float) -> Page:
        size = arguments.max_chars or (self._settings.max_chars if arguments.query else None)
        size = size and min(size, self._settings.max_chars_cap)
        if arguments.query and len(loaded.document.content) > _QUICK_CHARS:
            async with progress.time_limit(max(deadline - time.monotonic(), 0.1), "timeout_seconds"):
                progress.report("searching the page")
                part = await asyncio.to_thread(excerpt.take, loaded.document, arguments, size)
        else:
            part = excerpt.take(loaded.document, arguments, size)
        return page_of(url, loaded.copy, loaded.document, part, arguments.extract_mode, cached=loaded.cached)
