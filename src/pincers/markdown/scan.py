"""Finds the structure of a text that is Markdown already, in one scan."""

import itertools
import re

from pincers.markdown.structure import LONGEST_TITLE, MOST_LANDMARKS, Heading, Structure
from pincers.printable import one_line

_LANDMARK = re.compile(
    r"\n(?:[ \t>]*+(?:(?:[-*+]|\d{1,9}[.)]) +)?(`{3,}+|~{3,}+)([^\n]*)"
    r"|(#{1,6}) +([^\n]+)"
    r"|\|[^\n]*+(?:\n\|[^\n]*+)*+)"
)
_INLINE_MARKUP = re.compile(
    r"\\(.)|!?\[([^\[\]]*)\]\([^()\s]*(?:\([^()\s]*\)[^()\s]*)*(?: \"[^\"]*\")?\)|\*\*|`"
)


def scan(markdown: str) -> Structure:
    found = Structure()
    fence, start = "", 0
    # With a newline in front, a match starts at the offset that its line has in the text.
    for line in itertools.islice(_LANDMARK.finditer("\n" + markdown), MOST_LANDMARKS):
        marks, rest, hashes, title = line.groups()
        end = min(line.end(), len(markdown))
        if fence:
            if marks and marks.startswith(fence) and not rest.strip():
                found.code.append((start, end))
                fence = ""
        elif hashes:
            found.headings.append(Heading(len(hashes), _plain(title), line.start()))
        elif not marks:
            found.tables.append((line.start(), end))
        elif "`" not in rest:
            fence, start = marks, line.start()
    if fence:
        found.code.append((start, len(markdown)))
    return found


def _plain(title: str) -> str:
    return one_line(
        _INLINE_MARKUP.sub(lambda markup: markup[1] or markup[2] or "", title[:1000]), LONGEST_TITLE
    )
