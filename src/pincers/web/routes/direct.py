"""The first route: a plain GET."""

import asyncio
import time
from urllib.parse import unquote

from pincers import __version__
from pincers.errors import PincersError
from pincers.net.download import Download, Downloader
from pincers.net.transport import Transport
from pincers.net.wire.response import HEAD_BYTES, Response
from pincers.readers import sniff
from pincers.readers.document import Source
from pincers.settings import Settings
from pincers.url import Url
from pincers.web.request import HONEST_ROUTE, Reply, Visit
from pincers.web.routes.firecrawl import may_take
from pincers.web.routes.meta_refresh import refresh_target

BROWSER_AGENT = (
    "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) "
    "Chrome/156.0.0.0 Safari/537.36"
)
HONEST_AGENT = f"Pincers/{__version__} (fetching one page for a user's AI agent)"
_ACCEPT_MARKDOWN = "text/markdown,text/html;q=0.9,application/xhtml+xml;q=0.9,*/*;q=0.8"
_ACCEPT_HTML = "text/html,application/xhtml+xml,*/*;q=0.8"


class DirectRoute:
    name = "direct"
    _default_agent = BROWSER_AGENT

    def __init__(self, settings: Settings, transport: Transport) -> None:
        self._settings = settings
        self._transport = transport

    async def can_help(self, visit: Visit) -> bool:
        return not visit.needs_browser

    async def get(self, visit: Visit) -> Reply:
        headers = {
            "user-agent": self._settings.user_agent or self._default_agent,
            "accept": _ACCEPT_HTML if visit.needs_html else _ACCEPT_MARKDOWN,
            "accept-language": "*",
        }
        # A filtered host never answers, and must not use up the time that Firecrawl would need.
        shares_time = may_take(visit, self._settings, self._transport.guard.policy)
        patience = (visit.deadline - time.monotonic()) / 2 if shares_time else None
        last_try = visit.deadline - (patience or 0)
        downloader = Downloader(
            self._transport, self._settings, last_try, headers, credentials=visit.credentials
        )
        try:
            async with asyncio.timeout(patience) as first_bytes:
                return await self._follow(visit, downloader, first_bytes)
        except TimeoutError:
            message = f"{visit.url.host} did not answer within {patience:.3g} s"
            raise PincersError("timeout", message, "Try again later.") from None
        finally:
            visit.private |= downloader.private

    async def aclose(self) -> None:
        """The transport belongs to the client."""

    async def _follow(self, visit: Visit, downloader: Downloader, first_bytes: asyncio.Timeout) -> Reply:
        def size_limit(url: Url, response: Response, head: bytes) -> int:
            first_bytes.reschedule(None)
            format = sniff.identify(head, response.headers.get("content-type", ""), _filename(url, response))
            if not format.supported:
                raise sniff.unsupported(
                    format, len(head) if len(head) < HEAD_BYTES else response.declared_size
                )
            return (
                self._settings.max_document_bytes if format.is_document else self._settings.max_response_bytes
            )

        url = visit.url
        while True:
            download = await downloader.get(url, size_limit, visit.conditions)
            reply = _reply(download)
            target = refresh_target(reply)
            if target is None:
                return reply
            url = downloader.redirects.follow(download.url, target)


class HonestRoute(DirectRoute):
    """Some filters challenge whatever claims to be a browser, and let a declared tool through."""

    name = HONEST_ROUTE
    _default_agent = HONEST_AGENT

    async def can_help(self, visit: Visit) -> bool:
        chosen = self._settings.user_agent or "user-agent" in visit.credentials.extras(visit.url).headers
        return not chosen and any(error.code == "challenge" for _, error in visit.failures)


def _reply(download: Download) -> Reply:
    url, response, body = download
    source = Source(body, response.headers.get("content-type", ""), str(url), _filename(url, response))
    return Reply(source, response.status, "direct", response.headers)


def _filename(url: Url, response: Response) -> str:
    _, named, name = response.headers.get("content-disposition", "").rpartition("filename")
    if named:
        return unquote(name.partition("=")[2].partition(";")[0].strip('" '))[-255:]
    return unquote(url.target.partition("?")[0].rpartition("/")[2])[-255:]
