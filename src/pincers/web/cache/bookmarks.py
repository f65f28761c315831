"""Remembers which text came before each offset that was handed out.

A call that goes on in a page brings only an offset, and the cache may have been refilled since. The offset
is good for any document that has the same text before it.
"""

import zlib
from collections.abc import Iterable

import msgspec

from pincers.web.cache.pages import Entry
from pincers.web.cache.version import Version

_SECONDS = 24 * 3600
_MOST_VERSIONS = 4
_MOST_OFFSETS = 2000


class _Marks(msgspec.Struct, array_like=True):
    version: Version
    checksums: dict[int, int]
    """Of the text before each offset, and before the end."""


class Bookmarks:
    def __init__(self, entry: Entry, marks: list[_Marks]) -> None:
        self._entry = entry
        self._marks = marks

    @classmethod
    async def of(cls, entry: Entry) -> "Bookmarks":
        return cls(entry, await entry.load(entry.text, list[_Marks]) or [])

    def __bool__(self) -> bool:
        return bool(self._marks)

    def fits(self, offset: int, content: str) -> bool:
        """Whether whoever was given this offset has read the same text as stands before it here."""
        # A caller can also work an offset out, from any version.
        checks = [(each, offset) for each in self._issuers(offset)]
        checks = checks or [(each, max(each.checksums)) for each in self._marks]
        return all(each.checksums[end] == _checksums(content, [end])[end] for each, end in checks)

    def origin(self, offset: int) -> Version | None:
        """The version that gave this offset, when only one did."""
        issuers = self._issuers(offset)
        return issuers[0].version if len(issuers) == 1 else None

    async def add(self, version: Version, content: str, offsets: Iterable[int]) -> None:
        others = [each for each in self._marks if each.version.serial != version.serial]
        known = next((each.checksums for each in self._marks if each not in others), {})
        if new := {len(content), *offsets} - known.keys():
            kept = dict(list(known.items())[-_MOST_OFFSETS:])
            marks = [*others, _Marks(version, kept | _checksums(content, new))][-_MOST_VERSIONS:]
            private = any(each.version.reply.private for each in marks)
            await self._entry.save({self._entry.text: marks}, _SECONDS, private)

    def _issuers(self, offset: int) -> list[_Marks]:
        return [each for each in self._marks if offset in each.checksums]


def _checksums(content: str, offsets: Iterable[int]) -> dict[int, int]:
    found, start, checksum = {}, 0, 0
    for offset in sorted(offsets):
        # UTF-16 is nearly how Python holds text, so it is made several times faster than UTF-8.
        found[offset] = checksum = zlib.crc32(content[start:offset].encode("utf-16-le", "replace"), checksum)
        start = offset
    return found
