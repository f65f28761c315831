"""Finds the headings and the fenced code of a document, in one scan."""

import itertools
import re
from typing import NamedTuple

from pincers.readers.document import Document
from pincers.web.result import Heading

MAX_OUTLINE = 60
_MAX_TITLE = 100
# No real document has more, and a hostile one must not make each slice slow. The rest is cut as plain text.
_MAX_LANDMARKS = 30_000
# These extractors pass text through, where a line that starts with # is a comment.
_UNSTRUCTURED = frozenset({"raw", "text", "json"})
_LANDMARK = re.compile(
    r"\n(?:[ \t>]*+(?:(?:[-*+]|\d{1,9}[.)]) +)?(`{3,}+|~{3,}+)([^\n]*)|(#{1,6}) +([^\n]+))"
)
_PARAGRAPH_START = re.compile(r"\n\n([^\n]{1,300}+)(?![^\n])")
_INLINE_MARKUP = re.compile(
    r"\\(.)|!?\[([^\[\]]*)\]\([^()\s]*(?:\([^()\s]*\)[^()\s]*)*(?: \"[^\"]*\")?\)|\*\*|`"
)


class Structure(NamedTuple):
    headings: list[Heading]
    """Their titles still hold Markdown."""
    fences: list[tuple[int, int]]
    """From the start of the opening line to past the end of the closing one."""


def scan(document: Document, *, markdown: bool) -> Structure:
    content = document.content
    found = Structure([], [])
    if document.headings:
        for line in itertools.islice(_PARAGRAPH_START.finditer("\n\n" + content), _MAX_LANDMARKS):
            if level := document.headings.get(line[1]):
                found.headings.append(Heading(level, line[1], line.start()))
    if not markdown or document.extractor in _UNSTRUCTURED:
        return found
    fence, start = "", 0
    # With a newline in front, a match starts at the offset that its line has in the content.
    for line in itertools.islice(_LANDMARK.finditer("\n" + content), _MAX_LANDMARKS):
        marks, rest, hashes, title = line.groups()
        if fence:
            if marks and marks.startswith(fence) and not rest.strip():
                found.fences.append((start, min(line.end(), len(content))))
                fence = ""
        elif hashes:
            found.headings.append(Heading(len(hashes), title, line.start()))
        elif "`" not in rest:
            fence, start = marks, line.start()
    if fence:
        found.fences.append((start, len(content)))
    return found


def outline(headings: list[Heading], offset: int) -> list[Heading]:
    """A bounded outline: the deepest levels go first, and then the headings far from `offset`."""
    for level in range(6, 1, -1):
        shallower = [heading for heading in headings if heading.level < level]
        if len(headings) <= MAX_OUTLINE or len(shallower) < 3:
            break
        headings = shallower
    passed = sum(heading.offset < offset for heading in headings)
    first = max(0, min(passed, len(headings) - MAX_OUTLINE))
    return [
        Heading(each.level, plain_title(each.title), each.offset) for each in headings[first:][:MAX_OUTLINE]
    ]


def plain_title(title: str) -> str:
    plain = _INLINE_MARKUP.sub(lambda markup: markup[1] or markup[2] or "", title[:1000]).strip()
    return plain if len(plain) <= _MAX_TITLE else plain[: _MAX_TITLE - 1] + "…"
