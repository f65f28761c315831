"""The second route: the page, run in a browser."""

import dataclasses
from typing import TYPE_CHECKING

import msgspec

from pincers.net.transport import Transport
from pincers.settings import Settings
from pincers.url import Url
from pincers.web.request import Reply, Visit
from pincers.web.routes.direct import DirectRoute

if TYPE_CHECKING:
    from pincers.web.routes.browser.renderer import Renderer


class BrowserRoute:
    name = "browser"

    def __init__(self, settings: Settings, transport: Transport) -> None:
        self._settings = settings
        self._transport = transport
        self._renderer: Renderer | None = None

    async def can_help(self, visit: Visit) -> bool:
        if visit.needs_browser:
            return True
        codes = {error.code for error in visit.obstacles}
        if visit.as_sent or not codes or codes - {"needs_javascript", "challenge"}:
            return False
        from pincers.web.routes.browser.finder import availability

        return availability(self._settings).path is not None

    async def get(self, visit: Visit) -> Reply:
        if self._renderer is None:
            from pincers.web.routes.browser.finder import availability

            executable = availability(self._settings).require()
            from pincers.web.routes.browser.renderer import Renderer

            self._renderer = Renderer(self._settings, self._transport, executable)
        outcome = await self._renderer.render(visit)
        return outcome if isinstance(outcome, Reply) else await self._download(visit, outcome)

    async def aclose(self) -> None:
        if self._renderer:
            await self._renderer.aclose()

    async def _download(self, visit: Visit, url: Url) -> Reply:
        file_visit = dataclasses.replace(visit, url=url)
        try:
            reply = await DirectRoute(self._settings, self._transport).get(file_visit)
        finally:
            visit.private |= file_visit.private
        warning = "This is not a web page, so it was read without the browser"
        warning += " and there is no screenshot." if visit.screenshot else "."
        return msgspec.structs.replace(reply, warnings=[*reply.warnings, warning])
