"""The last route: Firecrawl's v2 scrape, hosted or self-hosted, when the operator has configured it."""

import re
import time
from typing import Any

import msgspec

from pincers import progress
from pincers.errors import PincersError
from pincers.net.policy.addresses import classify, literal
from pincers.net.policy.rules import Policy
from pincers.net.proxy import basic_auth
from pincers.net.transport import Transport
from pincers.printable import printable
from pincers.readers.document import Source
from pincers.settings import Firecrawl, Settings
from pincers.settings.sources import invalid
from pincers.url import Url, parse_url
from pincers.web.request import Reply, Visit

_LOCAL_NAME = re.compile(r"[^.]+|.*\.(?:local|localhost|localdomain|internal|intranet|lan|home|corp|arpa)")
_BLOCKING_STATUSES = frozenset({403, 406, 412, 451, 999})
_HELPED_CODES = frozenset({"challenge", "needs_javascript", "connect", "timeout", "rate_limited"})
_SHORTEST_SECONDS = 1  # Firecrawl refuses a smaller timeout.
_RETURN_TRIP_SECONDS = 0.25


class _Data(msgspec.Struct, rename="camel"):
    markdown: str | None = None
    raw_html: str | None = None
    warning: str | None = None
    metadata: dict[str, Any] = {}


class _Answer(msgspec.Struct):
    success: bool = False
    data: _Data | None = None
    error: Any = None


class FirecrawlRoute:
    name = "firecrawl"

    def __init__(self, settings: Settings, transport: Transport) -> None:
        self._settings = settings
        self._options = settings.firecrawl
        self._transport = transport

    async def can_help(self, visit: Visit) -> bool:
        if not visit.failures or not may_take(visit, self._settings, self._transport.guard.policy):
            return False
        errors = [error for error in visit.obstacles if error.code != "missing_extra"]
        return all(map(_may_differ_elsewhere, errors)) and await self._is_public(visit.url)

    async def get(self, visit: Visit) -> Reply:
        seconds = min(self._options.timeout_seconds, visit.deadline - time.monotonic() - _RETURN_TRIP_SECONDS)
        async with progress.time_limit(seconds + 1, "firecrawl.timeout_seconds"):
            data = await self._scrape(self._request(visit, seconds))
        final = parse_url(_text(data.metadata.get("url")) or str(visit.url))
        if final.origin != visit.url.origin and not await self._is_public(final):
            message = f"the page redirects to {final.host}, which the policy does not allow"
            raise PincersError("blocked_address", message, "Use another source.")
        body, content_type = (
            (data.raw_html, "text/html") if visit.needs_html else (data.markdown, "text/markdown")
        )
        status = _text(data.metadata.get("statusCode"))
        reply = Reply(
            Source((body or "").encode(), f"{content_type}; charset=utf-8", str(final)),
            int(status) if status.isdecimal() else 200,
            "firecrawl",
            title=_line(data.metadata.get("title")),
            warnings=[f"Firecrawl says: {_line(data.warning)}"] if data.warning else [],
        )
        if reply.status < 300 and not reply.source.body.strip():
            raise PincersError("unreadable", "Firecrawl found no content", "Use another source.")
        return reply

    async def aclose(self) -> None:
        """The transport belongs to the client."""

    async def _is_public(self, url: Url) -> bool:
        guard = self._transport.guard
        if _looks_private(url, guard.policy):
            return False
        try:
            path = await guard.path(*url.origin)
        except PincersError as error:
            dns_is_down = error.code == "dns" and error.retryable
            return dns_is_down and guard.policy.admits_unresolved(url.host, url.port)
        return all(classify(address) in (None, "fake-IP", "reserved") for address in path.addresses)

    def _request(self, visit: Visit, seconds: float) -> dict[str, Any]:
        return {
            "url": str(visit.url),
            "formats": ["rawHtml" if visit.needs_html else "markdown"],
            "onlyMainContent": self._options.only_main_content and not visit.view.full_page,
            "timeout": int(min(max(seconds, _SHORTEST_SECONDS), 300) * 1000),
            "maxAge": 0 if visit.fresh else self._options.max_age_ms,
            "proxy": "auto",
            "skipTlsVerification": self._options.skip_tls_verification,
            "storeInCache": self._options.store_in_cache,
        }

    async def _scrape(self, request: dict[str, Any]) -> _Data:
        endpoint, content = endpoint_of(self._options), msgspec.json.encode(request)
        headers = {"content-type": "application/json", "accept-encoding": "gzip"}
        if self._options.api_key:
            headers["authorization"] = f"Bearer {self._options.api_key}"
        elif endpoint.login:
            headers["authorization"] = basic_auth(endpoint.login)
        async with self._transport.request("POST", endpoint, headers, content, trusted=True) as response:
            body = await response.read(self._settings.max_response_bytes)
        try:
            answer = msgspec.json.decode(body, type=_Answer)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            answer = _Answer(error="the reply is not Firecrawl's JSON")
        if response.status == 200 and answer.success and answer.data:
            return answer.data
        message = f"Firecrawl answered HTTP {response.status}: {_line(answer.error) or 'no reason given'}"
        raise PincersError(
            "http_status", message, "The operator can check the Firecrawl key, credit and base URL."
        )


def may_take(visit: Visit, settings: Settings, policy: Policy) -> bool:
    """Whether Firecrawl could be asked at all, as far as can be told without DNS."""
    # It takes no page range, and charges for every page of a PDF.
    unsuitable = visit.private or visit.screenshot or visit.render == "never" or visit.view.pages
    has_time = visit.deadline - time.monotonic() > _SHORTEST_SECONDS + _RETURN_TRIP_SECONDS
    return (
        settings.firecrawl.enabled and has_time and not unsuitable and not _looks_private(visit.url, policy)
    )


def endpoint_of(options: Firecrawl) -> Url:
    try:
        return parse_url(re.sub(r"(?:/v[12](?:/scrape)?)?/*$", "", options.base_url) + "/v2/scrape")
    except PincersError as error:
        raise invalid(f"firecrawl.base_url: {error}") from None


def _looks_private(url: Url, policy: Policy) -> bool:
    if address := literal(url.host):
        return classify(address) is not None
    return bool(_LOCAL_NAME.fullmatch(url.host)) or policy.is_allowed_by_name(url.host, url.port)


def _may_differ_elsewhere(error: PincersError) -> bool:
    status = error.details.get("status", 0)
    if error.code == "http_status":
        return bool(status in _BLOCKING_STATUSES or status >= 500)
    # A name that does not exist, or a bad certificate, is the same from anywhere; a cut connection is not.
    return error.code in _HELPED_CODES or (error.code in ("dns", "tls") and error.retryable)


def _text(value: Any) -> str:
    """Firecrawl gives a list where a page repeats a tag."""
    first = value[0] if isinstance(value, list) and value else value
    return str(first) if isinstance(first, str | int) else ""


def _line(value: Any) -> str:
    return " ".join(printable(_text(value)[:300]).split())
