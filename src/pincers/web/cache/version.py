"""One download of a URL, as the cache describes it."""

import hashlib
import os
import time

import msgspec
from msgspec.structs import replace

from pincers.net import freshness
from pincers.web.request import Reply, Request

_VALIDATORS = {"etag": "if-none-match", "last-modified": "if-modified-since"}
_KEPT_HEADERS = (*_VALIDATORS, "cache-control")


class Version(msgspec.Struct, frozen=True):
    reply: Reply
    """Without its body."""
    timestamp: int
    lifetime: float | None
    """The seconds for which the site says that it stays fresh."""
    fragment: str
    """A digest of the one that its scripts saw."""
    serial: str
    """Ties a body and its documents to this download, so that slices never mix two."""

    @classmethod
    def of(cls, reply: Reply, fragment: str = "") -> "Version":
        headers = {name: reply.headers[name][:1000] for name in _KEPT_HEADERS if name in reply.headers}
        head = replace(reply, source=replace(reply.source, body=b""), headers=headers, screenshot=None)
        lifetime = freshness.shortest(freshness.lifetime(reply.headers), reply.redirect_lifetime)
        return cls(head, now_ms(), lifetime, digest(fragment), os.urandom(8).hex())

    def renewed(self, not_modified: Reply) -> "Version":
        own = freshness.lifetime(self.reply.headers | not_modified.headers)
        lifetime = freshness.shortest(self.lifetime if own is None else own, not_modified.redirect_lifetime)
        reply = replace(self.reply, private=self.reply.private or not_modified.private)
        return replace(self, reply=reply, timestamp=now_ms(), lifetime=lifetime)

    def is_younger_than(self, seconds: float | None) -> bool:
        return seconds is None or 0 <= now_ms() - self.timestamp < seconds * 1000

    @property
    def conditions(self) -> dict[str, dict[str, str]]:
        """What asks the site whether it has changed. An unchanged shell says nothing of what scripts load."""
        headers = self.reply.headers
        asked = {condition: headers[name] for name, condition in _VALIDATORS.items() if name in headers}
        href = self.reply.source.url.partition("#")[0]
        return {href: asked} if asked and not self.reply.scripts_ran else {}

    def suits(self, request: Request) -> bool:
        if request.needs_html and "markdown" in self.reply.source.content_type.lower():
            return False
        # Only scripts see the fragment, and they may show another page for it.
        same_fragment = self.fragment == digest(request.url.fragment)
        return not self.reply.scripts_ran or (same_fragment and not request.as_sent)


def digest(*parts: object) -> str:
    return hashlib.blake2b(msgspec.msgpack.encode(parts), digest_size=16).hexdigest()


def now_ms() -> int:
    return time.time_ns() // 1_000_000
