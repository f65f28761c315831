"""One download of a URL, as the cache describes it."""

import os
import time

import msgspec

from pincers.web.request import Reply, Visit

_VALIDATORS = {"etag": "if-none-match", "last-modified": "if-modified-since"}


class Copy(msgspec.Struct, frozen=True):
    reply: Reply
    """Without its body."""
    timestamp: int
    fragment: str
    serial: str
    """Ties a body and its views to this download, so that slices never mix two."""

    @classmethod
    def of(cls, reply: Reply, fragment: str = "") -> "Copy":
        headers = {name: reply.headers[name][:1000] for name in _VALIDATORS if name in reply.headers}
        source = msgspec.structs.replace(reply.source, body=b"")
        head = msgspec.structs.replace(reply, source=source, headers=headers, screenshot=None)
        return cls(head, now_ms(), fragment, os.urandom(8).hex())

    def renewed(self) -> "Copy":
        return msgspec.structs.replace(self, timestamp=now_ms())

    @property
    def conditions(self) -> dict[str, dict[str, str]]:
        if self.reply.route != "direct" or not self.reply.headers:
            return {}
        href = self.reply.source.url.partition("#")[0]
        return {href: {_VALIDATORS[name]: value for name, value in self.reply.headers.items()}}

    def suits(self, visit: Visit) -> bool:
        if visit.needs_html and "markdown" in self.reply.source.content_type.lower():
            return False
        # Only scripts see the fragment, and they may show another page for it.
        return self.reply.route == "direct" or (not visit.as_sent and self.fragment == visit.url.fragment)


def now_ms() -> int:
    return time.time_ns() // 1_000_000
