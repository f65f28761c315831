"""Cuts a document into slices that end at block boundaries and join to exactly the whole."""

import bisect
import re

from pincers.web.views.outline import Structure

_SENTENCE_END = re.compile(r"(?s:.*)(?:[.!?;] |[。！？；])")
_TRAILING_HEADINGS = re.compile(r"(?:^#{1,6} [^\n]{1,300}\n+){1,4}\Z", re.MULTILINE)


def slice_end(content: str, structure: Structure, start: int, size: int) -> int:
    """Where the slice that begins at `start` ends: past `start`, and at most `size` further on."""
    limit = start + size
    if limit >= len(content):
        return len(content)
    block_start, block_end = _fence_at(structure, limit) or _table_at(content, limit, size) or (limit, limit)
    if start < block_start < limit and block_end - block_start <= size:
        end = _before_headings(content, start, block_start)
        # The heading goes along only if the next slice then still holds the whole block.
        return end if block_end - end <= size else block_start
    return _before_headings(content, start, _boundary(content, structure, start, limit))


def _boundary(content: str, structure: Structure, start: int, limit: int) -> int:
    blank = _last_break(content, structure, "\n\n", start, limit)
    if blank >= start + (limit - start) // 2:
        return blank
    # A long list, table or listing is cut between its lines; a paragraph waits for the next slice.
    line = _last_break(content, structure, "\n", start, limit)
    fits_next = content.find("\n", limit, line + limit - start) >= 0 or len(content) - line <= limit - start
    if line > start and (fits_next or line >= start + (limit - start) // 2):
        return line
    earliest = start + (limit - start) // 2
    if sentence := _SENTENCE_END.match(content, earliest, limit):
        return sentence.end()
    return content.rfind(" ", earliest, limit) + 1 or limit


def _last_break(content: str, structure: Structure, separator: str, start: int, limit: int) -> int:
    """Just past the last separator that is not inside a fence which ends by `limit`; else `start`."""
    while (found := content.rfind(separator, start, limit)) >= 0:
        fence = _fence_at(structure, found + len(separator))
        if fence is None or fence[1] > limit:
            return found + len(separator)
        limit = fence[0]
    return start


def _fence_at(structure: Structure, position: int) -> tuple[int, int] | None:
    index = bisect.bisect_left(structure.fences, (position, 0)) - 1
    return structure.fences[index] if index >= 0 and position < structure.fences[index][1] else None


def _table_at(content: str, position: int, reach: int) -> tuple[int, int] | None:
    """The table around `position`. Its ends are sought no further than just past `reach`."""
    floor, ceiling = max(0, position - reach - 1), min(len(content), position + reach + 1)
    first = last = content.rfind("\n", floor, position) + 1 or floor
    if not content.startswith("|", first):
        return None
    while first > floor and content.startswith(
        "|", above := content.rfind("\n", floor, first - 1) + 1 or floor
    ):
        first = above
    while last < ceiling and content.startswith("|", last):
        last = content.find("\n", last, ceiling) + 1 or ceiling
    return first, last


def _before_headings(content: str, start: int, end: int) -> int:
    """A heading belongs with what follows it."""
    headings = _TRAILING_HEADINGS.search(content, max(start, end - 1300), end)
    follows_blank_line = headings and content.endswith("\n\n", start, headings.start())
    return headings.start() if headings and follows_blank_line else end
