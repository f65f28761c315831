"""Firecrawl's `POST /v2/scrape`: several views of one download."""

import asyncio
import math
from datetime import UTC, datetime

import msgspec

from pincers import progress
from pincers.apps.http.firecrawl.scrape_request import ScrapeRequest
from pincers.client import AsyncClient
from pincers.readers import sniff
from pincers.readers.document import Mode, Source, View
from pincers.toolkit import Json
from pincers.web.arguments import FetchArguments
from pincers.web.cache.version import now_ms
from pincers.web.masking import without_echoes
from pincers.web.result import Page

_MODES: dict[str, Mode] = {"markdown": "markdown", "html": "html", "rawHtml": "raw"}
_METADATA_NAMES = {"published": "publishedTime", "siteName": "ogSiteName"}
# The pipeline's own timeout, which can tell of every route, gets to speak first.
_GRACE_SECONDS = 0.25


async def scrape(client: AsyncClient, request: ScrapeRequest) -> tuple[Page, Json]:
    """The page, and Firecrawl's `data` for it."""
    seconds = min(client.settings.timeout_seconds + _GRACE_SECONDS, (request.timeout or math.inf) / 1000)
    async with progress.time_limit(seconds, "timeout_seconds, and the caller timeout"):
        page, source = await _fetch(client, request)
        warnings = list(page.warnings)
        data = await _views(client, request, page, source, warnings) if source else {}
    if "markdown" in request.wanted:
        data.setdefault("markdown", page.content)
    if page.screenshot:
        data["screenshot"] = page.screenshot
    if warnings:
        data["warning"] = " ".join(dict.fromkeys(warnings))
    return page, data | {"metadata": _metadata(page, request)}


async def _fetch(client: AsyncClient, request: ScrapeRequest) -> tuple[Page, Source | None]:
    async def fetch(arguments: FetchArguments) -> tuple[Page, Source | None]:
        if request.exclude_tags or request.wanted - {"markdown", "screenshot"}:
            return await client.web.fetch_with_source(arguments)
        return await client.web.fetch(arguments), None

    arguments = FetchArguments.parse(
        {
            "url": request.url,
            "fullPage": not request.only_main_content,
            "selector": _selector(request.include_tags),
            "screenshot": "screenshot" in request.wanted,
            "fresh": request.max_age == 0,
        }
    )
    page, source = await fetch(arguments)
    if page.cached and request.max_age is not None and now_ms() - page.timestamp > request.max_age:
        return await fetch(msgspec.structs.replace(arguments, fresh=True))
    return page, source


async def _views(
    client: AsyncClient, request: ScrapeRequest, page: Page, source: Source, warnings: list[str]
) -> Json:
    from pincers.html.extract import links

    format = sniff.identify(source.body, source.content_type, source.filename)
    full_page = not (request.only_main_content and client.settings.main_content)
    tags = _selector(request.include_tags), _selector(request.exclude_tags)
    data: Json = {}
    for name, mode in _MODES.items():
        if name not in request.wanted or (mode == "markdown" and not request.exclude_tags):
            continue
        if mode == "raw" and format.is_document:
            warnings.append(f"There is no rawHtml: this is {page.content_type}.")
            continue
        document = await client.web.read(
            source, View(mode) if mode == "raw" else View(mode, full_page, *tags)
        )
        data[name] = document.content
        warnings += document.warnings
    if "links" in request.wanted and format.name == "html":
        encoding = sniff.charset(source.content_type)
        data["links"] = await asyncio.to_thread(links, source.body, url=source.url, encoding=encoding)
    elif "links" in request.wanted:
        data["links"] = []
        warnings.append(f"Links are listed only for HTML, and this is {page.content_type}.")
    masked: Json = without_echoes(data, client.settings.secrets(), warnings)
    return masked


def _selector(tags: list[str]) -> str | None:
    return ", ".join(filter(None, map(str.strip, tags))) or None


def _metadata(page: Page, request: ScrapeRequest) -> Json:
    facts = {_METADATA_NAMES.get(name, name): value for name, value in page.metadata.items() if value}
    facts.pop("structuredData", None)
    if page.cached:
        read_at = datetime.fromtimestamp(page.timestamp / 1000, UTC)
        facts["cachedAt"] = read_at.isoformat(timespec="milliseconds").replace("+00:00", "Z")
    return facts | {
        "title": page.title,
        # Callers match results to requests by this, so it stays as it was sent, unless it holds a login.
        "sourceURL": page.url if "@" in request.url else request.url,
        "url": page.final_url,
        "statusCode": page.status,
        "contentType": page.content_type,
        "cacheState": "hit" if page.cached else "miss",
    }
