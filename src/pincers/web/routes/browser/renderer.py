"""Orders a render: a tab, the navigation, the wait for content, the snapshot and the picture."""

import asyncio
import contextlib
import time
from pathlib import Path
from typing import Any

from playwright.async_api import Error

from pincers import progress
from pincers.errors import PincersError
from pincers.net.transport import Transport
from pincers.readers import sniff
from pincers.readers.document import Source
from pincers.settings import Settings
from pincers.url import Url, parse_url
from pincers.web.request import Reply, Visit
from pincers.web.routes.browser import failures
from pincers.web.routes.browser.pool import Pool
from pincers.web.routes.browser.tab import BrowserLostError, Snapshot, Tab
from pincers.web.routes.browser.traffic import PAGE_TYPES, Traffic
from pincers.web.routes.browser.waiting import settle
from pincers.web.routes.firecrawl import may_take

# What is kept back from the wait, to copy and read the page.
_RESERVED_SHARE = 0.3
_RESERVED_SECONDS = 4
_SHARE_BEFORE_FIRECRAWL = 0.6
_HEARTBEAT_SECONDS = 1
_NAMED_HOSTS = 3


class Renderer:
    def __init__(self, settings: Settings, transport: Transport, executable: Path) -> None:
        self._settings = settings
        self._transport = transport
        self._pool = Pool(settings, transport, executable)

    async def render(self, visit: Visit) -> Reply | Url:
        """The page, or the address to download when it is a file."""
        if not may_take(visit, self._settings, self._transport.guard.policy):
            return await self._render(visit, visit.deadline)
        seconds = (visit.deadline - time.monotonic()) * _SHARE_BEFORE_FIRECRAWL
        async with progress.time_limit(seconds, "timeout_seconds"):
            return await self._render(visit, time.monotonic() + seconds)

    async def aclose(self) -> None:
        await self._pool.aclose()

    async def _render(self, visit: Visit, deadline: float) -> Reply | Url:
        give_up = deadline - min((deadline - time.monotonic()) * _RESERVED_SHARE, _RESERVED_SECONDS)
        for _ in range(2):  # A warm browser may have died since the last call.
            with contextlib.suppress(BrowserLostError):
                async with self._pool.tab() as tab:
                    return await self._supervise(tab, visit, give_up)
        raise failures.browser_lost()

    async def _supervise(self, tab: Tab, visit: Visit, give_up: float) -> Reply | Url:
        """Read the page, unless its document fails or the browser dies first."""
        traffic = Traffic(tab, visit, self._settings)
        reading = asyncio.create_task(self._read(tab, traffic, visit, give_up))
        outcomes: list[asyncio.Future[Any]] = [reading, traffic.ended]
        try:
            while not (
                await asyncio.wait(outcomes, timeout=_HEARTBEAT_SECONDS, return_when="FIRST_COMPLETED")
            )[0]:
                await tab.check_browser()
            if not traffic.ended.done():
                return reading.result()
            if cause := traffic.ended.result():
                raise cause
            return Reply(Source(b"", "", str(traffic.url)), traffic.status, "browser", traffic.headers)
        except Exception as error:
            await tab.check_browser()  # What a dying browser says of the page means nothing.
            if isinstance(error, Error):
                raise failures.unreadable() from None
            raise
        finally:
            reading.cancel()
            await asyncio.gather(reading, return_exceptions=True)

    async def _read(self, tab: Tab, traffic: Traffic, visit: Visit, give_up: float) -> Reply | Url:
        progress.report(f"waiting for {visit.url.host} to answer the browser")
        await traffic.start()
        navigation = await tab.session.send("Page.navigate", {"url": str(visit.url)})
        if navigation.get("errorText") == "net::ERR_ABORTED":  # A file, a download or no content.
            return visit.url
        if "errorText" in navigation:
            traffic.fail(navigation["errorText"])
            await asyncio.Future()  # The supervisor takes it from here.
        progress.report("running the page in the browser")
        while True:
            look, warnings = await settle(tab, traffic, give_up)
            if traffic.file and look.is_thin:  # A page that only leads on to a file.
                return traffic.file
            navigations = traffic.navigations
            snapshot = await tab.snapshot(self._settings.max_response_bytes)
            if navigations == traffic.navigations:
                break
        if snapshot is None or snapshot.url.startswith("chrome-error:"):
            raise failures.unreadable()
        if _is_file(snapshot):
            return traffic.url
        source = self._source(snapshot, traffic)
        picture = None
        if visit.screenshot:
            progress.report("taking the screenshot")
            picture, cut = await tab.screenshot()
            warnings += cut
        return Reply(
            source, traffic.status, "browser", traffic.headers, picture, warnings=warnings + _losses(tab)
        )

    def _source(self, snapshot: Snapshot, traffic: Traffic) -> Source:
        limit = self._settings.max_response_bytes
        if snapshot.html is None or len(body := snapshot.html.encode()) > limit:
            raise failures.too_large(limit)
        url = traffic.url
        with contextlib.suppress(PincersError):  # A script can move on to about:blank or a blob.
            url = parse_url(snapshot.url)
        return Source(body, "text/html; charset=utf-8", str(url))


def _is_file(snapshot: Snapshot) -> bool:
    """Whether a wrong or missing content type got a file into the tab."""
    opening = snapshot.opening_text.encode()
    is_document = sniff.identify(opening, "text/html").name not in ("html", "text")
    return snapshot.content_type not in PAGE_TYPES or bool(opening.strip() and is_document)


def _losses(tab: Tab) -> list[str]:
    """Warnings of what the page asked for and was not given."""
    refused = [host for (host, _), error in tab.gateway.failures.items() if error.code == "blocked_address"]
    hosts = list(dict.fromkeys(refused))
    warnings = []
    if hosts:
        named = ", ".join(hosts[:_NAMED_HOSTS]) + (" and others" if hosts[_NAMED_HOSTS:] else "")
        warnings.append(f"The address policy refused the page's requests to {named}.")
    if tab.gateway.exhausted:
        warnings.append("The page loads more than a render may, so some of it may be missing.")
    return warnings
