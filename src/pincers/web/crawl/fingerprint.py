"""Tells whether two addresses gave the same page."""

import hashlib
import heapq
import zlib
from typing import Self

import msgspec

from pincers.url import Url

_SKETCH_LINES = 32
_LEAST_SHARED = 0.7


class Fingerprint(msgspec.Struct, frozen=True, array_like=True):
    digest: str
    """Of the title and the text. Empty for a page without text, which is like no other."""
    sketch: list[int]
    """The smallest checksums of its lines: an even sample that two similar texts mostly share."""

    @classmethod
    def of(cls, url: Url, title: str, content: str) -> Self:
        # A page's links repeat its own address, and often its session.
        text = content.replace(url.href, "")
        if "=" in (query := url.target.partition("?")[2]):
            text = text.replace(f"?{query}", "?").replace(f"&{query}", "&")
        data = text.encode(errors="replace")
        digest = hashlib.blake2b(title.encode(errors="replace") + b"\0" + data, digest_size=12).hexdigest()
        lines = set(map(zlib.crc32, filter(None, data.splitlines())))
        return cls(digest if lines else "", heapq.nsmallest(_SKETCH_LINES, lines))

    def resembles(self, other: "Fingerprint") -> bool:
        both = {*self.sketch} & {*other.sketch}
        return len(both) >= _LEAST_SHARED * max(len(self.sketch), len(other.sketch), 1)
