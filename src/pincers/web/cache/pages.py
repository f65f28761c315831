"""What is cached for a URL: the head of its reply, its body, and each view that was read from that body."""

import asyncio
import hashlib
import os
import time
import zlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Generic, NamedTuple, TypeVar

import msgspec

from pincers import __version__, progress
from pincers.readers.document import Document, Source
from pincers.settings import Settings
from pincers.web.cache.fallback import FallbackStore
from pincers.web.cache.store import MemoryStore, Store
from pincers.web.cache.version import Copy, now_ms
from pincers.web.request import Visit

T = TypeVar("T")

_MEMORY_BYTES = 48 * 2**20
_LARGEST_BODY = 24 * 2**20
_RENEWABLE_SECONDS = 24 * 3600
_LEASE_SECONDS = 3
# An entry is served only under the very settings that let it be fetched.
_DECIDING_SETTINGS = (
    "allow_hosts",
    "deny_hosts",
    "only_hosts",
    "trust_fake_ip",
    "user_agent",
    "max_redirects",
    "max_response_bytes",
    "max_document_bytes",
)


class Cached(NamedTuple):
    """At least one of `document` and `source` is there."""

    copy: Copy
    document: Document | None
    source: Source | None
    expired: bool


class _Part(msgspec.Struct, Generic[T], array_like=True):
    serial: str
    value: T


def open_store(settings: Settings) -> Store:
    if settings.cache_url:
        from pincers.web.cache.redis import RedisStore

        return RedisStore(settings.cache_url)
    from pincers.web.cache.sqlite import SqliteStore

    return SqliteStore(settings.cache_dir, settings.cache_max_bytes)


class PageCache:
    def __init__(self, settings: Settings) -> None:
        self.ttl_seconds = settings.cache_ttl_minutes * 60
        self.private = MemoryStore(_MEMORY_BYTES)
        """For what was fetched with credentials."""
        self.shared: Store = MemoryStore(_MEMORY_BYTES)
        if self.ttl_seconds:
            self.shared = FallbackStore(open_store(settings), MemoryStore(_MEMORY_BYTES))
        deciding = [getattr(settings, name) for name in _DECIDING_SETTINGS]
        logins = (sorted(settings.sites), str(settings.cookie_file))
        self._scope = _digest(__version__, deciding, logins, settings.firecrawl.only_main_content)

    def entry(self, visit: Visit) -> "Entry":
        extras = visit.credentials.extras(visit.url)
        return Entry(self, _digest(self._scope, visit.url.href, visit.needs_browser, *extras), visit)

    async def aclose(self) -> None:
        await self.shared.aclose()
        await self.private.aclose()


class Entry:
    """The cache as one visit sees it. `get` comes first, since it finds the place that `put` writes to."""

    def __init__(self, cache: PageCache, key: str, visit: Visit) -> None:
        self.key = key
        self._cache = cache
        self._visit = visit
        self._place = key
        self._occupied = False
        self._skipped = not cache.ttl_seconds or visit.fresh or visit.screenshot

    async def get(self) -> Cached | None:
        copy = await self._find() if self._cache.ttl_seconds else None
        if copy is None or self._skipped:
            return None
        document = await self._part(_digest(self._visit.view), _Part[Document], copy)
        # What time cut short is good for its own later slices, but a new start may get further.
        if document and not (document.complete or self._visit.continues):
            document = None
        source = None
        if document is None or self._visit.keep_source:
            body = await self._part("body", _Part[bytes], copy)
            if body is None:
                return None
            source = msgspec.structs.replace(copy.reply.source, body=body)
        age_seconds = (now_ms() - copy.timestamp) / 1000
        return Cached(copy, document, source, not 0 <= age_seconds < self._cache.ttl_seconds)

    async def put(self, copy: Copy, document: Document, body: bytes | None = None) -> None:
        if not self._cache.ttl_seconds:
            return
        parts: dict[str, object] = {}
        # Firecrawl's answer is already one view, and a batch seldom comes back for another.
        one_view = copy.reply.route == "firecrawl" or self._visit.in_batch
        if body is not None and len(body) <= _LARGEST_BODY and not one_view:
            parts["body"] = body
        parts[_digest(self._visit.view)] = document
        entries = {
            f"{self._place}/{name}": _encoded(_Part(copy.serial, part)) for name, part in parts.items()
        }
        seconds = self._cache.ttl_seconds + (_RENEWABLE_SECONDS if copy.conditions else 0)
        self._cache.private.forget(self._place)
        await self._store.put(entries | {self._place: _encoded(copy)}, seconds)

    async def drop(self) -> None:
        if self._occupied:
            await self._store.put({self._place: b""}, 1)

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """Wait while another call, process or replica fetches this URL, and then make the others wait."""
        if self._skipped:
            yield
            return
        store, owner = self._store, os.urandom(8).hex()
        give_up = (time.monotonic() + self._visit.deadline) / 2

        async def renew() -> None:
            while True:
                await asyncio.sleep(_LEASE_SECONDS / 3)
                await store.claim(self.key, owner, _LEASE_SECONDS)

        renewal, pause = asyncio.create_task(renew()), 0.01
        try:
            while not await store.claim(self.key, owner, _LEASE_SECONDS) and time.monotonic() < give_up:
                progress.report("waiting for another fetch of the same URL")
                await asyncio.sleep(pause := min(pause * 1.5, 0.2))
            yield
        finally:
            renewal.cancel()
            await store.claim(self.key, owner, 0)

    @property
    def _store(self) -> Store:
        return self._cache.private if self._visit.private else self._cache.shared

    async def _find(self) -> Copy | None:
        """A visit that the usual copy does not suit keeps its own aside, and leaves others' slices intact."""
        visit, self._place = self._visit, self.key
        copy = await self._copy()
        if copy and not copy.suits(visit):
            self._place += "/" + _digest(visit.needs_html, visit.as_sent, visit.url.fragment)
            copy = await self._copy()
        self._occupied = copy is not None
        return copy

    async def _copy(self) -> Copy | None:
        # A redirect may have led an earlier call to a site that has credentials.
        self._visit.private |= bool(await self._cache.private.get(self._place))
        return _decoded(await self._store.get(self._place), Copy)

    async def _part(self, name: str, kind: type[_Part[T]], copy: Copy) -> T | None:
        part = _decoded(await self._store.get(f"{self._place}/{name}"), kind)
        return part.value if part and part.serial == copy.serial else None


def _digest(*parts: object) -> str:
    return hashlib.blake2b(msgspec.msgpack.encode(parts), digest_size=16).hexdigest()


def _encoded(value: object) -> bytes:
    data = msgspec.msgpack.encode(value)
    return zlib.crc32(data).to_bytes(4) + data


def _decoded(stored: bytes | None, kind: type[T]) -> T | None:
    """Anything damaged, or in a format that this release does not know, is a miss."""
    data = memoryview(stored or b"")[4:]
    if not stored or zlib.crc32(data).to_bytes(4) != stored[:4]:
        return None
    try:
        return msgspec.msgpack.decode(data, type=kind)
    except msgspec.DecodeError:
        return None
