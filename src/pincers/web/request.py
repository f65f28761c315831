"""What a route is asked for, and what it brings back."""

from dataclasses import dataclass, field
from typing import Literal, Protocol

import msgspec

from pincers.errors import PincersError
from pincers.net.credentials import Credentials
from pincers.readers.document import Source, View
from pincers.url import Url

HONEST_ROUTE = "direct, with an honest User-Agent"
_DECISIVE = ("blocked_address", "too_large", "unsupported_type", "needs_javascript")


@dataclass
class Visit:
    """One fetch on its way through the routes."""

    url: Url
    view: View
    credentials: Credentials
    deadline: float
    """A `time.monotonic()` value."""
    private: bool
    """Credentials are involved. A route sets this when a redirect brings them in."""
    render: Literal["auto", "always", "never"] = "auto"
    screenshot: bool = False
    fresh: bool = False
    keep_source: bool = False
    """The caller wants the HTML beside the document."""
    in_batch: bool = False
    continues: bool = False
    """The caller holds an earlier slice."""
    conditions: dict[str, dict[str, str]] = field(default_factory=dict)
    """If-None-Match and the like, by URL, when an expired copy could be renewed."""
    route: str = "direct"
    """The route that is being tried."""
    failures: list[tuple[str, PincersError]] = field(default_factory=list)
    """Each route that was tried, and why it failed."""

    @property
    def needs_html(self) -> bool:
        """Whether somebody else's Markdown of the page would not do."""
        view = self.view
        return bool(view.selector or view.exclude or view.mode in ("raw", "html") or self.keep_source)

    @property
    def needs_browser(self) -> bool:
        return self.render == "always" or self.screenshot

    @property
    def as_sent(self) -> bool:
        """Whether a rendered page would not do."""
        return self.render == "never" or (self.view.mode == "raw" and not self.needs_browser)

    @property
    def wants(self) -> tuple[object, ...]:
        """Visits to one URL that agree in these can share their work."""
        return self.view, self.url.fragment, self.render, self.fresh, self.screenshot, self.keep_source

    @property
    def obstacles(self) -> list[PincersError]:
        """What a later route must get past. A filter that turns the honest try away too adds nothing."""
        return [error for route, error in self.failures if route != HONEST_ROUTE or error.code in _DECISIVE]


class Reply(msgspec.Struct, frozen=True):
    """The site's answer, whatever its status. `source.url` is where it was found."""

    source: Source
    status: int
    route: Literal["direct", "browser", "firecrawl"]
    headers: dict[str, str] = {}
    """Names are in lower case."""
    screenshot: bytes | None = None
    """A PNG."""
    title: str = ""
    """For a body that does not hold its own."""
    warnings: list[str] = []


class Route(Protocol):
    name: str

    async def can_help(self, visit: Visit) -> bool:
        """Whether to try, given `visit.failures`."""

    async def get(self, visit: Visit) -> Reply: ...

    async def aclose(self) -> None: ...
